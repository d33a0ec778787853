SELECT DISTINCT lon FROM air WHERE nearest(lon, -154)
-- as: SELECT 205
----
205

SELECT DISTINCT wrap_lon(lon) FROM air WHERE lon_between(lon, -153, -159)
-- as: SELECT DISTINCT lon - 360 FROM air WHERE lon >= 207 OR lon <= 201
----
-147.5
-150
-152.5
-160

SELECT month, COUNT(*), AVG(tos) FROM ocean WHERE nav_lat BETWEEN 22 AND 35 AND nav_lon < -152 GROUP BY month
----
1 | 15 | 20.3979102
2 | 15 | 20.9849757

SELECT COUNT(*) FROM ocean WHERE nav_lat > 30 AND tos > 20 OR nav_lon + month < -160 AND x <> 0
----
23

SELECT name, y, x, tos FROM ocean JOIN stations ON nearest(nav_lat, nav_lon, lat, lon, 500) WHERE month = 2
-- as: SELECT name, y, x, tos FROM (SELECT *, acos(sin(radians(lat)) * sin(radians(nav_lat)) + cos(radians(lat)) * cos(radians(nav_lat)) * cos(radians(lon - nav_lon))) * 6371.0088 AS km FROM ocean, stations WHERE month = 2) WHERE km <= 500 QUALIFY km = min(km) OVER (PARTITION BY name)
----
Añasco | 3 | 3 | 18.0964845
Kōbe | 1 | 6 | 18.7418678
O'Hare, IL | 4 | 5 | 17.2945484
twin | 3 | 3 | 18.0964845

SELECT mean FROM (SELECT nav_lat, nav_lon, AVG(tos) AS mean FROM ocean GROUP BY ALL) WHERE nearest(nav_lat, nav_lon, 27.3, 202.1)
-- as: SELECT AVG(tos) FROM ocean WHERE y = 2 AND x = 2
----
19.3325551

WITH warm AS (SELECT lat, lon, air FROM air WHERE air > 280) SELECT COUNT(*) FROM warm WHERE nearest(lat, lon, 31, -154)
-- as: SELECT COUNT(*) FROM air WHERE air > 280 AND lat = 30 AND lon = 205
----
16

SELECT year(time), weighted_avg(rh, cell_area(lat, lon)), SUM(cell_area(lat, lon)) FROM air GROUP BY ALL
-- as: SELECT year(time), weighted_avg(rh, area), SUM(area) FROM air JOIN cells USING (lat, lon) GROUP BY ALL
----
2019 | 0.514260526 | 3.34989559e+13
2020 | 0.497283212 | 1.00496868e+14

SELECT lat, lon, weighted_avg(rh, air) FROM air WHERE lat < 31 AND lon BETWEEN 202 AND 206 GROUP BY ALL
----
19.1000004 | 202.5 | 0.52231998
19.1000004 | 205 | 0.464032213
24.75 | 202.5 | 0.4519515
24.75 | 205 | 0.475929044
30 | 202.5 | 0.515276369
30 | 205 | 0.508637251

SELECT COUNT(*), COUNT(latitude), MIN(longitude), MAX(latitude) FROM goes
----
72 | 57 | -178.468324 | 64.3482902

SELECT country, people, COUNT(*), AVG(air) FROM air JOIN countries_shp ON ST_Within(ST_Point(lon, lat), geom) GROUP BY ALL
-- as: SELECT country, length(country), COUNT(*), AVG(air) FROM air JOIN air_in USING (lat, lon) GROUP BY ALL
----
Eyjar Ø | 7 | 224 | 279.438479
Holm | 4 | 544 | 279.359047

SELECT country, COUNT(air) FROM air FULL JOIN countries_parquet ON ST_Contains(geom, ST_Point(lon, lat)) AND air > 270 GROUP BY ALL
-- as: SELECT country, COUNT(air) FROM air a LEFT JOIN air_in i ON a.lat = i.lat AND a.lon = i.lon AND air > 270 GROUP BY ALL UNION ALL SELECT 'Far', 0
----
Eyjar Ø | 178
Far | 0
Holm | 417
NULL | 389

