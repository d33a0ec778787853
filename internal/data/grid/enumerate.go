package grid

import (
	"iter"
	"slices"
)

// Whole returns the block that covers dimensions of the given lengths.
func Whole(lengths []int) []Range {
	block := make([]Range, len(lengths))
	for d, n := range lengths {
		block[d].Hi = n
	}
	return block
}

// Chunks returns the chunks that hold a selected cell, as a selection of chunk
// indexes, and the block of all chunks. It costs the spans of s, not the chunks.
func (s *Selection) Chunks(edges []Edges) (*Selection, []Range) {
	lengths, counts := make([]int, len(edges)), make([]int, len(edges))
	for d, e := range edges {
		lengths[d], counts[d] = e.Len, e.Count()
	}
	return s.Clip(Whole(lengths)).coarsen(edges, map[*Selection]*Selection{}), Whole(counts)
}

func (s *Selection) coarsen(edges []Edges, known map[*Selection]*Selection) *Selection {
	if s == nil || s == Nothing {
		return s
	}
	if coarse, ok := known[s]; ok {
		return coarse
	}
	out := builder{dim: s.dim}
	// Only the chunks at the ends of a span can be shared with other spans.
	var shared int
	var rests []*Selection
	meet := func(chunk int, rest *Selection) {
		if chunk != shared {
			out.add(Range{shared, shared + 1}, Union(distinct(rests)...))
			shared, rests = chunk, rests[:0]
		}
		rests = append(rests, rest)
	}
	for _, sp := range s.spans {
		first, last, rest := edges[s.dim].Find(sp.Lo), edges[s.dim].Find(sp.Hi-1), sp.rest.coarsen(edges, known)
		meet(first, rest)
		meet(last, rest)
		if first+1 < last {
			out.add(Range{first + 1, last}, rest)
		}
	}
	meet(-1, Nothing)
	known[s] = out.done()
	return known[s]
}

// Count returns the number of selected cells in a block, as a float because it may pass 2^63.
func (s *Selection) Count(block []Range) float64 {
	return (&counter{block: block}).count(s, 0)
}

type counter struct {
	block []Range
	known map[level]float64
}

type level struct {
	node *Selection
	dim  int
}

func (c *counter) count(s *Selection, dim int) float64 {
	if s == Nothing {
		return 0
	}
	if dim == len(c.block) {
		return 1
	}
	n, ok := c.known[level{s, dim}]
	if !ok {
		for sp := range s.within(dim, c.block[dim]) {
			n += float64(sp.Len()) * c.count(sp.rest, dim+1)
		}
		if c.known == nil {
			c.known = map[level]float64{}
		}
		c.known[level{s, dim}] = n
	}
	return n
}

// within yields the parts of s's spans on a dimension that are inside bounds.
func (s *Selection) within(dim int, bounds Range) iter.Seq[span] {
	return func(yield func(span) bool) {
		for _, sp := range meeting(s.spansOn(dim), bounds) {
			if !yield(span{Range{max(sp.Lo, bounds.Lo), min(sp.Hi, bounds.Hi)}, sp.rest}) {
				return
			}
		}
	}
}

func isEmpty(block []Range) bool {
	return slices.ContainsFunc(block, func(r Range) bool { return r.Len() == 0 })
}

// Each yields the selected cells of a block in C order, in a slice that it reuses.
func (s *Selection) Each(block []Range) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		cell := make([]int, len(block))
		var walk func(s *Selection, dim int) bool
		walk = func(s *Selection, dim int) bool {
			if dim == len(block) {
				return yield(cell)
			}
			for sp := range s.within(dim, block[dim]) {
				for cell[dim] = sp.Lo; cell[dim] < sp.Hi; cell[dim]++ {
					if !walk(sp.rest, dim+1) {
						return false
					}
				}
			}
			return true
		}
		if s != Nothing && !isEmpty(block) {
			walk(s, 0)
		}
	}
}

// Boxes yields the selected cells of a block as disjoint boxes.
func (s *Selection) Boxes(block []Range) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		box := make(Box, len(block))
		var walk func(s *Selection, dim int) bool
		walk = func(s *Selection, dim int) bool {
			if dim == len(block) {
				return yield(slices.Clone(box))
			}
			var rests []*Selection
			positions := map[*Selection]Ranges{}
			for sp := range s.within(dim, block[dim]) {
				if positions[sp.rest] == nil {
					rests = append(rests, sp.rest)
				}
				positions[sp.rest] = positions[sp.rest].Add(sp.Range)
			}
			for _, rest := range rests {
				if box[dim] = positions[rest]; !walk(rest, dim+1) {
					return false
				}
			}
			return true
		}
		if s != Nothing && !isEmpty(block) {
			walk(s, 0)
		}
	}
}
