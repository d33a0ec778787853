package bind

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
)

// columnNames returns the names in a block's clauses, outside its subqueries, but for those that mean an alias.
func (b *block) columnNames() []*ast.Name {
	early, late := clausesOf(b.syntax, b.order)
	isAlias := func(name *ast.Name) bool {
		return len(name.Parts) == 1 && slices.ContainsFunc(b.syntax.Items, func(it ast.Item) bool { return strings.EqualFold(it.Alias, name.Parts[0]) })
	}
	return append(namesIn(early...), slices.DeleteFunc(namesIn(late...), isAlias)...)
}

// clausesOf returns a block's expressions: those in which a column comes before an alias, and the others.
func clausesOf(s *ast.Select, order []ast.Order) (early, late []ast.Expr) {
	for _, it := range s.Items {
		early = append(early, it.Expr)
	}
	late = slices.Concat(s.DistinctOn, s.GroupBy, []ast.Expr{s.Having, s.Qualify}, orderExprs(order))
	for _, w := range s.Windows {
		late = append(late, windowExprs(w.Window)...)
	}
	return append(append(early, s.Where), joinConditions(s.From)...), late
}

// partsOf returns expressions and all that is in them, outside subqueries. Some may be nil.
func partsOf(exprs ...ast.Expr) []ast.Expr {
	all := slices.Clone(exprs)
	for i := 0; i < len(all); i++ {
		all = append(all, operandsOf(all[i])...)
	}
	return all
}

func namesIn(exprs ...ast.Expr) (names []*ast.Name) {
	for _, part := range partsOf(exprs...) {
		if name, ok := part.(*ast.Name); ok {
			names = append(names, name)
		}
	}
	return names
}

// operandsOf returns the expressions directly inside e. Some may be nil.
func operandsOf(e ast.Expr) []ast.Expr {
	switch e := e.(type) {
	case *ast.Call:
		return slices.Concat(e.Args, orderExprs(e.OrderBy), windowExprs(e.Over), []ast.Expr{e.Filter})
	case *ast.Logic:
		return e.Args
	case *ast.Between:
		return []ast.Expr{e.Expr, e.Low, e.High}
	case *ast.In:
		return append([]ast.Expr{e.Expr}, e.List...)
	case *ast.Each:
		return []ast.Expr{e.Expr, e.List}
	case *ast.List:
		return e.Items
	case *ast.Groupings:
		return e.Items
	case *ast.Named:
		return []ast.Expr{e.Value}
	case *ast.Star:
		return exprsOf(e.Replace)
	case *prepared:
		return []ast.Expr{e.Expr}
	case *ast.Row:
		return e.Items
	case *ast.Cast:
		return []ast.Expr{e.Expr}
	case *ast.Interval:
		return []ast.Expr{e.Value}
	case *ast.Case:
		operands := []ast.Expr{e.Operand, e.Else}
		for _, arm := range e.Whens {
			operands = append(operands, arm.Cond, arm.Then)
		}
		return operands
	default:
		return nil
	}
}

func joinConditions(t ast.Table) []ast.Expr {
	join, ok := t.(*ast.Join)
	if !ok {
		return nil
	}
	conditions := append(append(joinConditions(join.Left), joinConditions(join.Right)...), join.On)
	for _, column := range join.Using {
		conditions = append(conditions, &ast.Name{Pos: join.Pos, Parts: []string{column}})
	}
	return conditions
}

func windowExprs(w *ast.Window) []ast.Expr {
	if w == nil {
		return nil
	}
	return slices.Concat(w.PartitionBy, orderExprs(w.OrderBy))
}

func orderExprs(order []ast.Order) []ast.Expr {
	exprs := make([]ast.Expr, len(order))
	for i, key := range order {
		exprs[i] = key.Expr
	}
	return exprs
}

func subqueriesIn(exprs ...ast.Expr) (queries []*ast.Query) {
	for _, part := range partsOf(exprs...) {
		if sub, ok := part.(*ast.Subquery); ok {
			queries = append(queries, sub.Query)
		} else if in, ok := part.(*ast.In); ok && in.Query != nil {
			queries = append(queries, in.Query)
		}
	}
	return queries
}

// nested is the expressions and the queries that stand directly in a piece of syntax.
type nested struct {
	exprs   []ast.Expr
	queries []*ast.Query
}

// addTable takes what a FROM clause has, apart from the conditions of its joins.
func (n *nested) addTable(t ast.Table) {
	switch t := t.(type) {
	case *ast.Join:
		n.addTable(t.Left)
		n.addTable(t.Right)
	case *ast.Derived:
		n.queries = append(n.queries, t.Query)
	case *ast.TableCall:
		n.exprs = append(n.exprs, t.Args...)
	case *ast.Pivot:
		n.exprs = slices.Concat(n.exprs, exprsOf(t.Using), t.GroupBy)
		for _, key := range t.On {
			n.exprs = append(n.exprs, key.Expr)
		}
		n.addSource(t.Source)
	case *ast.Unpivot:
		n.exprs = append(n.exprs, exprsOf(t.On)...)
		n.addSource(t.Source)
	case *ast.Sampled:
		n.addSource(t.Source)
	case *ast.Summarize:
		n.addSource(t.Source)
	}
}

func (n *nested) addSource(t ast.Table) {
	n.exprs = append(n.exprs, joinConditions(t)...)
	n.addTable(t)
}

func (n *nested) addQuery(q *ast.Query) {
	for _, cte := range q.With {
		n.queries = append(n.queries, cte.Query)
	}
	switch body := q.Body.(type) {
	case *ast.Select:
		early, late := clausesOf(body, q.OrderBy)
		n.exprs = slices.Concat(n.exprs, early, late)
		n.addTable(body.From)
	case *ast.Values:
		n.exprs = append(n.exprs, slices.Concat(body.Rows...)...)
	case *ast.SetOp:
		n.queries = append(n.queries, &ast.Query{Body: body.Left}, &ast.Query{Body: body.Right})
	case *ast.Query:
		n.queries = append(n.queries, body)
	}
}

// names returns those at any depth.
func (n nested) names() (names []*ast.Name) {
	for pending := []nested{n}; len(pending) > 0; pending = pending[1:] {
		names = append(names, namesIn(pending[0].exprs...)...)
		for _, q := range append(subqueriesIn(pending[0].exprs...), pending[0].queries...) {
			var inner nested
			inner.addQuery(q)
			pending = append(pending, inner)
		}
	}
	return names
}

// namesBelow returns the names in a block's subqueries and tables, some of which may be the block's own columns.
func namesBelow(s *ast.Select, order []ast.Order) []*ast.Name {
	early, late := clausesOf(s, order)
	return append(nested{queries: subqueriesIn(slices.Concat(early, late)...)}.names(), lateralNames(s.From)...)
}

// lateralNames returns the names in a FROM clause that may be columns of a table to their left.
func lateralNames(t ast.Table) []*ast.Name {
	if join, ok := t.(*ast.Join); ok {
		return append(lateralNames(join.Left), lateralNames(join.Right)...)
	}
	var inside nested
	inside.addTable(t)
	if derived, ok := t.(*ast.Derived); ok && derived.Lateral {
		return inside.names()
	}
	// A table is lateral without the word too, but there a bare name is most likely its own.
	return slices.DeleteFunc(inside.names(), func(name *ast.Name) bool { return len(name.Parts) == 1 })
}
