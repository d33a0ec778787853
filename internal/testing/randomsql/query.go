package randomsql

import (
	"fmt"
	"slices"
	"strings"
)

// Query is SQL that has one right answer.
type Query struct {
	// SQL may begin with statements that make views, tables, macros and variables. $1 to $4 stand for those numbers.
	SQL string
	// DuckDB is the same, without what DuckDB lacks.
	DuckDB string
	// Ordered is set if the order of the rows is a part of the answer.
	Ordered bool
}

// Generator makes queries over a world.
type Generator struct {
	dice
	world *World

	// These are of the query being made.
	names       int
	shared      []relation // its CTEs
	definitions []string   // of those
	recursive   bool       // one of them is
	outer       scope      // what a dependent query may read
	prelude     string     // statements that keep something for it
	rows, pairs float64    // the most in any join: that it gives, and that a nested loop would try
}

// Generator returns a source of queries, which are the same for the same seed.
func (w *World) Generator(seed uint64) *Generator {
	return &Generator{dice: newDice(seed, 2), world: w}
}

func (g *Generator) weigh(rows, pairs float64) {
	g.rows, g.pairs = max(g.rows, rows), max(g.pairs, pairs)
}

// affordable calls build until it has made something that is quick to run.
func (g *Generator) affordable(build func()) {
	for cells := float64(g.world.cells); ; {
		g.names, g.shared, g.definitions, g.rows, g.pairs = 0, nil, nil, 0, 0
		g.recursive = false
		g.prelude = ""
		if build(); g.rows <= 12*cells && g.pairs <= 6*cells*cells {
			return
		}
	}
}

// Query returns the next query.
func (g *Generator) Query() Query {
	if g.percent(12) {
		return g.AlongAxes()
	}
	return g.statement(25, func() relation {
		if g.percent(4) {
			g.recursion()
		} else if g.percent(12) {
			g.keep()
		}
		for len(g.shared) < 2 && g.percent(18) {
			g.share(g.query(g.IntN(2)))
		}
		return g.query(pick(g.dice, []int{0, 1, 1, 1, 2, 2}))
	})
}

// BulkyQuery returns a query that is likely to hold many rows in memory.
func (g *Generator) BulkyQuery() Query {
	whole := func(from relation, quantifier string) relation {
		return g.selection(from, from.columns, quantifier, "")
	}
	return g.statement(50, func() relation {
		g.share(whole(g.scan(g.world.grids[0]), g.oneOf("", "DISTINCT ")))
		if g.percent(75) {
			return g.query(g.between(1, 2))
		}
		r := whole(g.aliased(g.shared[0]), "")
		r.sql, r.columns = r.sql+g.setOperator()+whole(g.aliased(g.shared[0]), "").sql, r.columns.mixed()
		return r
	})
}

// JoinedBack returns a query that joins a grid to its own aggregate by all of its dimensions.
func (g *Generator) JoinedBack() Query {
	return g.statement(0, func() relation {
		cells, from := g.scan(g.world.grids[0]), g.scan(g.world.grids[0])
		dims := len(from.grid.dims)
		items := append(slices.Clone(from.columns[:dims]), g.aggregateCall(from.columns, ""), g.aggregateCall(from.columns, ""))
		groups := g.derived(g.selection(from, items, "", g.filter(from, 0)+" GROUP BY "+list(items[:dims].sql())))
		var conds []string
		for d := range dims {
			conds = append(conds, g.equality(cells.columns[d], groups.columns[d]))
		}
		cells.sql = fmt.Sprintf("%s %s %s ON %s", cells.sql, g.oneOf("JOIN", "LEFT JOIN"), groups.sql, strings.Join(conds, " AND "))
		return g.selection(cells, slices.Concat(cells.columns[:dims], groups.columns[dims:]), "", "")
	})
}

// statement returns a query, with the CTEs that were made for it. It is sorted so many times in 100.
func (g *Generator) statement(sorted int, query func() relation) (q Query) {
	g.affordable(func() {
		r := query()
		if q.Ordered = g.percent(sorted); q.Ordered {
			r = g.ordered(r, 30)
		}
		head := clause("WITH", g.definitions, ", ") + " "
		if g.recursive {
			head = clause("WITH RECURSIVE", g.definitions, ", ") + " "
		} else if len(g.definitions) > 0 && !strings.Contains(head, "$") && g.percent(15) {
			head = strings.Join(each(g.definitions, func(view string) string { return "CREATE OR REPLACE VIEW " + view + endOfStatement }), "")
		}
		q.SQL, q.DuckDB = spellings(strings.TrimSpace(g.prelude + head + r.sql))
	})
	return q
}

func (g *Generator) share(r relation) {
	name := g.name("w")
	head := name
	if g.percent(20) {
		r.unique, r.columns = nil, each(r.columns, func(c column) column {
			c.sql = g.name("c")
			return c
		})
		head += "(" + list(r.columns.sql()) + ")"
	}
	g.definitions, r.sql = append(g.definitions, head+" AS ("+r.sql+")"), name
	g.shared = append(g.shared, r)
}

// Scan returns a query of one grid with no ORDER BY, perhaps with a LIMIT.
// Its rows and their order depend on the chunks, but must not on the threads.
func (g *Generator) Scan() string {
	sql := g.plain(g.scan(pick(g.dice, g.world.grids)), 0, "").sql
	if g.percent(40) {
		sql += g.limit()
	}
	return forRavel(sql)
}

// Split returns a query, and three whose rows make up its rows: where a condition is true, false and NULL.
func (g *Generator) Split() (whole string, parts []string) {
	g.affordable(func() {
		from := g.from(g.IntN(3))
		p := g.condition(from.columns)
		if g.percent(20) {
			p = g.subqueryTest(from, 0)
		}
		whole = g.selection(from, some(g.dice, from.columns, 4), "", "").sql
		parts = []string{whole + " WHERE " + p, whole + " WHERE NOT " + p, whole + " WHERE " + p + " IS NULL"}
	})
	return forRavel(whole), each(parts, forRavel)
}
