package group

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
)

// tiling cuts a grid into tiles of consecutive slots. A tile has one position
// on each axis before the split one, some on that, and all on those after it.
type tiling struct {
	shape  vec.Shape
	split  int
	extent int // along the split axis
	pieces int // of the split axis
	count  int
}

func newTiling(shape vec.Shape, cells int) tiling {
	t := tiling{shape: shape, split: len(shape) - 1}
	for t.split > 0 && shape[t.split] <= cells {
		cells /= shape[t.split]
		t.split--
	}
	t.extent = min(cells, shape[t.split])
	t.pieces = (shape[t.split]-1)/t.extent + 1
	t.count = t.pieces * shape.Cells(vec.Dim(t.split)-1)
	return t
}

// tile sets the corner and the shape of a tile, and returns its first slot.
func (t tiling) tile(number int, corner []int, shape vec.Shape) (slot int) {
	for a := len(shape) - 1; a >= 0; a-- {
		switch {
		case a > t.split:
			corner[a], shape[a] = 0, t.shape[a]
		case a == t.split:
			corner[a], number = number%t.pieces*t.extent, number/t.pieces
			shape[a] = min(t.extent, t.shape[a]-corner[a])
		default:
			corner[a], shape[a], number = number%t.shape[a], 1, number/t.shape[a]
		}
	}
	for a, position := range corner {
		slot = slot*t.shape[a] + position
	}
	return slot
}

// Finish implements pipe.Sink. Each tile of the result merges its own slots.
func (d *dense) Finish(context.Context) (pipe.Source, error) {
	const mostTiles = 8 // in a partition
	// Each buffer from here to the reader is used only a few times, so touching its fresh pages is most of its cost.
	const mostCells = 16 << 10
	if len(d.sheets) == 0 {
		return pipe.Parts(0, nil), nil
	}
	tiles := newTiling(d.shape, min(d.env.BatchCells, mostCells))
	each := max(1, min(mostTiles, tiles.count/(4*d.env.Threads)))
	writers := newPerWorker(d.env, func() *tileWriter { return newTileWriter(d) })
	return pipe.Parts((tiles.count-1)/each+1, func(_ context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		for number := part * each; number < min((part+1)*each, tiles.count); number++ {
			if err := writers.of(w.ID).write(tiles, number, push); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

// tileWriter makes tiles of the result, for one worker.
type tileWriter struct {
	*dense
	out     vec.Batch
	mask    vec.Vector
	corner  []int
	shown   []int // the corner that the key vectors have
	slots   []int32
	shuttle *shuttle
}

func newTileWriter(d *dense) *tileWriter {
	t := &tileWriter{dense: d, corner: make([]int, len(d.shape)), shown: slices.Repeat([]int{-1}, len(d.shape))}
	t.out = vec.Batch{Shape: slices.Clone(d.shape), Cols: vec.Vectors(len(d.node.Columns()))}
	if t.shuttle = newShuttle(d.sheets[0].states); d.node.Phase.GivesStates() {
		copy(t.out.Cols[len(d.node.Keys):], t.shuttle.cols)
	}
	return t
}

func (t *tileWriter) write(tiles tiling, number int, push pipe.Push) error {
	first := tiles.tile(number, t.corner, t.out.Shape)
	t.slots = span(t.slots, first, first+t.out.Cells())
	total, values := t.sheets[0], t.out.Cols[len(t.node.Keys):]
	seen := total.seen[first:][:len(t.slots)]
	for _, other := range t.sheets[1:] {
		if flags := other.seen[first:][:len(seen)]; vec.CountTrue(flags) > 0 {
			vec.Or(seen, seen, flags)
			t.shuttle.load(other.states, t.slots)
			for c, a := range total.states {
				a.Merge(t.shuttle.byCall[c], t.slots, aggregate.KeepOrder)
			}
		}
	}
	if !t.setMask(seen) {
		return nil
	}
	if t.node.Phase.GivesStates() {
		t.shuttle.load(total.states, t.slots)
	} else if err := total.states.finish(values, t.slots); err != nil {
		return err
	}
	for _, value := range values {
		value.Dims = t.shape.All()
	}
	t.setKeys()
	return push(&t.out)
}

// setMask reports whether the tile has any group.
func (t *tileWriter) setMask(seen []uint8) bool {
	groups := vec.CountTrue(seen)
	if t.out.Mask = nil; groups < len(seen) {
		t.mask.Reset(types.Of(types.Bool), len(seen))
		copy(t.mask.Bytes(), seen)
		t.mask.Dims, t.out.Mask = t.shape.All(), &t.mask
	}
	return groups > 0
}

// setKeys leaves alone the vectors that the last tile had too, so that their stamps stay equal.
func (t *tileWriter) setKeys() {
	for a, axis := range t.node.Dense {
		if t.shown[a] == t.corner[a] {
			continue
		}
		t.shown[a] = t.corner[a]
		for i, key := range axis.Keys {
			t.out.Cols[key].View(axis.Values[i], t.corner[a], t.corner[a]+t.out.Shape[a])
			t.out.Cols[key].Dims = vec.Dim(a)
		}
	}
}
