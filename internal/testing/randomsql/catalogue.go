package randomsql

// rareTemplates is the rest of the scalar functions, under all their names, with arguments that cannot make them fail.
// Adding 0 takes the sign off a zero, which equal values need not share.
func rareTemplates(k kind) []string {
	const parts = "⟨year¦quarter¦month¦week¦day¦hour¦minute¦second⟩"
	return map[kind][]string{
		integer: {
			"⟨add¦subtract¦multiply¦mod¦divide¦gcd¦lcm¦xor⟩(@i::BIGINT, @k)", "(@i::BIGINT | @i::BIGINT)", "(~ @i::BIGINT)", "(abs(@i)::BIGINT ⟨<<¦>>⟩ @k)",
			"«signum‖sign»(@n)", "round(@i::BIGINT, -1)", "(+ @i)", "«$@k‖@1»", "CAST(@i % 100 AS ⟨TINYINT¦SMALLINT¦INTEGER⟩)::BIGINT",
			"TRY_CAST(@i AS ⟨TINYINT¦UTINYINT¦USMALLINT¦UINTEGER¦UBIGINT⟩)::BIGINT", "CAST(@f::DOUBLE AS BIGINT)",
			"⟨len¦char_length¦character_length¦strlen¦ascii⟩(@s)", "«octet_length‖strlen»(@s)", "⟨instr¦strpos⟩(@s, @s)", "position('o' IN @s)",
			"⟨quarter¦day¦dayofmonth¦minute¦second¦millisecond¦microsecond¦decade¦century¦millennium¦era¦dayofyear⟩(@t)",
			"⟨weekday¦isodow¦week¦weekofyear¦isoyear¦yearweek¦timezone¦timezone_hour¦timezone_minute⟩(@t::TIMESTAMP)",
			"«days_in_month(@t)‖day(last_day(@1))»", "datepart('" + parts + "', @t)", "date_part('⟨minute¦second⟩', @d)",
			"⟨date_diff¦datediff¦date_sub¦datesub⟩('" + parts + "', @t, @t) % 1000", "(@t::DATE - @t::DATE)",
			"(⟨epoch_ms¦epoch_us¦epoch_ns⟩(@t) % 1009)",
		},
		float: {
			"«wrap_lon(@i)‖((@1::BIGINT % 360 + 540) % 360 - 180)::DOUBLE»", "«st_y(st_point(1, @i))‖@1::DOUBLE»", "«st_x(st_geomfromtext(st_astext(st_makepoint(@i, 1))))‖@1::DOUBLE»",
			"⟨ceiling¦trunc⟩(@f)", "«round_even(@f, 0)‖roundbankers(@1::DOUBLE, 0)»", "(@f % @k)", "⟨fmod¦fdiv⟩(@f::DOUBLE, ⟨2¦4¦-2⟩)", "(@f % 64)::DOUBLE::DECIMAL(9, 0)::DOUBLE", "(@f // 2)", "⟨power¦pow⟩(@n, 2)", "(@n ^ 2)",
			"(epoch(@t) % 1000)", "(julian(@t::DATE) % 100)", "TRY_CAST(@s AS DOUBLE)", "CAST(CAST(@f AS VARCHAR) AS DOUBLE)",
		},
		rough: {
			"⟨sin¦atan¦tanh¦asinh¦cbrt¦degrees⟩(@n)", "⟨exp¦sinh¦cosh¦tan⟩(@n % 3)", "⟨asin¦acos¦atanh⟩(@n % 3 / 4)", "round(@f::DOUBLE, 1)",
			"⟨log¦log2¦log10¦acosh¦cot¦gamma¦lgamma⟩(abs(@n % 5) + 1)", "log(@k + 1, abs(@n) + 1)", "atan2(@n + 0, @n + 0)", "(pi() * @n)", "TRY(ln(@n))", "(abs(@n) ^ 0.5)",
			"«hypot(@n, @n)‖sqrt(@1::DOUBLE ^ 2 + @2::DOUBLE ^ 2)»", "«sign(erf(@n))‖sign(@1)»::DOUBLE", "«(@d / INTERVAL '@k hours')‖(epoch(@1) / 3600 / @2)»",
			"«great_circle(@n % 80, 0, @n % 80, 0)‖(6371.0088e0 * radians(abs(@1 % 80 - @2 % 80)))»",
		},
		boolean: {
			"⟨isinf¦isfinite⟩(@f)", "«isnan(@f::DOUBLE)‖(@1 IS NULL)»", "(@b IS ⟨TRUE¦FALSE¦NOT FALSE⟩)", "CAST(@n AS BOOLEAN)", "(@b ⟨=¦<¦!=⟩ @b)",
			"⟨contains¦prefix¦suffix¦ends_with⟩(@s, @s)", "(@s ⟨LIKE¦ILIKE¦NOT LIKE⟩ @s)", "(@s LIKE '%!%' ESCAPE '!')",
			"regexp_full_match(@s, '⟨n.*¦[a-z]+⟩', '⟨i¦c¦s¦l⟩')", "«regexp_like‖regexp_matches»(@s, 'o.')", "(@s IN (@s, 'a'))",
			"«((@i, @s) = (@i, @s))‖(@1 = @3 AND @2 = @4)»", "«((@i, @b) IN ((@k, true), (@k, false)))‖(@1 = @3 AND @2 OR @1 = @4 AND NOT @2)»",
			"«lon_between(@i, 355, @k)‖((@1::BIGINT % 360 + 365) % 360 <= @2 + 5)»",
			"«st_contains(st_makeenvelope(-2, -@k, 3 * @k, 95), st_point(@n, @n))‖(@3 + 0 * @4 > -2 AND @3 + 0 * @4 < 3 * @2 AND @4 + 0 * @3 > -@1 AND @4 + 0 * @3 < 95)»",
			"«st_within(st_point(@i, 1), 'POLYGON ((0 0, 96 0, 0 96))')‖(@1 > 0 AND @1 < 95)»",
			"«st_intersects(st_point(@i, @i), 'POLYGON ((0 0, 96 0, 0 96))')‖(least(@1::DOUBLE + 0 * @2, @2::DOUBLE + 0 * @1, 96 - @1::DOUBLE - @2) >= 0)»",
			"(@i ⟨IN¦NOT IN⟩ [@k, @k, NULL])", "(@i ⟨=¦<¦<>⟩ ⟨ANY¦ALL⟩([@k, @k]))", "(@s ⟨~¦!~¦SIMILAR TO⟩ '.*o.*')",
			"(typeof(@s) = 'VARCHAR')", "(random() < 1)",
		},
		text: {
			"⟨ucase¦lcase¦reverse¦trim¦ltrim¦rtrim⟩(@s)", "⟨ltrim¦rtrim⟩(@s, 'aw')", "«btrim‖trim»(@s, 'nh')", "chr(96 + @k)", "⟨left¦right¦substr¦substring¦repeat⟩(@s, @k - 2)",
			"(@s)[⟨@k¦-@k¦:@k¦@k:¦@k:-@k⟩]", "array_slice(@s, @k, @k)", "array_extract(@s, @k)",
			"substring(@s FROM @k FOR @k)", "⟨lpad¦rpad⟩(@s, @k * 2, '.:')", "concat_ws('-', @s, @i, @b)", "translate(@s, 'aoō', 'ä0')", "split_part(@s, '⟨o¦ ⟩', ⟨1¦2¦-1⟩)",
			"regexp_extract(@s, '(.)o(.)', ⟨0¦1¦2⟩)", `regexp_replace(@s, '([aeo])', '<\1>'⟨¦, 'g'⟩)`, "printf('%3d %s %.2f', @i, @s, @f::DOUBLE + 0)",
			"format('{:>4} {:.2f}', @i, @f::DOUBLE + 0)", "CAST(@b AS VARCHAR)", "CAST(@f::DOUBLE + 0 AS VARCHAR)", "(@s || @i)", "dayname(@t)",
			"strftime(@t::TIMESTAMP, '⟨%y %j %H %I %p¦%M %S %g %f %n¦%a %A %b %B¦%u %w %c¦%x %X %%¦%G %U %V %W %-d⟩')",
			"«season(@t)‖['DJF', 'MAM', 'JJA', 'SON'][month(@1) % 12 // 3 + 1]»",
		},
		instant: {
			"⟨date_trunc¦datetrunc⟩('" + parts + "', @t)", "date_add(@t, @d)", "«date_sub(@t, @d)‖(@1 - @2)»", "last_day(@t)", "date(@t)", "(@t::DATE ⟨+¦-⟩ @k)",
			"(@t + ⟨to_months¦to_quarters¦to_years¦to_decades¦to_centuries⟩(@k))", "(@t + to_millennia(0))", "(@t - INTERVAL '@k months @k days')",
			"time_bucket(INTERVAL '@k ⟨hours¦weeks¦months⟩', @t)", "time_bucket(INTERVAL '@k days', @t::TIMESTAMP, INTERVAL '@k hours')",
			"«date_bin(INTERVAL '@k days', @t::TIMESTAMP)‖time_bucket(INTERVAL '@1 days', @2::TIMESTAMP, TIMESTAMP '1970-01-01')»",
		},
		duration: {
			"⟨to_microseconds¦to_milliseconds¦to_seconds¦to_minutes¦to_days¦to_weeks⟩(@k)", "(- @d)", "(@d - @d)", "(@d / 2)", "INTERVAL (@i % 5) HOUR",
			"CAST('@k days' AS INTERVAL)",
		},
	}[k]
}

