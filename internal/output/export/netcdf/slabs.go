package netcdf

import (
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// A chunk that is thin along the last dimension, or a small record, would take a write for every few
// cells. Such chunks wait on the shelf, and the file is then put together in slabs of consecutive bytes.
const (
	// shortRun is the bytes that are cheaper to copy twice more than to write alone.
	shortRun      = 8 << 10
	mostSlabBytes = 8 << 20
)

// hasSmallRecords reports whether slabs are made of whole records, rather than of one variable.
func (s *Store) hasSmallRecords() bool { return s.recordBytes < 4*shortRun }

// scatters reports whether an array's chunks lie in runs that are short, and that slabs would lengthen.
func (s *Store) scatters(a *array) bool {
	if a.Stored == types.String {
		return false
	}
	for r := range a.runs(a.tiling.Box(0)) {
		return r.Len*cellBytes(a.Array) < shortRun && (r.Len < a.rowCells || a.inRecords && s.hasSmallRecords())
	}
	return false
}

// slab is a range of the file, and a box of each of the arrays that are put together in it.
type slab struct {
	at, size int64
	parts    []part
	// shared is set if other arrays have written to it already.
	shared bool
}

type part struct {
	*array
	corner, shape []int
}

// Finish implements encode.Store.
func (s *Store) Finish() error {
	var slabs []slab
	var recorded []*array
	size := max(4*shortRun, min(mostSlabBytes, s.env.Memory.Limit()/int64(16*s.env.Threads)))
	for _, a := range s.arrays {
		switch {
		case a.shelved == nil:
		case a.inRecords && s.hasSmallRecords():
			recorded = append(recorded, a)
		default:
			slabs = append(slabs, a.slabs(size)...)
		}
	}
	if slabs = append(slabs, s.recordSlabs(recorded, size)...); len(slabs) == 0 {
		return nil
	}
	lanes := make([]struct{ slab, piece []byte }, s.env.Threads)
	return s.env.Each(len(slabs), func(worker, i int) error {
		if err := s.env.Memory.Reserve(2*slabs[i].size, "writing NetCDF"); err != nil {
			return err
		}
		defer s.env.Memory.Release(2 * slabs[i].size)
		lane := &lanes[worker]
		lane.slab = vec.Resize(lane.slab, int(slabs[i].size))
		return s.writeSlab(slabs[i], lane.slab, &lane.piece)
	})
}

// slabs cuts an array, or each of its records, into boxes that are whole along their last dimensions.
func (a *array) slabs(size int64) (slabs []slab) {
	box, room := slices.Repeat([]int{1}, len(a.Shape)), int(size)/cellBytes(a.Array)
	for d := len(box) - 1; d > 0 || d == 0 && !a.inRecords; d-- {
		box[d] = max(1, min(a.Shape[d], room))
		room /= a.Shape[d]
	}
	tiling := gridding.TilingOf(&gridding.Variable{Shape: a.Shape, Chunk: box})
	for number := range tiling.Count {
		corner, shape := tiling.Box(number)
		for r := range a.runs(corner, shape) { // there is one
			slabs = append(slabs, slab{at: int64(r.Outer), size: int64(r.Len * cellBytes(a.Array)), parts: []part{{a, corner, shape}}})
		}
	}
	return slabs
}

func (s *Store) recordSlabs(arrays []*array, size int64) (slabs []slab) {
	for first := 0; len(arrays) > 0 && first < arrays[0].Shape[0]; {
		n := min(int(size/s.recordBytes), arrays[0].Shape[0]-first)
		next := slab{at: s.recordsBegin + int64(first)*s.recordBytes, size: int64(n) * s.recordBytes, shared: true}
		for _, a := range arrays {
			p := part{a, make([]int, len(a.Shape)), slices.Clone(a.Shape)}
			p.corner[0], p.shape[0] = first, n
			next.parts = append(next.parts, p)
		}
		slabs, first = append(slabs, next), first+n
	}
	return slabs
}

func (s *Store) writeSlab(b slab, data []byte, piece *[]byte) (err error) {
	if b.shared {
		if _, err := s.file.ReadAt(data, b.at); err != nil {
			return err
		}
	}
	for _, p := range b.parts {
		width := cellBytes(p.Array)
		for o := range p.overlaps() {
			if *piece, err = s.env.Shelf.GetPart(o.chunk, int64(o.first*width), int64(gridding.Cells(o.shape)*width), *piece); err != nil {
				return err
			}
			for r := range p.runs(o.corner, o.shape) {
				copy(data[int64(r.Outer)-b.at:], (*piece)[r.Inner*width:][:r.Len*width])
			}
		}
	}
	_, err = s.file.WriteAt(data, b.at)
	return err
}

// overlap is the box that a part and a chunk share. Its cells are consecutive in the chunk, from the first on.
type overlap struct {
	chunk         scratch.Ref
	first         int
	corner, shape []int
}

func (p part) overlaps() iter.Seq[overlap] {
	rank := len(p.shape)
	low, counts, all := make([]int, rank), make([]int, rank), make([]int, rank)
	for d, step := range p.Chunk {
		low[d], all[d] = p.corner[d]/step, (p.Shape[d]+step-1)/step
		counts[d] = (p.corner[d]+p.shape[d]-1)/step - low[d] + 1
	}
	return func(yield func(overlap) bool) {
		for r := range vec.Stretches(counts, low, all) {
			for number := r.Outer; number < r.Outer+r.Len; number++ {
				o := overlap{chunk: p.shelved[number]}
				o.corner, o.shape = p.tiling.Box(number)
				for d, stride := range vec.Strides(o.shape) {
					lo, hi := max(o.corner[d], p.corner[d]), min(o.corner[d]+o.shape[d], p.corner[d]+p.shape[d])
					o.first, o.corner[d], o.shape[d] = o.first+(lo-o.corner[d])*stride, lo, hi-lo
				}
				if !yield(o) {
					return
				}
			}
		}
	}
}
