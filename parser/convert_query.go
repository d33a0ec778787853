package parser

import (
	tidb "github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// query completes the note of a query; rewriter.query shows the shape of node.
func (c *converter) query(node tidb.Node) *ast.Query {
	if enclosed, ok := node.(*tidb.SubqueryExpr); ok {
		return c.query(enclosed.Query)
	}
	defer c.ascend(1)
	if !c.descend(1) {
		return nil
	}
	frame, ok := node.(*tidb.SelectStmt)
	if !ok {
		c.unexpected(node)
		return nil
	}
	n, clauses := c.placeholder(frame.Having.Expr)
	query, isQuery := n.node.(*ast.Query)
	body, hasBody := frame.From.TableRefs.Left.(*tidb.TableSource)
	if !isQuery || !hasBody {
		c.unexpected(node)
		return nil
	}
	if frame.With != nil {
		for _, with := range frame.With.CTEs {
			c.complete(c.note(with.Name), with.Query)
		}
	}
	query.Body = c.body(body.Source)
	c.complete(n, clauses...)
	mergeEnclosed(query)
	return query
}

// mergeEnclosed drops the parentheses around a whole body where they change nothing,
// so that in (SELECT a FROM t) ORDER BY b the key can still name a column of t.
func mergeEnclosed(query *ast.Query) {
	inner, ok := query.Body.(*ast.Query)
	switch {
	case !ok || inner == nil:
	case !hasClauses(query):
		*query = *inner
	case !hasClauses(inner):
		query.Body = inner.Body
	}
}

func hasClauses(q *ast.Query) bool {
	return q.With != nil || q.OrderBy != nil || q.OrderByAll != nil || q.Limit != nil || q.Skip != nil
}

func (c *converter) body(node tidb.Node) ast.Body {
	switch node := node.(type) {
	case *tidb.SelectStmt:
		return c.term(node)
	case *tidb.SetOprStmt:
		return c.setOperations(node.SelectList.Selects)
	}
	c.unexpected(node)
	return nil
}

// setOperations makes a tree of TiDB's flat list, in which INTERSECT binds tighter than the others.
func (c *converter) setOperations(nodes []tidb.Node) ast.Body {
	levels := levelsOfSet(nodes)
	defer c.ascend(levels)
	if !c.descend(levels) {
		return nil
	}
	root := c.body(nodes[0])
	last := &root // the operand that an INTERSECT would take
	for _, node := range nodes[1:] {
		term, ok := node.(*tidb.SelectStmt)
		if !ok {
			c.unexpected(node)
			return nil
		}
		right := c.term(term)
		if c.err != nil {
			return nil
		}
		op := &ast.SetOp{Pos: ast.Pos(right.Offset()), Right: right, ByName: term.Distinct}
		op.Op, op.All = setOperator(*term.AfterSetOperator)
		if op.Op == ast.Intersect {
			op.Left, *last = *last, op
		} else {
			op.Left, root, last = root, op, &op.Right
		}
	}
	return root
}

// levelsOfSet returns how deep a chain of set operations nests. A run of like UNIONs is bound as one.
func levelsOfSet(nodes []tidb.Node) (levels int) {
	var previous *tidb.SetOprType
	for _, node := range nodes[1:] {
		var kind *tidb.SetOprType
		if term, ok := node.(*tidb.SelectStmt); ok {
			kind = term.AfterSetOperator
		}
		if kind == nil || previous == nil || *kind != *previous || *kind != tidb.Union && *kind != tidb.UnionAll {
			levels++
		}
		previous = kind
	}
	return levels
}

func setOperator(kind tidb.SetOprType) (op ast.SetOperator, all bool) {
	switch kind {
	case tidb.Intersect, tidb.IntersectAll:
		return ast.Intersect, kind == tidb.IntersectAll
	case tidb.Except, tidb.ExceptAll:
		return ast.Except, kind == tidb.ExceptAll
	default:
		return ast.Union, kind == tidb.UnionAll
	}
}

// term converts a SELECT whose first field says what it is.
func (c *converter) term(node *tidb.SelectStmt) ast.Body {
	body, _ := c.node(node.Fields.Fields[0].Expr).(ast.Body)
	if block, ok := body.(*ast.Select); ok && node.From != nil {
		c.selectBlock(block, node)
	}
	return body
}

func (c *converter) selectBlock(block *ast.Select, node *tidb.SelectStmt) {
	for _, field := range node.Fields.Fields[1:] {
		c.complete(c.note(field.AsName), field.Expr)
	}
	block.From = c.table(node.From.TableRefs)
	block.Where = c.expr(node.Where)
	if node.GroupBy != nil {
		for _, item := range node.GroupBy.Items {
			key := c.expr(item.Expr)
			if row, ok := key.(*ast.Row); ok { // GROUP BY (a, b) means GROUP BY a, b
				block.GroupBy = append(block.GroupBy, row.Items...)
			} else {
				block.GroupBy = append(block.GroupBy, key)
			}
		}
	}
	c.node(node.Having.Expr)
}
