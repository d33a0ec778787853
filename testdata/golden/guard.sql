-- FILTER guards an aggregate's arguments.
SELECT SUM(LN(flag)) FILTER (WHERE flag > 0), COUNT(DISTINCT sqrt(flag)) FILTER (WHERE flag >= 0), COUNT(*) FROM air
-- as: SELECT SUM(LN(greatest(flag, 1))), COUNT(DISTINCT flag) FILTER (WHERE flag >= 0), COUNT(*) FROM air
----
246.791675 | 4 | 960

SELECT lat, corr(ln(flag), sqrt(lon - 205)) FILTER (WHERE flag > 0 AND lon >= 205) FROM air GROUP BY lat
-- as: SELECT lat, corr(ln(flag), sqrt(lon - 205)) FROM air WHERE flag > 0 AND lon >= 205 GROUP BY lat
----
19.1000004 | -0.244177646
24.75 | -0.0230454503
30 | 0.0636120851
35.5 | 0.12290738
40.0999985 | 0.136773893

SELECT MAX(ln(lon - 205)) FILTER (WHERE lon > 205), last(ln(flag) ORDER BY ln(flag) + air) FILTER (WHERE flag > 0) FROM air
-- as: SELECT (SELECT MAX(ln(lon - 205)) FROM air WHERE lon > 205), last(ln(flag) ORDER BY ln(flag) + air) FROM air WHERE flag > 0
----
2.01490302 | 1.09861229

SELECT SUM(ln(flag)) FILTER (WHERE flag * rh > 0 AND sqrt(flag) > 1) FROM air
-- as: SELECT SUM(ln(flag)) FROM air WHERE flag * rh > 0 AND flag > 1
----
195.929262

SELECT DISTINCT lon, SUM(ln(flag)) FILTER (WHERE flag > 0) OVER (PARTITION BY lon) FROM air
-- as: SELECT lon, SUM(ln(flag)) FROM air WHERE flag > 0 GROUP BY lon
----
200 | 42.7145452
202.5 | 45.0816688
205 | 35.1420422
207.5 | 51.3199934
210 | 37.3913828
212.5 | 35.1420422

SELECT SUM(LN(flag)) FILTER (WHERE flag >= 0) FROM air
-- error: logarithm

-- A condition that can fail stays above HAVING and QUALIFY.
SELECT * FROM (SELECT flag, COUNT(*) FROM air GROUP BY flag HAVING MIN(flag) > 0) WHERE ln(flag) > 0.5
-- as: SELECT flag, COUNT(*) FROM air WHERE flag > 1 GROUP BY flag
----
2 | 150
3 | 130

SELECT lon, COUNT(*) FROM air GROUP BY lon HAVING MIN(lon) > 205 AND ln(lon - 205) > 1
-- as: SELECT lon, COUNT(*) FROM air WHERE lon > 208 GROUP BY lon
----
210 | 160
212.5 | 160

SELECT COUNT(*) FROM (SELECT flag FROM air QUALIFY SUM(flag) OVER (PARTITION BY flag) > 0) WHERE ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag > 1
----
280

SELECT COUNT(*) FROM air WHERE flag * (1 + random()) > 0 AND ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag > 1
----
280

-- It stays behind a subquery, or a condition of a join, that tests its columns.
SELECT COUNT(*) FROM air WHERE flag >= (SELECT MIN(height) FROM stations) AND ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag > 1
----
280

SELECT COUNT(*) FROM air WHERE flag IN (SELECT height FROM stations) AND ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag = 3
----
130

SELECT COUNT(*) FROM air WHERE (SELECT COUNT(*) FROM stations WHERE height = flag) > 0 AND ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag = 3
----
130

SELECT name FROM stations WHERE EXISTS (SELECT 1 FROM air WHERE flag >= height AND ln(flag) > 0.5)
-- as: SELECT name FROM stations WHERE height <= 3
----
off grid
unknown

SELECT COUNT(*) FROM air JOIN stations ON flag = height WHERE ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air WHERE flag = 3
----
130

SELECT COUNT(*) FROM (SELECT flag FROM air, stations WHERE flag >= height) WHERE ln(flag) > 0.5
-- as: SELECT COUNT(*) FROM air, stations WHERE flag >= height AND flag > 1
----
410

SELECT COUNT(*) FROM air JOIN weights USING (lon), stations WHERE flag >= height AND ln(flag) > weight
-- as: SELECT COUNT(*) FROM air JOIN weights USING (lon), stations WHERE flag >= height AND ln(greatest(flag, 1)) > weight
----
824

SELECT COUNT(*), COUNT(name) FROM air LEFT JOIN stations ON flag > 0 AND ceil(ln(flag)) = height
-- as: SELECT COUNT(*), COUNT(name) FROM air LEFT JOIN stations ON flag = 2 AND height = 1
----
960 | 150

-- Terms that are merged into one lookup still guard those after them.
SELECT COUNT(*) FROM air WHERE flag = 0 OR flag = -1 OR flag = -2 OR ln(flag) > 1 OR flag = 4 OR flag = 5 OR flag = 6 OR flag = 7 OR flag = 8
-- as: SELECT COUNT(*) FROM air WHERE flag <= 0 OR flag = 3
----
592

SELECT COUNT(*) FROM air WHERE flag <> 0 AND flag <> -1 AND flag <> -2 AND ln(flag) > 1 AND flag <> 4 AND flag <> 5 AND flag <> 6 AND flag <> 7 AND flag <> 8
-- as: SELECT COUNT(*) FROM air WHERE flag = 3
----
130

-- A column that is a constant is guarded like any other.
SELECT COUNT(*) FROM (SELECT a.flag, 0 AS zero FROM air a JOIN (SELECT DISTINCT lat FROM air) USING (lat)) WHERE zero > abs(flag) AND ln(zero) > 1
-- as: SELECT COUNT(*) FROM air WHERE 0 > abs(flag)
----
0

-- A key's guards have guards of their own: one that reads both sides, and one that does not read the key.
SELECT COUNT(*) FROM air JOIN stations ON flag >= height AND ln(flag) > 0.5 AND flag - 1 = height
-- as: SELECT COUNT(*) FROM air JOIN stations ON flag > 1 AND flag - 1 = height
----
150

SELECT COUNT(*), COUNT(name) FROM air LEFT JOIN stations ON flag > 0 AND ln(flag) < air.lon AND CAST(air.lon AS INTEGER) % 2 + 1 = height
-- as: SELECT COUNT(*), COUNT(name) FROM air LEFT JOIN stations ON flag > 0 AND ln(greatest(flag, 1)) < air.lon AND CAST(air.lon AS INTEGER) % 2 + 1 = height
----
960 | 346
