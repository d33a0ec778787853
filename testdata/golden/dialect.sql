SELECT lat, year(time) AS y, AVG(air), GROUPING(lat, y) FROM air WHERE lat > 36 GROUP BY ROLLUP (lat, y)
----
40.0999985 | 2019 | 281.365234 | 0
40.0999985 | 2020 | 281.03999 | 0
40.0999985 | NULL | 281.121301 | 1
NULL | NULL | 281.121301 | 3

SELECT lat > 30, lon > 210, COUNT(rh) FROM air GROUP BY CUBE (1, 2) HAVING GROUPING(lat > 30) = 0 OR COUNT(*) > 500
----
NULL | NULL | 731
NULL | false | 607
false | NULL | 452
false | false | 379
false | true | 73
true | NULL | 279
true | false | 228
true | true | 51

SELECT name, COUNT(*) FROM stations WHERE height > 1e9 GROUP BY GROUPING SETS ((name), (), ())
----
NULL | 0
NULL | 0

SELECT lat, MAX(mean) FROM (SELECT lat, lon, AVG(air) AS mean FROM air GROUP BY ALL) GROUP BY ROLLUP (lat)
----
19.1000004 | 280.562486
24.75 | 283.902375
30 | 281.441761
35.5 | 282.731824
40.0999985 | 286.184615
NULL | 286.184615

WITH cells AS (SELECT lat, year(time) AS y, air FROM air) PIVOT cells ON y USING AVG(air) AS mean, COUNT(*) AS n
----
19.1000004 | 281.314573 | 48 | 279.588989 | 144
24.75 | 280.973004 | 48 | 279.558193 | 144
30 | 275.934353 | 48 | 279.83618 | 144
35.5 | 277.971566 | 48 | 280.007907 | 144
40.0999985 | 281.365234 | 48 | 281.03999 | 144

SELECT "1_north", "10_north" FROM (PIVOT (SELECT *, 1 + 9 * (lat > 30)::INT AS k FROM forecast) ON k, model USING MAX(air) GROUP BY step)
----
303.935334 | 302.638686
306.154092 | 305.151765
308.0659 | 297.671656

FROM (SELECT lat, model, air FROM forecast) PIVOT (MAX(air) - 273 FOR model IN ('north', 'nowhere' AS other))
----
19.1000004 | 35.0658996 | NULL
30 | 33.1540919 | NULL
40.0999985 | 32.1517647 | NULL

SELECT name, COUNT(*), AVG(value) FROM (UNPIVOT air ON COLUMNS('^(air|rh)$')) GROUP BY name
----
air | 960 | 279.882625
rh | 731 | 0.501994472

SELECT what, COUNT(*), COUNT(x) FROM stations UNPIVOT INCLUDE NULLS (x FOR what IN (lon, height AS h)) GROUP BY what
----
h | 6 | 5
lon | 6 | 5

SELECT name, tall FROM (SELECT * REPLACE (upper(name) AS name) RENAME (height AS tall) FROM stations)
----
AÑASCO | 12
KŌBE | NULL
O'HARE, IL | 204
OFF GRID | 3
TWIN | 7
UNKNOWN | 1

SELECT top_air, top_rh FROM (SELECT MAX(COLUMNS('^(air|rh)$')) AS "top_\1" FROM air)
----
317.803454 | 0.999430954

SELECT n: COUNT(*), SUM(greatest(*COLUMNS(['lat', 'lon']))) FROM air WHERE COLUMNS(c -> c IN ('air', 'rh')) IS NOT NULL
----
731 | 150847.5

SELECT name, lon FROM stations WHERE height > 100 UNION BY NAME SELECT 1 AS extra, 2 AS LON
----
NULL | 2 | 1
O'Hare, IL | 210 | NULL

SELECT 2 IN [1, NULL], 2 = ANY([1, NULL]), NULL::INT IN [], NULL::INT = ANY([]), 2 > ALL([0, 1]), 2 <> ALL([2]), 3 NOT IN [1]
----
false | NULL | NULL | false | true | false | true

SELECT edge, COUNT(*) FROM air, unnest([280, 290.5]) AS t(edge) WHERE air > edge AND lon IN [205, 210] GROUP BY edge
----
280 | 173
290.5 | 68

