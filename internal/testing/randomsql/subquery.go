package randomsql

import (
	"fmt"
	"slices"
)

// inner returns the FROM and WHERE of a subquery, which may refer to the outer row, and its columns.
func (g *Generator) inner(outer relation, depth int, onlyEqualities bool) (string, scope) {
	if g.percent(20) {
		from := g.derived(g.dependent(outer, depth))
		return " FROM " + from.sql, from.columns
	}
	from := g.from(depth)
	if outer.grid != nil && g.percent(15) { // each cell may have a match
		from = g.scan(outer.grid)
	}
	var conds []string
	share := 1.0
	if g.percent(60) {
		conds, share = g.equalities(outer.columns, from.columns)
	}
	if g.weigh(0, outer.rows*from.rows); g.percent(40) {
		conds = append(conds, g.condition(from.columns))
	}
	if !onlyEqualities && g.percent(25) {
		g.weigh(outer.rows*from.rows*share/10, 0)
		conds = append(conds, g.condition(slices.Concat(outer.columns, from.columns)))
	}
	if !onlyEqualities {
		conds = append(conds, g.guardedTest(slices.Concat(outer.columns, from.columns))...)
	}
	return " FROM " + from.sql + clause("WHERE", conds, " AND "), from.columns
}

// scalarSubquery returns a query of one value.
func (g *Generator) scalarSubquery(outer relation, depth int) column {
	tail, columns := g.inner(outer, depth, g.percent(50))
	c := g.key(columns)
	if g.percent(30) {
		tail += " ORDER BY " + g.directed(scope{c})[0] + " LIMIT 1" + g.oneOf("", "", " OFFSET 2")
	} else {
		c = g.aggregateCall(columns, "")
		c.sql = g.oneOf(c.sql, c.sql, "coalesce("+c.sql+", "+g.expr(c.kind, nil, 0)+")")
	}
	return column{sql: "(SELECT " + c.sql + tail + ")", kind: c.kind}
}

// subqueryTest returns a condition that holds a query.
func (g *Generator) subqueryTest(outer relation, depth int) string {
	if g.percent(30) {
		c := g.scalarSubquery(outer, depth)
		if c.kind == rough {
			return "(" + c.sql + " IS NOT NULL)"
		}
		return fmt.Sprintf("(%s %s %s)", g.expr(c.kind, outer.columns, 0), g.oneOf("=", "<=", ">=", "<>"), c.sql)
	}
	tail, columns := g.inner(outer, depth, false)
	if g.percent(45) {
		return fmt.Sprintf("(%s (SELECT 1%s))", g.oneOf("EXISTS", "NOT EXISTS"), tail)
	}
	c := g.key(columns)
	subject := g.expr(c.kind, outer.columns, 0)
	if twins := where(outer.columns.axes(), func(o column) bool { return o.axis == c.axis && o.via == c.via }); len(twins) > 0 {
		subject = twins[0].sql
	}
	quantified := g.oneOf(g.comparison(), g.comparison(), " = ", " <> ") + g.oneOf("ANY", "ALL", "SOME")
	return fmt.Sprintf("(%s %s (SELECT %s%s))", subject, g.oneOf("IN", "IN", "NOT IN", quantified, quantified), c.sql, tail)
}
