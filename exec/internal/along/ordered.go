package along

import (
	"math"

	"github.com/ravelsql/ravel/exec/internal/along/internal/fold"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// orderer computes a quantile of floats over short frames, whose values it keeps in order from
// layer to layer. Infinity stands in for a cell that has no value, so that those come last.
type orderer struct {
	intake
	number int
	places []place // by the count of a frame's values

	entering, nothing, quantiles []float64
	present                      []uint8
	out                          arranger
	result                       vec.Vector
}

// place is where a quantile is among some values: a part of the way from one to the next.
type place struct {
	rank int
	part float64
}

// frames is what an orderer carries for a band.
type frames struct {
	lo, hi int32     // the ranks that it has
	sorted []float64 // a layer for each row of the longest frame, and one of infinities
	counts []int32   // by lane
	// ring has the layers as they came, and present their flags.
	ring    []float64
	present []uint8
	past    [2]history
}

func newOrderer(call *plan.WindowCall, number int) *orderer {
	o := &orderer{intake: intake{call: call}, number: number, places: make([]place, call.Frame.End.Rows-call.Frame.Start.Rows+2)}
	for count := 1; count < len(o.places); count++ {
		o.places[count].rank, o.places[count].part = aggregate.QuantileOf(&call.AggCall).Rank(count)
	}
	return o
}

func (o *orderer) step(m *move, state *any, operands *vec.Batch) (_ *vec.Vector, carried int64, err error) {
	own, s := &m.line.calls[o.number], stateOf[frames](state)
	if cells := (len(o.places) - 1) * m.lanes; m.first == 0 {
		s.hi, s.counts, s.sorted = 0, vec.Resize(s.counts, m.lanes), vec.Resize(s.sorted, cells+m.lanes)
		s.ring, s.present = vec.Resize(s.ring, cells), vec.Resize(s.present, cells)
	}
	o.takeIn(m, own, s.hi, s.past[:], operands)
	o.load(m)
	used := 0
	for rank := int32(m.given); int(rank) < m.done; rank++ {
		quantiles := o.quantiles[int(m.outRow(rank))*m.lanes:][:m.lanes]
		if own.lo[rank] == own.hi[rank] {
			fill(quantiles, math.NaN())
			continue
		}
		used = o.slide(s, own.lo[rank], own.hi[rank], used)
		o.read(quantiles, s)
	}
	if o.result.Reset(o.call.Column.Type, len(o.quantiles)); o.result.Type.Kind == types.Float32 {
		simd.Narrow(vec.Values[float32](&o.result), o.quantiles)
	} else {
		copy(vec.Values[float64](&o.result), o.quantiles)
	}
	const cellBytes = 17
	return o.out.tile(&o.result, m.out, m.axes), cellBytes*int64(len(s.sorted)) + s.past[0].bytes() + s.past[1].bytes(), nil
}

// load makes DOUBLEs of the layers that enter.
func (o *orderer) load(m *move) {
	values := o.layers[0]
	o.entering, o.present = vec.Resize(o.entering, values.Len()), vec.Resize(o.present, values.Len())
	o.nothing, o.quantiles = vec.Resize(o.nothing, m.lanes), vec.Resize(o.quantiles, (m.done-m.given)*m.lanes)
	if fill(o.nothing, math.Inf(1)); values.Len() == 0 {
		return
	}
	if values.Type.Kind == types.Float32 {
		simd.Widen(o.entering, vec.Values[float32](values))
	} else {
		copy(o.entering, vec.Values[float64](values))
	}
	simd.Compare(simd.Equal, o.present, o.entering, o.entering)
	simd.Combine(simd.And, o.present, o.present, o.layers[1].Bytes())
	simd.Choose(o.entering, o.present, o.entering, o.nothing[:1])
}

// slide moves on to a frame, given how many of the entering cells are used, and returns how many then are.
func (o *orderer) slide(s *frames, lo, hi int32, used int) int {
	if lo >= s.hi {
		s.lo, s.hi = lo, lo
		fill(s.sorted, math.Inf(1))
		clear(s.counts)
	}
	lanes := len(s.counts)
	for s.lo < lo || s.hi < hi {
		leaving := o.nothing
		if at := int(s.lo) * lanes % len(s.ring); s.lo < lo {
			leaving, s.lo = s.ring[at:][:lanes], s.lo+1
			s.count(s.present[at:], -1)
		}
		if s.hi == hi {
			fold.Replace(s.sorted, leaving, o.nothing)
			continue
		}
		at, entering := int(s.hi)*lanes%len(s.ring), o.entering[used:][:lanes]
		fold.Replace(s.sorted, leaving, entering)
		copy(s.ring[at:], entering)
		copy(s.present[at:], o.present[used:][:lanes])
		s.count(s.present[at:], 1)
		s.hi, used = s.hi+1, used+lanes
	}
	return used
}

func (s *frames) count(present []uint8, each int32) {
	for lane, flag := range present[:len(s.counts)] {
		s.counts[lane] += each * int32(flag)
	}
}

func (o *orderer) read(quantiles []float64, s *frames) {
	lanes := len(s.counts)
	for lane, count := range s.counts {
		switch place := o.places[count]; {
		case count == 0:
			quantiles[lane] = math.NaN()
		case place.part == 0:
			quantiles[lane] = s.sorted[place.rank*lanes+lane]
		default:
			low := place.rank*lanes + lane
			quantiles[lane] = aggregate.Interpolate(s.sorted[low], s.sorted[low+lanes], place.part)
		}
	}
}

func fill(values []float64, value float64) { vec.Broadcast(values, []float64{value}, nil, 0, 0) }
