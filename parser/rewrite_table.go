package parser

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/ast"
)

// from always writes a FROM clause, since MySQL has no HAVING without one.
func (r *rewriter) from() {
	r.write("FROM")
	if !r.accept("from") {
		r.leaf(nil)
		return
	}
	tables := 0
	r.each(func() {
		if tables++; tables > limits.Nesting {
			r.fail(tooDeep(r.peek().pos()))
		}
		if tables > 1 {
			r.write(",")
		}
		r.joins()
	})
}

// joins writes left JOIN right ON ‹join›(condition) for every kind of join.
// MySQL has no FULL JOIN, and TiDB regroups the joins that have no ON.
func (r *rewriter) joins() {
	r.table()
	for count := 1; r.seesJoin(); count++ {
		if count > limits.Nesting {
			r.fail(tooDeep(r.peek().pos()))
		}
		join, conditional := r.joinType()
		r.write("JOIN (")
		if conditional {
			r.nestedJoins() // a JOIN b JOIN c ON … ON …
		} else {
			r.table()
		}
		r.write(") ON")
		r.carry(join, into(&join.On), func() {
			switch {
			case !conditional:
			case r.accept("using"):
				join.Using = r.labels()
			default:
				r.expect("on")
				r.expression()
			}
		})
	}
}

func (r *rewriter) nestedJoins() {
	r.descend()
	r.joins()
	r.ascend()
}

func (c *cursor) seesJoin() bool {
	c.refuseJoin()
	return c.seesJoinWord() || c.seesAny("join", "inner", "left", "right", "full", "cross", "natural")
}

// seesJoinWord reports whether a join begins with a word that would otherwise pass for an alias.
func (c *cursor) seesJoinWord() bool {
	switch c.ahead(1).Key {
	case "join", "inner", "left", "right", "full":
		return c.seesAny("asof", "semi", "anti", "positional")
	case "semi", "anti":
		return c.sees("asof")
	default:
		return false
	}
}

func (c *cursor) refuseJoin() { c.refuse("STRAIGHT_JOIN", "POSITIONAL JOIN") }

// joinType reads up to the word JOIN, and reports whether the join needs ON or USING.
func (c *cursor) joinType() (join *ast.Join, conditional bool) {
	join = &ast.Join{Pos: c.peek().pos()}
	if c.accept("cross") {
		c.expect("join")
		return join, false
	}
	c.refuse("ASOF RIGHT", "ASOF FULL", "ASOF SEMI", "ASOF ANTI")
	join.AsOf = c.accept("asof")
	join.Natural = !join.AsOf && c.accept("natural")
	switch {
	case c.accept("semi") || c.accept("left", "semi"):
		join.Kind = ast.SemiJoin
	case c.accept("anti") || c.accept("left", "anti"):
		join.Kind = ast.AntiJoin
	case c.accept("left"):
		join.Kind = ast.LeftJoin
	case c.accept("right"):
		join.Kind = ast.RightJoin
	case c.accept("full"):
		join.Kind = ast.FullJoin
	default:
		c.accept("inner")
	}
	if join.Kind != ast.InnerJoin && join.Kind <= ast.FullJoin {
		c.accept("outer")
	}
	c.refuseJoin()
	c.expect("join")
	return join, !join.Natural
}

// table rewrites a table and the clauses after it, each of which takes what came before as its child.
func (r *rewriter) table() {
	start, depth := len(r.pieces), r.depth
	r.plainTable()
	for r.seesAny("tablesample", "pivot", "unpivot") {
		r.descend()
		written := slices.Clone(r.pieces[start:])
		r.pieces = r.pieces[:start]
		source := func() { r.pieces = append(r.pieces, written...) }
		switch r.peek().Key {
		case "pivot":
			r.pivotClause(source)
		case "unpivot":
			r.unpivotClause(source)
		default:
			r.sampleClause(source)
		}
	}
	r.depth = depth
}

// plainTable writes ‹name›, (joins) or a table that is carried.
func (r *rewriter) plainTable() {
	lateral := r.accept("lateral")
	r.require(!lateral || r.peek().opensQuery || r.ahead(1).Key == "(")
	switch t := r.peek(); {
	case t.opensQuery:
		r.derived(lateral, func() { r.enclosedQuery() })
	case r.sees("values", "("):
		r.derived(lateral, func() {
			r.write("(SELECT * FROM (SELECT")
			r.values()
			r.write(") HAVING")
			r.place(note{node: &ast.Query{Pos: t.pos()}}, ")")
		})
	case r.accept("("):
		r.write("(")
		r.nestedJoins()
		r.expect(")")
		r.write(")")
		if r.tableAlias().Name != "" {
			r.fail(unsupported(t.pos(), "an alias for a join in parentheses"))
		}
	case t.isName() && r.ahead(1).Key == "(" && !isReader(t.Key):
		r.tableCall()
	case isReader(t.Key) && r.ahead(1).Key == "(":
		table := new(ast.TableName)
		r.carryTable(table, nil, func() { r.tableNameInto(table) })
		table.Alias = r.tableAlias()
	default:
		table := r.tableName()
		table.Alias = r.tableAlias()
		r.leaf(table)
	}
}

func (r *rewriter) derived(lateral bool, query func()) {
	table := &ast.Derived{Pos: r.peek().pos(), Lateral: lateral}
	r.carryTable(table, into(&table.Query), query)
	table.Alias = r.tableAlias()
}

func (r *rewriter) tableCall() {
	call := &ast.TableCall{Pos: r.peek().pos(), Name: strings.ToLower(r.name())}
	r.carryTable(call, onto(&call.Args), func() {
		if r.expect("("); !r.sees(")") {
			r.each(r.namedArgument)
		}
		r.expect(")")
	})
	r.refuse("WITH ORDINALITY")
	call.Alias = r.tableAlias()
}

func (c *cursor) tableAlias() ast.Alias {
	if c.refuseTableModifier(); c.seesJoinWord() {
		return ast.Alias{}
	}
	alias := ast.Alias{Name: c.aliasName()}
	if alias.Name != "" {
		alias.Columns = c.optionalLabels()
		c.refuseTableModifier()
	}
	return alias
}

func (c *cursor) refuseTableModifier() {
	c.refuseJoin()
	c.refuse("USE INDEX", "FORCE INDEX", "IGNORE INDEX", "LOCK IN SHARE MODE")
}
