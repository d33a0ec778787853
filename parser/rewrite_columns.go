package parser

import "github.com/ravelsql/ravel/internal/sql/ast"

func (c *cursor) seesStar() bool {
	n := 0
	for c.ahead(n).isLabel() && c.ahead(n+1).Key == "." {
		n += 2
	}
	return c.ahead(n).Key == "*" && !c.sees("*", "columns", "(")
}

// star writes ‹star›(the values of REPLACE).
func (r *rewriter) star() {
	star := &ast.Star{Pos: r.peek().pos()}
	for !r.accept("*") && r.err == nil {
		star.Qualifier = append(star.Qualifier, r.label())
		r.expect(".")
	}
	r.carry(star, nil, func() {
		// DataFusion's EXCEPT (a, b) is told from the set operator by what its parentheses hold.
		if r.accept("exclude") || r.sees("except", "(") && !r.ahead(1).opensQuery && r.accept("except") {
			r.oneOrList(func() { star.Exclude = append(star.Exclude, r.columnName()) })
		}
		if r.accept("replace") {
			r.oneOrList(func() {
				if r.namedItem(&star.Replace, r.expression).Alias == "" {
					r.fail(malformed(r.peek().pos(), "write REPLACE (value AS column)"))
				}
			})
		}
		if r.accept("rename") {
			r.oneOrList(func() {
				from := r.columnName()
				r.expect("as")
				star.Rename = append(star.Rename, ast.Rename{From: from, To: r.label()})
			})
		}
	})
	r.refuse("LIKE", "ILIKE", "GLOB", "SIMILAR TO")
}

func (c *cursor) columnName() *ast.Name {
	return &ast.Name{Pos: c.peek().pos(), Parts: c.qualified(c.label())}
}

// oneOrList reads one item, or several in parentheses.
func (c *cursor) oneOrList(item func()) {
	if !c.accept("(") {
		item()
		return
	}
	c.each(item)
	c.expect(")")
}

// namedItem writes a child that may have an alias, for the end of a list. It returns the item without its Expr.
func (r *rewriter) namedItem(list *[]ast.Item, value func()) (item ast.Item) {
	start := r.peek().Start
	r.clause(func(child ast.Node) {
		item.Expr = child.(ast.Expr)
		*list = append(*list, item)
	}, value)
	if r.err == nil {
		item.Text = r.sql[start:r.tokens[r.at-1].End]
		item.Alias = r.aliasName()
	}
	return item
}

// columns writes ‹columns›(choice).
func (r *rewriter) columns() {
	node := &ast.Columns{Pos: r.peek().pos(), Unpacked: r.accept("*")}
	r.expect("columns", "(")
	switch {
	case r.ahead(1).Key == "->":
		node.Param = r.name()
		r.next()
	case r.ahead(2).Key == ":" && r.accept("lambda"):
		node.Param = r.name()
		r.next()
	}
	if r.seesStar() {
		r.carry(node, into(&node.Choice), r.star)
	} else {
		r.carry(node, into(&node.Choice), r.expression)
	}
	r.expect(")")
}

// groupKey rewrites an entry of GROUP BY or of GROUPING SETS.
func (r *rewriter) groupKey() {
	r.descend()
	defer r.ascend()
	groupings, item := &ast.Groupings{Pos: r.peek().pos()}, r.expression
	switch {
	case r.accept("(", ")"):
		groupings.Items = []ast.Expr{&ast.Row{Pos: groupings.Pos}}
		r.leaf(groupings)
		return
	case r.accept("grouping", "sets", "("):
		item = r.groupKey
	case r.accept("rollup", "("):
		groupings.Kind = ast.Rollup
	case r.accept("cube", "("):
		groupings.Kind = ast.Cube
	default:
		r.expression()
		return
	}
	r.carry(groupings, onto(&groupings.Items), func() {
		r.each(func() {
			r.comma()
			item()
		})
	})
	r.expect(")")
}