SELECT COUNT(*) FROM air WHERE rh > 0.97 AND NOT EXISTS (SELECT 1 FROM countries WHERE ST_Contains(geom, ST_Point(lon, lat)))
-- as: SELECT COUNT(*) FROM air ANTI JOIN air_in USING (lat, lon) WHERE rh > 0.97
----
6

SELECT country, month, SUM(tos) FROM ocean JOIN countries ON ST_Contains(geom, ST_Point(nav_lon, nav_lat)) GROUP BY ALL
-- as: SELECT country, month, SUM(tos) FROM ocean JOIN ocean_in USING (y, x) GROUP BY ALL
----
Eyjar Ø | 1 | 130.814516
Eyjar Ø | 2 | 134.180039
Holm | 1 | 369.624241
Holm | 2 | 407.076884

SELECT SUM(height) FROM goes WHERE ST_Contains((SELECT geom FROM countries WHERE country = 'Holm'), ST_Point(longitude, latitude))
-- as: SELECT SUM(height) FROM goes_in WHERE country = 'Holm'
----
30761.9466

SELECT name, country FROM countries RIGHT JOIN stations ON ST_Contains(geom, ST_Point(lon, lat))
-- as: SELECT name, country FROM stations LEFT JOIN air_in USING (lat, lon)
----
Añasco | Eyjar Ø
Kōbe | Eyjar Ø
O'Hare, IL | Eyjar Ø
O'Hare, IL | Holm
off grid | NULL
twin | Eyjar Ø
unknown | NULL

SELECT COUNT(*) FROM air WHERE ST_Contains(ST_MakeEnvelope(-160, 20, -150, 35.5), ST_Point(lon, lat))
-- as: SELECT COUNT(*) FROM air WHERE lon > 200 AND lon < 210 AND lat > 20 AND lat < 35.5
----
192

SELECT COUNT(*) FROM air WHERE ST_Intersects(ST_Point(lon, lat), ST_MakeEnvelope(-160, 20, -150, 35.5))
-- as: SELECT COUNT(*) FROM air WHERE lon BETWEEN 200 AND 210 AND lat BETWEEN 20 AND 35.5
----
480

SELECT country, weighted_avg(air, coverage(geom, lat, lon)) FROM air JOIN countries ON coverage(geom, lat, lon) > 0 GROUP BY ALL
-- as: SELECT country, weighted_avg(air, share) FROM air JOIN shares USING (lat, lon) WHERE share > 0 GROUP BY ALL
----
Eyjar Ø | 279.536812
Holm | 279.443906

SELECT country, COUNT(*) FROM air JOIN countries ON coverage(geom, lat, lon) >= 0.4 GROUP BY ALL
-- as: SELECT country, COUNT(*) FROM air JOIN shares USING (lat, lon) WHERE share >= 0.4 GROUP BY ALL
----
Eyjar Ø | 192
Holm | 576

SELECT ST_AsText(geom), ST_X(ST_Point(1, 2)), ST_Y('POINT (3 4)'::GEOMETRY) FROM countries WHERE country = 'Far'
-- as: SELECT 'POLYGON ((10 10, 20 10, 20 20, 10 10))', 1, 4
----
POLYGON ((10 10, 20 10, 20 20, 10 10)) | 1 | 4

SELECT name, time, flag FROM interpolate(air, (SELECT name, lat + 1 AS lat, lon - 361 AS lon FROM stations), method = 'nearest') WHERE time < '2019-11-20' AND name <> 'unknown'
-- as: SELECT name, time, flag FROM air JOIN stations USING (lat, lon) WHERE time < '2019-11-20' UNION ALL SELECT DISTINCT 'off grid', time, NULL FROM air WHERE time < '2019-11-20'
----
Añasco | 2019-11-02 00:00:00 | 1
Añasco | 2019-11-10 12:00:00 | -2
Añasco | 2019-11-19 00:00:00 | 2
Kōbe | 2019-11-02 00:00:00 | 2
Kōbe | 2019-11-10 12:00:00 | -2
Kōbe | 2019-11-19 00:00:00 | 2
O'Hare, IL | 2019-11-02 00:00:00 | -2
O'Hare, IL | 2019-11-10 12:00:00 | 0
O'Hare, IL | 2019-11-19 00:00:00 | NULL
off grid | 2019-11-02 00:00:00 | NULL
off grid | 2019-11-10 12:00:00 | NULL
off grid | 2019-11-19 00:00:00 | NULL
twin | 2019-11-02 00:00:00 | 1
twin | 2019-11-10 12:00:00 | -2
twin | 2019-11-19 00:00:00 | 2

