package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// aggregates returns templates of the usual calls.
func aggregates(k kind) []string {
	calls := append(map[kind][]string{
		integer: {"count(*)", "count(*)", "count(@f)", "count(@s)", "count(DISTINCT @n)", "count(DISTINCT @t)", "sum(@i)", "sum(@i)", "sum(DISTINCT @i)", "quantile_disc(@i, 0.5)"},
		float:   {"sum(@f)", "sum(@f)", "sum(@f)", "median(@f)", "median(@i)", "quantile_cont(@f, 0.25)", "quantile_disc(@f, 0.75)"},
		rough:   {"avg(@n)", "avg(@n)", "avg(@r)", "sum(@r)", "stddev(@n)", "var_pop(@n)", "var_samp(@n)", "covar_pop(@n, @n)", "regr_avgx(@n, @n)", "regr_sxy(@n, @n)"},
		boolean: {"bool_and(@b)", "bool_or(@b)"},
	}[k], "min(@=)", "max(@=)")
	if k != rough { // values that tie are equal
		calls = append(calls, "arg_max(@=, @1)")
	}
	return calls
}

// aggregateCall returns a call, as a window function if over is not empty.
func (g *Generator) aggregateCall(s scope, over string) column {
	k := pick(g.dice, []kind{integer, integer, float, float, rough, rough, boolean, pick(g.dice, s).kind})
	calls := aggregates(k)
	if len(s.axes()) > 0 && g.percent(15) {
		s = s.axes()
	}
	switch {
	case over == "" && k != rough && g.percent(6):
		calls = orderedAggregates(k)
	case rareAggregates(k) != nil && g.percent(20):
		calls = rareAggregates(k)
	}
	template := pick(g.dice, calls)
	if !strings.Contains(template, "FILTER") && g.percent(15) {
		over = " FILTER (WHERE " + g.condition(s) + ")" + over
	}
	call, rest, _ := strings.Cut(g.expand(template, k, s, pick(g.dice, []int{0, 0, 1})), "#")
	return column{sql: call + over + rest, kind: k}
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
		items = append(items, g.aggregateCall(from.columns, ""))
	}
	if g.percent(3) { // DuckDB's is wrong in a correlated subquery, so it is not among the others
		items = append(items, column{sql: g.expand("regr_count(@n, @n)", rough, from.columns, 0), kind: rough})
	}
	if len(keys) == 0 && g.outer != nil { // without a count, DuckDB can lose the row of a correlated total of nothing
		items = append(items, column{sql: "count(*)", kind: integer})
	}
	by := keys.sql()
	if g.percent(10) {
		for i := range by {
			by[i] = fmt.Sprint(i + 1)
		}
	} else if len(by) > 0 && !slices.ContainsFunc(keys, func(c column) bool { return c.source == nil }) && g.percent(15) {
		by = []string{spelled("ALL", list(by))} // DuckDB refuses it beside a window function
	}
	tail := g.filter(from, depth) + clause("GROUP BY", by, ", ")
	if g.percent(15) {
		tail += " HAVING " + g.test(pick(g.dice, items.exact()))
	} else if numbers := slices.Concat(keys.of(integer), keys.of(float)); len(numbers) > 0 && g.percent(8) {
		x := numbers[0].sql
		tail += " HAVING min(" + x + ") > 0 AND " + logarithmTest(x)
	}
	if last := items[len(items)-1]; last.kind == integer && g.percent(15) {
		items = append(items, column{sql: "sum(" + last.sql + ") OVER (" + clause("ORDER BY", g.directed(keys), ", ") + ")", kind: integer})
	}
	r := g.selection(from, items, "", tail)
	r.unique, r.rows = r.columns[:len(keys)], min(groups, from.rows)
	return r
}
