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
