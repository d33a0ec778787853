package grid

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// Selection is a set of a grid's cells, as a decision diagram: it splits one
// dimension into spans, and each span selects among the later dimensions.
// Spans share their subtrees, so a predicate on each axis costs the sum of the
// axes, not their product. Selections never change.
//
// The nil Selection is every cell, and Nothing is none.
type Selection struct {
	dim   int
	spans []span // ascending and disjoint; none selects Nothing
}

type span struct {
	Range
	rest *Selection
}

// Nothing selects no cell.
var Nothing = &Selection{dim: math.MaxInt}

var everywhere = []span{{Range: Range{0, math.MaxInt}}}

// Along selects some positions of one dimension.
func Along(dim int, positions Ranges) *Selection {
	b := builder{dim: dim}
	for _, r := range positions {
		b.add(r, nil)
	}
	return b.done()
}

// FromFlags selects the cells whose flag is 1. The flags are in C order over
// dims, which ascend and have the given extents.
func FromFlags(flags []uint8, dims, extents []int) *Selection {
	switch {
	case !slices.Contains(flags, 1):
		return Nothing
	case !slices.Contains(flags, 0):
		return nil
	}
	b, step := builder{dim: dims[0]}, len(flags)/extents[0]
	var rest *Selection
	for i := range extents[0] {
		row := flags[i*step:][:step]
		if i == 0 || !slices.Equal(row, flags[(i-1)*step:][:step]) {
			rest = FromFlags(row, dims[1:], extents[1:])
		}
		b.add(Range{i, i + 1}, rest)
	}
	return b.done()
}

type builder Selection

func (b *builder) add(r Range, rest *Selection) {
	if rest == Nothing {
		return
	}
	if last := len(b.spans) - 1; last >= 0 && b.spans[last].Hi == r.Lo && b.spans[last].rest == rest {
		b.spans[last].Hi = r.Hi
		return
	}
	b.spans = append(b.spans, span{r, rest})
}

func (b *builder) done() *Selection {
	if len(b.spans) == 0 {
		return Nothing
	}
	return &Selection{b.dim, b.spans}
}

// spansOn returns s as spans of a dimension that is no later than its own.
func (s *Selection) spansOn(dim int) []span {
	switch {
	case s == nil:
		return everywhere
	case s == Nothing || s.dim == dim:
		return s.spans
	default:
		return []span{{everywhere[0].Range, s}}
	}
}

// meeting returns the spans that overlap r.
func meeting(spans []span, r Range) []span {
	spans = spans[sort.Search(len(spans), func(i int) bool { return spans[i].Hi > r.Lo }):]
	return spans[:sort.Search(len(spans), func(i int) bool { return spans[i].Lo >= r.Hi })]
}

// Intersect returns the cells that are in all the selections.
func Intersect(all ...*Selection) *Selection { return (&merger{neutral: nil, final: Nothing}).all(all) }

// Union returns the cells that are in any of the selections.
func Union(all ...*Selection) *Selection { return (&merger{neutral: Nothing, final: nil}).all(all) }

// merger is AND or OR, told apart by the operand that changes nothing and the one that decides.
type merger struct {
	neutral, final *Selection
	known          map[[2]*Selection]*Selection
}

// all merges in a balanced tree, so that n operands cost n log n.
func (m *merger) all(operands []*Selection) *Selection {
	switch half := len(operands) / 2; len(operands) {
	case 0:
		return m.neutral
	case 1:
		return operands[0]
	default:
		return m.pair(m.all(operands[:half]), m.all(operands[half:]))
	}
}

func (m *merger) pair(a, b *Selection) *Selection {
	switch {
	case a == m.final || b == m.neutral || a == b:
		return a
	case b == m.final || a == m.neutral:
		return b
	}
	if merged, ok := m.known[[2]*Selection{a, b}]; ok {
		return merged
	}
	out := builder{dim: min(a.dim, b.dim)}
	left, right := cursor(a.spansOn(out.dim)), cursor(b.spansOn(out.dim))
	for at := 0; at < math.MaxInt; {
		leftRest, leftEnd := left.at(at)
		rightRest, rightEnd := right.at(at)
		end := min(leftEnd, rightEnd)
		out.add(Range{at, end}, m.pair(leftRest, rightRest))
		at = end
	}
	if m.known == nil {
		m.known = map[[2]*Selection]*Selection{}
	}
	m.known[[2]*Selection{a, b}] = out.done()
	return m.known[[2]*Selection{a, b}]
}

type cursor []span

// at returns what is selected at a position, and where that ends. Positions must ascend.
func (c *cursor) at(position int) (*Selection, int) {
	for len(*c) > 0 && (*c)[0].Hi <= position {
		*c = (*c)[1:]
	}
	switch {
	case len(*c) == 0:
		return Nothing, math.MaxInt
	case (*c)[0].Lo > position:
		return Nothing, (*c)[0].Lo
	default:
		return (*c)[0].rest, (*c)[0].Hi
	}
}

// Clip returns the part of s within a block, one range for each dimension.
func (s *Selection) Clip(block []Range) *Selection {
	return s.clip(block, map[*Selection]*Selection{})
}

func (s *Selection) clip(block []Range, known map[*Selection]*Selection) *Selection {
	if s == nil || s == Nothing {
		return s
	}
	if clipped, ok := known[s]; ok {
		return clipped
	}
	bounds, out := block[s.dim], builder{dim: s.dim}
	for _, sp := range meeting(s.spans, bounds) {
		out.add(Range{max(sp.Lo, bounds.Lo), min(sp.Hi, bounds.Hi)}, sp.rest.clip(block, known))
	}
	if len(out.spans) == 1 && out.spans[0].Range == bounds {
		known[s] = out.spans[0].rest
	} else {
		known[s] = out.done()
	}
	return known[s]
}

// Hull returns the smallest box around the cells of s within a block, and
// whether s fills that box. It returns nil if there are no such cells.
func (s *Selection) Hull(block []Range) (hull Box, filled bool) {
	if s = s.Clip(block); s == Nothing || slices.ContainsFunc(block, func(r Range) bool { return r.Len() == 0 }) {
		return nil, false
	}
	hull, filled = make(Box, len(block)), true
	level := []*Selection{s}
	for dim, bounds := range block {
		var covered []Range
		var next []*Selection
		for _, node := range level {
			for _, sp := range node.spansOn(dim) {
				covered = append(covered, Range{max(sp.Lo, bounds.Lo), min(sp.Hi, bounds.Hi)})
				next = append(next, sp.rest)
			}
		}
		slices.SortFunc(covered, func(a, b Range) int { return cmp.Compare(a.Lo, b.Lo) })
		for _, r := range covered {
			hull[dim] = hull[dim].Add(r)
		}
		level = distinct(next)
		filled = filled && len(level) == 1
	}
	return hull, filled
}

func distinct(nodes []*Selection) []*Selection {
	if nodes = slices.Compact(nodes); len(nodes) == 1 {
		return nodes
	}
	seen := make(map[*Selection]bool, len(nodes))
	return slices.DeleteFunc(nodes, func(node *Selection) bool {
		repeated := seen[node]
		seen[node] = true
		return repeated
	})
}
