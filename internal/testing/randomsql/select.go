package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

func (g *Generator) query(depth int) relation {
	if depth > 0 && g.percent(10) {
		return g.setOperation(depth - 1)
	}
	var from relation
	switch n := g.IntN(100); {
	case depth > 0 && n < 7:
		from, depth = g.using(), 0 // a subquery would capture the names that stand alone
	case depth > 0 && n < 9:
		from = g.natural()
	case depth > 0 && n < 15:
		from = g.listed()
	default:
		from = g.from(depth)
	}
	switch n := g.IntN(100); {
	case n < 40:
		return g.aggregate(from, depth)
	case n < 55:
		return g.window(from, depth)
	case n < 62:
		return g.plain(from, depth, "DISTINCT ")
	case n < 68:
		return g.ordered(g.plain(from, depth, ""), 100)
	case n < 70:
		return g.firstOfEach(from)
	case n < 72:
		return g.counted(from, depth)
	case n < 74:
		return g.guarded(from)
	case n < 78:
		return g.starred(g.plain(from, depth, ""))
	case n < 86:
		return g.reshaped(from)
	default:
		return g.plain(from, depth, "")
	}
}

// selection returns a SELECT of some items, each under a new name. At least one must be exact.
func (g *Generator) selection(from relation, items scope, quantifier, tail string) relation {
	r := relation{rows: from.rows, grid: from.grid}
	var texts []string
	for _, item := range items {
		name := g.name("c")
		texts, item.sql = append(texts, item.sql+" AS "+name), name
		r.columns = append(r.columns, item)
	}
	r.sql = "SELECT " + quantifier + list(texts) + " FROM " + from.sql + tail
	return r
}

func (g *Generator) filter(from relation, depth int) string {
	conds := slices.Concat(from.conds, g.correlations(from.columns))
	for n := 0; n < 2 && g.percent(33); n++ {
		conds = append(conds, g.condition(from.columns))
	}
	conds = append(conds, g.guardedTest(from.columns)...)
	if depth > 0 && g.percent(15) {
		cond := g.subqueryTest(from, depth-1)
		if g.percent(20) {
			cond = "(" + cond + " OR " + g.condition(from.columns) + ")"
		}
		conds = append(conds, cond)
	}
	return clause("WHERE", conds, " AND ")
}

func (g *Generator) plain(from relation, depth int, quantifier string) relation {
	items := append(some(g.dice, from.columns.axes(), g.IntN(5)), pick(g.dice, from.columns.exact()))
	for range g.IntN(3) {
		items = append(items, g.value(from.columns))
	}
	if g.outer != nil && g.percent(25) {
		k := pick(g.dice, g.outer).kind
		items = append(items, column{sql: g.expr(k, slices.Concat(g.outer, from.columns), 2), kind: k})
	}
	if depth > 0 && g.percent(12) {
		items = append(items, g.scalarSubquery(from, depth-1))
	} else if depth > 0 && g.percent(8) {
		items = append(items, column{sql: g.subqueryTest(from, depth-1), kind: boolean})
	}
	if quantifier != "" {
		items = items.exact()
	}
	return g.selection(from, items, quantifier, g.filter(from, depth))
}

// starred selects a query's columns without naming them.
func (g *Generator) starred(query relation) relation {
	alias, r := g.name("r"), query
	from := "FROM (" + query.sql + ") " + alias
	switch first := query.columns[0]; {
	case len(query.columns[1:].exact()) > 0 && g.percent(40):
		r.sql, r.columns = "SELECT * EXCLUDE ("+first.sql+") "+from, query.columns[1:]
	case g.percent(30): // an alias is used as soon as it is defined
		once, twice := g.name("c"), g.name("c")
		r.sql = fmt.Sprintf("SELECT *, %s IS NULL AS %s, NOT %[2]s AS %[3]s %[4]s", first.sql, once, twice, from)
		r.columns = append(slices.Clone(query.columns), column{sql: once, kind: boolean}, column{sql: twice, kind: boolean})
	default:
		r.sql = g.oneOf("", "SELECT * ", "SELECT "+alias+".* ") + from
	}
	return r
}

