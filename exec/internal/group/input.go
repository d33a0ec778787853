package group

import (
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sparse is the share of a tile, as one in so many, below which its rows are copied out.
const sparse = 32

// input is one worker's view of the current batch.
type input struct {
	// tile has the positions on the dense axes and the other keys, then what each call takes.
	tile  *vec.Batch
	keys  []*vec.Vector
	feeds []feed
	order order

	node      *plan.Aggregate
	program   *eval.Program
	keyCount  int
	survivors vec.Flattener
	states    vec.Flattener
}

func newInput(node *plan.Aggregate, off shortcut.Set) *input {
	var exprs []plan.Expr
	for _, axis := range node.Dense {
		exprs = append(exprs, axis.Position)
	}
	for _, key := range node.HashedKeys() {
		exprs = append(exprs, node.Keys[key].Expr)
	}
	in := &input{node: node, keyCount: len(exprs), feeds: make([]feed, len(node.Calls))}
	for c, call := range node.Calls {
		in.feeds[c] = newFeed(call, node.Phase, off)
		if !node.Phase.TakesStates() {
			exprs = append(exprs, in.feeds[c].expressions()...)
		}
	}
	in.program = eval.New(append(exprs, node.StatesIn...), node.Input.Columns()).Without(off)
	return in
}

// read takes up a batch, and reports whether it has any rows.
func (in *input) read(w *pipe.Worker, b *vec.Batch) (hasRows bool, err error) {
	if b.Mask != nil {
		rows := vec.CountTrue(b.Mask.Bytes())
		if rows == 0 {
			return false, nil
		}
		if b.Mask.Len() == b.Cells() && rows*sparse < b.Mask.Len() {
			b = in.survivors.Flatten(b)
		}
	}
	err = in.evaluate(w, b)
	return err == nil, err
}

// evaluate takes up a batch in its own shape.
func (in *input) evaluate(w *pipe.Worker, b *vec.Batch) (err error) {
	if in.tile, err = in.program.Run(b); err != nil {
		return err
	}
	if in.node.Phase.TakesStates() {
		in.tile = in.states.Flatten(in.tile)
	}
	in.order.enter(w.Partition)
	in.keys = in.tile.Cols[:in.keyCount]
	cols := in.tile.Cols[in.keyCount:]
	for c := range in.feeds {
		cols = in.feeds[c].take(in.tile, cols)
	}
	return nil
}

// update adds the tile's rows to a call's accumulator.
func (in *input) update(c int, a aggregate.Accumulator, groups *placement) error {
	f := &in.feeds[c]
	if f.tile == nil {
		return nil
	}
	if in.node.Phase.TakesStates() {
		slots := groups.each(in.tile.Shape.Varying(vec.Flat))
		a.Merge(f.args, slots, in.order.take(len(slots)))
	} else {
		rows, dims := f.arrange(groups)
		if f.ordered {
			rows.First = in.order.take(rows.Len())
		}
		if !f.layers.update(a, rows, dims, groups) {
			a.Update(rows)
		}
	}
	if f.ordered && in.order.exhausted() {
		return fault.New(fault.ErrLimit, "%s has too many rows to keep track of their order", f.call.Name)
	}
	return nil
}

// rowBits is the part of a position that counts within a partition, whose number has the rest.
const rowBits = 36

// order hands out positions that ascend through the input, whichever workers run it.
type order struct {
	partition, used int64
}

func (o *order) enter(partition int) {
	if int64(partition) != o.partition {
		o.partition, o.used = int64(partition), 0
	}
}

// take returns the first of n positions.
func (o *order) take(n int) int64 {
	o.used += int64(n)
	return o.partition<<rowBits + o.used - int64(n)
}

func (o *order) exhausted() bool { return o.used>>rowBits != 0 || o.partition>>(63-rowBits) != 0 }
