SELECT COUNT(*) FROM air WHERE air > (SELECT AVG(air) + 2 * STDDEV(air) FROM air)
----
22

SELECT lat, AVG(air) FROM air WHERE time = (SELECT MAX(time) FROM air) GROUP BY lat
----
19.1000004 | 269.276279
24.75 | 275.43559
30 | 268.058441
35.5 | 277.198779
40.0999985 | 277.854095

SELECT COUNT(*) FROM air WHERE time > (SELECT MAX(time) - INTERVAL '20 days' FROM forecast)
----
90

SELECT COUNT(*) FROM air WHERE lon IN (SELECT lon FROM stations)
----
480

SELECT COUNT(*) FROM air WHERE lon NOT IN (SELECT lon FROM stations)
----
0

SELECT COUNT(*) FROM air WHERE lon NOT IN (SELECT lon FROM stations WHERE lon IS NOT NULL)
----
480

SELECT name, lon IN (SELECT lon FROM air), EXISTS (SELECT 1 FROM air a WHERE a.lon = s.lon AND a.flag > s.height - 5) FROM stations s
----
Añasco | true | false
Kōbe | true | false
O'Hare, IL | true | false
off grid | false | false
twin | true | true
unknown | NULL | false

SELECT name FROM stations s WHERE NOT EXISTS (SELECT 1 FROM air a WHERE a.lon = s.lon)
----
off grid
unknown

SELECT name FROM stations s WHERE EXISTS (SELECT 1 FROM air a WHERE a.lon = s.lon AND a.lat = s.lat AND a.air > 300)
----
Añasco
Kōbe
O'Hare, IL
twin

SELECT name, (SELECT MAX(air) FROM air a WHERE a.lon = s.lon), (SELECT COUNT(*) FROM air a WHERE a.lon = s.lon) FROM stations s
----
Añasco | 317.803454 | 160
Kōbe | 308.646538 | 160
O'Hare, IL | 310.82691 | 160
off grid | NULL | 0
twin | 317.803454 | 160
unknown | NULL | 0

SELECT name, (SELECT region FROM regions r WHERE s.lon > r.lon_min AND s.lon < r.lon_max) FROM stations s
----
Añasco | west
Kōbe | east
O'Hare, IL | east
off grid | NULL
twin | west
unknown | NULL

WITH zonal AS (SELECT lat, AVG(air) AS mean, MAX(rh) AS unused FROM air GROUP BY lat)
SELECT lat FROM zonal WHERE mean = (SELECT MAX(mean) FROM zonal)
----
40.0999985

SELECT lon FROM air EXCEPT SELECT lon FROM stations
----
200
202.5
207.5

SELECT lon FROM air INTERSECT SELECT lon FROM stations UNION ALL SELECT 1 UNION SELECT 1
----
1
205
210
212.5

SELECT lon FROM odd WHERE z = 1 EXCEPT ALL SELECT lon FROM stations WHERE height > 10
----
11
200
205

SELECT COUNT(*), SUM(x) FROM ((SELECT air AS x, lat FROM air ORDER BY air LIMIT 5) UNION ALL SELECT air, lat FROM forecast) WHERE lat > 25
----
303 | 84610.3928

SELECT * EXCLUDE (lat, lon) FROM stations WHERE height > 10
----
Añasco | 12
O'Hare, IL | 204

SELECT (SELECT lon FROM stations)
-- error: more than one row

SELECT (SELECT height FROM stations s WHERE s.lon = a.lon) FROM air a
-- error: more than one row

-- A UBIGINT and a signed integer are correlated by one equality, in which only what both can hold matches.
SELECT s, (SELECT COUNT(*) FROM (VALUES (1::UBIGINT), (18446744073709551615), (18446744073709551614)) a(u) WHERE u = s)
FROM (VALUES (1), (-1), (-2), (NULL)) b(s)
----
-1 | 0
-2 | 0
1 | 1
NULL | 0

-- A frame may reach below the least value of its key's type.
SELECT u, COUNT(*) OVER (ORDER BY u RANGE BETWEEN 4 PRECEDING AND 1 PRECEDING) FROM (VALUES (0::UBIGINT), (2::UBIGINT), (5::UBIGINT)) a(u)
-- as: SELECT u, COUNT(*) OVER (ORDER BY u RANGE BETWEEN 4 PRECEDING AND 1 PRECEDING) FROM (VALUES (0), (2), (5)) a(u)
----
0 | 0
2 | 1
5 | 1

-- An inner filter that is NULL guards an outer one, though the two are merged.
SELECT COUNT(*) FROM (SELECT ln(flag + 0 * coalesce(rh, 1)) AS l FROM air WHERE flag * rh > 0) WHERE l > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag * rh > 0 AND flag > 1
----
223

