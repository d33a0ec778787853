package window

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/order"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// pieces is a store's rows on disk, split by the hash of their partition.
type pieces struct {
	bits int
	all  []piece

	mu        sync.Mutex
	flattener vec.Flattener
	taken     vec.Flattener
	places    vec.Vector
	hashes    []uint64
}

type piece struct {
	file  *spill.File
	hash  uint64 // of its first row
	mixed bool   // some row has another
	rows  []int32
}

// spill writes out the tiles in memory, and some more.
func (s *store) spill(ctx context.Context, more ...*tile) error {
	s.mu.Lock()
	if s.pieces == nil {
		// The files' buffers fit in the headroom that the store leaves.
		n := min(max(bits.Len64(uint64(s.memory.Share(budget.SpillBuffers)/spill.BufferBytes))-1, 2), 6)
		s.pieces = &pieces{bits: n, all: make([]piece, 1<<n)}
	}
	tiles := s.tiles
	s.tiles = nil
	s.mu.Unlock()
	if len(tiles) > 0 {
		defer s.memory.ReleaseAll()
	}
	for _, t := range append(tiles, more...) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.distribute(t); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) distribute(t *tile) (err error) {
	p := s.pieces
	p.mu.Lock()
	defer p.mu.Unlock()
	b := *p.flattener.Flatten(&t.Batch)
	n := b.Cells()
	if !s.isPiece() {
		order.Number(&p.places, t.first, n)
		b.Cols = append(slices.Clip(b.Cols), &p.places)
	}
	p.hashes = vec.Resize(p.hashes, n)
	keys.Hash(pick(nil, b.Cols, s.partitionBy), n, p.hashes)
	for row, hash := range p.hashes {
		to := &p.all[hash>>s.hashBits&(1<<p.bits-1)]
		if to.file == nil {
			if to.file, err = spill.Create(s.env); err != nil {
				return err
			}
			to.hash = hash
		}
		to.rows, to.mixed = append(to.rows, int32(row)), to.mixed || hash != to.hash
	}
	for i := range p.all {
		if to := &p.all[i]; len(to.rows) > 0 && err == nil {
			err, to.rows = to.file.Write(p.taken.Take(&b, to.rows)), to.rows[:0]
		}
	}
	return err
}

func (p *pieces) close() {
	if p != nil {
		for _, piece := range p.all {
			piece.file.Close()
		}
	}
}

// finishSpilled computes each piece, and sorts the rows back into the order of the input.
func (s *sink) finishSpilled(ctx context.Context) (pipe.Source, error) {
	place := &plan.Column{Type: order.PlaceType()}
	rows := &plan.Values{Out: append(s.node.Columns(), place)}
	env := *s.env
	env.Memory = s.env.Memory.Child()
	s.restorer = order.New(&plan.Sort{Unary: plan.Unary{Input: rows}, Keys: []plan.SortKey{{Expr: place}}, Keep: plan.NoLimit}, &env)
	if err := s.store.computePieces(ctx); err != nil {
		return nil, err
	}
	sorted, err := s.restorer.Finish(ctx)
	if err != nil {
		return nil, err
	}
	return pipe.Wrap(sorted, func(p pipe.Partition) pipe.Partition {
		run := p.Run
		p.Run = func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
			s.env.Meter.SetStrategy(s.strategy()) // in place of the sort's own
			return run(ctx, w, func(b *vec.Batch) error { return push(&vec.Batch{Shape: b.Shape, Cols: b.Cols[:len(b.Cols)-1]}) })
		}
		return p
	}), nil
}

func (s *store) computePieces(ctx context.Context) error {
	for _, piece := range s.pieces.all {
		if piece.file == nil {
			continue
		}
		if err := s.newStore(s.hashBits+s.pieces.bits, piece.mixed).computePiece(ctx, piece.file); err != nil {
			return err
		}
	}
	return nil
}

// computePiece gives the restorer the rows of a file, with their results.
func (s *store) computePiece(ctx context.Context, file *spill.File) error {
	defer s.env.Then(s.close)
	err := s.env.Serially(func() error { return s.load(ctx, file) })
	if file.Close(); err != nil {
		return err
	}
	result, err := s.finish(ctx)
	switch {
	case err != nil:
		return err
	case result == nil:
		return s.computePieces(ctx)
	default:
		return s.env.Drain(ctx, result, s.restorer.Consume)
	}
}

// load adds a file's rows, gathering its small batches into larger ones.
func (s *store) load(ctx context.Context, file *spill.File) error {
	cols, bytes := newVectors(len(s.exprs)+1), int64(0)
	flush := func() error {
		err := s.add(ctx, vec.Table(cols[0].Len(), cols...), 0)
		for _, col := range cols {
			col.Reset(col.Type, 0)
		}
		bytes = 0
		return err
	}
	left := file.Rows()
	return file.Each(func(b *vec.Batch) error {
		for c, col := range b.Cols {
			cols[c].Append(col)
			bytes += col.Footprint()
		}
		if left -= int64(b.Cells()); left == 0 || cols[0].Len() >= max(s.env.BatchCells, 1024) || bytes > s.memory.Share(budget.SpillBatch) {
			return cmp.Or(flush(), ctx.Err())
		}
		return nil
	})
}
