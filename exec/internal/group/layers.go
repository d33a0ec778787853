package group

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// longRun is the length from which a run costs little more than its cells do.
	longRun = 64
	// leastLayers is how many cells a state must take to pay for being merged.
	leastLayers = 12
	// mostLayerCells keeps a layer's states in cache.
	mostLayerCells = 8192
)

// layers speeds up tiles that are deep and narrow, as chunks of time series are. It adds up their
// layers, each as one long run, in a state for each cell of a layer, and then merges those into the groups.
type layers struct {
	call         *plan.AggCall
	states       aggregate.Accumulator
	exported     []*vec.Vector
	zeros, cells []int32
}

// newLayers returns nil for a call whose states cannot be merged cheaply.
func newLayers(call *plan.AggCall) *layers {
	if !aggregate.Bounded(call) {
		return nil
	}
	return &layers{call: call}
}

// update adds rows, which run over dims, to a. It returns false instead if that would be no faster.
func (l *layers) update(a aggregate.Accumulator, rows *aggregate.Rows, dims vec.Dims, groups *placement) bool {
	if l == nil || rows.Run >= longRun || rows.Weights != nil || groups.dims == 0 {
		return false
	}
	layer := dims &^ (vec.Dim(bits.TrailingZeros32(uint32(groups.dims))) - 1)
	cells := groups.shape.Cells(layer)
	if cells < 2*max(rows.Run, minRun) || cells > mostLayerCells || rows.Len() < leastLayers*cells {
		return false
	}
	if l.states == nil {
		l.states = aggregate.New(l.call)
		l.exported = vec.Vectors(len(l.states.StateTypes()))
	}
	l.zeros, l.cells = vec.Resize(l.zeros, rows.Len()/cells), span(l.cells, 0, cells)
	rows.Groups, rows.Run, rows.Consecutive = l.zeros, cells, true
	l.states.Reset()
	l.states.Grow(cells)
	l.states.Update(rows)
	l.states.Export(l.exported, l.cells)
	a.Merge(l.exported, groups.each(layer), aggregate.KeepOrder)
	return true
}
