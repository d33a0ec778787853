package chunks

import "github.com/ravelsql/ravel/internal/data/grid"

// cut steps through the chunks that some positions of one dimension meet.
type cut struct {
	chunk  int
	bounds grid.Range  // of the chunk
	ranges grid.Ranges // that meet it; the first and the last may pass its bounds
	before int         // how many positions are in earlier chunks
	n      int         // and how many in this one

	rest grid.Ranges
}

// next moves to the next chunk. A cut starts as cut{rest: positions}, before the first.
func (c *cut) next(edges grid.Edges) bool {
	if len(c.rest) == 0 {
		return false
	}
	c.chunk = edges.Find(max(c.rest[0].Lo, c.bounds.Hi))
	c.bounds, c.before, c.n = edges.Chunk(c.chunk), c.before+c.n, 0
	count := 0
	for ; count < len(c.rest) && c.rest[count].Lo < c.bounds.Hi; count++ {
		c.n += c.within(c.rest[count]).Len()
	}
	c.ranges = c.rest[:count]
	if c.rest[count-1].Hi > c.bounds.Hi {
		count--
	}
	c.rest = c.rest[count:]
	return true
}

// within returns the part of r that is in the chunk, counted from the chunk's start.
func (c *cut) within(r grid.Range) grid.Range {
	return grid.Range{Lo: max(r.Lo, c.bounds.Lo) - c.bounds.Lo, Hi: min(r.Hi, c.bounds.Hi) - c.bounds.Lo}
}

// piece is the part of a box in one chunk: a cut for each dimension.
type piece []cut

// first returns, in p's memory, the first piece of a box.
func (p piece) first(edges []grid.Edges, box grid.Box) piece {
	p = p[:0]
	for d, positions := range box {
		p = append(p, cut{rest: positions})
		p[d].next(edges[d])
	}
	return p
}

// next moves to the next piece in C order.
func (p piece) next(edges []grid.Edges, box grid.Box) bool {
	for d := len(p) - 1; d >= 0; d-- {
		if p[d].next(edges[d]) {
			return true
		}
		p[d] = cut{rest: box[d]}
		p[d].next(edges[d])
	}
	return false
}

// countChunks returns the number of chunks that a box meets.
func countChunks(edges []grid.Edges, box grid.Box) int {
	chunks := 1
	for d, positions := range box {
		along := 0
		for c := (cut{rest: positions}); c.next(edges[d]); {
			along++
		}
		chunks *= along
	}
	return chunks
}
