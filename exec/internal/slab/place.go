// Package slab puts the cells of tiles in their places in dense boxes of a grid: in one box
// at a time, or in all the boxes of a tiling at once, which transposes the grid.
package slab

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Atlas says where each position of a grid is in a tiling. It does not change.
type Atlas struct {
	axes []axisAtlas
}

type axisAtlas struct {
	first         int
	part, offsets []int32 // by position, from the first
	lengths       []int   // by part
}

// NewAtlas indexes a tiling of a box.
func NewAtlas(box grid.Box, tiling *grid.Tiling) *Atlas {
	a := &Atlas{axes: make([]axisAtlas, len(box))}
	for axis, positions := range box {
		own := &a.axes[axis]
		own.first = positions[0].Lo
		span := positions[len(positions)-1].Hi - own.first
		own.part, own.offsets = make([]int32, span), make([]int32, span)
		for number, part := range tiling.Parts[axis] {
			offset := int32(0)
			for _, r := range part {
				for at := r.Lo - own.first; at < r.Hi-own.first; at, offset = at+1, offset+1 {
					own.part[at], own.offsets[at] = int32(number), offset
				}
			}
			own.lengths = append(own.lengths, int(offset))
		}
	}
	return a
}

// segment is positions that lie side by side in a tile, from `at`, and in one part of their axis, from `offset`.
type segment struct{ at, part, offset, n int }

func (a *axisAtlas) add(segments []segment, at, position int) []segment {
	part, offset := int(a.part[position-a.first]), int(a.offsets[position-a.first])
	if n := len(segments); n > 0 && segments[n-1].part == part && segments[n-1].offset+segments[n-1].n == offset {
		segments[n-1].n++
		return segments
	}
	return append(segments, segment{at, part, offset, 1})
}

// Placement is the runs of a tile that go to one box, whose Number counts in C order.
type Placement struct {
	Number int
	Runs   []vec.Run
}

// Placer finds the places of tiles' cells, for one goroutine. Each result is valid until the next call.
type Placer struct {
	*Atlas
	// Overlaps is set if a cell that one tile masks can be a row of another, as when a join
	// gives its matched and unmatched rows apart. Masked cells then get no place.
	Overlaps bool

	segments [][]segment
	extents  []int
	// inner is the last axis that is walked. Those after it are whole in tile and box alike, and have `unit` cells.
	inner, unit int

	placements []Placement
	index      map[int]int // of placements, by number
	last       int

	flattener vec.Flattener
	expanders []vec.Expander
	cols      []*vec.Vector
	present   vec.Vector
	mask      vec.Expander
	spare     []vec.Run
}

// NewPlacer returns a placer in the atlas's boxes.
func (a *Atlas) NewPlacer() *Placer {
	return &Placer{Atlas: a, segments: make([][]segment, len(a.axes)), extents: make([]int, len(a.axes)), index: map[int]int{}}
}

// OfBox places the cells of a box, in C order.
func (p *Placer) OfBox(box grid.Box) []Placement {
	for axis, positions := range box {
		p.segments[axis], p.extents[axis] = p.segments[axis][:0], 0
		for _, r := range positions {
			for position := r.Lo; position < r.Hi; position++ {
				p.segments[axis] = p.axes[axis].add(p.segments[axis], p.extents[axis], position)
				p.extents[axis]++
			}
		}
	}
	return p.ofSegments()
}

// OfBatch places a batch whose first columns are its positions, one for each axis in `varying`. It returns
// the other columns with a value for each cell, and then if flagged, one that is true at the rows.
func (p *Placer) OfBatch(b *vec.Batch, varying vec.Dims, flagged bool) ([]Placement, []*vec.Vector) {
	positions := make([]*vec.Vector, len(p.axes))
	pick := func() (others []*vec.Vector) {
		others = b.Cols
		for axis := range positions {
			if varying.Has(axis) {
				positions[axis], others = others[0], others[1:]
			}
		}
		return others
	}
	others := pick()
	if isBox(b.Shape, positions) {
		if p.ofPositions(positions); p.Overlaps && b.Mask != nil {
			p.keepRows(p.mask.Over(b.Mask, b.Shape, b.Shape.All()).Bytes())
		}
		return p.placements, p.spread(b, others, flagged)
	}
	b = p.flattener.Flatten(b)
	others = pick()
	return p.ofRows(positions, b.Cells()), p.spread(b, others, flagged)
}

// keepRows cuts the placements down to the cells that a mask has.
func (p *Placer) keepRows(mask []byte) {
	for i := range p.placements {
		kept := p.spare[:0]
		for _, r := range p.placements[i].Runs {
			for at, flag := range mask[r.From : r.From+r.Len] {
				if flag != 0 {
					kept = vec.AddRun(kept, vec.Run{From: r.From + int32(at), To: r.To + int32(at), Len: 1})
				}
			}
		}
		p.spare, p.placements[i].Runs = p.placements[i].Runs, kept
	}
	p.placements = slices.DeleteFunc(p.placements, func(placed Placement) bool { return len(placed.Runs) == 0 })
}

