SELECT AVG(airr) FROM air
-- error: did you mean "air"

SELECT AVG(air) FROM aire
-- error: did you mean "air"

SELECT AVGG(air) FROM air
-- error: (?i)did you mean "?avg

SELECT lat, lon, AVG(air) FROM air GROUP BY lat
-- error: lon.*GROUP BY

SELECT * FROM air WHERE time > '2020-02-30'
-- error: 2020-02-30

SELECT * FROM air WHERE air > 'warm'
-- error: warm

SELECT 9223372036854775807 + flag FROM air
-- error: overflow

SELECT * FROM air FOR UPDATE
-- error: FOR UPDATE

SELECT * FROM 'air.zarr'
-- error: AllowPaths

FROM stations s ASOF JOIN regions r ON s.lat = r.lat_min
-- error: one inequality

FROM stations s RIGHT JOIN LATERAL (SELECT s.lat) ON true
-- error: RIGHT or FULL JOIN

SELECT region FROM stations SEMI JOIN regions ON lat > lat_min
-- error: "region" does not exist

WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 3) FROM t
-- error: recursive CTE cannot have
