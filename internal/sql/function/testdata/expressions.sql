-- One expression to a line, over the columns in generate.py. "{a;b}" stands for a line with each.
{f;d;i;s;u;b;t;ts;dt;iv;num}::VARCHAR
{f;d;s;i} {+;-;*;/;//;%} {g;e;j;2;0.5;1e1}
{u;big} {+;-;*;//;%} {2;7}
big {+;-;*;=;<} u
wide {+;-;*;//;%} {j;wide}
{-;+}{f;d;i;wide}
{f;d;i} ^ {2;0.5;e}
{f;d;i;u;big} {=;<>;<;<=;>;>=;IS DISTINCT FROM} {j;3;NULL}
{j;-1} {=;<;>=;IS NOT DISTINCT FROM} big
{f;d} {=;<=;>;IS NOT DISTINCT FROM} {g;40.1;'2.5'}
t {=;<;>=;IS DISTINCT FROM} {p;'abc'}
b {=;<} {true;1}
{ts;dt} {=;<;>=} {ts2;dt;'2020-02-29';DATE '2021-01-03'}
iv {<;=} {INTERVAL '1 month';'2 days'}
{f;d;i;t;b} IS {NULL;NOT NULL}
NOT {b;i;d}
{f;d;i;big} {IN;NOT IN} {(3, 40.1, -7);(3, NULL);(j, 0)}
{f;i} IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 0)
t IN ('abc', '', p)
b IN (true)
ts IN ('2020-02-29', DATE '2021-01-03', ts2)
{i;u} {&;|;<<;>>} {1;3}
{~i;~u;xor(i, j);i << j;i >> j}
{CAST;TRY_CAST}({f;d;wide;big;b;num} AS {BOOLEAN;TINYINT;INTEGER;BIGINT;UTINYINT;UBIGINT;FLOAT;DOUBLE})
{CAST;TRY_CAST}({ts;dt;label} AS {DATE;TIMESTAMP})
{0.1 + 0.2 = 0.3;0.1 * 3 - 0.3;-40.1;7.5 % 2;1 / 3;-7 // 2;2.5::INT;-9223372036854775808;18446744073709551615}
{round(2.675, 2);NULL + 1;f + (0.1 + 0.2);f = -(-40.1);1e15;1e16;1e-5;1e-4::FLOAT;pi()}
{abs;sign;floor;ceil;round;trunc}({f;d;i})
{abs(wide);abs(big);round(u, -1)}
{round;trunc}({f;d;i}, {1;-1;j::INT})
{sqrt;cbrt;exp;ln;log;log2;log10;sin;cos;tan;asin;acos;atan;sinh;cosh;tanh;asinh;acosh;atanh;radians;degrees;isinf;isfinite;gamma;lgamma}({d;e})
{floor(log10(1000));floor(log10(1e15));log(2, e);log(e, 10);atan2(f, e);gcd(i, j);lcm(i, j);mod(i, j);cot(0.5)}
{greatest;least;coalesce}({f, g;f, d, 1;i, j;u, big;t, p;ts, dt;b, false;s, 1;f, 1.5;NULL, i})
{ifnull(i, 0);nullif(i, j);nullif(f, 40.1);if(b, i, d);coalesce(1, wide * wide)}
{upper;lower;length;strlen;reverse;trim;ltrim;rtrim;ascii}(t)
{contains;starts_with;ends_with;strpos;trim;ltrim;rtrim;concat}(t, {p;'a'})
{left;right;repeat;substr}(t, j)
substr(t, {j;0;-2;-9}, {i;2;-1})
{lpad;rpad}(t, {j::INT;9}, {'xy';p})
{replace;translate}(t, {p;'ab'}, 'é')
split_part(t, {',';''}, {j;-1})
{t || p;t || i;concat(f, NULL, dt);concat_ws(p, t, i, NULL);chr(j::INT + 230)}
t {LIKE;ILIKE} {p;'%b%';'a_c';'%';'_%_%c';'%É%';''}
t LIKE {'%!%';'a!_c';'abc!'} ESCAPE '!'
{regexp_matches;regexp_full_match;regexp_extract}(t, {'a.';'^[a-c]+$';p})
{regexp_matches(t, 'ABC', 'i');regexp_extract(t, '(a)(x)?(.)', 3);regexp_replace(t, '([ab])', '<\1$1>');regexp_replace(t, '[ab]', '', 'g')}
{printf('%5.2f|%03d|%-4s|%x|%%|%e|%g', e, i, p, u, e, e);format('\(\) \(:.2f\) \(:>5\) \(:04d\)', t, e, p, i);printf('%d')}
date_part('{year;month;day;hour;minute;second;ms;us;quarter;decade;century;millennium;epoch}', {ts;iv;INTERVAL '1234 months'})
date_part('{dow;isodow;doy;week;isoyear;yearweek;era;julian;timezone}', ts)
{year;dayofyear;weekofyear;dayname;monthname;last_day;epoch_ms;epoch_us}({ts;dt})
date_trunc('{millennium;century;decade;year;quarter;month;week;day;hour;minute;second;ms;isoyear}', ts)
date_trunc('{year;day;hour}', {dt;iv;INTERVAL '30 months'})
{date_diff;date_sub}('{century;decade;year;quarter;month;week;day;hour;second}', ts, ts2)
{ts;dt} {+;-} {iv;INTERVAL 1 MONTH;INTERVAL (j) YEAR;INTERVAL '1.5' HOUR;INTERVAL '-1 day 02:30:00.5'}
{dt + 3;3 + dt;dt - 3;dt - DATE '2020-01-01';ts - ts2;iv + ts;ts + '1 month';date_add(dt, iv)}
epoch({iv * j;iv * 1.5;iv / 2;-iv;iv + iv;INTERVAL '1.25 weeks 3h ago';to_hours(j);to_seconds(e);to_years(j)})
{INTERVAL '1.5 years';INTERVAL 14 MONTH * 2;'2 days'::INTERVAL;INTERVAL 0 DAY}
time_bucket(INTERVAL '{7 hours;1 week;5 months}', {ts;dt;ts, TIMESTAMP '2001-02-03 04:00:00';ts, INTERVAL '6 hours'})
{make_date(2020, j, 29);make_timestamp(2020, 1, 2, j, 4, e);make_timestamp(i);epoch_ms(i);epoch(to_timestamp(e))}
strftime(ts, '{%c|%f|%g|%%;%a %A %b %B %-d %-m %y;%I %p %j %u %w %U %W %V %G %z}')
{strptime;try_strptime}(label, '{%Y-%m-%d;%Y-%m-%d %H:%M:%S.%f}')
strptime({'3 march 99 12:05 AM', '%d %B %y %I:%M %p';'2020 060', '%Y %j';'20200102', '%Y%m%d';'Mon Feb 3', '%a %b %d'})
