package along

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// taker finds the cells that an aggregate takes: rows that pass its filter.
type taker struct {
	sieve    vec.Sieve
	none     vec.Vector
	arranger arranger
}

// taken returns a flag for each cell, as layers, or nil if all are taken.
func (t *taker) taken(call *plan.WindowCall, m *move, operands *vec.Batch) *vec.Vector {
	mask := operands.Mask
	if call.Filter != nil {
		if passed := t.sieve.Mask(operands, operands.Cols[len(operands.Cols)-1]); passed != nil {
			mask = passed.Mask
		} else {
			t.none.Fill(types.BoolValue(false), 1)
			t.none.Dims, mask = 0, &t.none
		}
	}
	if mask == nil {
		return nil
	}
	return t.arranger.layers(mask, m.in, m.axes)
}

// intake lines up what an aggregate's frames add in one move.
type intake struct {
	call *plan.WindowCall
	taker
	// layers has those of each argument, then those of the flags, in the line's order.
	layers []*vec.Vector

	in      []arranger
	allRows vec.Vector
	ranks   []int32
	next    aggregate.Rows
}

// takeIn sets layers, given the rank that earlier frames have reached, and a history for each of the layers.
func (a *intake) takeIn(m *move, own *callLine, reached int32, past []history, operands *vec.Batch) {
	args := len(a.call.Args)
	if a.in == nil {
		a.in, a.layers, a.next.Args = make([]arranger, args), vec.Vectors(args+1), vec.Vectors(args)
	}
	a.ranks = a.ranks[:0]
	for rank := m.given; rank < m.done; rank++ {
		if own.lo[rank] == own.hi[rank] {
			continue
		}
		for reached = max(reached, own.lo[rank]); reached < own.hi[rank]; reached++ {
			a.ranks = append(a.ranks, reached)
		}
	}
	for i := range a.in {
		past[i].take(a.layers[i], a.in[i].layers(operands.Cols[i], m.in, m.axes), m, a.ranks, own.lastUse)
	}
	flags := a.taken(a.call, m, operands)
	if flags == nil {
		a.allRows.Fill(types.BoolValue(true), operands.Cells())
		flags = &a.allRows
	}
	past[args].take(a.layers[args], flags, m, a.ranks, own.lastUse)
}

// rows returns some cells of the layers, for the caller to put in groups. They are valid until the next call.
func (a *intake) rows(lo, hi int) *aggregate.Rows {
	a.next = aggregate.Rows{Args: a.next.Args}
	for i, view := range a.next.Args {
		view.View(a.layers[i], lo, hi)
	}
	if flags := a.layers[len(a.next.Args)].Bytes()[lo:hi]; vec.CountTrue(flags) < len(flags) {
		a.next.Mask = flags
	}
	return &a.next
}

// take makes dst the layers of some ranks, one after another, given a tile as layers. Then it keeps what later ranks use.
func (h *history) take(dst, src *vec.Vector, m *move, ranks, lastUse []int32) {
	lanes := int32(m.lanes)
	dst.Reset(src.Type, len(ranks)*m.lanes)
	h.runs = h.runs[:0]
	for i, rank := range ranks {
		if int(rank) >= m.first {
			h.runs = vec.AddRun(h.runs, vec.Run{From: m.inRow(rank) * lanes, To: int32(i) * lanes, Len: lanes})
		} else {
			dst.CopyRuns(h.kept[rank], []vec.Run{{To: int32(i) * lanes, Len: lanes}})
		}
	}
	dst.CopyRuns(src, h.runs)
	if !m.isWhole() {
		h.keep(src, m, lastUse, 1, lanes)
	}
}
