SELECT flag / 2, flag // 2, flag % 2, -flag, flag::DOUBLE, CAST(air AS BIGINT), ROUND(air, 1) FROM air WHERE time = '2019-11-02' AND lat = 30
----
-0.5 | 0 | -1 | 1 | -1 | 277 | 277.3
0.5 | 0 | 1 | -1 | 1 | 299 | 298.8
1 | 1 | 0 | -2 | 2 | 268 | 268.5
1 | 1 | 0 | -2 | 2 | 270 | 270.4
1.5 | 1 | 1 | -3 | 3 | 269 | 269
1.5 | 1 | 1 | -3 | 3 | 275 | 275.3

SELECT 2 ^ 3, -2 ^ 2, 1 + 2 * 3, 7 / 2, 0.1 + 0.2 = 0.3, 'it''s' || ' a\b' --x
----
8 | 4 | 7 | 3.5 | true | it's a\b

SELECT COALESCE(rh, -1), NULLIF(flag, 0), GREATEST(air, 280), LN(air), LOG(air), SQRT(air), ATAN2(lat, lon) FROM air WHERE time = '2019-11-02' AND lon = 205
----
-1 | 1 | 280 | 5.60118254 | 2.43256267 | 16.4543729 | 0.171470205
0.056706693 | -2 | 280 | 5.60494985 | 2.43419879 | 16.4853964 | 0.193170622
0.334011346 | 3 | 286.377384 | 5.65731047 | 2.45693872 | 16.9226885 | 0.120150184
0.37906763 | 1 | 280 | 5.62673824 | 2.44366137 | 16.6659734 | 0.0929025307
0.465390116 | 1 | 298.797721 | 5.69976683 | 2.47537728 | 17.2857664 | 0.145310011

SELECT rh > 0.5, flag > 0, rh > 0.5 AND flag > 0, rh > 0.5 OR flag > 0, NOT rh > 0.5, COUNT(*) FROM air GROUP BY ALL
----
NULL | NULL | NULL | NULL | NULL | 16
NULL | false | false | NULL | NULL | 122
NULL | true | NULL | true | NULL | 91
false | NULL | false | NULL | true | 41
false | false | false | false | true | 178
false | true | false | true | true | 157
true | NULL | NULL | true | false | 34
true | false | false | true | false | 162
true | true | true | true | false | 159

SELECT lat > 30 AND rh > 0.5 AND flag > 0 AS a, lon < 203 OR rh > 0.5 OR flag > 0 AS b, COUNT(*) FROM air GROUP BY ALL
----
NULL | NULL | 7
NULL | true | 54
false | NULL | 111
false | false | 123
false | true | 599
true | true | 66

SELECT CASE WHEN rh IS NULL THEN 'missing' WHEN lat > 30 THEN 'north' WHEN flag = 1 THEN NULL ELSE 'other' END AS kind, COUNT(*) FROM air GROUP BY kind
----
NULL | 50
missing | 229
north | 279
other | 402

SELECT CASE flag WHEN 1 THEN 10 WHEN 2 THEN 20 END AS k, COUNT(*) FROM air GROUP BY k
----
10 | 127
20 | 150
NULL | 683

SELECT DISTINCT EXTRACT(doy FROM time), EXTRACT(dow FROM time), EXTRACT(quarter FROM time), date_trunc('month', time)::DATE, time + INTERVAL 1 MONTH FROM air WHERE time BETWEEN '2020-01-20' AND '2020-03-01'
----
26 | 0 | 1 | 2020-01-01 | 2020-02-26 00:00:00
34 | 1 | 1 | 2020-02-01 | 2020-03-03 12:00:00
43 | 3 | 1 | 2020-02-01 | 2020-03-12 00:00:00
51 | 4 | 1 | 2020-02-01 | 2020-03-20 12:00:00
60 | 6 | 1 | 2020-02-01 | 2020-03-29 00:00:00

SELECT MAX(time) - MIN(time), CAST(MAX(time) AS DATE), strftime(MIN(time), '%Y/%m/%d %H') FROM air
----
2.27664e+07s | 2020-07-22 | 2019/11/02 00

SELECT UPPER(name), LENGTH(name), SUBSTR(name, 2, 3), name LIKE '%e%', name ILIKE 'T%', name = 'TWIN' FROM stations
----
AÑASCO | 6 | ñas | false | false | false
KŌBE | 4 | ōbe | true | false | false
O'HARE, IL | 10 | 'Ha | true | false | false
OFF GRID | 8 | ff  | false | false | false
TWIN | 4 | win | false | true | false
UNKNOWN | 7 | nkn | false | false | false

SELECT AVG(Air) AS lead, MIN(air) AS range, COUNT(*) AS "long name" FROM AIR WHERE LAT > 30
----
280.310061 | 247.146159 | 384

SELECT COUNT(*) FROM air WHERE rh IS DISTINCT FROM NULL AND flag IS NOT DISTINCT FROM 3
----
102

-- In a condition, a NULL guards what follows it as false does.
SELECT COUNT(*), SUM(CASE WHEN flag * rh > 0 AND ln(flag) > 0.5 THEN 1 END) FROM air WHERE (flag * rh > 0 AND ln(flag) > 0.5) OR lat > 40
-- as: SELECT COUNT(*), SUM(CASE WHEN flag * rh > 0 AND flag > 1 THEN 1 END) FROM air WHERE (flag * rh > 0 AND flag > 1) OR lat > 40
----
373 | 223

SELECT SUM(EXP(rh)), SUM(LN(air)), SUM(LOG10(air)), SUM(POWER(air / 300, 0.286)), SUM(POWER(rh, 5)), SUM(POWER(rh, flag + 2)), SUM(SIN(air) * COS(RADIANS(lat))), SUM(ATAN2(rh - 0.5, air - 290)), SUM(GREATEST(rh, 0.5, lat / 100)), SUM(ROUND(air, flag)) FROM air
----
1258.06721 | 5408.11476 | 2348.7144 | 940.95394 | 123.003645 | 273.70553 | -38.414834 | -39.7610302 | 571.555712 | 246072.231
