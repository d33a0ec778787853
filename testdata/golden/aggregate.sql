SELECT COUNT(*), COUNT(rh), SUM(rh), AVG(rh), MIN(rh), MAX(rh), SUM(flag), AVG(flag), MIN(flag) FROM air
----
960 | 731 | 366.957959 | 0.501994472 | 0.000656758377 | 0.999430954 | 372 | 0.428078251 | -2

SELECT lat, lon, COUNT(*), COUNT(rh), AVG(rh), MAX(air) FROM air WHERE lat > 31 AND lon < 206 GROUP BY lat, lon
----
35.5 | 200 | 32 | 23 | 0.52896211 | 305.35198
35.5 | 202.5 | 32 | 24 | 0.475212103 | 304.883632
35.5 | 205 | 32 | 0 | NULL | 299.885926
40.0999985 | 200 | 32 | 28 | 0.48685723 | 308.819768
40.0999985 | 202.5 | 32 | 27 | 0.543987929 | 310.790493
40.0999985 | 205 | 32 | 24 | 0.494795083 | 317.803454

SELECT lon, STDDEV(air), VAR_POP(rh), VARIANCE(flag), STDDEV(air + 1e9) FROM air GROUP BY lon
----
200 | 11.8302362 | 0.0865768767 | 2.8666958 | 11.8302362
202.5 | 11.5867812 | 0.0831766861 | 2.88279326 | 11.5867812
205 | 12.7464684 | 0.0765269671 | 3.01176687 | 12.7464684
207.5 | 12.6904625 | 0.0738656175 | 2.59612338 | 12.6904624
210 | 11.4242809 | 0.0886574197 | 2.6910898 | 11.4242809
212.5 | 11.5071921 | 0.0809142765 | 2.88908046 | 11.5071921

SELECT date_part('year', time) AS y, date_part('quarter', time) AS q, lat > 30, AVG(air) FROM air GROUP BY ALL
----
2019 | 4 | false | 279.40731
2019 | 4 | true | 279.6684
2020 | 1 | false | 278.512536
2020 | 1 | true | 281.198413
2020 | 2 | false | 281.174101
2020 | 2 | true | 280.55664
2020 | 3 | false | 277.942143
2020 | 3 | true | 278.155862

SELECT lat, lon, COUNT(*) FROM air WHERE air > 308 GROUP BY lat, lon
----
19.1000004 | 202.5 | 1
19.1000004 | 205 | 1
24.75 | 210 | 1
24.75 | 212.5 | 1
35.5 | 210 | 1
40.0999985 | 200 | 1
40.0999985 | 202.5 | 1
40.0999985 | 205 | 1
40.0999985 | 207.5 | 1

SELECT lat, AVG(air) FROM air WHERE air > 100000 GROUP BY lat
----

SELECT flag, rh > 0.5, COUNT(*), AVG(air) FROM air WHERE flag IS NULL OR flag > 1 GROUP BY ALL
----
2 | NULL | 29 | 279.087084
2 | false | 56 | 280.293852
2 | true | 65 | 277.828122
3 | NULL | 28 | 277.60325
3 | false | 49 | 277.679031
3 | true | 53 | 279.02029
NULL | NULL | 16 | 278.988583
NULL | false | 41 | 281.349176
NULL | true | 34 | 279.62997

SELECT FLOOR(air / 20) * 20 AS bin, date_part('year', time), COUNT(*) FROM air GROUP BY ALL
----
240 | 2019 | 15
240 | 2020 | 34
260 | 2019 | 111
260 | 2020 | 313
280 | 2019 | 103
280 | 2020 | 340
300 | 2019 | 11
300 | 2020 | 33

SELECT FLOOR((lat + lon) / 10), COUNT(*), SUM(air) FROM air GROUP BY 1
----
21 | 32 | 8977.99954
22 | 224 | 62703.8936
23 | 320 | 89414.0117
24 | 320 | 89823.7944
25 | 64 | 17767.621

SELECT lat, COUNT(*), SUM(lon), MAX(time) FROM air GROUP BY lat
----
19.1000004 | 192 | 39600 | 2020-07-22 12:00:00
24.75 | 192 | 39600 | 2020-07-22 12:00:00
30 | 192 | 39600 | 2020-07-22 12:00:00
35.5 | 192 | 39600 | 2020-07-22 12:00:00
40.0999985 | 192 | 39600 | 2020-07-22 12:00:00

