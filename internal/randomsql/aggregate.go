package randomsql

import "slices"

// aggregateCall returns a call that can also be a window function.
func (g *Generator) aggregateCall(s scope) column {
	k := pick(g.dice, []kind{integer, integer, float, float, rough, rough, boolean, pick(g.dice, s).kind})
	calls := append(map[kind][]string{
		integer: {"count(*)", "count(*)", "count(@f)", "count(@s)", "count(DISTINCT @n)", "count(DISTINCT @t)", "sum(@i)", "sum(@i)", "sum(DISTINCT @i)", "quantile_disc(@i, 0.5)"},
		float:   {"sum(@f)", "sum(@f)", "sum(@f)", "median(@f)", "median(@i)", "quantile_cont(@f, 0.25)", "quantile_disc(@f, 0.75)"},
		rough:   {"avg(@n)", "avg(@n)", "avg(@r)", "sum(@r)", "stddev(@n)", "var_pop(@n)", "var_samp(@n)", "covar_pop(@n, @n)", "regr_avgx(@n, @n)", "regr_sxy(@n, @n)"},
		boolean: {"bool_and(@b)", "bool_or(@b)"},
	}[k], "min(@=)", "max(@=)")
	if k != rough { // values that tie are equal
		calls = append(calls, "arg_max(@=, @1)")
	}
	if len(s.axes()) > 0 && g.percent(15) {
		s = s.axes()
	}
	call := g.expand(pick(g.dice, calls), k, s, pick(g.dice, []int{0, 0, 1}))
	if g.percent(15) {
		call += " FILTER (WHERE " + g.condition(s) + ")"
	}
	return column{sql: call, kind: k}
}

func (g *Generator) aggregate(from relation, depth int) relation {
	var keys scope
	groups := 1.0
	for range pick(g.dice, []int{0, 1, 1, 1, 2, 2, 3}) {
		if key := g.key(from.columns); !slices.Contains(keys.sql(), key.sql) {
			keys, groups = append(keys, key), groups*g.distinct(key)
		}
	}
	items := slices.Clone(keys)
	for n := g.between(1, 3); n > 0 || len(items.exact()) == 0; n-- {
		items = append(items, g.aggregateCall(from.columns))
	}
	if g.percent(10) { // of constant values these are NaN, which DuckDB does not take as NULL
		call := g.oneOf("corr", "regr_slope", "regr_intercept", "covar_samp", "regr_count")
		items = append(items, column{sql: g.expand("nullif("+call+"(@n, @n), 'NaN'::DOUBLE)", rough, from.columns, 0), kind: rough})
	}
	tail := g.filter(from, depth) + clause("GROUP BY", keys.sql(), ", ")
	if g.percent(15) {
		tail += " HAVING " + g.test(pick(g.dice, items.exact()))
	}
	if last := items[len(items)-1]; last.kind == integer && g.percent(15) {
		items = append(items, column{sql: "sum(" + last.sql + ") OVER (" + clause("ORDER BY", g.directed(keys), ", ") + ")", kind: integer})
	}
	r := g.selection(from, items, "", tail)
	r.unique, r.rows = r.columns[:len(keys)], min(groups, from.rows)
	return r
}
