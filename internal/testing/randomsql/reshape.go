package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// reshaped returns a query that works on many columns or groupings at once.
func (g *Generator) reshaped(from relation) relation {
	return pick(g.dice, []func(relation) relation{
		g.rolledUp, g.rolledUp, g.pivoted, g.unpivoted, g.unionByName, g.everyColumn, g.unnested, g.explored,
	})(from)
}

// withNumbers selects a key and two integers, which are the last columns, as a subquery without an alias.
func (g *Generator) withNumbers(from relation) relation {
	number := func() column { return column{sql: g.expr(integer, from.columns, 1) + "::BIGINT % 3", kind: integer} }
	r := g.selection(from, scope{g.key(from.columns), number(), number()}, "", g.filter(from, 0))
	r.sql, r.grid = "("+r.sql+")", nil
	return r
}

func (g *Generator) rolledUp(from relation) relation {
	inner := g.withNumbers(from)
	keys := inner.columns[:2].mixed()
	a, b := keys[0].sql, keys[1].sql
	by := fmt.Sprintf(g.oneOf("ROLLUP (%s, %s)", "CUBE (%s, %s)", "%s, ROLLUP (%s)", "GROUPING SETS ((%s), (%s), ())", "GROUPING SETS (ROLLUP ((%s, %s)), %[1]s)"), a, b)
	items := append(slices.Clone(keys), g.aggregateCall(inner.columns, ""))
	if g.outer == nil { // DuckDB's is NULL for the total of a correlated subquery that has no rows
		items = append(items, column{sql: "GROUPING(" + b + ", " + a + ")", kind: integer})
	}
	return g.selection(inner, items, "", " GROUP BY "+by)
}

func (g *Generator) pivoted(from relation) relation {
	r := g.withNumbers(from)
	on, value, one, other := r.columns[1].sql, r.columns[2].sql, g.name("c"), g.name("c")
	values, using := fmt.Sprintf("%s IN (0 AS %s, 1 AS %s)", on, one, other), g.oneOf("sum", "max", "count")+"("+value+")"
	r.sql = g.oneOf("(PIVOT "+r.sql+" ON "+values+" USING "+using+")", r.sql+" PIVOT ("+using+" FOR "+values+")")
	return g.selection(r, scope{r.columns[0], {sql: one, kind: integer}, {sql: other, kind: integer}}, "", "")
}

func (g *Generator) unpivoted(from relation) relation {
	r := g.withNumbers(from)
	on, label, value := list(r.columns[1:].sql()), g.name("c"), g.name("c")
	r.sql = g.oneOf(fmt.Sprintf("(UNPIVOT %s ON %s INTO NAME %s VALUE %s)", r.sql, on, label, value),
		fmt.Sprintf("%s UNPIVOT INCLUDE NULLS (%s FOR %s IN (%s))", r.sql, value, label, on))
	r.rows *= 2
	return g.selection(r, scope{r.columns[0], {sql: label, kind: text}, {sql: value, kind: integer}}, "", "")
}

func (g *Generator) unionByName(from relation) relation {
	r, extra := g.withNumbers(from), column{sql: g.name("c"), kind: text}
	r.sql = fmt.Sprintf("(%s UNION %sBY NAME SELECT %s: 'x', %s: 7)", r.sql, g.oneOf("", "ALL "), extra.sql, r.columns[1].sql)
	return g.selection(r, append(r.columns.mixed(), extra), "", "")
}

func (g *Generator) everyColumn(from relation) relation {
	r := g.withNumbers(from)
	key, a, b, renamed := r.columns[0].sql, r.columns[1].sql, r.columns[2].sql, g.name("c")
	picked := g.oneOf("* EXCLUDE ("+key+")", "'^("+a+"|"+b+")$'", "['"+a+"', '"+b+"']", "name -> name <> '"+key+"'")
	switch g.IntN(3) {
	case 0:
		r.sql, r.columns[2].sql = fmt.Sprintf("(SELECT * REPLACE (%s + %s AS %[1]s) RENAME (%[2]s AS %s) FROM %s)", a, b, renamed, r.sql), renamed
	case 1:
		r.sql = fmt.Sprintf("(SELECT %s, sum(COLUMNS(%s)) FROM %s GROUP BY 1)", key, picked, r.sql)
	default:
		r.sql = fmt.Sprintf("(FROM %s WHERE COLUMNS(%s) > 0)", r.sql, picked)
	}
	return g.selection(r, r.columns, "", "")
}

func (g *Generator) unnested(from relation) relation {
	r := g.withNumbers(from)
	r.rows *= 3
	return g.selection(r, scope{
		r.columns[0], {sql: "unnest([" + list(r.columns[1:].sql()) + "])", kind: integer}, {sql: g.oneOf("unnest([3, NULL, 1])", "unnest(range(1))"), kind: integer},
	}, "", "")
}

// explored asks only for what a sample or a summary leaves no choice about.
func (g *Generator) explored(from relation) relation {
	r := g.withNumbers(from)
	if r.rows = 3; g.percent(50) {
		return g.selection(r, scope{{sql: "count(*)", kind: integer}}, "", g.oneOf(" USING SAMPLE 7", " USING SAMPLE 20 ROWS (reservoir, 1)"))
	}
	r.sql = "(SUMMARIZE SELECT " + list(r.columns[1:].sql()) + " FROM " + r.sql + ")"
	return g.selection(r, scope{{sql: "column_name", kind: text}, {sql: "max", kind: text}, {sql: "count", kind: integer}}, "", "")
}

// keep has statements before the query make a table or a macro, which it can then use as it does a CTE.
func (g *Generator) keep() {
	from := g.scan(pick(g.dice, g.world.grids))
	var r relation
	switch g.IntN(3) {
	case 0:
		r = g.selection(from, from.columns, "", g.filter(from, 0))
	case 1:
		r = g.aggregate(from, 0)
	default:
		r = g.query(1)
	}
	say := func(format string, args ...any) { g.prelude += fmt.Sprintf(format, args...) + endOfStatement }
	if g.percent(25) && !strings.Contains(r.sql, "$") {
		say("SET VARIABLE three = (SELECT 1 + 2)")
		say("CREATE OR REPLACE MACRO times(x, n := 2) AS x * n")
		say("CREATE OR REPLACE MACRO made(six) AS TABLE FROM (%s) WHERE six = 6", r.sql)
		r.sql = "made(times(getvariable('three')))"
	} else {
		say("CREATE OR REPLACE TABLE kept AS %s", r.sql)
		r.columns = r.columns.mixed() // it is a grid only if it has every cell
		if r.sql = "kept"; g.percent(20) {
			say("INSERT INTO kept %sFROM kept", g.oneOf("", "BY NAME "))
			r.unique, r.rows = nil, 2*r.rows
		}
	}
	g.shared = append(g.shared, r)
}
