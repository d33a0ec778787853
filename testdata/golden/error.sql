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
