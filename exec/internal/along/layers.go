package along

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// arranger turns tiles into layers, one for each row of the line with a value for each lane, and back.
// That is how a tile lies already if its line is its outermost axes.
type arranger struct {
	shape            vec.Shape
	toLayers, toTile []int32
	expander         vec.Expander
	arranged         vec.Vector
}

func isLayered(shape vec.Shape, line vec.Dims) bool {
	line, lanes := shape.Varying(line), shape.Varying(shape.All()&^line)
	return line == 0 || lanes == 0 || bits.Len32(uint32(line)) <= bits.TrailingZeros32(uint32(lanes))
}

func (a *arranger) index(shape vec.Shape, line vec.Dims) {
	if slices.Equal(a.shape, shape) {
		return
	}
	cells, lanes := shape.Cells(shape.All()), shape.Cells(^line)
	a.shape, a.toLayers, a.toTile = append(a.shape[:0], shape...), vec.Resize(a.toLayers, cells), vec.Resize(a.toTile, cells)
	for cell := range a.toTile {
		a.toTile[cell] = int32(cell)
	}
	rows, across := vec.Locate(nil, a.toTile, shape, line), vec.Locate(nil, a.toTile, shape, ^line)
	for cell := range a.toTile {
		a.toTile[cell] = rows[cell]*int32(lanes) + across[cell]
		a.toLayers[a.toTile[cell]] = int32(cell)
	}
}

// layers returns a column of a tile as layers.
func (a *arranger) layers(col *vec.Vector, shape vec.Shape, line vec.Dims) *vec.Vector {
	if col = a.expander.Over(col, shape, shape.All()); isLayered(shape, line) {
		return col
	}
	if outer, _ := stripes(shape, line); isAdjacent(shape, line) {
		a.arranged.Swap(col, int(outer), shape.Cells(line))
	} else {
		a.index(shape, line)
		a.arranged.Gather(col, a.toLayers)
	}
	return &a.arranged
}

// tile returns layers, which it may change, as a column of a tile.
func (a *arranger) tile(layers *vec.Vector, shape vec.Shape, line vec.Dims) *vec.Vector {
	switch {
	case isLayered(shape, line):
	case isAdjacent(shape, line):
		outer, _ := stripes(shape, line)
		a.arranged.Swap(layers, shape.Cells(line), int(outer))
		layers = &a.arranged
	default:
		a.index(shape, line)
		a.arranged.Gather(layers, a.toTile)
		layers = &a.arranged
	}
	layers.Dims = shape.All()
	return layers
}

// history keeps the layers of one column that later tiles will need.
type history struct {
	kept            map[int32]*vec.Vector // by rank
	spare           []*vec.Vector
	size            int64
	runs, layerRuns []vec.Run
}

func (h *history) bytes() int64 { return h.size }

// stripes returns how a layer lies in a tile whose line is adjacent axes: in `outer` stripes of `inner` cells.
func stripes(shape vec.Shape, line vec.Dims) (outer, inner int32) {
	outer = int32(shape.Cells(vec.Dim(bits.TrailingZeros32(uint32(line)|1<<31)) - 1))
	return outer, int32(shape.Cells(^line)) / outer
}

// isAdjacent reports whether no other axis that varies lies between those of a line.
func isAdjacent(shape vec.Shape, line vec.Dims) bool {
	between := (vec.Dim(bits.Len32(uint32(line))) - 1) &^ (vec.Dim(bits.TrailingZeros32(uint32(line)|1<<31)) - 1)
	return shape.Varying(between&^line) == 0
}

// pass makes dst the result of a move, with at each rank the layer of its pick. A layer whose pick is none
// is left undefined. Then it keeps those of src's layers that a later rank uses.
func (h *history) pass(dst, src *vec.Vector, m *move, picks, lastUse []int32) {
	outer, inner := stripes(m.in, m.axes)
	inRows, outRows := int32(m.arrived-m.first), int32(m.done-m.given)
	dst.Reset(src.Type, int(outRows)*m.lanes)
	dst.Dims = m.out.All()
	h.runs = h.runs[:0]
	for i := range picks {
		if m.line.falling || m.line.rows[0] != 0 {
			i = len(picks) - 1 - i // so that runs join, if the line is stored in reverse
		}
		to := m.outRow(int32(m.given+i)) * inner
		if pick := picks[i]; int(pick) >= m.first {
			h.runs = vec.AddRun(h.runs, vec.Run{From: m.inRow(pick) * inner, To: to, Len: inner})
		} else if pick != none {
			dst.CopyRuns(h.kept[pick], h.ofLayer(vec.Run{To: to, Len: inner}, outer, inner, outRows*inner))
		}
	}
	h.runs = repeated(h.runs, outer, inRows*inner, outRows*inner)
	dst.CopyRuns(src, h.runs)
	if vec.CountTrue(dst.Nulls) == 0 {
		dst.Nulls = nil
	}
	if !m.isWhole() {
		h.keep(src, m, lastUse, outer, inner)
	}
}

// keep drops the layers that are no longer needed, and copies those of the tile that will be.
func (h *history) keep(src *vec.Vector, m *move, lastUse []int32, outer, inner int32) {
	for rank, layer := range h.kept {
		if int(lastUse[rank]) < m.done {
			h.spare = append(h.spare, layer)
			delete(h.kept, rank)
		}
	}
	for rank := int32(m.first); int(rank) < m.arrived; rank++ {
		if int(lastUse[rank]) < m.done {
			continue
		}
		layer := h.newLayer(src.Type, m.lanes)
		layer.CopyRuns(src, h.ofLayer(vec.Run{From: m.inRow(rank) * inner, Len: inner}, outer, int32(m.arrived-m.first)*inner, inner))
		h.kept[rank] = layer
	}
}

// ofLayer is repeated for one run. The result is valid until the next call.
func (h *history) ofLayer(first vec.Run, stripes, fromStep, toStep int32) []vec.Run {
	h.layerRuns = repeated(append(h.layerRuns[:0], first), stripes, fromStep, toStep)
	return h.layerRuns
}

func (h *history) newLayer(t types.Type, lanes int) (layer *vec.Vector) {
	if h.kept == nil {
		h.kept = map[int32]*vec.Vector{}
	}
	if n := len(h.spare); n > 0 {
		layer, h.spare = h.spare[n-1], h.spare[:n-1]
		layer.Reset(t, lanes)
		return layer
	}
	layer = vec.New(t, lanes)
	h.size += layer.Footprint()
	return layer
}

// repeated returns runs for each of so many stripes, which are some steps apart.
func repeated(runs []vec.Run, stripes, fromStep, toStep int32) []vec.Run {
	for i := range len(runs) * int(stripes-1) {
		runs = append(runs, vec.Run{From: runs[i].From + fromStep, To: runs[i].To + toStep, Len: runs[i].Len})
	}
	return runs
}

// layered returns the move as it is for tiles that an arranger has made layers of.
func (m *move) layered() *move {
	flat := *m
	flat.in, flat.out, flat.axes = vec.Shape{m.arrived - m.first, m.lanes}, vec.Shape{m.done - m.given, m.lanes}, vec.Dim(0)
	return &flat
}
