package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// unpivot binds UNPIVOT as SELECT the other columns, unnest([labels]), unnest([columns]), less the rows of NULLs.
func (b *block) unpivot(u *ast.Unpivot) (plan.Node, error) {
	inner, err := b.over(u.Source, b.env, u.On)
	if err != nil {
		return nil, err
	}
	w := writer(u.Pos)
	entries, err := mapAll(u.On, func(it ast.Item) ([]ast.Item, error) {
		if star, ok := it.Expr.(*ast.Star); ok {
			it.Expr = &ast.Columns{Pos: star.Pos, Choice: star}
		}
		return inner.repeated(it)
	})
	if err != nil {
		return nil, err
	}
	others, labels, lists := &ast.Star{Pos: u.Pos}, []ast.Expr{}, make([][]ast.Expr, len(u.Values))
	for _, entry := range slices.Concat(entries...) {
		values := []ast.Expr{entry.Expr}
		if row, ok := entry.Expr.(*ast.Row); ok {
			values = row.Items
		}
		if len(values) != len(u.Values) {
			return nil, invalid(entry.Expr.Offset(), "UNPIVOT makes %d columns of values, but is given %d here", len(u.Values), len(values))
		}
		var names []string
		for i, value := range values {
			read := namesIn(value)
			if len(read) != 1 {
				return nil, invalid(value.Offset(), "each value of UNPIVOT must name exactly one column")
			}
			names, others.Exclude = append(names, inner.nameOf(ast.Item{Expr: read[0]})), append(others.Exclude, read[0])
			lists[i] = append(lists[i], value)
		}
		labels = append(labels, w.text(cmp.Or(entry.Alias, strings.Join(names, "_"))))
	}

	items := []ast.Item{{Expr: others}, {Expr: w.unnest(labels), Text: u.Name}}
	for i, name := range u.Values {
		items = append(items, ast.Item{Expr: w.unnest(lists[i]), Text: name})
	}
	node, err := inner.selecting(items)
	if err != nil || u.IncludeNulls {
		return node, err
	}
	var f formula
	var present []plan.Expr
	for _, value := range node.Columns()[len(node.Columns())-len(u.Values):] {
		present = append(present, f.call("is not null", value))
	}
	return filter(node, present...), f.err
}