-- ordered
SELECT unnest([3, 1, 2]), unnest(['a']), unnest(generate_series(5, 6))
----
3 | a | 5
1 | NULL | 6
2 | NULL | NULL

SELECT lat, unnest([0.1, 0.9]) AS q, unnest(quantile_cont(air::DOUBLE, [0.1, 0.9])) FROM air GROUP BY ALL
----
19.1000004 | 0.1 | 265.826135
19.1000004 | 0.9 | 294.739993
24.75 | 0.1 | 262.639967
24.75 | 0.9 | 295.433336
30 | 0.1 | 263.123668
30 | 0.9 | 292.784215
35.5 | 0.1 | 264.113675
35.5 | 0.9 | 292.940219
40.0999985 | 0.1 | 265.622655
40.0999985 | 0.9 | 297.509753

SELECT lat, skewness(air), kurtosis(air), kurtosis_pop(lon), mad(air::DOUBLE), geomean(air), sem(air) FROM air GROUP BY lat
----
19.1000004 | -0.215961359 | -0.0228605349 | -1.26857142 | 7.66298252 | 279.778304 | 0.836939262
24.75 | 0.0652472347 | -0.573590014 | -1.26857142 | 9.75834452 | 279.62821 | 0.909490721
30 | -0.28781923 | -0.000321840886 | -1.26857142 | 7.78305857 | 278.620793 | 0.830674706
35.5 | -0.076681773 | -0.305390385 | -1.26857142 | 8.30148929 | 279.259517 | 0.833052937
40.0999985 | 0.149356707 | 0.144561477 | -1.26857142 | 7.64734682 | 280.847761 | 0.895816268

SELECT bit_or(flag), bit_and(flag), bit_xor(flag), bit_xor(day(time)), fsum(lat), favg(rh), COUNT(DISTINCT (lat, flag)) FROM air WHERE flag > 0
----
3 | 0 | 1 | 8 | 12028.8499 | 0.513696239 | 15

SELECT fsum(x) FROM (VALUES (1e16), (1e0), (1e0), (1e0), (1e0), (-1e16)) t(x)
----
4

