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
