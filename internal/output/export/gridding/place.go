package gridding

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// nowhere is the part of an address that a value off its axis gives. Any sum with it is negative.
const nowhere = -1 << 56

// placer copies tiles into sheets.
//
// A cell's address is its chunk's number times the cells in a chunk, plus its
// offset in the chunk. That is a sum of one part for each dimension, so parts
// are worked out once for each value of a tile's axes, and never for each cell.
type placer struct {
	axes   []*axis
	keys   []int // the batch's column for each axis
	sheets []*sheet
	lanes  []placerLane
}

type placerLane struct {
	flattener vec.Flattener
	locators  []locator
	hands     []hand
}

// hand is one worker's state for one sheet.
type hand struct {
	*sheet
	worker int
	shape  vec.Shape
	parts  []addressParts
	// inner is the addresses along the tile's last dimension, and outer those of its lines.
	inner, outer, spread []int
	line, runs           []run
	mask                 vec.Expander
	expanders            []vec.Expander
	values               []*vec.Vector
	recent               [64]*chunk
}

type addressParts struct {
	stamp vec.Stamp
	parts []int
}

// run is cells that are consecutive both in a tile and in a chunk.
type run struct{ cell, address, len int }

func newPlacer(l *Layout, sheets []*sheet, threads int) *placer {
	p := &placer{axes: l.axes, sheets: sheets, lanes: make([]placerLane, threads)}
	for _, a := range l.axes {
		p.keys = append(p.keys, slices.Index(l.Root.Columns(), a.key))
	}
	for worker := range p.lanes {
		lane := &p.lanes[worker]
		lane.locators = make([]locator, len(l.axes))
		for _, s := range sheets {
			lane.hands = append(lane.hands, hand{
				sheet: s, worker: worker, parts: make([]addressParts, len(s.dims)),
				expanders: make([]vec.Expander, len(s.columns)), values: make([]*vec.Vector, len(s.columns)),
			})
		}
	}
	return p
}

func (p *placer) place(worker int, b *vec.Batch) error {
	lane := &p.lanes[worker]
	if slices.ContainsFunc(p.keys, func(key int) bool { return bits.OnesCount32(uint32(b.Shape.Varying(b.Cols[key].Dims))) > 1 }) {
		b = lane.flattener.Flatten(b)
	}
	if b.Cells() == 0 {
		return nil
	}
	for i, a := range p.axes {
		lane.locators[i].locate(a, b.Cols[p.keys[i]])
	}
	for i := range lane.hands {
		h := &lane.hands[i]
		h.setShape(b, p.keys)
		h.findAddresses(b, p.keys, lane.locators)
		if err := h.findRuns(b); err != nil {
			return err
		}
		for c, column := range h.columns {
			h.values[c] = h.expanders[c].Over(b.Cols[column], h.shape, h.shape.All())
		}
		if err := h.storeRuns(); err != nil {
			return err
		}
	}
	return nil
}

// setShape leaves out the dimensions along which a tile only repeats a coordinate.
func (h *hand) setShape(b *vec.Batch, keys []int) {
	if h.shape = append(h.shape[:0], b.Shape...); !h.repeats {
		return
	}
	var used vec.Dims
	if b.Mask != nil {
		used = b.Mask.Dims
	}
	for _, dim := range h.dims {
		used |= b.Cols[keys[dim]].Dims
	}
	for _, column := range h.columns {
		used |= b.Cols[column].Dims
	}
	for d := range h.shape {
		if !used.Has(d) {
			h.shape[d] = 1
		}
	}
}

