SELECT f.model, COUNT(*), COUNT(e.air), SUM(e.air) FROM forecast f
LEFT JOIN air e ON e.time = f.time + f.step AND e.lat = f.lat AND e.lon = f.lon AND e.rh > 0.5 GROUP BY 1
----
north | 225 | 72 | 20199.5433
south | 225 | 72 | 20199.5433

SELECT f.step, COUNT(*), SUM(e.air * e.land) FROM air e
JOIN forecast f ON e.time = f.time + f.step AND e.lat = f.lat AND e.lon = f.lon WHERE e.lat > 20 OR e.lon < 206 GROUP BY 1
----
0s | 120 | 9259.72842
1.4688e+06s | 96 | 7436.54723
734400s | 96 | 7553.47576

SELECT COUNT(*), COUNT(f.air), COUNT(e.air) FROM air e FULL JOIN forecast f ON e.time = f.time + f.step AND e.lat = f.lat AND e.lon = f.lon
----
1215 | 450 | 1155

SELECT COUNT(*), SUM(a.air - b.c) FROM air a JOIN (SELECT time, lat, lon, air - 273.15 AS c FROM air WHERE rh > 0.3) b
  ON b.time = a.time - INTERVAL '204 hours' AND b.lat = a.lat AND b.lon = a.lon + 2.5
----
408 | 111528.134

SELECT a.lat, SUM(a.air - b.air) FROM air a JOIN air b USING (lat, lon) WHERE b.time = '2019-11-02' GROUP BY 1
----
19.1000004 | 15.7872088
24.75 | 237.272589
30 | 445.348046
35.5 | 1375.25262
40.0999985 | 53.6591205

SELECT COUNT(*), SUM(a.v * b.v) FROM scene s JOIN odd a ON a.lon = s.x + 200 AND a.z = s.y / 10 JOIN odd b ON b.z = a.z
----
20 | 8.69466932

SELECT COUNT(*), SUM(a.nir * b.red) FROM scene a JOIN scene b ON a.x = b.y AND a.y = b.x
----
16 | 1.02910139

SELECT o.lon, COUNT(*), SUM(a.air * o.v) FROM air a JOIN odd o USING (lon) GROUP BY 1
----
200 | 640 | 113666.78
205 | 1280 | 203649.381
210 | 640 | 98817.0973

SELECT COUNT(*), SUM(a.v * b.v) FROM odd a JOIN odd b ON a.z IS NOT DISTINCT FROM b.z AND a.lon = b.lon
----
28 | 9.84305901

SELECT r.region, COUNT(a.air), MAX(a.rh) FROM regions r LEFT JOIN air a
  ON a.lat BETWEEN r.lat_min AND r.lat_max AND a.lon BETWEEN r.lon_min AND r.lon_max AND a.flag > 0 GROUP BY 1
----
east | 209 | 0.994533598
nowhere | 0 | NULL
west | 121 | 0.992431641

SELECT r.region, COUNT(*) FROM air a LEFT JOIN regions r ON a.lat BETWEEN r.lat_min AND r.lat_max AND a.lon < r.lon_max GROUP BY 1
----
NULL | 96
east | 768
west | 288

SELECT r.region, a.lat, AVG(a.air) FROM air a JOIN regions r ON a.lat > r.lat_min + 10 AND (a.lon < r.lon_min + 1 OR a.lon > 211) WHERE a.air > 290 GROUP BY ALL
----
east | 35.5 | 295.778625
east | 40.0999985 | 299.609261
west | 30 | 293.626912
west | 35.5 | 295.126541
west | 40.0999985 | 300.768265

SELECT lon, COUNT(name), COUNT(air) FROM air FULL JOIN stations USING (lon) GROUP BY lon
----
11 | 1 | 0
200 | 0 | 160
202.5 | 0 | 160
205 | 320 | 320
207.5 | 0 | 160
210 | 160 | 160
212.5 | 160 | 160
NULL | 1 | 0

SELECT s.name, COUNT(a.air) FROM air a RIGHT JOIN stations s ON a.lon = s.lon AND a.lat = s.lat AND a.air > 280 + s.height GROUP BY 1
----
Añasco | 4
Kōbe | 0
O'Hare, IL | 0
off grid | 0
twin | 7
unknown | 0

SELECT COUNT(*), COUNT(s.name) FROM air a LEFT JOIN stations s ON a.flag = s.height WHERE s.name IS NULL OR a.lat > 30
----
800 | 97

SELECT name, COUNT(*) FROM air NATURAL JOIN stations GROUP BY name
----
Añasco | 32
Kōbe | 32
O'Hare, IL | 32
twin | 32

SELECT COUNT(*), SUM(air) FROM air, stations s, regions r WHERE air.lon = s.lon AND s.lat BETWEEN r.lat_min AND r.lat_max
----
1120 | 314124.233

SELECT COUNT(*), SUM(height * air) FROM air CROSS JOIN stations
----
5760 | 60992021.7

SELECT label, AVG(air) FROM air JOIN (VALUES (200, 'edge'), (205, 'middle')) AS v(x, label) ON lon = x GROUP BY label
----
edge | 278.772553
middle | 281.209809

SELECT lon FROM air JOIN stations ON air.lon = stations.lon
-- error: ambiguous

-- A range, and a key, that would fail at positions which a filter leaves out.
SELECT COUNT(*) FROM (SELECT ln(x) AS lx FROM scene WHERE x * nir > 0) a JOIN regions ON lx BETWEEN lat_min / 10 AND lat_max
----
28

SELECT COUNT(*), SUM(b.nir) FROM scene a LEFT JOIN (SELECT x, y, nir FROM scene WHERE x * nir > 0) b ON ln(a.x + 10) = ln(b.x) AND a.y = b.y
----
20 | 6.94893241

SELECT COUNT(*), AVG(air) FROM air SEMI JOIN stations USING (lon)
----
480 | 280.069149

SELECT COUNT(*), AVG(air) FROM air a ANTI JOIN stations s ON a.lon = s.lon AND a.lat < s.lat
----
768 | 279.795951

SELECT name, COUNT(*) FROM air a JOIN stations s ON a.lat = s.lat AND a.lon = s.lon OR s.lat = a.lat AND a.lon = s.lon - 5 GROUP BY name
----
Añasco | 64
Kōbe | 64
O'Hare, IL | 64
twin | 64

WITH seen AS (SELECT name, lon, TIMESTAMP '2020-01-05 04:30' + height * INTERVAL '1 hour' AS time FROM stations)
SELECT s.name, a.time, a.air FROM seen s ASOF LEFT JOIN (FROM air WHERE lat > 40) a ON a.lon = s.lon AND s.time >= a.time
----
Añasco | 2019-12-31 12:00:00 | 290.738879
Kōbe | NULL | NULL
O'Hare, IL | 2020-01-09 00:00:00 | 288.437687
off grid | NULL | NULL
twin | 2019-12-31 12:00:00 | 290.738879
unknown | NULL | NULL

SELECT name, MAX(a.lat), COUNT(*) FROM air a ASOF JOIN (FROM stations WHERE height IS NOT NULL) s ON a.air < s.height + 100 GROUP BY name
----
O'Hare, IL | 40.0999985 | 938

SELECT a, b FROM (VALUES (-1), (3), (9)) l(a) ASOF LEFT JOIN (VALUES (2::UBIGINT), (5::UBIGINT)) r(b) ON a >= b
----
-1 | NULL
3 | 2
9 | 5