SELECT z, lon, COUNT(*), SUM(v) FROM odd WHERE lon > 204 GROUP BY z, lon
----
1 | 205 | 2 | 0.973569632
1 | 210 | 1 | 0.234434771
3 | 205 | 2 | 1.14415878
3 | 210 | 1 | 0.973454203
5 | 205 | 2 | 0.928845007
5 | 210 | 1 | 0.220357817
NULL | 205 | 2 | 1.47961516
NULL | 210 | 1 | 0.780978958

SELECT lon, AVG(air) AS mean FROM air GROUP BY lon HAVING MAX(air) > 310
----
202.5 | 280.547528
205 | 281.209809
210 | 279.558057

SELECT COUNT(*) FILTER (WHERE air < 273.15), AVG(air) FILTER (WHERE rh > 0.9), SUM(air) FILTER (WHERE lat = 30) FROM air
----
269 | 278.689028 | 53541.2588

SELECT lat, COUNT(DISTINCT flag), SUM(DISTINCT flag), COUNT(DISTINCT lon) FILTER (WHERE air > 300) FROM air GROUP BY lat
----
19.1000004 | 6 | 3 | 6
24.75 | 6 | 3 | 5
30 | 6 | 3 | 3
35.5 | 6 | 3 | 5
40.0999985 | 6 | 3 | 6

SELECT DISTINCT flag FROM air
----
-1
-2
0
1
2
3
NULL

SELECT lat, MEDIAN(air), QUANTILE_CONT(air, 0.9), CORR(air, rh), COVAR_SAMP(air, flag), ARG_MAX(time, air), BOOL_OR(rh > 0.99), BOOL_AND(air > 250) FROM air GROUP BY lat
----
19.1000004 | 280.040664 | 294.739993 | 0.0528294713 | -2.73289048 | 2020-07-05 12:00:00 | true | false
24.75 | 280.48814 | 295.433336 | -0.121968289 | -0.910110304 | 2020-06-10 00:00:00 | true | true
30 | 279.662043 | 292.784215 | -0.122261311 | -1.12408938 | 2020-04-28 12:00:00 | true | false
35.5 | 280.16578 | 292.940219 | -0.0177489008 | -1.68356312 | 2020-04-20 00:00:00 | true | true
40.0999985 | 280.082272 | 297.509753 | -0.0204934314 | 1.57335616 | 2020-01-26 00:00:00 | true | false

SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY air), REGR_R2(air, rh), REGR_INTERCEPT(air, rh) FROM air
----
271.756758 | 0.00235232652 | 281.01971

SELECT lat, MAX(monthly) FROM (SELECT lat, date_trunc('month', time) AS month, AVG(air) AS monthly FROM air GROUP BY 1, 2) WHERE month >= '2020-01-01' GROUP BY lat
----
19.1000004 | 282.375075
24.75 | 283.670214
30 | 285.031737
35.5 | 282.829061
40.0999985 | 285.88106

-- An item that is written as a key is that key, even if it is volatile.
SELECT COUNT(*), COUNT(DISTINCT k) FROM (SELECT floor(random() * 4) AS k, floor(lat + random() * 0) FROM air WHERE lat = 30 GROUP BY floor(random() * 4), floor(lat + random() * 0))
----
4 | 4

SELECT CASE WHEN rh < 0.2 THEN 'extreme' WHEN rh < 0.4 THEN NULL WHEN rh < 0.6 THEN '' WHEN rh >= 0.8 THEN 'extreme' END AS class, lat > 30, COUNT(*), AVG(air) FROM air GROUP BY ALL
----
 | false | 87 | 282.557334
 | true | 50 | 281.603531
NULL | false | 305 | 279.097354
NULL | true | 232 | 280.461953
extreme | false | 184 | 279.027586
extreme | true | 102 | 279.330529

