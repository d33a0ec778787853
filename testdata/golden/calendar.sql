SELECT CAST(time AS VARCHAR), tas FROM day360 WHERE time BETWEEN '2000-02-29' AND '2000-03-01' AND site = 1
-- as: SELECT label, tas FROM day360 WHERE label BETWEEN '2000-02-29' AND '2000-03-02' AND site = 1
----
2000-02-29 00:00:00 | 278.871571
2000-02-30 00:00:00 | 299.245785
2000-03-01 00:00:00 | 278.36138

SELECT time, site, tas FROM day360 WHERE time = TIMESTAMP '2000-02-30'
-- as: SELECT label, site, tas FROM day360 WHERE m = 2 AND d = 30
----
2000-02-30 00:00:00 | 1 | 299.245785
2000-02-30 00:00:00 | 2 | 277.79998

SELECT COUNT(*) FROM day360 WHERE time >= cftime('2000-03-01') AND time <= '2000-03-31'
-- as: SELECT COUNT(*) FROM day360 WHERE m = 3
----
60

SELECT date_part('month', time), COUNT(*), MAX(date_part('doy', time)), AVG(tas) FROM day360 GROUP BY 1
-- as: SELECT m, COUNT(*), MAX(doy), AVG(tas) FROM day360 GROUP BY 1
----
2 | 22 | 60 | 278.586428
3 | 60 | 90 | 281.762745
4 | 8 | 94 | 277.468099

SELECT time + INTERVAL '1 day', tas FROM noleap WHERE time = '2000-02-28'
-- as: SELECT '2000-03-01 00:00:00', tas FROM noleap WHERE m = 2 AND d = 28
----
2000-03-01 00:00:00 | 277.623626
2000-03-01 00:00:00 | 284.225808

SELECT COUNT(*), SUM(a.tas - b.tas) FROM day360 a JOIN noleap b ON a.time = b.time AND a.site = b.site
-- as: SELECT COUNT(*), SUM(a.tas - b.tas) FROM day360 a JOIN noleap b USING (label, site)
----
86 | 55.1144248
