SELECT date_part('month', time) AS month, AVG(air) AS mean
FROM air
GROUP BY month
----
1 | 278.282211
11 | 279.528851
12 | 279.494641
2 | 281.119653
3 | 278.847875
4 | 280.757428
5 | 279.57703
6 | 282.10937
7 | 278.02763

WITH climate AS (
  SELECT lat, lon, date_part('month', time) AS month, AVG(air) AS mean FROM air GROUP BY ALL
)
SELECT a.lat, MAX(a.air - c.mean) AS largest_anomaly
FROM air a
JOIN climate c ON a.lat = c.lat AND a.lon = c.lon AND date_part('month', a.time) = c.month
GROUP BY a.lat
----
19.1000004 | 23.790995
24.75 | 27.2982896
30 | 25.3976011
35.5 | 24.5501388
40.0999985 | 28.1627496

SELECT date_part('year', time) AS year,
       SUM(rh * COS(RADIANS(lat))) / SUM(COS(RADIANS(lat))) AS mean
FROM air
WHERE rh IS NOT NULL
GROUP BY year
----
2019 | 0.514532599
2020 | 0.49743621

SELECT time, lon,
       AVG(air) OVER (PARTITION BY lat, lon ORDER BY time ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) AS rolling
FROM air
WHERE lat = 30 AND lon < 204 AND time < '2019-12-01'
----
2019-11-02 00:00:00 | 200 | 270.380472
2019-11-02 00:00:00 | 202.5 | 275.336693
2019-11-10 12:00:00 | 200 | 270.909276
2019-11-10 12:00:00 | 202.5 | 271.300019
2019-11-19 00:00:00 | 200 | 275.181862
2019-11-19 00:00:00 | 202.5 | 269.806126
2019-11-27 12:00:00 | 200 | 282.133536
2019-11-27 12:00:00 | 202.5 | 263.282112

SELECT lat, REGR_SLOPE(air, date_part('epoch', time)) * 86400 * 365.25 AS per_year
FROM air
GROUP BY lat
----
19.1000004 | 1.26126656
24.75 | -4.04279529
30 | 9.59296112
35.5 | 1.2051584
40.0999985 | -3.55938646

SELECT f.model, f.step, SQRT(AVG(POWER(f.air - e.air, 2))) AS rmse
FROM forecast f
JOIN air e ON e.time = f.time + f.step AND e.lat = f.lat AND e.lon = f.lon
GROUP BY f.model, f.step
----
north | 0s | 18.1665439
north | 1.4688e+06s | 16.5112219
north | 734400s | 14.7277615
south | 0s | 18.1506859
south | 1.4688e+06s | 20.0452802
south | 734400s | 18.9449506

SELECT r.region, AVG(a.air) AS mean
FROM air a
JOIN regions r ON a.lat BETWEEN r.lat_min AND r.lat_max AND a.lon BETWEEN r.lon_min AND r.lon_max
GROUP BY r.region
----
east | 279.948247
west | 279.845771

SELECT s.name, a.lat, a.lon, AVG(a.air) AS mean
FROM air a
JOIN stations s ON nearest(a.lat, s.lat) AND nearest(a.lon, s.lon)
GROUP BY ALL
-- as: SELECT s.name, a.lat, a.lon, AVG(a.air) FROM air a JOIN stations s ON a.lat = (SELECT arg_min(lat, abs(lat - s.lat)) FROM air) AND a.lon = (SELECT arg_max(lon, cos(radians(lon - s.lon))) FROM air) GROUP BY ALL
----
Añasco | 30 | 205 | 278.367303
Kōbe | 24.75 | 212.5 | 280.321097
O'Hare, IL | 35.5 | 210 | 280.259897
off grid | 19.1000004 | 212.5 | 280.453598
twin | 30 | 205 | 278.367303

SELECT a.time, w.cell, SUM(a.air * w.weight) / SUM(w.weight) AS air
FROM air a
JOIN weights w ON a.lat = CAST(w.lat AS FLOAT) AND a.lon = w.lon
WHERE a.time < '2019-11-15'
GROUP BY a.time, w.cell
----
2019-11-02 00:00:00 | 0 | 272.658401
2019-11-02 00:00:00 | 2 | 273.455264
2019-11-10 12:00:00 | 0 | 269.073307
2019-11-10 12:00:00 | 2 | 273.275226

SELECT y, AVG((nir - red) / (nir + red)) AS ndvi
FROM scene
GROUP BY y
----
0 | 0.578965986
10 | 0.510112622
20 | 0.472567711
30 | 0.444526754

SELECT country, weighted_avg(air, cell_area(lat, lon)) AS mean
FROM air
JOIN countries ON ST_Contains(geom, ST_Point(lon, lat))
GROUP BY country
-- as: SELECT country, weighted_avg(air, area) FROM air JOIN air_in USING (lat, lon) JOIN cells USING (lat, lon) GROUP BY ALL
----
Eyjar Ø | 279.513354
Holm | 279.400848

SELECT name, AVG(air) AS mean
FROM interpolate(air, stations)
GROUP BY name
-- as: SELECT name, AVG(air) FROM air_at_stations GROUP BY name
----
Añasco | 278.367303
Kōbe | 280.321097
O'Hare, IL | 280.259897
off grid | NULL
twin | 278.367303
unknown | NULL

SELECT lat, lon, AVG(m.air - o.air) AS bias
FROM regrid(air, observed) m
JOIN observed o USING (lat, lon)
GROUP BY ALL
-- as: SELECT o.lat, o.lon, AVG(m.air - o.air) FROM air_on_observed m JOIN observed o ON m.lat = o.lat AND m.lon = o.lon + 360 GROUP BY ALL
----
20 | -147 | NULL
20 | -154 | 7.01606965
20 | -161 | NULL
27 | -147 | NULL
27 | -154 | 12.058004
27 | -161 | NULL
34 | -147 | NULL
34 | -154 | -5.92463097
34 | -161 | NULL
41 | -147 | NULL
41 | -154 | NULL
41 | -161 | NULL

SELECT lat, lon, interp(t, LN(level), LN(615)) AS t
FROM levels
GROUP BY lat, lon
-- as: SELECT lat, lon, regr_intercept(t, ln(level / 615)) FROM levels WHERE level IN (500, 700) GROUP BY ALL
----
20 | 200 | 274.351352
20 | 210 | 270.879789
30 | 200 | 271.298536
30 | 210 | 259.356736

SELECT COUNT(*) AS pixels, AVG(height) AS mean
FROM goes
WHERE latitude BETWEEN 15 AND 35 AND lon_between(longitude, 170, -150)
-- as: SELECT COUNT(*), AVG(height) FROM goes WHERE latitude BETWEEN 15 AND 35 AND (longitude >= 170 OR longitude <= -150)
----
13 | 6399.48061
