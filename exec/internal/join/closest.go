package join

import (
	"cmp"
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// sortByCloseness orders each group's rows for an ASOF join.
func (t *table) sortByCloseness(ctx context.Context) error {
	if t.starts == nil {
		t.starts = grid.AppendPositions[int32](nil, grid.Ranges{{Hi: t.rows + 1}})
		t.members = t.starts[:t.rows]
	}
	right, values := t.Node.Closest.Right, new(vec.Vector)
	values.Reset(right.ResultType(), 0)
	program, rows := eval.New([]plan.Expr{right}, t.Node.Right.Columns()), t.newRow()
	var expander vec.Expander
	for lo := 0; lo < t.rows; lo += t.Env.BatchCells {
		hi := min(lo+t.Env.BatchCells, t.rows)
		for c, col := range t.cols {
			if col != nil {
				rows[c].View(col, lo, hi)
			}
		}
		some, err := program.Run(vec.Table(hi-lo, rows...))
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		values.Append(expander.Over(some.Cols[0], some.Shape, vec.Flat))
	}
	t.ladder = keys.NewLadder(values, t.Node.Closest.Operator)
	return t.Env.Do(func() {
		for g := range len(t.starts) - 1 {
			t.ladder.Sort(t.members[t.starts[g]:t.starts[g+1]])
		}
	})
}

// searcher matches one worker's tiles with the closest rows of a table.
type searcher struct {
	*table
	*emitter
	program *eval.Program // of the keys, then the target
	finder  finder        // nil without keys
	stamps  []vec.Stamp

	// For each cell: its group, its candidate's place among the members, and that row or -1.
	groups, places, rows []int32
	right                []*vec.Vector
	found                *vec.Vector
	flags                vec.Vector
	targets, verdicts    vec.Expander
	live                 vec.Expander
}

func (t *table) newSearcher() pipe.Stage {
	exprs, _ := t.keyExprs()
	s := &searcher{table: t, emitter: t.newEmitter(), right: t.newRow()}
	s.program = eval.New(append(exprs, t.Node.Closest.Left), t.Node.Left.Columns())
	if t.index != nil {
		s.finder = t.index.newFinder()
	}
	return s.probe
}

func (s *searcher) probe(ctx context.Context, _ *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	values, err := s.program.Run(b)
	if err != nil {
		return err
	}
	if s.residual != nil {
		s.search(values, b.Shape.All())
		err = s.passOverFailing(ctx, b)
	} else if changed(&s.stamps, values.Cols...) {
		s.search(values, spanOf(values.Cols...))
	}
	if err != nil {
		return err
	}
	out := beside(&s.out, b, s.right...)
	if s.Node.Closest.Required && s.found != nil {
		if out = s.rest.Keep(out, s.found); out == nil {
			return nil
		}
	}
	return push(out)
}

// search gives each cell over dims its closest candidate.
func (s *searcher) search(values *vec.Batch, dims vec.Dims) {
	shape, last := values.Shape, len(values.Cols)-1
	cells := shape.Cells(dims)
	s.groups, s.places = vec.Resize(s.groups, cells), vec.Resize(s.places, cells)
	if s.finder != nil {
		vec.Broadcast(s.groups, s.finder.find(values.Cols[:last], shape), shape, spanOf(values.Cols[:last]...), dims)
	} else if clear(s.groups); s.table.rows == 0 {
		vec.Broadcast(s.groups, []int32{-1}, nil, 0, 0)
	}
	targets := s.targets.Over(values.Cols[last], shape, dims)
	for cell, group := range s.groups {
		lo, hi := s.group(group)
		s.places[cell] = lo + int32(s.ladder.Search(s.members[lo:hi], targets, cell))
	}
	s.take(dims)
}

// take fetches the candidates' values.
func (s *searcher) take(dims vec.Dims) {
	s.rows = vec.Resize(s.rows, len(s.places))
	for cell, place := range s.places {
		s.rows[cell] = -1
		if _, hi := s.group(s.groups[cell]); place < hi {
			s.rows[cell] = s.members[place]
		}
	}
	s.gather(s.right, s.rows, dims)
	s.found = flagMatches(&s.flags, s.rows, dims)
}

// passOverFailing moves each cell on to the closest candidate that meets the rest of the condition.
func (s *searcher) passOverFailing(ctx context.Context, b *vec.Batch) error {
	all := b.Shape.All()
	var live []uint8
	if b.Mask != nil {
		live = s.live.Over(b.Mask, b.Shape, all).Bytes()
	}
	for {
		pairs, err := s.test(b, s.right, s.found)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		moved := false
		for cell, holds := range s.verdicts.Over(s.matchedIn(pairs), b.Shape, all).Bytes() {
			if holds == 0 && s.rows[cell] >= 0 && (live == nil || live[cell] != 0) {
				s.places[cell], moved = s.places[cell]+1, true
			}
		}
		if !moved {
			return nil
		}
		s.take(all)
	}
}
