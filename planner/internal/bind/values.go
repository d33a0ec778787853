package bind

import (
	"strconv"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// valuesList binds a VALUES list, whose columns are col0, col1 and so on.
func (b *block) valuesList(syntax *ast.Values) (plan.Node, error) {
	s, width := b.in("VALUES", 0), len(syntax.Rows[0])
	rows, err := mapAll(syntax.Rows, func(row []ast.Expr) ([]plan.Expr, error) {
		if len(row) != width {
			return nil, invalid(row[0].Offset(), "this row of VALUES has %d columns, but the first has %d", len(row), width)
		}
		return mapAll(row, s.expr)
	})
	if err != nil {
		return nil, err
	}
	node, constant := &plan.Values{Rows: rows}, true
	cells := make([]plan.Expr, len(rows))
	for position := range width {
		for i, row := range rows {
			cells[i] = row[position]
		}
		name := "col" + strconv.Itoa(position)
		unified, err := unify(cells, name)
		if err != nil {
			return nil, fault.At(syntax.Rows[0][position].Offset(), err)
		}
		for i, row := range rows {
			row[position] = unified[i]
		}
		node.Out = append(node.Out, &plan.Column{Name: name, Type: unified[0].ResultType()})
		constant = constant && len(plan.ColumnsOf(unified...)) == 0
	}
	if constant {
		return node, nil
	}
	// Subqueries need an input to be joined to, so each row becomes a SELECT.
	union := &plan.Union{Out: node.Out}
	for _, row := range rows {
		branch := project(b.attach(emptyRow(), row...))
		for i, cell := range row {
			branch.Items = append(branch.Items, named(node.Out[i].Name, cell))
		}
		union.Branches = append(union.Branches, branch)
	}
	return union, nil
}