// isBox reports whether each dimension of a tile is one axis, in their order.
func isBox(shape vec.Shape, positions []*vec.Vector) bool {
	var covered vec.Dims
	for _, position := range positions {
		if position == nil {
			continue
		}
		dims := shape.Varying(position.Dims)
		if _, single := dims.Only(); position.Nulls != nil || dims != 0 && (!single || dims <= covered) {
			return false
		}
		covered |= dims
	}
	return covered == shape.Varying(shape.All())
}

func (p *Placer) spread(b *vec.Batch, cols []*vec.Vector, flagged bool) []*vec.Vector {
	if p.cols = append(p.cols[:0], cols...); flagged && b.Mask != nil {
		p.cols = append(p.cols, b.Mask)
	} else if flagged {
		p.cols = append(p.cols, p.everywhere())
	}
	if p.expanders == nil {
		p.expanders = make([]vec.Expander, len(cols)+1)
	}
	for i, col := range p.cols {
		p.cols[i] = p.expanders[i].Over(col, b.Shape, b.Shape.All())
	}
	return p.cols
}

func (p *Placer) everywhere() *vec.Vector {
	if p.present.Len() == 0 {
		p.present.Reset(flag, 1)
		p.present.Dims, p.present.Bytes()[0] = 0, 1
	}
	return &p.present
}

func (p *Placer) ofPositions(positions []*vec.Vector) {
	for axis, along := range positions {
		own := &p.axes[axis]
		if p.segments[axis] = p.segments[axis][:0]; along == nil {
			p.segments[axis], p.extents[axis] = own.add(p.segments[axis], 0, own.first), 1
			continue
		}
		for at, position := range vec.Values[int64](along) {
			p.segments[axis] = own.add(p.segments[axis], at, int(position))
		}
		p.extents[axis] = along.Len()
	}
	p.ofSegments()
}

func (p *Placer) ofRows(positions []*vec.Vector, rows int) []Placement {
	p.reset()
	for row := range rows {
		number, offset := 0, 0
		for axis, along := range positions {
			if along != nil {
				own := &p.axes[axis]
				at := int(vec.Values[int64](along)[row]) - own.first
				number, offset = number*len(own.lengths)+int(own.part[at]), offset*own.lengths[own.part[at]]+int(own.offsets[at])
			}
		}
		p.emit(number, row, offset, 1)
	}
	return p.placements
}

func (p *Placer) ofSegments() []Placement {
	p.reset()
	if len(p.axes) == 0 {
		p.emit(0, 0, 0, 1)
		return p.placements
	}
	for p.inner, p.unit = len(p.axes)-1, 1; p.inner > 0; p.inner-- {
		segments := p.segments[p.inner]
		if len(segments) > 1 || segments[0].n != p.axes[p.inner].lengths[segments[0].part] {
			break
		}
		p.unit *= segments[0].n
	}
	p.walk(0, 0, 0, 0)
	return p.placements
}

func (p *Placer) walk(axis, number, from, to int) {
	own := &p.axes[axis]
	for _, s := range p.segments[axis] {
		number, from, to := number*len(own.lengths)+s.part, from*p.extents[axis]+s.at, to*own.lengths[s.part]+s.offset
		if axis < p.inner {
			p.walkEach(axis, s.n, number, from, to)
			continue
		}
		for later := axis + 1; later < len(p.axes); later++ {
			number = number*len(p.axes[later].lengths) + p.segments[later][0].part
		}
		p.emit(number, from*p.unit, to*p.unit, s.n*p.unit)
	}
}

// walkEach goes on from n positions of an axis. Where each has one run, the rest follow from the first.
func (p *Placer) walkEach(axis, n, number, from, to int) {
	fromStep, toStep := p.unit, p.unit
	for later := axis + 1; later <= p.inner; later++ {
		segments := p.segments[later]
		if len(segments) > 1 || later < p.inner && segments[0].n > 1 {
			for i := range n {
				p.walk(axis+1, number, from+i, to+i)
			}
			return
		}
		fromStep, toStep = fromStep*p.extents[later], toStep*p.axes[later].lengths[segments[0].part]
	}
	p.walk(axis+1, number, from, to)
	runs := &p.placements[p.last].Runs
	last := (*runs)[len(*runs)-1] // which may have joined the one before
	run := vec.Run{From: last.From + last.Len - int32(fromStep), To: last.To + last.Len - int32(fromStep), Len: int32(fromStep)}
	for range n - 1 {
		run.From, run.To = run.From+int32(fromStep), run.To+int32(toStep)
		*runs = vec.AddRun(*runs, run)
	}
}

func (p *Placer) reset() {
	p.placements = p.placements[:0]
	clear(p.index)
}

func (p *Placer) emit(number, from, to, n int) {
	if p.last >= len(p.placements) || p.placements[p.last].Number != number {
		var known bool
		if p.last, known = p.index[number]; !known {
			p.last, p.index[number] = len(p.placements), len(p.placements)
			p.placements = slices.Grow(p.placements, 1)[:p.last+1]
			p.placements[p.last] = Placement{number, p.placements[p.last].Runs[:0]}
		}
	}
	runs := &p.placements[p.last].Runs
	*runs = vec.AddRun(*runs, vec.Run{From: int32(from), To: int32(to), Len: int32(n)})
}