// guarded computes what would fail on the rows that its filter leaves out.
func (g *Generator) guarded(from relation) relation {
	numbers := slices.Concat(from.columns.of(integer), from.columns.of(float))
	if len(numbers) == 0 {
		return g.plain(from, 0, "")
	}
	if len(numbers.axes()) > 0 && g.percent(70) {
		numbers = numbers.axes()
	}
	c := pick(g.dice, numbers)
	root := column{sql: "floor(sqrt(" + c.sql + "))", kind: float, axis: c.axis, via: c.via}
	items := append(some(g.dice, where(from.columns, func(other column) bool { return other != c }), 4), root)
	guard := g.oneOf(c.sql+" >= 0", c.sql+" + 0 * "+pick(g.dice, from.columns.of(c.kind)).sql+" >= 0") // the second may not prune
	return g.selection(from, items, "", " WHERE "+guard+g.oneOf("", " AND "+g.condition(from.columns)))
}

// guardedTest now and then returns a conjunct that would fail without the one before it, which may read other tables.
func (g *Generator) guardedTest(s scope) []string {
	numbers := slices.Concat(s.of(integer), s.of(float))
	if len(numbers) == 0 || !g.percent(8) {
		return nil
	}
	x := pick(g.dice, numbers).sql
	return []string{x + " > abs(" + pick(g.dice, numbers).sql + ") / 4", logarithmTest(x)}
}

func logarithmTest(x string) string { return spelled("ln("+x+") > 0.1", x+" > exp(0.1)") }

// firstOfEach keeps one row for each value of a key.
func (g *Generator) firstOfEach(from relation) relation {
	items := some(g.dice, from.columns.exact(), 3)
	r := g.selection(from, items, "DISTINCT ON ("+items[0].sql+") ", "")
	r.sql += " ORDER BY " + list(g.directed(r.columns))
	return r
}

// counted counts some rows, without caring which they are.
func (g *Generator) counted(from relation, depth int) relation {
	r := g.plain(from, depth, "")
	r.sql += g.limit()
	return g.selection(g.derived(r), scope{{sql: "count(*)", kind: integer}}, "", "")
}

// ordered sorts by every column, so that only equal rows tie, and has a LIMIT so many times in 100.
func (g *Generator) ordered(r relation, limited int) relation {
	if len(r.columns.of(rough)) > 0 || strings.Contains(r.sql, " ORDER BY ") {
		from := g.derived(r)
		r = g.selection(from, from.columns.exact(), "", "")
	}
	keys := some(g.dice, r.columns, len(r.columns))
	if g.percent(10) {
		keys = scope{{sql: "ALL"}}
	}
	if r.sql += " ORDER BY " + list(g.directed(keys)); g.percent(limited) {
		r.sql, r.rows = r.sql+g.limit(), min(r.rows, 40)
	}
	return r
}

func (g *Generator) directed(keys scope) []string {
	return each(keys, func(c column) string {
		return c.sql + g.oneOf("", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS FIRST", " ASC NULLS LAST")
	})
}

func (g *Generator) limit() string {
	return fmt.Sprint(" LIMIT ", pick(g.dice, []int{0, 1, 1, 2, 2, 3, 3, 5, 5, 7, 10, 20, 40, 40, 1000}), g.oneOf("", "", "", " OFFSET 1", " OFFSET 6"))
}

func (g *Generator) setOperation(depth int) relation {
	first, second := g.from(depth), g.from(depth)
	if first.grid != nil && g.percent(50) {
		second = g.scan(first.grid)
	}
	items := some(g.dice, first.columns.exact(), g.between(1, 3))
	twins := each(items, func(c column) column {
		if same := where(second.columns, func(other column) bool { return c.source != nil && other.source == c.source }); len(same) > 0 {
			return same[0]
		}
		return column{sql: g.expr(c.kind, second.columns, g.IntN(2)), kind: c.kind}
	})
	r := g.selection(first, items, "", g.filter(first, depth))
	r.sql, r.columns = r.sql+g.setOperator(), r.columns.mixed()
	r.sql, r.rows = r.sql+g.selection(second, twins, "", g.filter(second, depth)).sql, first.rows+second.rows
	return r
}

func (g *Generator) setOperator() string {
	return g.oneOf(" UNION ALL ", " UNION ALL ", " UNION ", " INTERSECT ", " EXCEPT ", " INTERSECT ALL ", " EXCEPT ALL ")
}