SELECT y, COUNT(air), SUM(air) FROM regrid(air, ocean) WHERE y > 0 GROUP BY y
-- as: SELECT y, COUNT(air), SUM(air) FROM air_on_ocean WHERE y > 0 GROUP BY y
----
1 | 128 | 35917.1667
2 | 128 | 35780.9414
3 | 128 | 35695.4933
4 | 128 | 35749.5404
5 | 64 | 18036.8698

SELECT lat, lon, mean FROM regrid((SELECT lat, lon, AVG(air) AS mean FROM air GROUP BY ALL), observed) WHERE lat < 30
-- as: SELECT lat, lon - 360, AVG(air) FROM air_on_observed WHERE lat < 30 GROUP BY ALL
----
20 | -147 | NULL
20 | -154 | 280.332856
20 | -161 | NULL
27 | -147 | NULL
27 | -154 | 280.495096
27 | -161 | NULL

SELECT lon, SUM(celsius) FROM regrid((SELECT time, lat, lon, air - 273.15 AS celsius FROM air WHERE year(time) = 2020), observed) GROUP BY lon
-- as: SELECT lon - 360, SUM(air - 273.15) FROM air_on_observed WHERE year(time) = 2020 GROUP BY ALL
----
-147 | NULL
-154 | 447.610123
-161 | NULL

SELECT lat, lon, AVG(rh) FROM regrid(air, 10, method = 'conservative') WHERE time = '2019-11-02' GROUP BY ALL
-- as: SELECT y, x, weighted_avg(rh, (least(east, x + 5) - greatest(west, x - 5)) * (sin(radians(least(north, y + 5))) - sin(radians(greatest(south, y - 5))))) FROM air JOIN cells USING (lat, lon), range(15, 50, 10) a(y), range(195, 220, 10) b(x) WHERE time = '2019-11-02' AND east > x - 5 AND west < x + 5 AND north > y - 5 AND south < y + 5 GROUP BY ALL
----
15 | 195 | NULL
15 | 205 | 0.373112759
15 | 215 | 0.195389797
25 | 195 | 0.500859062
25 | 205 | 0.533492467
25 | 215 | 0.579875805
35 | 195 | 0.73602409
35 | 205 | 0.486679091
35 | 215 | 0.591551684
45 | 195 | 0.42877984
45 | 205 | 0.298296379
45 | 215 | 0.366157558

SELECT nav_lat, nav_lon, tos FROM regrid(ocean, (SELECT nav_lat, nav_lon FROM ocean WHERE y = 3 AND x < 3)) WHERE month = 1
-- as: SELECT nav_lat, nav_lon, tos FROM ocean WHERE y = 3 AND x < 3 AND month = 1
----
30.6 | -164.1 | 24.3724413
31 | -161.2 | 18.4441971
31.4 | -158.3 | 24.6538269

SELECT interp(t, level, 500), interp(t, level, 1001), interp(t, level, 925) FROM levels WHERE lat = 30 AND lon = 200
-- as: SELECT MAX(t) FILTER (level = 500), NULL, AVG(t) FILTER (level >= 850) FROM levels WHERE lat = 30 AND lon = 200
----
269.688906 | NULL | 274.346103

SELECT * FROM regrid(ocean, 1, method = 'conservative')
-- error: conservative regridding is supported only between grids that have an axis

SELECT * FROM interpolate(air, regions, method = 'cubic')
-- error: there is no method "cubic"

SELECT * FROM regrid(scene, 1)
-- error: scene has no latitude and longitude

SELECT * FROM regrid((SELECT lat, lon, air FROM air WHERE air > 0), 5)
-- error: several rows have the same place

SELECT cell_area(lon, lat) FROM air
-- error: takes a latitude and then a longitude

SELECT coverage(geom, nav_lat, nav_lon) FROM ocean, countries
-- error: coverage is supported only on an axis of latitude and one of longitude

SELECT ST_Contains(geom, geom) FROM countries
-- error: one of the two must be a point
