package rules

import (
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// fewSlots are worth having even if most stay empty.
const fewSlots = 1 << 16

// denseAggregate numbers the groups ahead of the scan, as far as their keys each depend on one of its axes.
func denseAggregate(p *pass, n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok {
		return n
	}
	var scan *plan.Scan
	byAxis, exprs := map[int][]int{}, map[int][]plan.Expr{}
	for k, key := range aggregate.Keys {
		from, ok := locate(aggregate.Input, key.Expr, nil)
		if !ok || scan != nil && from.scan != scan {
			continue
		}
		if axis, ok := singleAxis(from.scan, from.expr); ok && axes.Listable(p.state.Memory, from.scan.Dims[axis].Len) {
			scan, byAxis[axis], exprs[axis] = from.scan, append(byAxis[axis], k), append(exprs[axis], from.expr)
		}
	}
	if scan == nil {
		return n
	}
	hull, _ := scan.Selection.Hull(scan.Bounds())
	if hull == nil {
		return n
	}
	var dense []plan.DenseAxis
	slots := 1.0
	for _, axis := range slices.Sorted(maps.Keys(byAxis)) {
		numbered, err := p.numberAxis(scan, axis, hull[axis], exprs[axis])
		if err != nil {
			p.failUnlessValue(err)
			return n
		}
		numbered.Keys = byAxis[axis]
		dense, slots = append(dense, numbered), slots*float64(numbered.Size)
	}
	if slots > fewSlots && isSparse(aggregate, slots) {
		return n
	}
	for i := range dense {
		position := plan.CarryPosition(aggregate.Input, scan, dense[i].Axis)
		if position == nil { // an aggregate below has no number for it
			return n
		}
		dense[i].Position = position
	}
	aggregate.Dense = dense
	return n
}

// isSparse reports whether most slots will stay empty, as they do after a join with a few stations.
func isSparse(aggregate *plan.Aggregate, slots float64) bool {
	for n := range plan.Walk(aggregate.Input) {
		if join, ok := n.(*plan.Join); ok && len(join.Keys) > 1 && !join.Kind.KeepsLeft() && slots > fewSlots*estimate(join.Right) {
			return true
		}
	}
	return slots > 16*estimate(aggregate.Input)
}

// numberAxis numbers the distinct values of some expressions along an axis.
func (p *pass) numberAxis(scan *plan.Scan, axis int, selected grid.Ranges, exprs []plan.Expr) (plan.DenseAxis, error) {
	keyTypes := make([]types.Type, len(exprs))
	for i, e := range exprs {
		keyTypes[i] = e.ResultType()
	}
	values, err := axes.Along(p.ctx, p.state.Session, scan, exprs, axis, selected)
	if err != nil {
		return plan.DenseAxis{}, err
	}
	table, numbers := keys.NewTable(keyTypes), make([]int32, selected.Len())
	table.Economize() // most keys come once, so going faster the next time is no gain
	table.Insert(values, len(numbers), numbers)
	dense := plan.DenseAxis{Codes: make([]int32, scan.Dims[axis].Len), Size: table.Len(), Values: table.Keys(), Scan: scan, Axis: axis, Exprs: exprs}
	next := int32(0)
	for _, r := range selected {
		numbers = numbers[copy(dense.Codes[r.Lo:r.Hi], numbers):]
		for position := r.Lo; position < r.Hi; position++ {
			if dense.Codes[position] == next {
				dense.First, next = dense.First.Add(grid.Range{Lo: position, Hi: position + 1}), next+1
			}
		}
	}
	return dense, nil
}