-- as: SELECT true, true, 14
SELECT ABS(approx_quantile(sin(i), 0.9) - sin(0.4 * pi())) < 0.002, ABS(approx_count_distinct(i // 2) / 10000 - 1) < 0.05, approx_count_distinct(i % 14) FROM range(20000) t(i)
----
true | true | 14

-- as: SELECT DISTINCT lon, fmod(lon - 400, 360), CASE WHEN lon > 210 THEN LN(lon - 210) END, NULL, lon::DECIMAL(5, 0), TRY_CAST(lon AS DECIMAL(2, 0)) FROM air
SELECT DISTINCT lon, fmod(lon - 400, 360), TRY(coalesce(LN(lon - 210), 5)), TRY('x'::INT), lon::DECIMAL(5, 0), TRY_CAST(lon AS DECIMAL(2, 0)) FROM air
----
200 | 160 | NULL | NULL | 200 | NULL
202.5 | 162.5 | NULL | NULL | 203 | NULL
205 | 165 | NULL | NULL | 205 | NULL
207.5 | 167.5 | NULL | NULL | 208 | NULL
210 | 170 | NULL | NULL | 210 | NULL
212.5 | 172.5 | 0.916290732 | NULL | 213 | NULL

WITH instants AS (SELECT t AT TIME ZONE 'America/Denver' AS z FROM (VALUES (TIMESTAMP '2020-11-01 01:30'), ('2020-03-08 02:30'), ('2020-07-01')) v(t))
SELECT (MAX(z) + INTERVAL 1 HOUR) AT TIME ZONE 'Asia/Kolkata' FROM instants GROUP BY z
----
2020-03-08 16:00:00
2020-07-01 12:30:00
2020-11-01 15:00:00

SELECT i, fill(x) OVER (ORDER BY i DESC), fill(x::INT) OVER (ORDER BY i) FROM (VALUES (0, NULL), (1, 1e0), (2, NULL), (4, 11), (5, 12), (8, NULL), (NULL, NULL)) t(i, x)
----
0 | -2.33333333 | -2
1 | 1 | 1
2 | 4.33333333 | 4
4 | 11 | 11
5 | 12 | 12
8 | 15 | 15
NULL | NULL | NULL

SELECT i, SUM(i) OVER (ORDER BY i // 3 GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW), COUNT(*) OVER (ORDER BY i // 2 DESC GROUPS BETWEEN 2 FOLLOWING AND 3 FOLLOWING) FROM range(8) t(i)
----
0 | 3 | 0
1 | 3 | 0
2 | 3 | 0
3 | 15 | 0
4 | 15 | 2
5 | 15 | 2
6 | 25 | 4
7 | 25 | 4

SELECT lat, SUM(near), SUM(ahead) FROM (
  SELECT lat, AVG(air) OVER (w GROUPS BETWEEN 2 PRECEDING AND 1 FOLLOWING) AS near, COUNT(rh) OVER (w GROUPS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS ahead
  FROM air WINDOW w AS (PARTITION BY lat, lon ORDER BY date_trunc('month', time))) GROUP BY lat
----
19.1000004 | 53783.1654 | 453
24.75 | 53767.1243 | 477
30 | 53491.2975 | 470
35.5 | 53637.9429 | 399
40.0999985 | 53990.9025 | 479

SELECT name[2:-2], name[-1], name[:2], name ~ '.*o.*', name NOT SIMILAR TO 't.*' FROM stations
----
'Hare, I | L | O' | false | true
ff gri | d | of | true | true
nknow | n | un | true | true
wi | n | tw | false | false
ñasc | o | Añ | true | true
ōb | e | Kō | false | true

SELECT COUNT(*), COUNT(DISTINCT (time, lat, lon)) FROM air USING SAMPLE 25 ROWS
----
25 | 25

-- as: SELECT (SELECT round(COUNT(*) / 5) FROM air), true, 3
SELECT (SELECT COUNT(*) FROM (FROM air TABLESAMPLE reservoir(20%))), (SELECT COUNT(*) BETWEEN 800 AND 1200 FROM range(10000) USING SAMPLE 10% (bernoulli, 1)),
  (SELECT COUNT(*) FROM (SELECT DISTINCT lon FROM air) USING SAMPLE 3)
----
192 | true | 3

SELECT column_name, min::DOUBLE, avg::DOUBLE, count, null_percentage FROM (SUMMARIZE SELECT air::DOUBLE AS air, rh::DOUBLE AS rh FROM air)
----
air | 242.66364 | 279.882625 | 960 | 0
rh | 0.000656758377 | 0.501994472 | 960 | 23.85

SELECT column_name, column_type FROM (DESCRIBE SELECT 'a' AS s, 1e0 AS x)
----
s | VARCHAR
x | DOUBLE

SELECT column_name, ordinal_position FROM information_schema.columns WHERE table_name = 'stations'
----
height | 4
lat | 2
lon | 3
name | 1

SELECT list_transform(lat, 1) FROM air
-- error: function list_transform is not supported

FROM read_json('a.json')
-- error: table function read_json is not supported

SELECT quantile_cont(air, [0.1, 0.9]) FROM air
-- error: list as a value is not supported

FROM air WHERE unnest([1]) = 1
-- error: unnest cannot stand here, in WHERE

PIVOT stations ON name USING height
-- error: needs an aggregate

SELECT 1 FROM air GROUP BY CUBE (1, 1, 1, 1, 1, 1, 1), CUBE (1, 1, 1, 1, 1, 1)
-- error: at most 4096 grouping sets

SELECT time AT TIME ZONE 'Mars/Olympus' FROM air
-- error: no such time zone

SELECT air::DECIMAL(3, 1) FROM air
-- error: overflow

SELECT z AT TIME ZONE 'Asia/Tokyo', z::TIMESTAMP AT TIME ZONE 'Asia/Tokyo' AT TIME ZONE 'UTC', n AT TIME ZONE 'Asia/Tokyo' > n AT TIME ZONE 'UTC'
FROM (SELECT to_timestamp(86400 * i) AS z, now() AS n FROM range(2) r(i))
----
1970-01-01 09:00:00 | 1969-12-31 15:00:00 | true
1970-01-02 09:00:00 | 1970-01-01 15:00:00 | true