// findAddresses sets inner and outer. Each key varies along at most one dimension of the tile.
func (h *hand) findAddresses(b *vec.Batch, keys []int, locators []locator) {
	varying, last := h.shape.Varying(h.shape.All()), vec.Dims(0)
	if varying != 0 {
		last = vec.Dim(bits.Len32(uint32(varying)) - 1)
	}
	h.inner, h.outer = vec.Resize(h.inner, h.shape.Cells(last)), vec.Resize(h.outer, h.shape.Cells(varying&^last))
	clear(h.inner)
	clear(h.outer)
	for d, dim := range h.dims {
		parts, along, sum := h.partsOf(d, &locators[dim]), b.Cols[keys[dim]].Dims&varying, h.inner
		if along != last {
			h.spread = vec.Resize(h.spread, len(h.outer))
			vec.Broadcast(h.spread, parts, h.shape, along, varying&^last)
			parts, sum = h.spread, h.outer
		}
		for i, part := range parts {
			sum[i] += part
		}
	}
}

func (h *hand) partsOf(d int, from *locator) []int {
	cached := &h.parts[d]
	if cached.stamp == from.stamp {
		return cached.parts
	}
	cached.stamp, cached.parts = from.stamp, vec.Resize(cached.parts, len(from.positions))
	extent, chunkStep, cellStep := h.chunk[d], h.strides[d]*h.chunkCells, h.cellStrides[d]
	for i, position := range from.positions {
		if cached.parts[i] = nowhere; position >= 0 {
			position += h.skip[d]
			cached.parts[i] = position/extent*chunkStep + position%extent*cellStep
		}
	}
	return cached.parts
}

// findRuns cuts one line of the tile into runs, then repeats them for each line, less the masked cells.
func (h *hand) findRuns(b *vec.Batch) error {
	h.line, h.runs = h.line[:0], h.runs[:0]
	for start, end := 0, 0; start < len(h.inner); start = end {
		address := h.inner[start]
		limit := min(len(h.inner), start+h.chunkCells-max(address, 0)%h.chunkCells)
		for end = start + 1; end < limit && h.inner[end] == address+end-start; {
			end++
		}
		h.line = append(h.line, run{start, address, end - start})
	}
	var mask []uint8
	if b.Mask != nil {
		mask = h.mask.Over(b.Mask, h.shape, h.shape.All()).Bytes()
	}
	for i, base := range h.outer {
		for _, r := range h.line {
			if r.cell, r.address = r.cell+i*len(h.inner), r.address+base; mask == nil {
				h.add(r)
			} else {
				h.addUnmasked(r, mask[r.cell:][:r.len])
			}
		}
	}
	if slices.ContainsFunc(h.runs, func(r run) bool { return r.address < 0 }) {
		return fault.New(fault.ErrInternal, "internal error: a row lies off the axes of its grid")
	}
	return nil
}

func (h *hand) addUnmasked(r run, mask []uint8) {
	for at := 0; ; {
		gap := bytes.IndexByte(mask[at:], 1)
		if gap < 0 {
			return
		}
		at += gap
		n := bytes.IndexByte(mask[at:], 0)
		if n < 0 {
			n = len(mask) - at
		}
		h.add(run{r.cell + at, r.address + at, n})
		at += n
	}
}

// add appends a run, or extends the last with it.
func (h *hand) add(r run) {
	if n := len(h.runs); n > 0 {
		if last := &h.runs[n-1]; last.cell+last.len == r.cell && last.address+last.len == r.address && r.address%h.chunkCells != 0 {
			last.len += r.len
			return
		}
	}
	h.runs = append(h.runs, r)
}

// storeRuns hands each chunk its consecutive runs together.
func (h *hand) storeRuns() error {
	for runs := h.runs; len(runs) > 0; {
		number := runs[0].address / h.chunkCells
		first, n := number*h.chunkCells, 0
		for ; n < len(runs) && runs[n].address >= first && runs[n].address < first+h.chunkCells; n++ {
			runs[n].address -= first
		}
		recent := &h.recent[number%len(h.recent)]
		if *recent == nil || (*recent).number != number {
			*recent = h.chunkAt(number)
		}
		if err := h.store(h.worker, *recent, runs[:n], h.values); err != nil {
			return err
		}
		runs = runs[n:]
	}
	return nil
}
