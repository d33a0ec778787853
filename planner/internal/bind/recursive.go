package bind

import (
	"fmt"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// recursive binds a CTE of WITH RECURSIVE. It returns nil if that is not a UNION whose last branch reads it.
func (b *binder) recursive(d *definition) (plan.Node, error) {
	union, ok := d.query.Body.(*ast.SetOp)
	if !ok || union.Op != ast.Union {
		return nil, nil
	}
	branch := func(body ast.Body, around env) (plan.Node, error) {
		return b.query(&ast.Query{Pos: ast.Pos(body.Offset()), With: d.query.With, Body: body}, around)
	}
	anchor, err := branch(union.Left, d.around)
	if err != nil {
		return nil, err
	}
	node := &plan.Recursive{Name: d.name, Anchor: anchor, Distinct: !union.All}
	for i, column := range anchor.Columns() {
		if node.Out = append(node.Out, &plan.Column{Name: column.Name, Type: column.Type}); i < len(d.columns) {
			node.Out[i].Name = d.columns[i]
		}
	}
	self, around := &definition{name: d.name, working: node}, d.around
	around.ctes = &withClause{names: []string{d.name}, definitions: []*definition{self}, parent: around.ctes}
	step, err := branch(union.Right, around)
	switch q := d.query; {
	case err != nil || self.work == 0:
		return nil, err
	case q.OrderBy != nil || q.OrderByAll != nil || q.Limit != nil || q.Skip != nil:
		return nil, fault.New(fault.ErrUnsupported, "a recursive CTE cannot have ORDER BY, LIMIT or OFFSET; put them in the query that reads %s", d.name)
	case len(step.Columns()) != len(node.Out):
		return nil, invalid(union.Offset(), "the sides of a UNION must have as many columns as each other, not %d and %d", len(node.Out), len(step.Columns()))
	}
	casts := project(step)
	for i, column := range step.Columns() {
		// The first branch decides the types, since the second was bound with them.
		value, err := function.Cast(column, node.Out[i].Type, false)
		if err != nil {
			return nil, fault.At(union.Right.Offset(), fmt.Errorf("in column %s: %w", quoted(node.Out[i].Name), err))
		}
		casts.Items = append(casts.Items, named(column.Name, value))
	}
	node.Step = casts
	return node, nil
}

// workingTable returns a use of a recursive CTE inside itself.
func (d *definition) workingTable() plan.Node {
	d.work++
	return &plan.Working{Of: d.working, Out: project(nil, copies(d.working.Out)...).Columns()}
}
