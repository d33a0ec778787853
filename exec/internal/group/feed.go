package group

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// feed turns tiles into rows for one call, expanding no more than it must.
type feed struct {
	call               *plan.AggCall
	operands           []plan.Expr // its arguments, or their factors
	weighable, ordered bool
	broadcasts, inRuns bool
	filtered           bool // a Bool column follows the arguments

	// Of the current tile: its rows that pass the filter, or nil if none does.
	tile *vec.Batch
	args []*vec.Vector

	sieve   vec.Sieve
	spread  []vec.Expander
	mask    vec.Expander
	tally   tally
	weights []int64
	rows    aggregate.Rows
	layers  *layers
}

func newFeed(call *plan.AggCall, phase plan.Phase, off shortcut.Set) feed {
	f := feed{call: call, operands: call.Args, weighable: aggregate.Weighable(call), ordered: aggregate.Ordered(call)}
	f.broadcasts, f.inRuns = aggregate.Broadcasts(call) && !off.Has(shortcut.SteadyArgument), !off.Has(shortcut.GroupRuns)
	if !off.Has(shortcut.LayeredSum) {
		f.layers = newLayers(call)
	}
	if call.SteadyFactor && !phase.TakesStates() && aggregate.AddsProducts(call) && !off.Has(shortcut.SteadyArgument) {
		f.operands, f.broadcasts = aggregate.Factors(call), true
	}
	args := len(f.operands)
	switch {
	case !phase.TakesStates():
		f.filtered = call.Filter != nil
	case aggregate.Deduplicates(call):
		f.filtered = true
	default:
		args = len(aggregate.StateTypes(call))
	}
	f.spread, f.rows.Args = make([]vec.Expander, args), make([]*vec.Vector, args)
	return f
}

func (f *feed) expressions() []plan.Expr {
	if f.filtered {
		return append(slices.Clone(f.operands), f.call.Filter)
	}
	return f.operands
}

// take picks the call's columns of a tile from the front of cols, and returns the rest.
func (f *feed) take(tile *vec.Batch, cols []*vec.Vector) []*vec.Vector {
	f.tile, f.args, cols = tile, cols[:len(f.spread)], cols[len(f.spread):]
	if f.filtered {
		f.tile, cols = f.sieve.Mask(tile, cols[0]), cols[1:]
	}
	return cols
}

// arrange returns the tile's rows over the dimensions that the groups, the arguments
// or the mask vary along, and those. The other dimensions become weights.
func (f *feed) arrange(groups *placement) (*aggregate.Rows, vec.Dims) {
	shape, mask := f.tile.Shape, f.tile.Mask
	dims := groups.dims | dimsOf(shape, f.args...)
	if !f.weighable {
		dims = shape.Varying(shape.All())
	}
	var counted vec.Dims // those along which only the mask varies, and is counted
	if mask != nil {
		if counted = trailing(dimsOf(shape, mask), dims); shape.Cells(counted) < minRun {
			counted = 0
		}
		dims |= dimsOf(shape, mask) &^ counted
	}
	repeats := int64(shape.Cells(^(dims | counted)))
	f.rows.Mask, f.rows.Weights = nil, nil
	if counted != 0 || repeats > 1 {
		f.weights = vec.Resize(f.weights, shape.Cells(dims))
		f.rows.Weights = f.weights
	}
	if counted != 0 {
		mask = f.tally.count(mask, shape, counted, repeats)
		vec.Broadcast(f.weights, f.tally.counts, shape, mask.Dims, dims)
	} else if repeats > 1 {
		vec.Broadcast(f.weights, []int64{repeats}, shape, 0, dims)
	}
	if mask != nil {
		f.rows.Mask = f.mask.Over(mask, shape, dims).Bytes()
	}
	for i, arg := range f.args {
		own := dims
		if f.broadcasts {
			own &^= trailing(dims, dimsOf(shape, arg))
		}
		f.rows.Args[i] = f.spread[i].Over(arg, shape, own)
	}
	runs := groups.over(dims)
	if !f.inRuns {
		runs.groups, runs.length, runs.consecutive = groups.each(dims), 1, false
	}
	f.rows.Groups, f.rows.Run, f.rows.Consecutive = runs.groups, runs.length, runs.consecutive
	return &f.rows, dims
}
