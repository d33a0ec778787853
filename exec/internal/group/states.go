package group

import (
	"context"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
)

// noCall stands for the rows of the groups themselves, rather than those of a DISTINCT call.
const noCall = -1

// states returns the result of a phase that gives states: a row for each group, then
// one for each distinct row of each DISTINCT call, in which the other calls' states are empty.
func (h *hashed) states(ctx context.Context) (pipe.Source, error) {
	writers := newPerWorker(h.env, func() *stateWriter {
		return &stateWriter{hashed: h, out: vec.Table(0, vec.Vectors(len(h.node.Columns()))...), empty: newAccumulators(h.node.Calls, 1)}
	})
	var sources []pipe.Source
	for i, rows := range append([]*grouping{h.groups}, h.distinct...) {
		if rows == nil {
			continue
		}
		source, err := rows.finish(ctx, func(w *pipe.Worker, t *table, groups []int32, push pipe.Push) error {
			return push(writers.of(w.ID).write(noCall+i, t, groups))
		})
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		for _, source := range sources {
			if err := pipe.Forward(ctx, source, offer); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

// stateWriter makes batches of keys and states, for one worker.
type stateWriter struct {
	*hashed
	out    *vec.Batch
	empty  accumulators // of one group that has no rows
	zeros  []int32
	keyRow []*vec.Vector
}

// write returns some groups of the table that belongs to a DISTINCT call, or to noCall.
func (s *stateWriter) write(owner int, t *table, groups []int32) *vec.Batch {
	n, keyCount := len(groups), len(s.node.Keys)
	s.out.Shape[0], s.zeros = n, vec.Resize(s.zeros, n)
	s.keyRow = append(s.keyRow[:0], s.out.Cols[:keyCount]...)
	rest := s.out.Cols[keyCount:]
	for c, call := range s.node.Calls {
		stateTypes := aggregate.StateTypes(call)
		states, args := rest[:len(stateTypes)], len(stateTypes)-1
		rest = rest[len(states):]
		switch {
		case c == owner:
			s.keyRow = append(s.keyRow, states[:args]...)
			states[args].Fill(types.BoolValue(true), n)
		case s.distinct[c] != nil:
			for i, state := range states {
				state.Fill(types.NullOf(stateTypes[i]), n)
			}
		case owner == noCall:
			t.states[c].Export(states, groups)
		default:
			s.empty[c].Export(states, s.zeros)
		}
	}
	t.keys.Gather(s.keyRow, groups)
	return s.out
}
