package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// CarryPosition has a node give each row's position on an axis of a scan below it, or returns nil
// if the scan is not there. Any aggregate on the way must be dense with a key on that axis, or have the position as a key.
func CarryPosition(n Node, scan *Scan, axis int) *Column {
	if n == Node(scan) {
		return scan.Position(axis)
	}
	if a, ok := n.(*Aggregate); ok {
		return a.position(scan, axis)
	}
	for _, input := range n.Inputs() {
		column := CarryPosition(*input, scan, axis)
		if column == nil {
			continue
		}
		if project, ok := n.(*Project); ok && !slices.Contains(project.Columns(), column) {
			project.Items = append(project.Items, Named{Column: column, Expr: column})
		}
		return column
	}
	return nil
}

// position returns the key that holds the first position of each group, adding it if need be.
func (a *Aggregate) position(scan *Scan, axis int) *Column {
	d := slices.IndexFunc(a.Dense, func(dense DenseAxis) bool { return dense.Scan == scan && dense.Axis == axis })
	if d < 0 {
		return a.positionKey(scan, axis)
	}
	dense, own := &a.Dense[d], scan.Position(axis)
	if i := slices.Index(dense.Exprs, Expr(own)); i >= 0 {
		return a.Keys[dense.Keys[i]].Column
	}
	column := &Column{Name: own.Name, Type: own.Type}
	dense.Keys, dense.Exprs = append(dense.Keys, len(a.Keys)), append(dense.Exprs, own)
	dense.Values = append(dense.Values, vec.From(own.Type, grid.AppendPositions[int64](nil, dense.First)...))
	a.Keys = append(a.Keys, Named{Column: column, Expr: dense.Position})
	return column
}

func (a *Aggregate) positionKey(scan *Scan, axis int) *Column {
	var tracer Tracer
	for _, key := range a.Keys {
		if from := tracer.Of(a.Input, key.Expr); from.Scan == scan && !from.Was(Loose) && from.Expr == Expr(scan.Position(axis)) {
			return key.Column
		}
	}
	return nil
}
