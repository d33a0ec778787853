package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

func (g *Generator) window(from relation, depth int) relation {
	s, tiebreak, calls := from.columns, from.unique, g.between(1, 3)
	if len(tiebreak) == 0 {
		// With no key, the order is by all that is read, so rows that tie are alike.
		// Two calls could still take those in different orders.
		s, calls = some(g.dice, s.exact(), 4), 1
		tiebreak = s
	}
	items := append(some(g.dice, s, g.IntN(4)), pick(g.dice, s.exact()))
	var named []string
	for range calls {
		items = append(items, g.windowCall(s, tiebreak, &named))
	}
	tail := g.filter(from, depth) + clause("WINDOW", named, ", ")
	if last := items[len(items)-1]; last.kind != rough && g.percent(20) {
		// Name it once, so that it cannot be two calls.
		tail += " QUALIFY " + g.test(column{sql: fmt.Sprint("c", g.names+len(items)), kind: last.kind})
	}
	return g.selection(from, items, "", tail)
}

// windowCall may add a definition for the WINDOW clause.
func (g *Generator) windowCall(s, tiebreak scope, named *[]string) column {
	var partition scope
	if g.percent(40) { // as for a rolling mean in each cell
		partition = some(g.dice, tiebreak, len(tiebreak)-1)
	} else {
		partition = each(make([]int, g.IntN(3)), func(int) column { return g.key(s) })
		partition = slices.CompactFunc(partition, func(a, b column) bool { return a.sql == b.sql }) // DuckDB mixes up windows that repeat a key
	}
	rest := where(tiebreak, func(c column) bool { return !slices.Contains(partition, c) })
	if len(rest) == 0 {
		rest = tiebreak
	}
	return g.callOver(s, windowOrder{partition, g.directed(append(some(g.dice, s.exact(), g.IntN(3)/2), rest...)), g.key(s)}, named)
}

// windowOrder is a partitioning and two orders in it: one that has no ties, if there is one, and a key that may have them.
type windowOrder struct {
	partition scope
	total     []string
	key       column
}

func (g *Generator) callOver(s scope, order windowOrder, named *[]string) column {
	partition, total, key := order.partition, order.total, order.key
	spec := func(order []string, frame string) string {
		window := clause("PARTITION BY", partition.sql(), ", ") + clause("ORDER BY", order, ", ")
		if g.percent(85) {
			return " OVER (" + window + frame + ")"
		}
		name := g.name("v")
		if *named = append(*named, name+" AS ("+window+")"); frame == "" {
			return " OVER " + name
		}
		return " OVER (" + name + frame + ")"
	}
	over := func(c column, order []string, frame string) column {
		return column{sql: c.sql + spec(order, frame), kind: c.kind}
	}
	k := pick(g.dice, s).kind
	call := func(k kind, templates ...string) column {
		return column{sql: g.expand(pick(g.dice, templates), k, s, 0), kind: k}
	}
	shape := g.IntN(10)
	if total == nil {
		shape = pick(g.dice, []int{1, 4, 5})
	}
	switch shape {
	case 0:
		return over(call(integer, "row_number()", "ntile(@k)"), total, "")
	case 1:
		return over(pick(g.dice, []column{call(integer, "rank()", "dense_rank()"), call(rough, "percent_rank()", "cume_dist()")}), g.directed(scope{key}), "")
	case 2:
		return over(call(k, "lag(@=)", "lead(@=)", "lag(@=, @k)", "lead(@=, @k)", "⟨lag¦lead⟩(@= IGNORE NULLS)", "⟨lag¦lead⟩(@=, @k, @1)"), total, "")
	case 3:
		return over(call(k, "first_value(@=)", "last_value(@=)", "nth_value(@=, @k)", "⟨first_value¦last_value⟩(@= IGNORE NULLS)", "nth_value(@=, @k IGNORE NULLS)"), total, g.frame("ROWS", "@k"))
	case 4:
		return g.aggregateCall(s, spec(g.directed(some(g.dice, scope{key}, g.IntN(2))), ""))
	case 7:
		return g.aggregateCall(s, spec(g.directed(scope{key}), g.frame("GROUPS", "@k")))
	case 5, 6:
		if step := map[kind]string{integer: "@k", float: "@k", instant: "INTERVAL '@k days'"}[key.kind]; step != "" {
			return g.aggregateCall(s, spec(g.directed(scope{key}), g.frame("RANGE", step)))
		}
	}
	if total == nil {
		return g.aggregateCall(s, spec(nil, ""))
	}
	return g.aggregateCall(s, spec(total, g.frame("ROWS", "@k")))
}

func (g *Generator) frame(unit, step string) string {
	bounds := []string{"UNBOUNDED PRECEDING", step + " PRECEDING", "CURRENT ROW", step + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := pick(g.dice, []int{0, 1, 1, 1, 2, 3})
	end := g.between(max(start, 1), 4)
	if start == end { // DuckDB reads stray memory for the median of a frame that ends before it starts
		bounds[end] = strings.ReplaceAll(bounds[end], "@k", "2")
	}
	return g.expand(fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[start], bounds[end]), integer, nil, 0)
}
