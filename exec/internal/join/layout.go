package join

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// layout is a right side that fills a grid whose axes are known, as a climatology does. A row's
// address is a sum of one offset for each axis, so nothing is kept for a row but its values.
//
// The grid is stored in blocks like the chunks that it came from, so that a tile
// of those chunks finds its rows in a few long runs, in memory or on disk.
type layout struct {
	*Operator
	axes    []layoutAxis
	slots   int // that a row could be in
	size    int // of a plane; the blocks at the edges are padded
	columns []layoutColumn
	present *plane
	rows    atomic.Int64
}

type layoutAxis struct {
	keys    []int // among the join's
	index   *hashIndex
	offsets []int32 // by the index's number
}

// layoutColumn has no planes if only keys read it, and none for NULLs if it is a float.
type layoutColumn struct{ values, nulls *plane }

// maxLayoutSize keeps an address in an int32.
const maxLayoutSize = 1 << 30

// newLayout returns nil if the plan has none, or if the keys do not tell its slots apart.
func (o *Operator) newLayout() *layout {
	size := 1.0
	for _, axis := range o.Node.Layout {
		size *= float64(axis.Blocks() * axis.Block)
	}
	if len(o.Node.Layout) == 0 || size > maxLayoutSize {
		return nil
	}
	l := &layout{Operator: o, axes: make([]layoutAxis, len(o.Node.Layout)), slots: 1, size: int(size)}
	within, between := 1, 1 // the strides inside a block, and from block to block
	for _, axis := range o.Node.Layout {
		between *= axis.Block
	}
	for a, axis := range slices.Backward(o.Node.Layout) {
		own, numbers := &l.axes[a], make([]int32, axis.Values[0].Len())
		own.keys, own.index = axis.Keys, newHashIndex(pick(nil, o.Node.Keys, axis.Keys), o.Env.Off)
		if own.index.insert(axis.Values, numbers); own.index.groups() != len(numbers) {
			return nil
		}
		own.offsets = slices.Repeat([]int32{-1}, len(numbers))
		for i, number := range numbers {
			if at := i + axis.Phase; number >= 0 {
				own.offsets[number] = int32(at/axis.Block*between + at%axis.Block*within)
			}
		}
		l.slots, within, between = l.slots*len(numbers), within*axis.Block, between*axis.Blocks()
	}
	return l
}

// allocate makes the planes, and reports whether there is a place for them.
func (l *layout) allocate() (ok bool, err error) {
	l.present, l.columns = &plane{kind: types.Of(types.Bool)}, make([]layoutColumn, len(l.Node.Right.Columns()))
	planes, hasText := []*plane{l.present}, false
	for c, column := range l.Node.Right.Columns() {
		if own := &l.columns[c]; !slices.Contains(l.Node.KeysOnly, column) {
			own.values, hasText = &plane{kind: column.Type}, hasText || column.Type.Layout() == types.AsString
			if planes = append(planes, own.values); !column.Type.IsFloat() {
				own.nulls = &plane{kind: types.Of(types.Bool)}
				planes = append(planes, own.nulls)
			}
		}
	}
	var bytes int64
	for _, p := range planes {
		bytes += int64(l.size * p.width())
	}
	switch memory := l.Env.Memory; {
	case hasText:
		return false, nil
	case bytes <= memory.Share(budget.JoinTable) && memory.TryReserve(bytes):
		l.Env.Meter.SetStrategy("laid out as a grid")
		return true, l.Env.Do(func() {
			for _, p := range planes {
				p.held = vec.New(p.kind, l.size)
			}
		})
	case l.Node.Method != plan.Aligned: // scattered keys would read the disk a cell at a time
		return false, nil
	}
	l.Env.Meter.SetStrategy("laid out as a grid, spilled")
	file := scratch.NewFile(l.Env.Disk())
	l.Defer(file.Close)
	for _, p := range planes {
		p.file = file
		if p.region, err = file.Allot(int64(l.size * p.width())); err != nil {
			return false, err
		}
	}
	return true, nil
}

// newWriter returns what puts one worker's rows in their places.
func (l *layout) newWriter() pipe.Push {
	_, keyExprs := l.keyExprs()
	program, places := eval.New(keyExprs, l.Node.Right.Columns()), l.newLocator()
	var flattener vec.Flattener
	var sieve vec.Sieve
	var ones, expanded vec.Vector
	var write pipe.Push
	write = func(b *vec.Batch) error {
		if b.Mask != nil {
			b = flattener.Flatten(b)
		}
		keys, err := program.Run(b)
		if err != nil || b.Cells() == 0 {
			return err
		}
		at := places.locate(keys, b.Shape.All())
		if at.found != nil { // a NULL key matches nothing
			if b = sieve.Mask(b, at.found); b == nil {
				return nil
			}
			return write(new(vec.Flattener).Flatten(b).Clone())
		}
		l.rows.Add(int64(b.Cells()))
		ones.Fill(types.BoolValue(true), b.Cells())
		err = l.present.write(at, ones.Bytes())
		for c, own := range l.columns {
			if own.values == nil {
				continue
			}
			col := b.Cols[c]
			if col.Len() < b.Cells() {
				expanded.Expand(col, b.Shape, b.Shape.All())
				col = &expanded
			}
			if err = cmp.Or(err, own.values.write(at, col.Bytes())); col.Nulls != nil && own.nulls != nil {
				err = cmp.Or(err, own.nulls.write(at, col.Nulls))
			}
		}
		return err
	}
	return write
}

// join streams the left past the grid.
func (l *layout) join(ctx context.Context, left pipe.Source, offer func(pipe.Partition) bool) error {
	err := l.Env.Serially(func() error {
		for _, axis := range l.axes {
			if err := l.pruneByAxis(ctx, axis.keys, axis.index); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		err = pipe.Complete(ctx, pipe.Stream(left, l.Env, l.newStage), offer)
	}
	if err == nil {
		l.Env.Memory.ReleaseAll()
	}
	return err
}

func (l *layout) newStage() pipe.Stage {
	keyExprs, _ := l.keyExprs()
	program, places, e := eval.New(keyExprs, l.Node.Left.Columns()), l.newLocator(), l.newEmitter()
	right, readers := l.newRow(), make([]struct{ values, nulls planeReader }, len(l.columns))
	var stamps []vec.Stamp
	var present planeReader
	var found *vec.Vector
	read := func(keys *vec.Batch) (err error) {
		at := places.locate(keys, spanOf(keys.Cols...))
		if found = at.found; int(l.rows.Load()) < l.slots {
			if found, err = present.readFlags(l.present, at); err != nil {
				return err
			}
		}
		for c, own := range l.columns {
			if own.values != nil && err == nil {
				right[c], err = readers[c].values.read(own.values, at)
			}
			if own.nulls != nil && own.nulls.written.Load() && err == nil {
				var nulls *vec.Vector
				nulls, err = readers[c].nulls.read(own.nulls, at)
				right[c].Nulls = nulls.Bytes()
			}
		}
		return err
	}
	return func(_ context.Context, _ *pipe.Worker, b *vec.Batch, push pipe.Push) error {
		keys, err := program.Run(b)
		if err == nil && changed(&stamps, keys.Cols...) {
			err = read(keys)
		}
		if err != nil {
			return err
		}
		return e.emit(b, right, found, push)
	}
}
