package along

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// closer moves each lane's rows to the front of their partitions, so that calls which count rows skip the masked cells.
type closer struct {
	arranger arranger
	// sources holds the tile's cell for each place of the closed-up layers, or none; places is its inverse.
	sources, places []int32
	next            []int32 // by lane: the rank that its next row takes

	layers    vec.Batch
	mask      vec.Vector
	expanders []vec.Expander
	results   []*vec.Vector
}

// closeUp returns a tile that has whole lines as layers, without the gaps that its mask leaves.
func (c *closer) closeUp(b *vec.Batch, m *move) *vec.Batch {
	l, lanes := m.line, int32(m.lanes)
	isRow := c.arranger.layers(b.Mask, m.in, m.axes).Bytes()
	c.sources, c.places, c.next = vec.Resize(c.sources, len(isRow)), vec.Resize(c.places, len(isRow)), vec.Resize(c.next, m.lanes)
	c.mask.Reset(types.Of(types.Bool), len(isRow))
	filled := c.mask.Bytes()
	for p, end := range l.partitions[1:] {
		start := l.partitions[p]
		vec.Broadcast(c.next, []int32{start}, nil, 0, 0)
		for _, row := range l.rows[start:end] {
			moveUp(c.sources, c.places[row*lanes:], c.next, l.rows, isRow[row*lanes:], row*lanes)
		}
		for rank := start; rank < end; rank++ {
			endLanes(c.sources[l.rows[rank]*lanes:], filled[l.rows[rank]*lanes:], c.next, rank)
		}
	}
	if !isLayered(m.in, m.axes) {
		c.arranger.index(m.in, m.axes)
		c.toTile()
	}
	return c.gather(b, m)
}

// moveUp gives each cell of a layer, which begins at `first`, its lane's next place.
func moveUp(sources, places, next, rows []int32, isRow []uint8, first int32) {
	lanes := int32(len(next))
	places, isRow = places[:len(next)], isRow[:len(next)]
	for lane, rank := range next {
		place := rows[rank]*lanes + int32(lane)
		sources[place], places[lane] = first+int32(lane), place // a masked cell's is overwritten
		next[lane] = rank + int32(isRow[lane])
	}
}

// endLanes empties a layer's places in the lanes whose rows have all come before it.
func endLanes(sources []int32, filled []uint8, ends []int32, rank int32) {
	sources, filled = sources[:len(ends)], filled[:len(ends)]
	for lane, end := range ends {
		beyond := (end - 1 - rank) >> 31 // all ones, which is none
		sources[lane] |= beyond
		filled[lane] = uint8(beyond + 1)
	}
}

// toTile numbers cells as the tile does, rather than as its layers do.
func (c *closer) toTile() {
	toLayers, places := c.arranger.toLayers, append([]int32(nil), c.places...)
	for i, cell := range c.sources {
		if c.places[toLayers[i]] = places[i]; cell != none {
			c.sources[i] = toLayers[cell]
		}
	}
}

func (c *closer) gather(b *vec.Batch, m *move) *vec.Batch {
	if c.layers.Cols == nil {
		c.layers.Cols, c.expanders = vec.Vectors(len(b.Cols)), make([]vec.Expander, len(b.Cols))
	}
	c.layers.Shape, c.layers.Mask = m.layered().in, &c.mask
	c.mask.Dims = c.layers.Shape.All()
	for i, col := range c.layers.Cols {
		col.Gather(c.expanders[i].Over(b.Cols[i], b.Shape, b.Shape.All()), c.sources)
		col.Dims = c.mask.Dims
	}
	return &c.layers
}

// spreadOut returns results for the closed-up layers at the cells that they came from.
func (c *closer) spreadOut(results []*vec.Vector, tile vec.Shape) []*vec.Vector {
	if c.results == nil {
		c.results = vec.Vectors(2 * len(results))
	}
	for i, result := range results {
		if whole := c.results[len(results)+i]; result.Len() < len(c.places) {
			whole.Expand(result, c.layers.Shape, c.mask.Dims)
			result = whole
		}
		c.results[i].Gather(result, c.places)
		c.results[i].Dims = tile.All()
	}
	return c.results[:len(results)]
}