// gregorianTemplates make times that are Gregorian, whatever their operands are.
func gregorianTemplates() []string {
	return []string{
		"make_date(2020, @k, abs(@i::BIGINT % 28) + 1)", "make_timestamp(2020, 3, @k, abs(@i::BIGINT % 24), 0, 0)", "make_timestamp(@i::BIGINT % 99 * 3600000000)",
		"epoch_ms(@i::BIGINT % 99 * 3600000)", "«to_timestamp(@i % 99 * 3600)‖epoch_ms(@1::BIGINT % 99 * 3600000)»", "CAST(CAST(@t AS VARCHAR) AS TIMESTAMP)",
		"⟨strptime¦try_strptime⟩(strftime(@t, '%d %b %Y %H'), '%d %b %Y %H')", "try_strptime(@s, '%Y-%m')", "«cftime('2020-03-0@k')‖TIMESTAMP '2020-03-0@1'»",
	}
}

// rareAggregates is the rest of the aggregates. FILTER and OVER go at the #, or else at the end.
// One whose result depends on the order of rows is asked only for what does not.
func rareAggregates(k kind) []string {
	// Of constant values these are NaN, which DuckDB does not take as NULL.
	const pairs = "nullif(⟨corr¦regr_slope¦regr_intercept¦regr_r2⟩(@n, @n)#, 'NaN'::DOUBLE)"
	return map[kind][]string{
		integer: {
			"⟨count_if¦countif⟩(@b)", "length(⟨string_agg¦group_concat¦listagg⟩(@s, ', ')#)", "length(string_agg(DISTINCT @s, '')#)",
			"⟨any_value¦mode⟩(@i * 0 + 1)", "arbitrary(@k)", "⟨bit_and¦bit_or¦bit_xor⟩(@i::BIGINT)", "«approx_count_distinct(@i % 5)‖count(DISTINCT @1 % 5)»", "⟨arg_min¦min_by¦max_by¦argmin¦argmax⟩(@i, @1)", "quantile(@i, 0.25)",
		},
		boolean: {"«every‖bool_and»(@b)"},
		float:   {"product(sign(@f))", "median(DISTINCT @f)", "sum(DISTINCT @f)", "⟨fsum¦kahan_sum¦sumkahan⟩(@f)", "mad(@f::DOUBLE)"},
		rough: {
			"⟨stddev_pop¦stddev_samp¦variance¦«var‖variance»¦mean⟩(@n)", "avg(DISTINCT @n)", "⟨covar_samp¦«covar‖covar_samp»¦regr_avgy¦regr_sxx¦regr_syy⟩(@n, @n)", pairs,
			"«weighted_avg(2.5, abs(@n::DOUBLE) + 1)‖avg(0 * @1::DOUBLE + 2.5)»", "«wavg(@n, 2)‖avg(@1)»", "«interp(@f::DOUBLE, @i * 0 + 3, 3)‖avg(@1::DOUBLE + 0 * @2)»",
			"⟨sum¦avg⟩(@n::DOUBLE * @n)", "⟨favg¦sem⟩(@n)", "nullif(⟨skewness¦kurtosis¦kurtosis_pop⟩(@i % 7)#, 'NaN'::DOUBLE)", "«ln(geomean(abs(@n) + 1)‖(avg(ln(abs(@1) + 1))»#)",
			"«approx_quantile‖quantile_cont»((@i % 50)::DOUBLE, 0.3)",
			"«sum(ln(@n)) FILTER (WHERE @1 > 0)‖sum(CASE WHEN @1 > 0 THEN ln(@1) END)»",
		},
	}[k]
}

// orderedAggregates take an order of their own, and so no OVER.
func orderedAggregates(k kind) []string {
	const way = "⟨¦ DESC¦ NULLS FIRST¦ DESC NULLS FIRST⟩"
	const keys = " ORDER BY ⟨@i¦@f¦@s¦@t¦@b⟩" + way + ", @1" + way + ")" // rows that tie are equal
	calls := []string{"⟨first¦last⟩(@= ORDER BY @1" + way + ")", "⟨first¦last¦any_value¦mode⟩(@=" + keys, "⟨arg_min¦arg_max⟩(@=, @i" + keys}
	if k == text {
		calls = append(calls, "string_agg(@s, '/'"+keys, "string_agg(DISTINCT @s, '' ORDER BY @1"+way+")")
	}
	if k == float {
		calls = append(calls, "⟨percentile_cont¦percentile_disc⟩(0.25) WITHIN GROUP (ORDER BY @f⟨¦ DESC⟩)", "⟨quantile_cont¦quantile_disc⟩(@f, 0.25 ORDER BY @1 DESC)")
	}
	return calls
}
