package shape

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Stretch is consecutive cells of a row that a shape covers alike.
type Stretch struct {
	Lo, Hi int32
	Share  float64
}

// Coverer finds the shares of a grid's cells that one shape covers, row by row, for one goroutine.
//
// A row is cut into slabs in which no edge ends or crosses another, so that the inside of each
// slab is trapezoids. Their sides add area to the strips between the columns' bounds.
type Coverer struct {
	shape  *Shape
	lines  []float64 // the bounds of the columns near the shape, in its convention, ascending
	pieces []piece   // by column

	// For each strip, the area that sides pass through, and the change in the height that is covered across it.
	area, step []float64
	edges      []*edge
	sides      []side
	odd        map[int32]bool // the parts that a walk along a slab is in
}

// piece is a column, or one of its copies a turn away, as strips.
type piece struct {
	column, lo, hi int
	width          float64
}

// side is an edge within a slab.
type side struct {
	bottom, top float64
	part        int32
}

// NewCoverer takes the cells of a grid's longitudes.
func (s *Shape) NewCoverer(columns []sphere.Interval) *Coverer {
	c := &Coverer{shape: s, odd: map[int32]bool{}}
	var copies []sphere.Interval
	for i, column := range columns {
		for turn, last := s.turns(column.Lo, column.Hi); turn <= last; turn += 360 {
			if lo, hi := column.Lo+turn, column.Hi+turn; lo < s.East && hi > s.West && lo < hi {
				c.pieces, copies = append(c.pieces, piece{column: i, width: hi - lo}), append(copies, sphere.Interval{Lo: lo, Hi: hi})
				c.lines = append(c.lines, lo, hi)
			}
		}
	}
	slices.Sort(c.lines)
	c.lines = slices.Compact(c.lines)
	for i, extent := range copies {
		c.pieces[i].lo, c.pieces[i].hi = sort.SearchFloat64s(c.lines, extent.Lo), sort.SearchFloat64s(c.lines, extent.Hi)
	}
	c.area, c.step = make([]float64, len(c.lines)), make([]float64, len(c.lines))
	return c
}

// Row returns the cells of a row of which the shape covers something, in order.
func (c *Coverer) Row(row sphere.Interval) (stretches []Stretch) {
	if len(c.pieces) == 0 || !(row.Lo < c.shape.North && row.Hi > c.shape.South && row.Lo < row.Hi) {
		return nil
	}
	clear(c.area)
	clear(c.step)
	c.sweep(row)
	height := 0.0
	for i := range len(c.lines) - 1 {
		height += c.step[i]
		c.area[i] += float64(height * (c.lines[i+1] - c.lines[i]))
	}
	share := 0.0
	for i, p := range c.pieces {
		for _, area := range c.area[p.lo:p.hi] {
			share += area / (p.width * (row.Hi - row.Lo))
		}
		if i+1 == len(c.pieces) || c.pieces[i+1].column != p.column {
			stretches, share = addShare(stretches, int32(p.column), share), 0
		}
	}
	return stretches
}

func addShare(stretches []Stretch, column int32, share float64) []Stretch {
	const rounding = 1e-12
	if !(share > rounding) {
		return stretches
	} else if share > 1-rounding {
		share = 1
	}
	if last := len(stretches) - 1; last >= 0 && stretches[last].Hi == column && stretches[last].Share == share {
		stretches[last].Hi++
		return stretches
	}
	return append(stretches, Stretch{column, column + 1, share})
}

// sweep goes up a row from one end of an edge to the next.
func (c *Coverer) sweep(row sphere.Interval) {
	s, stops := c.shape, []float64{row.Lo, row.Hi}
	c.edges = c.edges[:0]
	for first, band := s.band(row.Lo), s.band(row.Lo); band <= s.band(row.Hi); band++ {
		for _, i := range s.bands[band] {
			e := &s.edges[i]
			if e.kind == geometry.Polygon && e.lo.Y < e.hi.Y && e.lo.Y < row.Hi && e.hi.Y > row.Lo && band == max(first, s.band(e.lo.Y)) {
				c.edges, stops = append(c.edges, e), append(stops, max(e.lo.Y, row.Lo), min(e.hi.Y, row.Hi))
			}
		}
	}
	slices.Sort(stops)
	stops = slices.Compact(stops)
	slices.SortFunc(c.edges, func(a, b *edge) int { return cmp.Compare(a.lo.Y, b.lo.Y) })
	var active []*edge
	waiting := c.edges
	for i, bottom := range stops[:len(stops)-1] {
		for ; len(waiting) > 0 && waiting[0].lo.Y <= bottom; waiting = waiting[1:] {
			active = append(active, waiting[0])
		}
		active = slices.DeleteFunc(active, func(e *edge) bool { return e.hi.Y <= bottom })
		c.addSlab(active, bottom, stops[i+1])
	}
}

// addSlab cuts a slab again wherever two of its edges cross.
func (c *Coverer) addSlab(active []*edge, bottom, end float64) {
	thinnest := max((end-bottom)*1e-9, 1e-13*math.Abs(end))
	for top := end; bottom < end; {
		c.sides = c.sides[:0]
		for _, e := range active {
			c.sides = append(c.sides, side{e.at(bottom), e.at(top), e.part})
		}
		slices.SortFunc(c.sides, func(a, b side) int { return cmp.Compare(a.bottom+a.top, b.bottom+b.top) })
		crossing := top
		for i := 1; i < len(c.sides); i++ {
			below, above := c.sides[i].bottom-c.sides[i-1].bottom, c.sides[i].top-c.sides[i-1].top
			if y := bottom + (top-bottom)*below/(below-above); below*above < -1e-24 && y > bottom+thinnest && y < top-thinnest {
				crossing = min(crossing, y)
			}
		}
		if crossing < top {
			top = crossing
			continue
		}
		c.addTrapezoids(top - bottom)
		bottom, top = top, end
	}
}

// addTrapezoids adds the sides at which a walk eastwards enters or leaves the union of the parts.
func (c *Coverer) addTrapezoids(height float64) {
	for _, s := range c.sides {
		if c.odd[s.part] {
			delete(c.odd, s.part)
			if len(c.odd) == 0 {
				c.addSide(s, -height)
			}
		} else if c.odd[s.part] = true; len(c.odd) == 1 {
			c.addSide(s, height)
		}
	}
}

// addSide adds the area to the east of a side.
func (c *Coverer) addSide(s side, height float64) {
	west, east := min(s.bottom, s.top), max(s.bottom, s.top)
	areaTo := func(x float64) float64 { // in a slab of height 1
		switch {
		case x <= west:
			return 0
		case x >= east:
			return x - (west+east)/2
		default:
			return (x - west) * (x - west) / (2 * (east - west))
		}
	}
	strip := max(sort.SearchFloat64s(c.lines, west)-1, 0)
	for ; strip < len(c.lines)-1 && c.lines[strip] < east; strip++ {
		c.area[strip] += float64(height * (areaTo(c.lines[strip+1]) - areaTo(c.lines[strip])))
	}
	c.step[strip] += height
}
