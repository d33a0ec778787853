package grid

import (
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// Lengths returns the lengths of dimensions.
func Lengths(dims []*Dim) []int {
	lengths := make([]int, len(dims))
	for d, dim := range dims {
		lengths[d] = dim.Len
	}
	return lengths
}

// BoxOf returns a block as a box.
func BoxOf(block []Range) Box {
	box := make(Box, len(block))
	for d, r := range block {
		box[d] = Ranges{r}
	}
	return box
}

// Flat yields the box's cells as ranges of their numbers, in C order, in a grid of some lengths.
func (b Box) Flat(lengths []int) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		var walk func(d, base int) bool
		walk = func(d, base int) bool {
			for _, r := range b[d] {
				r = Range{base*lengths[d] + r.Lo, base*lengths[d] + r.Hi}
				if d == len(b)-1 && !yield(r) {
					return false
				}
				for at := r.Lo; d < len(b)-1 && at < r.Hi; at++ {
					if !walk(d+1, at) {
						return false
					}
				}
			}
			return true
		}
		if len(b) == 0 {
			yield(Range{0, 1})
		} else {
			walk(0, 0)
		}
	}
}

// FromFlat selects cells by their numbers in C order over dims, which ascend and have the given extents. It changes cells.
func FromFlat(cells Ranges, dims, extents []int) *Selection {
	if len(dims) == 1 {
		return Along(dims[0], cells)
	}
	b, step := builder{dim: dims[0]}, vec.Shape(extents[1:]).Cells(^vec.Dims(0))
	var inner Ranges
	for len(cells) > 0 {
		i := cells[0].Lo / step
		if whole := cells[0].Len() / step; cells[0].Lo == i*step && whole > 0 {
			b.add(Range{i, i + whole}, Everything)
			if cells[0].Lo += whole * step; cells[0].Len() == 0 {
				cells = cells[1:]
			}
			continue
		}
		for inner = inner[:0]; len(cells) > 0 && cells[0].Lo < (i+1)*step; {
			end := min(cells[0].Hi, (i+1)*step)
			inner = append(inner, Range{cells[0].Lo - i*step, end - i*step})
			if cells[0].Lo = end; cells[0].Len() == 0 {
				cells = cells[1:]
			}
		}
		b.add(Range{i, i + 1}, FromFlat(inner, dims[1:], extents[1:]))
	}
	return b.done()
}

// Rounded returns all the cells of the chunks that hold a selected one.
func (s *Selection) Rounded(edges []Edges) *Selection {
	known := map[*Selection]*Selection{nil: nil, Nothing: Nothing}
	var widen func(chunks *Selection) *Selection
	widen = func(chunks *Selection) *Selection {
		if cells, ok := known[chunks]; ok {
			return cells
		}
		out := builder{dim: chunks.dim}
		for _, sp := range chunks.spans {
			out.add(Range{edges[out.dim].Chunk(sp.Lo).Lo, edges[out.dim].Chunk(sp.Hi - 1).Hi}, widen(sp.rest))
		}
		known[chunks] = out.done()
		return known[chunks]
	}
	chunks, _ := s.Chunks(edges)
	return widen(chunks)
}

// Has reports whether a cell is selected. Only its positions on the dimensions that s restricts matter.
func (s *Selection) Has(cell []int) bool {
	for s != nil && s != Nothing {
		spans := meeting(s.spans, Range{cell[s.dim], cell[s.dim] + 1})
		if len(spans) == 0 {
			return false
		}
		s = spans[0].rest
	}
	return s == nil
}

// Slabs yields the box in consecutive parts of at most some cells, or of one, each after the number of cells before it.
func (b Box) Slabs(most int) iter.Seq2[int, Box] {
	return func(yield func(int, Box) bool) {
		slab, before := slices.Clone(b), 0
		var walk func(d int) bool
		walk = func(d int) bool {
			if b[d:].Cells() <= max(most, 1) {
				copy(slab[d:], b[d:])
				before += slab.Cells()
				return yield(before-slab.Cells(), slab)
			}
			step := max(most/b[d+1:].Cells(), 1)
			for _, r := range b[d] {
				for lo := r.Lo; lo < r.Hi; lo += step {
					if slab[d] = (Ranges{{Lo: lo, Hi: min(lo+step, r.Hi)}}); !walk(d + 1) {
						return false
					}
				}
			}
			return true
		}
		walk(0)
	}
}

// EdgesBy cuts positions into chunks wherever the chunk that they come from changes. One that has none, -1, goes with its neighbours.
func EdgesBy(length int, chunkOf func(position int) int) Edges {
	edges, last := Edges{Len: length, Starts: []int{0}}, -1
	for position := range length {
		if chunk := chunkOf(position); chunk >= 0 && chunk != last {
			if last >= 0 {
				edges.Starts = append(edges.Starts, position)
			}
			last = chunk
		}
	}
	return edges
}
