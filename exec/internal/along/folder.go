package along

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/along/internal/fold"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// The planes of DOUBLEs that a fold works on. One that has had only zeros is left out.
const (
	values  = iota // or the low halves of integers
	missing        // 1 for each cell that is not taken
	high           // the high halves of integers, if some are large; for a spread, the squared deviations
)

var double = types.Of(types.Float64)

// folder computes an aggregate over any frames, with kernels.
type folder struct {
	call      *plan.WindowCall
	number    int
	reduction aggregate.Reduction
	taker
	arrangeIn, arrangeSecond, arrangeOut arranger

	in, out           [planes]vec.Vector
	moves             []fold.Move
	movesOf           *line    // if they are for all of it
	whole             schedule // that made them then
	flags, otherFlags []uint8
	widths            []float64
	// counts holds the widths that are in counted, for every lane.
	counted []float64
	counts  []float64
	result  vec.Vector
}

// folded is what a folder carries for a band.
type folded struct {
	schedule
	layers [planes][]float64 // nil until the plane has had a value
	spare  [planes][]float64
}

func newFolder(call *plan.WindowCall, number int) *folder {
	return &folder{call: call, number: number, reduction: aggregate.FoldOf(call)}
}

func (f *folder) step(m *move, state *any, operands *vec.Batch) (_ *vec.Vector, carried int64, err error) {
	own, s := &m.line.calls[f.number], stateOf[folded](state)
	if m.first == 0 {
		s.layers = [planes][]float64{}
	}
	if m.isWhole() && f.movesOf == m.line {
		s.schedule = f.whole
	} else {
		if m.first == 0 {
			s.schedule = newSchedule(m.line, own, f.call.Frame.Start.Unbounded)
		}
		if f.moves, f.movesOf = s.advance(f.moves[:0], m, own), nil; m.isWhole() {
			f.movesOf, f.whole = m.line, s.schedule
		}
	}
	var arg *vec.Vector
	if len(f.call.Args) > 0 {
		arg = f.arrangeIn.layers(operands.Cols[0], m.in, m.axes)
	}
	absent := f.absent(arg, f.taken(f.call, m, operands), operands.Cells())
	switch f.reduction {
	case aggregate.Count, aggregate.Sum, aggregate.Mean:
		err = f.add(m, s, arg, absent)
	case aggregate.Least, aggregate.Greatest, aggregate.Earliest, aggregate.Latest:
		f.choose(m, s, arg, absent)
	case aggregate.Paired:
		x := f.arrangeSecond.layers(operands.Cols[1], m.in, m.axes)
		f.pairs(m, s, arg, x, f.alsoAbsent(absent, x))
	default:
		f.spread(m, s, arg, absent)
	}
	for _, layers := range s.spare {
		carried += 8 * int64(cap(layers))
	}
	return f.arrangeOut.tile(&f.result, m.out, m.axes), carried, err
}

// absent returns a flag for each cell that is NULL or not taken, or nil if there is none.
func (f *folder) absent(arg, taken *vec.Vector, cells int) []uint8 {
	f.flags = vec.Resize(f.flags, cells)
	some := false
	switch {
	case arg == nil:
	case arg.Type.Kind == types.Float32:
		some = simd.Compare(simd.Unordered, f.flags, vec.Values[float32](arg), vec.Values[float32](arg))
	case arg.Type.Kind == types.Float64:
		some = simd.Compare(simd.Unordered, f.flags, vec.Values[float64](arg), vec.Values[float64](arg))
	default:
		some = copy(f.flags, arg.Nulls) > 0
	}
	switch {
	case taken == nil && some:
		return f.flags
	case taken == nil:
		return nil
	case some:
		vec.AndNot(f.flags, taken.Bytes(), f.flags)
	default:
		copy(f.flags, taken.Bytes())
	}
	simd.Combine(simd.Xor, f.flags, f.flags, []uint8{1})
	return f.flags
}

// alsoAbsent adds a second argument's NULLs to the cells that are absent.
func (f *folder) alsoAbsent(absent []uint8, arg *vec.Vector) []uint8 {
	f.flags, f.otherFlags = f.otherFlags, f.flags
	more := f.absent(arg, nil, arg.Len())
	if more == nil {
		return absent
	}
	if absent != nil {
		vec.Or(more, more, absent)
	}
	return more
}

func (f *folder) input(plane, cells int) []float64 {
	f.in[plane].Reset(double, cells)
	return vec.Values[float64](&f.in[plane])
}

