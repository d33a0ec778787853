package rules

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// maxSlots keeps a slot's number in an int32.
	maxSlots = 1 << 30
	// fewSlots are worth having even if most stay empty.
	fewSlots = 1 << 16
)

// denseAggregate numbers the groups ahead of the scan, where each key depends on one axis.
func denseAggregate(p *pass, n plan.Node) plan.Node {
	aggregate, ok := n.(*plan.Aggregate)
	if !ok || len(aggregate.Keys) == 0 {
		return n
	}
	var from origin
	byAxis, exprs := map[int][]int{}, make([]plan.Expr, len(aggregate.Keys))
	for k, key := range aggregate.Keys {
		source, ok := trace(aggregate.Input, key.Expr, nil)
		if !ok || !source.keepsCells() || k > 0 && source.scan != from.scan {
			return n
		}
		axis, ok := singleAxis(source.scan, source.expr)
		if !ok || !axes.Listable(p.state.Memory, source.scan.Dims[axis].Len) {
			return n
		}
		from, exprs[k], byAxis[axis] = source, source.expr, append(byAxis[axis], k)
	}
	hull, _ := from.scan.Selection.Hull(from.scan.Bounds())
	var dense []plan.DenseAxis
	var used []int
	slots := 1.0
	for axis, selected := range hull {
		if byAxis[axis] == nil {
			continue
		}
		numbered, err := p.numberAxis(from.scan, axis, selected, byAxis[axis], exprs)
		if err != nil {
			p.failUnlessValue(err)
			return n
		}
		dense, used, slots = append(dense, numbered), append(used, axis), slots*float64(numbered.Size)
	}
	if slots > maxSlots || slots > fewSlots && isSparse(aggregate, slots) {
		return n
	}
	for i, axis := range used {
		dense[i].Position = from.position(axis)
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

func (p *pass) numberAxis(scan *plan.Scan, axis int, selected grid.Ranges, which []int, all []plan.Expr) (plan.DenseAxis, error) {
	exprs, keyTypes := make([]plan.Expr, len(which)), make([]types.Type, len(which))
	for i, k := range which {
		exprs[i], keyTypes[i] = all[k], all[k].ResultType()
	}
	values, err := axes.Along(p.ctx, p.state.Session, scan, exprs, axis, selected)
	if err != nil {
		return plan.DenseAxis{}, err
	}
	table, numbers := keys.NewTable(keyTypes), make([]int32, selected.Len())
	table.Economize() // most keys come once, so going faster the next time is no gain
	table.Insert(values, len(numbers), numbers)
	dense := plan.DenseAxis{Codes: make([]int32, scan.Dims[axis].Len), Size: table.Len(), Keys: which, Values: table.Keys(), Scan: scan, Axis: axis, Exprs: exprs}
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
