package join

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// rounds remembers which left rows have had a match, while they are read again
// for each portion of the right. One worker at a time reads them, in order.
type rounds struct {
	matched []uint64 // a bit for each left row
	next    int      // the row that comes next in this round
	last    bool

	expander vec.Expander
	ever     vec.Vector
}

// joinInRounds joins a right side that hashing cannot split, as when its rows
// all have one key, or the join has none. The left's file may be nil.
func (o *Operator) joinInRounds(ctx context.Context, left, right *spill.File, offer func(pipe.Partition) bool) error {
	reader, err := right.Reader()
	if err != nil || left == nil && !o.Node.Kind.KeepsRight() {
		return err
	}
	var words int64
	if left != nil {
		words = left.Rows()/64 + 1
	}
	if err := o.Env.Memory.Reserve(8*words, "the join"); err != nil {
		return err
	}
	defer o.Env.Memory.Release(8 * words)
	round := *o
	round.rounds = &rounds{matched: make([]uint64, words)}
	for unread := right.Rows(); unread > 0; {
		rows := round.newCollector(maxSpillDepth)
		taken, err := rows.takePortion(reader)
		if err != nil {
			return err
		}
		unread -= taken
		round.rounds.next, round.rounds.last = 0, unread == 0
		if err := round.joinInMemory(ctx, rowsOf(left), rows, offer); err != nil {
			return err
		}
	}
	return nil
}

// takePortion collects at least one batch, and more while they have room. It returns the number of rows.
func (c *collector) takePortion(reader *spill.Reader) (rows int64, err error) {
	for memory := c.Env.Memory; c.reserved.Load() < min(memory.Share(budget.JoinPortion), maxTableBytes/2); {
		b, err := reader.Next()
		if b == nil {
			return rows, err
		}
		bytes := c.bytesOf(b)
		if err := memory.Reserve(bytes, "the join"); err != nil {
			return 0, err
		}
		c.reserved.Add(bytes)
		c.lanes[0].pieces, rows = append(c.lanes[0].pieces, piece{b.Clone(), 0, bytes}), rows+int64(b.Cells())
	}
	return rows, nil
}

// add notes which of the next left rows matched in this round, and returns which have in any.
func (r *rounds) add(kind plan.JoinKind, left *vec.Batch, matched *vec.Vector) (*vec.Vector, error) {
	r.ever.Reset(types.Of(types.Bool), left.Cells())
	r.ever.Dims = vec.Flat
	ever := r.ever.Bytes()
	for i, now := range r.expander.Over(matched, left.Shape, vec.Flat).Bytes() {
		word, bit := &r.matched[r.next/64], r.next%64
		before := uint8(*word >> bit & 1)
		if kind == plan.Single && now&before != 0 {
			return nil, ErrSecondRow
		}
		*word, ever[i], r.next = *word|uint64(now)<<bit, now|before, r.next+1
	}
	return &r.ever, nil
}
