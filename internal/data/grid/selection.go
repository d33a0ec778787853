package grid

import (
	"bytes"
	"math"
	"sort"
)

// Selection is a set of a grid's cells, as a decision diagram: it splits one
// dimension into spans, and each span selects among the later dimensions.
// Spans share their subtrees, so a predicate on each axis costs the sum of the
// axes, not their product. Selections never change.
//
// The nil Selection is Everything.
type Selection struct {
	dim   int
	spans []span // ascending and disjoint; none selects Nothing
}

type span struct {
	Range
	rest *Selection
}

// The two extremes.
var (
	Everything *Selection
	Nothing    = &Selection{dim: math.MaxInt}
)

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
	case bytes.IndexByte(flags, 1) < 0:
		return Nothing
	case bytes.IndexByte(flags, 0) < 0:
		return Everything
	case len(dims) == 1:
		return Along(dims[0], Runs(nil, flags))
	}
	b, step := builder{dim: dims[0]}, len(flags)/extents[0]
	var rest *Selection
	for i := range extents[0] {
		row := flags[i*step:][:step]
		if i == 0 || !bytes.Equal(row, flags[(i-1)*step:][:step]) {
			rest = FromFlags(row, dims[1:], extents[1:])
		}
		b.add(Range{i, i + 1}, rest)
	}
	return b.done()
}

// Pieces puts a selection together from consecutive parts of one dimension.
type Pieces struct{ whole builder }

// NewPieces returns pieces of a dimension, which is no later than the first of any of them.
func NewPieces(dim int) *Pieces { return &Pieces{builder{dim: dim}} }

// Add appends a piece whose positions count from the start of r, and end with it.
// It returns the number of spans so far.
func (p *Pieces) Add(piece *Selection, r Range) int {
	for sp := range piece.within(p.whole.dim, Range{0, r.Len()}) {
		p.whole.add(Range{r.Lo + sp.Lo, r.Lo + sp.Hi}, sp.rest)
	}
	return len(p.whole.spans)
}

// Selection returns the cells of all the pieces.
func (p *Pieces) Selection() *Selection { return p.whole.done() }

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
