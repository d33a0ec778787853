package window

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/order"
	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// spill writes out the tiles in memory, and some more.
func (s *store) spill(ctx context.Context, more ...*tile) error {
	s.mu.Lock()
	if s.pieces == nil {
		s.pieces = spill.NewParts(s.env, s.cut)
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

// distributor is the working memory of distribute.
type distributor struct {
	sync.Mutex
	flattener vec.Flattener
	splitter  spill.Splitter
	places    vec.Vector
}

// distribute divides a tile's rows by their partition, each with its place in the input.
func (s *store) distribute(t *tile) error {
	d := &s.distributor
	d.Lock()
	defer d.Unlock()
	b := *d.flattener.Flatten(&t.Batch)
	if !s.isPiece {
		order.Number(&d.places, t.first, b.Cells())
		b.Cols = append(slices.Clip(b.Cols), &d.places)
	}
	return d.splitter.Write(s.pieces, &b, pick(nil, b.Cols, s.partitionBy))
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
	for _, piece := range s.pieces.Written() {
		if err := s.newStore(s.cut.Deeper(), true, piece.Mixed).computePiece(ctx, piece.File); err != nil {
			return err
		}
	}
	return nil
}

// computePiece gives the restorer the rows of a file, with their results.
func (s *store) computePiece(ctx context.Context, file *spill.File) error {
	defer s.env.Then(s.close)
	err := s.env.Serially(func() error {
		return file.Gather(func(b *vec.Batch) error { return cmp.Or(s.add(ctx, b, 0), ctx.Err()) })
	})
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
