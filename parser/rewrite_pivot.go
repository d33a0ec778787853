package parser

import "github.com/ravelsql/ravel/internal/sql/ast"

// pivotStatement rewrites PIVOT table ON keys USING aggregates GROUP BY columns.
func (r *rewriter) pivotStatement() {
	pivot := &ast.Pivot{Pos: r.next().pos()}
	r.carryTable(pivot, nil, func() {
		r.childTable(&pivot.Source, r.joins)
		if r.accept("on") {
			r.each(func() { r.pivotKey(pivot) })
		}
		if r.accept("using") {
			r.each(func() { r.namedItem(&pivot.Using, r.expression) })
		}
		r.pivotGroups(pivot)
	})
}

// pivotClause rewrites PIVOT (aggregates FOR key IN (values) … GROUP BY columns), after a table.
func (r *rewriter) pivotClause(source func()) {
	pivot := &ast.Pivot{Pos: r.next().pos()}
	r.carryTable(pivot, nil, func() {
		r.childTable(&pivot.Source, source)
		r.expect("(")
		r.each(func() { r.namedItem(&pivot.Using, r.expression) })
		r.expect("for")
		for r.pivotKey(pivot); r.peek().isName(); {
			r.pivotKey(pivot)
		}
		r.pivotGroups(pivot)
		r.expect(")")
	})
	pivot.Alias = r.tableAlias()
}

func (r *rewriter) pivotKey(pivot *ast.Pivot) {
	key := new(ast.PivotKey)
	pivot.On = append(pivot.On, key)
	r.clause(into(&key.Expr), func() { r.chain(otherLevel) })
	switch {
	case !r.accept("in"):
	case r.peek().opensQuery:
		key.Query = r.childQuery(r.enclosedQuery)
	default:
		r.expect("(")
		r.each(func() { r.namedItem(&key.In, r.expression) })
		r.expect(")")
	}
}

func (r *rewriter) pivotGroups(pivot *ast.Pivot) {
	if r.accept("group", "by") {
		r.each(func() { pivot.GroupBy = append(pivot.GroupBy, r.columnName()) })
	}
}

// unpivotStatement rewrites UNPIVOT table ON columns INTO NAME name VALUE values.
func (r *rewriter) unpivotStatement() {
	unpivot := &ast.Unpivot{Pos: r.next().pos(), Name: "name", Values: []string{"value"}}
	r.carryTable(unpivot, nil, func() {
		r.childTable(&unpivot.Source, r.joins)
		r.expect("on")
		r.unpivoted(unpivot)
	})
	if r.accept("into") {
		r.expect("name")
		unpivot.Name, unpivot.Values = r.newName(), nil
		r.require(r.acceptAny("value", "values"))
		r.each(func() { unpivot.Values = append(unpivot.Values, r.newName()) })
	}
}

// unpivotClause rewrites UNPIVOT [INCLUDE NULLS] (values FOR name IN (columns)), after a table.
func (r *rewriter) unpivotClause(source func()) {
	unpivot := &ast.Unpivot{Pos: r.next().pos()}
	if unpivot.IncludeNulls = r.accept("include", "nulls"); !unpivot.IncludeNulls {
		r.accept("exclude", "nulls")
	}
	r.carryTable(unpivot, nil, func() {
		r.childTable(&unpivot.Source, source)
		r.expect("(")
		r.oneOrList(func() { unpivot.Values = append(unpivot.Values, r.newName()) })
		r.expect("for")
		unpivot.Name = r.newName()
		r.expect("in", "(")
		r.unpivoted(unpivot)
		r.expect(")", ")")
	})
	unpivot.Alias = r.tableAlias()
}

func (r *rewriter) unpivoted(unpivot *ast.Unpivot) {
	r.each(func() {
		if r.seesStar() {
			r.namedItem(&unpivot.On, r.star)
		} else {
			r.namedItem(&unpivot.On, r.expression)
		}
	})
}
