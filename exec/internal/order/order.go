// Package order sorts rows, or keeps the first few, in bounded memory.
//
// Each worker sorts what it is given into runs, which stay in memory while they
// fit. Runs are merged by cutting them all at one row, and radix sorting what lies
// before the cut: that is vectorized, stays in cache, and lets workers share a merge.
package order

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const who = "ORDER BY"

// sink is a sort. A stored row is the input's columns, then the keys that are
// not among them, then the row's place in the input, which is the last key.
type sink struct {
	env     *pipe.Env
	input   []*plan.Column
	exprs   []plan.Expr // of the stored columns, but for the last
	keys    []plan.SortKey
	keyCols []int // where each key is stored
	keep    int
	// share is the bytes that one worker sorts or merges in.
	share   int64
	workers []*collector

	mu    sync.Mutex
	runs  []table
	files [][]*spill.File // sorted runs, by how many merges made them
}

// New returns the operator for a Sort.
func New(node *plan.Sort, env *pipe.Env) pipe.Sink {
	s := &sink{
		env: env, input: node.Input.Columns(), keep: math.MaxInt,
		share:   env.Memory.Share(budget.SortBuffers) / int64(env.Threads),
		workers: make([]*collector, env.Threads),
	}
	if node.Keep != plan.NoLimit {
		s.keep = int(min(node.Keep, math.MaxInt))
	}
	s.exprs = plan.Exprs(s.input)
	for _, key := range node.Keys {
		at := slices.Index(s.exprs, key.Expr)
		if at < 0 {
			at, s.exprs = len(s.exprs), append(s.exprs, key.Expr)
		}
		s.keyCols = append(s.keyCols, at)
	}
	s.keys, s.keyCols = append(slices.Clone(node.Keys), plan.SortKey{}), append(s.keyCols, len(s.exprs))
	s.describe("")
	return s
}

func (s *sink) describe(suffix string) {
	if s.keep == math.MaxInt {
		s.env.Meter.SetStrategy("radix" + suffix)
	} else {
		s.env.Meter.SetStrategy(fmt.Sprintf("top %d%s", s.keep, suffix))
	}
}

// Consume implements pipe.Sink.
func (s *sink) Consume(ctx context.Context, w *pipe.Worker, b *vec.Batch) error {
	if s.keep == 0 {
		return nil
	}
	if s.workers[w.ID] == nil {
		s.workers[w.ID] = newCollector(s)
	}
	return s.workers[w.ID].consume(ctx, w, b)
}

// Finish implements pipe.Sink.
func (s *sink) Finish(context.Context) (pipe.Source, error) {
	return s.env.Finally(pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		busy := slices.DeleteFunc(s.workers, func(c *collector) bool { return c == nil })
		err := s.env.Share(ctx, len(busy), func(ctx context.Context, _ *pipe.Worker, i int) error {
			defer s.env.Then(busy[i].release)
			return busy[i].makeRun(ctx)
		})
		if s.workers = nil; err != nil {
			return err
		}
		if s.files != nil {
			offer(pipe.Partition{Run: s.emitSpilled})
			return nil
		}
		var result pipe.Source
		if err := s.env.Serially(func() (err error) { result, err = s.mergeHeld(ctx); return err }); err != nil {
			return err
		}
		return pipe.Forward(ctx, result, offer)
	}), s.Close), nil
}

// Close implements pipe.Sink.
func (s *sink) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	closeAll(slices.Concat(s.files...))
	s.workers, s.runs, s.files = nil, nil, nil
	s.env.Memory.ReleaseAll()
}

// Place numbers rows in the order of an operator's input, for one worker.
type Place struct{ next uint64 }

// placeBits is the bits that count the rows of one partition.
const placeBits = 36

// PlaceType is the type of a place.
func PlaceType() types.Type { return types.Of(types.Uint64) }

// Take returns the first of the numbers of the worker's next n rows.
func (p *Place) Take(w *pipe.Worker, n int) uint64 {
	first := max(p.next, uint64(w.Partition)<<placeBits)
	p.next = first + uint64(n)
	return first
}

// Number makes v hold n places, counting from first.
func Number(v *vec.Vector, first uint64, n int) {
	v.Reset(PlaceType(), n)
	places := vec.Values[uint64](v)
	for i := range places {
		places[i] = first + uint64(i)
	}
}
