package grid

import (
	"math"
	"slices"
)

// Groups says which positions of an axis must stay together when it is cut. The nil Groups binds none.
type Groups struct {
	// Codes numbers the group of each position. It is nil if all are in one.
	Codes []int32
}

// Together is the Groups of an axis that cannot be cut.
var Together = &Groups{}

// Largest returns the size of the largest group among some positions.
func (g *Groups) Largest(positions Ranges) int {
	switch {
	case g == nil:
		return 1
	case g.Codes == nil:
		return positions.Len()
	}
	_, sizes := g.sizes(positions)
	return int(slices.Max(sizes))
}

// sizes counts the positions of each group, by its code less the least one.
func (g *Groups) sizes(positions Ranges) (least int32, sizes []int32) {
	least, most := int32(math.MaxInt32), int32(0)
	for code := range g.runs(positions) {
		least, most = min(least, code), max(most, code)
	}
	sizes = make([]int32, max(0, most-least+1))
	for code, run := range g.runs(positions) {
		sizes[code-least] += int32(run.Len())
	}
	return least, sizes
}

// runs yields each stretch of positions that are in one group.
func (g *Groups) runs(positions Ranges) func(yield func(int32, Range) bool) {
	return func(yield func(int32, Range) bool) {
		for _, r := range positions {
			for lo, hi := r.Lo, r.Lo+1; lo < r.Hi; lo, hi = hi, hi+1 {
				for hi < r.Hi && g.Codes[hi] == g.Codes[lo] {
					hi++
				}
				if !yield(g.Codes[lo], Range{lo, hi}) {
					return
				}
			}
		}
	}
}

// Join returns groups that keep together whatever either of two does, among some positions.
func (g *Groups) Join(other *Groups, positions Ranges) *Groups {
	switch {
	case other.isWithin(g, positions):
		return g
	case g.isWithin(other, positions):
		return other
	default:
		return Together
	}
}

func (g *Groups) isWithin(wider *Groups, positions Ranges) bool {
	if g == nil || wider == Together {
		return true
	}
	if wider == nil || g == Together {
		return false
	}
	homes := map[int32]int32{}
	for code, run := range g.runs(positions) {
		for _, home := range wider.Codes[run.Lo:run.Hi] {
			if first, known := homes[code]; known && first != home {
				return false
			}
			homes[code] = home
		}
	}
	return true
}

// Cut divides positions into parts of at most so many, or of one group. Where nothing binds
// positions together, a part is whole chunks or a piece of one.
func (g *Groups) Cut(positions Ranges, chunks Edges, most int) (parts []Ranges) {
	switch {
	case g == Together || positions.Len() <= most:
		return []Ranges{positions}
	case g == nil:
		return cutAtChunks(positions, chunks, most)
	}
	least, sizes := g.sizes(positions)
	partOf, room := make([]int32, len(sizes)), 0
	for code, run := range g.runs(positions) {
		if size := int(sizes[code-least]); size > 0 { // the group's first run
			if size > room {
				parts, room = append(parts, nil), most
			}
			partOf[code-least], sizes[code-least], room = int32(len(parts)-1), 0, room-size
		}
		part := &parts[partOf[code-least]]
		*part = part.Add(run)
	}
	return parts
}

func cutAtChunks(positions Ranges, chunks Edges, most int) (parts []Ranges) {
	var inChunk Ranges
	room := 0
	for rest := slices.Clone(positions); len(rest) > 0; {
		inChunk, rest = rest.cutAt(inChunk[:0], chunks.Chunk(chunks.Find(rest[0].Lo)).Hi)
		n := inChunk.Len()
		if n <= room {
			for _, r := range inChunk {
				parts[len(parts)-1] = parts[len(parts)-1].Add(r)
			}
			room -= n
			continue
		}
		each := (n-1)/((n-1)/most+1) + 1 // even, so that the last is no sliver
		for lo := 0; lo < n; lo += each {
			parts = append(parts, inChunk.Slice(lo, min(lo+each, n)))
		}
		room = most - n
	}
	return parts
}

