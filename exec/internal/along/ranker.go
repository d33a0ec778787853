package along

import (
	"cmp"
	"math"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/along/internal/fold"
	"github.com/ravelsql/ravel/exec/internal/window"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// A word is what is sorted for a cell. It also reads as a positive float, which vectors compare fastest:
//
//	| 001 | the first 45 bits of the cell's key | its place in the line's order, 16 bits |
//
// Those bits tell any two FLOATs apart. DOUBLEs that share them are put in order afterwards.
const (
	placeBits   = 16
	placeMask   = plan.LongestSortedLine - 1
	droppedBits = 3 + placeBits
	wordStart   = 1 << 61
)

// The keys that no number has.
const nullFirst, nullLast, noRow = 0, 0xFFF8 << 48, math.MaxUint64

// ranker computes a rank by a value. It sorts a strip of neighbouring lanes at once.
type ranker struct {
	call  *plan.WindowCall
	order plan.SortKey

	in, flags, out arranger
	result         vec.Vector

	// These are of one strip of one partition, layer on layer.
	words []uint64
	keys  []uint64
	ranks []int32 // what the call's result follows from
	sizes [fold.StripLanes]int32
	peers []uint64
}

func (r *ranker) step(m *move, _ *any, operands *vec.Batch) (*vec.Vector, int64, error) {
	values := r.in.layers(operands.Cols[0], m.in, m.axes)
	var isRow []uint8
	if operands.Mask != nil {
		isRow = r.flags.layers(operands.Mask, m.in, m.axes).Bytes()
	}
	r.result.Reset(r.call.Column.Type, values.Len())
	for p, start := range m.line.partitions[:len(m.line.partitions)-1] {
		rows := m.line.rows[start:m.line.partitions[p+1]]
		for lane := 0; lane < m.lanes; lane += fold.StripLanes {
			s := strip{rows, m.lanes, lane, min(fold.StripLanes, m.lanes-lane)}
			if values.Type.Kind == types.Float32 {
				loadKeys(r, s, vec.Values[float32](values), isRow)
			} else {
				loadKeys(r, s, vec.Values[float64](values), isRow)
			}
			fold.Sort(r.words)
			for lane := range s.width {
				if values.Type.Kind == types.Float64 {
					r.settle(lane)
				}
				r.rank(lane)
			}
			r.deliver(s)
		}
	}
	return r.out.tile(&r.result, m.out, m.axes), 0, nil
}

// strip is some lanes, from the first on, at the rows of one partition.
type strip struct {
	rows                []int32
	lanes, first, width int
}

func (s strip) start(place int) int { return int(s.rows[place])*s.lanes + s.first }

// loadKeys sets the keys, whose order as numbers is the window's, the words and the sizes.
func loadKeys[T simd.Float](r *ranker, s strip, values []T, isRow []uint8) {
	n := len(s.rows) * fold.StripLanes
	r.words, r.keys, r.ranks = vec.Resize(r.words, n), vec.Resize(r.keys, n), vec.Resize(r.ranks, n)
	null, reversal := uint64(nullLast), -uint64(simd.Flag(r.order.Desc))
	if r.order.NullsFirst {
		null = nullFirst
	}
	for lane := range r.sizes {
		r.sizes[lane] = int32(len(s.rows))
	}
	for place := range s.rows {
		start := s.start(place)
		words, keys := r.words[place*fold.StripLanes:][:s.width], r.keys[place*fold.StripLanes:][:s.width]
		for lane, x := range values[start:][:s.width] {
			key := uint64(simd.Ordinal(float64(x+0))) ^ 1<<63 ^ reversal // -0 becomes 0
			if math.IsNaN(float64(x)) {
				key = null
			}
			if isRow != nil && isRow[start+lane] == 0 {
				key = noRow
				r.sizes[lane]--
			}
			keys[lane], words[lane] = key, wordStart|key>>droppedBits<<placeBits|uint64(place)
		}
	}
}

// cellOf returns where the cell of a lane's word is in the strip.
func cellOf(word uint64, lane int) int { return int(word&placeMask)*fold.StripLanes + lane }

// settle sorts by their whole keys the words of a lane that have the same first bits.
func (r *ranker) settle(lane int) {
	keyOf := func(word uint64) uint64 { return r.keys[cellOf(word, lane)] }
	for lo, hi := lane, lane; lo < len(r.words); lo = hi {
		sorted := true
		for hi += fold.StripLanes; hi < len(r.words) && r.words[hi]^r.words[lo] <= placeMask; hi += fold.StripLanes {
			sorted = sorted && keyOf(r.words[hi-fold.StripLanes]) <= keyOf(r.words[hi])
		}
		if sorted {
			continue
		}
		r.peers = r.peers[:0]
		for at := lo; at < hi; at += fold.StripLanes {
			r.peers = append(r.peers, r.words[at])
		}
		slices.SortFunc(r.peers, func(a, b uint64) int { return cmp.Or(cmp.Compare(keyOf(a), keyOf(b)), cmp.Compare(a, b)) })
		for i, word := range r.peers {
			r.words[lo+i*fold.StripLanes] = word
		}
	}
}

// rank counts for each row of a lane what its call asks about: the rows, or the values, before or after it.
func (r *ranker) rank(lane int) {
	words, keys, ranks, size := r.words[lane:], r.keys, r.ranks, r.sizes[lane]
	count, previous := int32(0), uint64(noRow)
	switch r.call.Name {
	case "row_number", "ntile":
		for i := range size {
			ranks[cellOf(words[i*fold.StripLanes], lane)] = i
		}
	case "dense_rank":
		for i := range size {
			cell := cellOf(words[i*fold.StripLanes], lane)
			count, previous = count+int32(simd.Flag(keys[cell] != previous)), keys[cell]
			ranks[cell] = count - 1
		}
	default:
		at, step := 0, fold.StripLanes
		if r.call.Name == "cume_dist" {
			at, step = int(size-1)*step, -step
		}
		for i := range size {
			cell := cellOf(words[at], lane)
			if keys[cell] != previous {
				count = i
			}
			ranks[cell], previous, at = count, keys[cell], at+step
		}
	}
}

// deliver makes the strip's results of its ranks. Those of cells that are no rows mean nothing.
func (r *ranker) deliver(s strip) {
	var result func(start int, ranks []int32)
	whole, fractions := vec.Values[int64](&r.result), vec.Values[float64](&r.result)
	switch r.call.Name {
	case "percent_rank":
		result = func(start int, before []int32) {
			for lane, n := range before {
				fractions[start+lane] = float64(n) / float64(max(r.sizes[lane]-1, 1))
			}
		}
	case "cume_dist":
		result = func(start int, after []int32) {
			for lane, n := range after {
				fractions[start+lane] = float64(r.sizes[lane]-n) / float64(r.sizes[lane])
			}
		}
	case "ntile":
		buckets := r.call.Args[0].(*plan.Const).Value.Int
		result = func(start int, before []int32) {
			for lane, n := range before {
				size := max(r.sizes[lane], 1)
				whole[start+lane] = window.Bucket(min(n, size-1), size, buckets)
			}
		}
	default:
		result = func(start int, before []int32) {
			for lane, n := range before {
				whole[start+lane] = int64(n) + 1
			}
		}
	}
	for place := range s.rows {
		result(s.start(place), r.ranks[place*fold.StripLanes:][:s.width])
	}
}