-- EXISTS is false, not NULL, where its condition is NULL.
SELECT found, COUNT(*) FROM (SELECT EXISTS (SELECT 1 FROM air b WHERE b.time = a.time AND b.lat = a.lat AND b.lon = a.lon AND b.rh < a.air / 560) AS found FROM air a) GROUP BY found
----
false | 582
true | 378

SELECT name, (SELECT AVG(air) FROM air a WHERE a.lon BETWEEN s.lon - 5 AND s.lon + 5) FROM stations s
----
Añasco | 279.971234
Kōbe | 279.588621
O'Hare, IL | 279.993918
off grid | NULL
twin | 279.971234
unknown | NULL

SELECT name, (SELECT COUNT(*) FROM stations t WHERE t.height < s.height) FROM stations s
----
Añasco | 3
Kōbe | 0
O'Hare, IL | 4
off grid | 1
twin | 2
unknown | 0

-- The outer rows come of a LIMIT, so they are shared rather than computed again.
SELECT name, (SELECT lon FROM air a ORDER BY ABS(a.lon - s.lon - 1), lon LIMIT 1) FROM (FROM stations ORDER BY name LIMIT 3) s
----
Añasco | 205
Kōbe | 212.5
O'Hare, IL | 210

-- An outer row with no match still sees the inner count, of no rows.
SELECT name, (SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM air WHERE lon = s.lon UNION ALL SELECT -s.height)) FROM stations s
----
Añasco | 160
Kōbe | 160
O'Hare, IL | 160
off grid | 0
twin | 160
unknown | 0

SELECT name FROM stations s WHERE EXISTS (
  SELECT 1 FROM regions r WHERE r.lat_min < (SELECT MAX(lat) FROM air a WHERE a.lat < s.lat AND a.lon >= r.lon_min))
----
Añasco
Kōbe
O'Hare, IL
twin
unknown

SELECT lon, (SELECT COUNT(*) FROM stations s WHERE s.lon <= a.lon) FROM air a GROUP BY lon
----
200 | 1
202.5 | 1
205 | 3
207.5 | 3
210 | 4
212.5 | 5

SELECT name, height > ALL (SELECT height FROM stations t WHERE t.lon < s.lon), height <= ANY (SELECT lat_min FROM regions), lon = ALL (SELECT 205) FROM stations s
----
Añasco | true | true | true
Kōbe | NULL | NULL | false
O'Hare, IL | true | false | false
off grid | true | true | false
twin | true | true | true
unknown | true | true | NULL

SELECT name, hottest.air FROM stations s, LATERAL (SELECT air FROM air WHERE lon = s.lon AND air IS NOT NULL ORDER BY air DESC LIMIT 2) hottest WHERE height > 100
----
O'Hare, IL | 310.826084
O'Hare, IL | 310.82691

SELECT name, region, n FROM stations s, regions r LEFT JOIN LATERAL (SELECT COUNT(*) AS n FROM air WHERE lon = s.lon AND lat > r.lat_min HAVING n > 0) ON true
----
Añasco | east | 128
Añasco | nowhere | NULL
Añasco | west | 160
Kōbe | east | 128
Kōbe | nowhere | NULL
Kōbe | west | 160
O'Hare, IL | east | 128
O'Hare, IL | nowhere | NULL
O'Hare, IL | west | 160
off grid | east | NULL
off grid | nowhere | NULL
off grid | west | NULL
twin | east | 128
twin | nowhere | NULL
twin | west | 160
unknown | east | NULL
unknown | nowhere | NULL
unknown | west | NULL

WITH RECURSIVE steps(n) AS (SELECT 1 UNION ALL SELECT n * 2 FROM steps WHERE n < 100) FROM steps
----
1
128
16
2
32
4
64
8

WITH RECURSIVE ring(n) AS (SELECT 1 UNION SELECT (n * 3) % 7 FROM ring WHERE n NOT IN (SELECT n + 1 FROM ring)) SELECT a.n, b.n FROM ring a JOIN ring b ON a.n = b.n + 1
----
2 | 1
3 | 2
4 | 3
5 | 4
6 | 5

WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) FROM endless LIMIT 4
----
1
2
3
4

SELECT name, (WITH RECURSIVE halves(h) AS (SELECT s.height UNION ALL SELECT h // 2 FROM halves WHERE h > s.lat) SELECT COUNT(*) FROM halves) FROM stations s
----
Añasco | 1
Kōbe | 1
O'Hare, IL | 4
off grid | 2
twin | 1
unknown | 1