// load puts an argument in a plane, with a stand-in for those that are absent. It reports whether integers are small.
func (f *folder) load(plane int, arg *vec.Vector, absent []uint8, standIn float64) (loaded []float64, small bool) {
	loaded, small = f.input(plane, arg.Len()), true
	switch arg.Type.Layout() {
	case types.AsFloat32:
		simd.Widen(loaded, vec.Values[float32](arg))
	case types.AsFloat64:
		copy(loaded, vec.Values[float64](arg))
	case types.AsByte:
		simd.Choose(loaded, arg.Bytes(), []float64{1}, []float64{0})
	default:
		small = simd.ToDoubles(loaded, vec.Values[int64](arg))
	}
	if absent != nil {
		simd.Choose(loaded, absent, []float64{standIn}, loaded)
	}
	return loaded, small
}

// loadCounts puts 1 in a plane for each cell that is not absent.
func (f *folder) loadCounts(plane int, absent []uint8, cells int) {
	if counts := f.input(plane, cells); absent == nil {
		vec.Broadcast(counts, []float64{1}, nil, 0, 0)
	} else {
		simd.Choose(counts, absent, []float64{0}, []float64{1})
	}
}

// layersOf returns a plane's three places. What it carries begins as a neutral value.
func (f *folder) layersOf(m *move, s *folded, plane int, neutral float64) fold.Layers {
	if s.layers[plane] == nil {
		s.spare[plane] = vec.Resize(s.spare[plane], int(ringLayer+s.ring)*m.lanes)
		s.layers[plane] = s.spare[plane]
		vec.Broadcast(s.layers[plane], []float64{neutral}, nil, 0, 0)
	}
	f.out[plane].Reset(double, (m.done-m.given)*m.lanes)
	return fold.Layers{vec.Values[float64](&f.in[plane]), vec.Values[float64](&f.out[plane]), s.layers[plane]}
}

// total adds up a plane over each frame.
func (f *folder) total(m *move, s *folded, plane int) []float64 {
	fold.Run(fold.Add, f.layersOf(m, s, plane, 0), f.moves, m.lanes)
	return vec.Values[float64](&f.out[plane])
}

// findGaps returns the number of absent values in each frame, or nil for none, and reports whether each frame has a value.
func (f *folder) findGaps(m *move, s *folded, absent []uint8) (gaps []float64, full bool) {
	own, rows := &m.line.calls[f.number], m.done-m.given
	f.widths, full = vec.Resize(f.widths, rows), true
	for rank := m.given; rank < m.done; rank++ {
		f.widths[m.outRow(int32(rank))] = float64(own.hi[rank] - own.lo[rank])
		full = full && own.lo[rank] < own.hi[rank]
	}
	if absent != nil || s.layers[missing] != nil {
		if flags := f.input(missing, m.in.Cells(m.in.All())); absent == nil {
			clear(flags)
		} else {
			simd.Choose(flags, absent, []float64{1}, []float64{0})
		}
		gaps, full = f.total(m, s, missing), false
	}
	return gaps, full
}

// count turns gaps into the number of values in each frame, which is not to be changed.
func (f *folder) count(m *move, gaps []float64) []float64 {
	if rows := m.done - m.given; len(f.counts) != rows*m.lanes || !slices.Equal(f.counted, f.widths) {
		f.counts, f.counted = vec.Resize(f.counts, rows*m.lanes), append(f.counted[:0], f.widths...)
		vec.Broadcast(f.counts, f.widths, vec.Shape{rows, m.lanes}, vec.Dim(0), vec.Dim(0)|vec.Dim(1))
	}
	if len(gaps) == 0 {
		return f.counts
	}
	simd.Arithmetic(simd.Subtract, gaps, f.counts, gaps)
	return gaps
}

