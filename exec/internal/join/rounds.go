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

// joinInRounds joins a right side that hashing cannot split, as when its rows all have one key, or the join has none.
func (o *Operator) joinInRounds(ctx context.Context, left, right *spill.Part, offer func(pipe.Partition) bool) error {
	if left.Rows() == 0 && !o.Node.Kind.KeepsRight() {
		return nil
	}
	memory, words := o.Env.Memory, left.Rows()/64+1
	if err := memory.Reserve(8*words, "the join"); err != nil {
		return err
	}
	defer memory.Release(8 * words)
	round := *o
	round.rounds = &rounds{matched: make([]uint64, words)}
	portion, unread := round.newCollector(spill.Cut{}), right.Rows()
	return right.Each(func(b *vec.Batch) error {
		bytes := portion.bytesOf(b)
		if err := memory.Reserve(bytes, "the join"); err != nil {
			return err
		}
		portion.lanes[0].pieces = append(portion.lanes[0].pieces, piece{b.Clone(), 0, bytes})
		held := portion.reserved.Add(bytes)
		// The closest row may be in any portion, so an ASOF join takes just one.
		roomy := held < min(memory.Share(budget.JoinPortion), maxTableBytes/2) || o.Node.Closest != nil
		if unread -= int64(b.Cells()); unread > 0 && roomy {
			return nil
		}
		defer portion.reserved.Store(0)
		round.rounds.next, round.rounds.last = 0, unread == 0
		return round.joinInMemory(ctx, rowsOf(left), portion, offer)
	})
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