SELECT ROUND(rh, 1) AS a, FLOOR(air / 12.5) * 12.5 AS b, COUNT(*), SUM(flag), ARG_MAX(time, air) FROM air WHERE rh < 0.24 GROUP BY ALL
----
0 | 262.5 | 8 | 2 | 2020-01-26 00:00:00
0 | 275 | 10 | 3 | 2020-06-10 00:00:00
0 | 287.5 | 9 | 7 | 2020-04-11 12:00:00
0 | 300 | 2 | -1 | 2020-06-10 00:00:00
0.100000001 | 237.5 | 1 | 3 | 2020-02-12 00:00:00
0.100000001 | 250 | 5 | -1 | 2019-12-23 00:00:00
0.100000001 | 262.5 | 23 | 10 | 2020-03-17 00:00:00
0.100000001 | 275 | 27 | 16 | 2020-02-20 12:00:00
0.100000001 | 287.5 | 16 | 19 | 2019-12-06 00:00:00
0.100000001 | 300 | 6 | -4 | 2020-01-17 12:00:00
0.100000001 | 312.5 | 1 | NULL | 2020-01-26 00:00:00
0.200000003 | 250 | 7 | 7 | 2019-12-31 12:00:00
0.200000003 | 262.5 | 16 | 6 | 2020-04-11 12:00:00
0.200000003 | 275 | 24 | 0 | 2020-06-01 12:00:00
0.200000003 | 287.5 | 6 | 5 | 2020-05-07 00:00:00
0.200000003 | 300 | 1 | 1 | 2020-04-28 12:00:00

SELECT quantile_cont(i, 0.9 ORDER BY i DESC), quantile_disc(i, 0.9 ORDER BY i DESC), quantile_cont(i, 0.9 ORDER BY i), median(i ORDER BY i DESC), sum(i ORDER BY i DESC) FROM range(11) t(i)
----
1 | 1 | 9 | 5 | 55

SELECT quantile_disc(i, 0.01 ORDER BY i DESC), quantile_disc(i, 0.3 ORDER BY i DESC), quantile_disc(i, 0.5 ORDER BY i DESC), quantile_disc(i, 1 ORDER BY i DESC), percentile_disc(0.2) WITHIN GROUP (ORDER BY 'n' || i DESC) FROM range(10) t(i)
----
9 | 7 | 5 | 0 | n8

SELECT mode(i % 3 ORDER BY i), mode(i % 3 ORDER BY i DESC), arg_max(i, i % 3 ORDER BY i), arg_max(i, i % 3 ORDER BY i DESC), arg_min(i, nullif(i % 3, 0) ORDER BY i DESC), mode() WITHIN GROUP (ORDER BY i % 3 DESC) FROM range(9) t(i)
----
0 | 2 | 2 | 8 | 7 | 2

SELECT i % 2 AS odd, string_agg(i::VARCHAR, '-' ORDER BY nullif(i % 3, 1) DESC NULLS FIRST, -i / 2), string_agg(DISTINCT (i % 5)::VARCHAR, '' ORDER BY (i % 5)::VARCHAR DESC), any_value(nullif(i, 11) ORDER BY i DESC), last(nullif(i, 2) ORDER BY i % 3, i DESC) FROM range(12) t(i) GROUP BY 1
----
0 | 10-4-8-2-6-0 | 43210 | 10 | NULL
1 | 7-1-11-5-9-3 | 43210 | 9 | 5

SELECT i, string_agg(i::VARCHAR, '' ORDER BY i DESC) OVER w, mode(i % 2 ORDER BY i DESC) OVER w, quantile_cont(i, 0.25 ORDER BY i DESC) OVER w FROM range(5) t(i) WINDOW w AS (ORDER BY i ROWS 3 PRECEDING)
-- as: SELECT i, (SELECT string_agg(j::VARCHAR, '' ORDER BY j DESC) FROM range(5) u(j) WHERE j BETWEEN i - 3 AND i), (SELECT mode(j % 2 ORDER BY j DESC) FROM range(5) u(j) WHERE j BETWEEN i - 3 AND i), (SELECT quantile_cont(j, 0.75) FROM range(5) u(j) WHERE j BETWEEN i - 3 AND i) FROM range(5) t(i)
----
0 | 0 | 0 | 0
1 | 10 | 1 | 0.75
2 | 210 | 0 | 1.5
3 | 3210 | 1 | 2.25
4 | 4321 | 0 | 3.25

SELECT lat, arg_max(time, FLOOR(air / 10) ORDER BY time DESC), last(air ORDER BY time, lon), mode(flag ORDER BY flag DESC) FROM air GROUP BY lat
----
19.1000004 | 2020-07-05 12:00:00 | 266.184422 | 1
24.75 | 2020-06-10 00:00:00 | 260.480288 | -1
30 | 2020-06-10 00:00:00 | 288.504107 | 3
35.5 | 2020-04-20 00:00:00 | 267.736611 | 0
40.0999985 | 2020-02-20 12:00:00 | 275.249673 | -1