// cutAt appends the positions before one, and returns the rest too, for which it changes rs.
func (rs Ranges) cutAt(before Ranges, position int) (_, rest Ranges) {
	for len(rs) > 0 && rs[0].Lo < position {
		before = append(before, Range{rs[0].Lo, min(rs[0].Hi, position)})
		if rs[0].Hi > position {
			rs[0].Lo = position
		} else {
			rs = rs[1:]
		}
	}
	return before, rs
}

// Slice returns the positions from the lo-th up to the hi-th.
func (rs Ranges) Slice(lo, hi int) (some Ranges) {
	for _, r := range rs {
		if from, to := max(lo, 0), min(hi, r.Len()); from < to {
			some = append(some, Range{r.Lo + from, r.Lo + to})
		}
		if lo, hi = lo-r.Len(), hi-r.Len(); hi <= 0 {
			break
		}
	}
	return some
}

// Unchunked is the Edges of an axis that can be cut anywhere.
var Unchunked = Edges{Len: math.MaxInt, Step: math.MaxInt}

// Tiling is the boxes that come of cutting each axis into parts. They are numbered
// in C order, except that the axis Fastest, if there is one, counts as the last.
type Tiling struct {
	Parts   [][]Ranges
	Fastest int
}

// NoAxis is the Fastest of a tiling in plain C order.
const NoAxis = -1

// Count returns the number of boxes.
func (t *Tiling) Count() int {
	count := 1
	for _, parts := range t.Parts {
		count *= len(parts)
	}
	return count
}

// Box returns one of the boxes.
func (t *Tiling) Box(number int) Box { return t.BoxIn(make(Box, len(t.Parts)), number) }

// BoxIn is Box in the memory of another, which has as many axes.
func (t *Tiling) BoxIn(box Box, number int) Box {
	take := func(axis int) {
		parts := t.Parts[axis]
		box[axis], number = parts[number%len(parts)], number/len(parts)
	}
	if t.Fastest != NoAxis {
		take(t.Fastest)
	}
	for axis := len(box) - 1; axis >= 0; axis-- {
		if axis != t.Fastest {
			take(axis)
		}
	}
	return box
}

// Selection returns the box's cells.
func (b Box) Selection() *Selection {
	along := make([]*Selection, len(b))
	for axis, positions := range b {
		along[axis] = Along(axis, positions)
	}
	return Intersect(along...)
}

// Size is Cells as a float, for a box that may have more than 2^63.
func (b Box) Size() float64 {
	cells := 1.0
	for _, positions := range b {
		cells *= float64(positions.Len())
	}
	return cells
}

// Fit returns extents for parts of a box that have about so many cells, and no less than `least` along each
// axis. The inner axes grow first, so that a part lies in long runs.
func (b Box) Fit(least []int, cells int) []int {
	const lanes = 16 // that the widest kernels take at once
	extents, room := slices.Clone(least), float64(cells)
	for _, extent := range least {
		room /= float64(extent)
	}
	for axis := len(b) - 1; axis >= 0 && room >= 2; axis-- {
		length := b[axis].Len()
		if extents[axis] = int(min(float64(length), math.Floor(room)*float64(least[axis]))); extents[axis] == length {
			room /= float64(length) / float64(least[axis])
			continue
		}
		if least[axis] == 1 && extents[axis] > lanes {
			extents[axis] -= extents[axis] % lanes
		}
		break
	}
	return extents
}

// Within returns the positions that are also among others.
func (rs Ranges) Within(others Ranges) Ranges {
	both, _ := Intersect(Along(0, rs), Along(0, others)).Hull([]Range{{Hi: math.MaxInt}})
	if both == nil {
		return nil
	}
	return both[0]
}