// add is count, sum and avg.
func (f *folder) add(m *move, s *folded, arg *vec.Vector, absent []uint8) error {
	gaps, full := f.findGaps(m, s, absent)
	if f.reduction == aggregate.Count {
		f.result.Reset(f.call.Column.Type, (m.done-m.given)*m.lanes)
		copy(vec.Values[float64](&f.result), f.count(m, gaps))
		simd.ToIntegers(vec.Values[float64](&f.result))
		return nil
	}
	var highs []float64
	if lows, small := f.load(values, arg, absent, 0); !small || s.layers[high] != nil {
		f.halve(lows, vec.Values[int64](arg), absent)
		highs = f.total(m, s, high)
	}
	sums := f.total(m, s, values)
	switch f.result.View(&f.out[values], 0, len(sums)); {
	case f.reduction == aggregate.Mean:
		for i, high := range highs {
			sums[i] += high * (1 << 32)
		}
		simd.Arithmetic(simd.Divide, sums, sums, f.count(m, gaps)) // 0/0 is NULL
	case arg.Type.IsFloat() && !full:
		some := f.input(high, len(sums))
		simd.Arithmetic(simd.Least, some, f.count(m, gaps), []float64{1})
		simd.Arithmetic(simd.Divide, sums, sums, some)
	case !arg.Type.IsFloat():
		if err := f.joinHalves(sums, highs); err != nil || full {
			return err
		}
		simd.Compare(simd.Equal, f.result.MakeNulls(), f.count(m, gaps), []float64{0})
	}
	return nil
}

// halve splits integers into two planes, each of whose sums a DOUBLE holds exactly.
func (f *folder) halve(lows []float64, integers []int64, absent []uint8) {
	highs := f.input(high, len(lows))
	for i, integer := range integers {
		if absent != nil && absent[i] != 0 {
			integer = 0
		}
		lows[i], highs[i] = float64(uint32(integer)), float64(integer>>32)
	}
}

func (f *folder) joinHalves(lows, highs []float64) error {
	f.result.Type = f.call.Column.Type
	sums := vec.Values[int64](&f.result) // the same memory
	if highs == nil {
		simd.ToIntegers(lows)
		return nil
	}
	for i, low := range lows {
		upper := int64(highs[i]) + int64(low)>>32
		if upper != int64(int32(upper)) {
			return fault.New(fault.ErrValue, "the sum overflows %s; cast its argument to DOUBLE", f.result.Type)
		}
		sums[i] = upper<<32 | int64(uint32(int64(low)))
	}
	return nil
}

// choose is the aggregates that give one of their values.
func (f *folder) choose(m *move, s *folded, arg *vec.Vector, absent []uint8) {
	op := map[aggregate.Reduction]fold.Op{
		aggregate.Least: fold.Least, aggregate.Greatest: fold.Greatest, aggregate.Earliest: fold.Earlier, aggregate.Latest: fold.Later,
	}[f.reduction]
	f.load(values, arg, absent, math.NaN())
	fold.Run(op, f.layersOf(m, s, values, math.NaN()), f.moves, m.lanes)
	chosen := vec.Values[float64](&f.out[values])
	switch f.result.Reset(f.call.Column.Type, len(chosen)); f.result.Type.Layout() {
	case types.AsFloat32:
		simd.Narrow(vec.Values[float32](&f.result), chosen)
	case types.AsFloat64:
		copy(vec.Values[float64](&f.result), chosen)
	case types.AsByte:
		simd.Compare(simd.Unordered, f.result.MakeNulls(), chosen, chosen)
		simd.Compare(simd.Equal, f.result.Bytes(), chosen, []float64{1})
	default:
		simd.Compare(simd.Unordered, f.result.MakeNulls(), chosen, chosen)
		copy(vec.Values[int64](&f.result), simd.ToIntegers(chosen))
	}
}

// spread is the variances and the standard deviations. Its planes are means, counts and squared deviations.
func (f *folder) spread(m *move, s *folded, arg *vec.Vector, absent []uint8) {
	means, _ := f.load(values, arg, absent, 0)
	f.loadCounts(missing, absent, len(means))
	squares := f.input(high, len(means))
	simd.Arithmetic(simd.Subtract, squares, means, means) // 0, unless the value is infinite
	fold.Moments(f.layersOf(m, s, missing, 0), f.layersOf(m, s, values, 0), f.layersOf(m, s, high, 0), f.moves, m.lanes)
	freedom, results := vec.Values[float64](&f.out[missing]), vec.Values[float64](&f.out[high])
	if slices.Contains([]aggregate.Reduction{aggregate.SampleVariance, aggregate.SampleDeviation}, f.reduction) {
		simd.Arithmetic(simd.Subtract, freedom, freedom, []float64{1})
		simd.Arithmetic(simd.Greatest, freedom, freedom, []float64{0})
	}
	simd.Arithmetic(simd.Divide, results, results, freedom) // 0/0 is NULL
	if f.reduction == aggregate.SampleDeviation || f.reduction == aggregate.PopulationDeviation {
		simd.Map(simd.Sqrt, results, results)
	}
	f.result.View(&f.out[high], 0, len(results))
}
