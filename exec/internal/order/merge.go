package order

import (
	"context"
	"sort"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// samplesPerBatch is how finely runs are sampled to find where to cut them.
const samplesPerBatch = 128

// hold keeps a run in memory, if there is room and none has been spilled.
func (s *sink) hold(run table) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	memory, size := s.env.Memory, run.bytes()
	if s.files != nil || memory.Used()+size > memory.Share(budget.SortRuns) || !memory.TryReserve(size) {
		return false
	}
	s.runs = append(s.runs, run)
	return true
}

// through returns how many of a sorted run's rows do not sort after a given row. Both are keys only.
func (s *sink) through(run, bounds table, bound int) int {
	return sort.Search(run.len(), func(i int) bool { return sortkey.Compare(s.keys, run, i, bounds, bound) > 0 })
}

// mergeHeld returns the rows of the runs in memory, as partitions that each lie between two cuts.
func (s *sink) mergeHeld(ctx context.Context) (pipe.Source, error) {
	runKeys := make([]table, len(s.runs))
	for r, run := range s.runs {
		runKeys[r] = s.keysOf(nil, run)
	}
	cuts, err := s.chooseCuts(ctx)
	if err != nil {
		return nil, err
	}
	mergers := make([]*merger, s.env.Threads)
	return pipe.Parts(cuts.len()+1, func(ctx context.Context, w *pipe.Worker, part int, push pipe.Push) error {
		if mergers[w.ID] == nil {
			mergers[w.ID] = s.newMerger()
		}
		m := mergers[w.ID]
		m.wanted = s.keep
		for r, run := range s.runs {
			lo, hi := 0, run.len()
			if part > 0 {
				lo = s.through(runKeys[r], cuts, part-1)
			}
			if part < cuts.len() {
				hi = s.through(runKeys[r], cuts, part)
			}
			m.wanted -= lo
			m.take(run, lo, hi)
		}
		return m.flush(ctx, s.env.BatchCells, len(s.input), push)
	}), nil
}

// chooseCuts returns the keys of rows that split the result into parts of a few batches.
func (s *sink) chooseCuts(ctx context.Context) (table, error) {
	stride := max(1, s.env.BatchCells/samplesPerBatch)
	samples, picked := s.newBuffer(), s.newTable()
	var rows []int32
	for _, run := range s.runs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rows = rows[:0]
		for row := stride - 1; row < run.len(); row += stride {
			rows = append(rows, int32(row))
		}
		picked.gather(run, rows)
		samples.add(picked, 0, len(rows))
	}
	order, err := samples.sort(ctx, samples.rows.len(), true)
	// Each run can add a stride to a part, so a part has at least as many samples as there are runs.
	every := max(2*samplesPerBatch, len(s.runs))
	rows = rows[:0]
	for i := every; i < len(order); i += every {
		rows = append(rows, order[i])
	}
	if len(rows) > 0 {
		picked.gather(samples.rows, rows)
	} else {
		picked.empty()
	}
	return s.keysOf(nil, picked), err
}

// merger sorts pieces of runs into one.
type merger struct {
	*buffer
	pieces int
	wanted int // rows that still matter
	out    table
	batch  vec.Batch
}

func (s *sink) newMerger() *merger {
	return &merger{buffer: s.newBuffer(), out: s.newTable(), wanted: s.keep}
}

func (m *merger) take(run table, lo, hi int) {
	if lo < hi && m.wanted > 0 {
		m.add(run, lo, hi)
		m.pieces++
	}
}

// flush pushes the first columns of the rows taken, in order, so many rows at a time.
func (m *merger) flush(ctx context.Context, step, columns int, push pipe.Push) error {
	defer m.rows.empty()
	pieces, n := m.pieces, min(m.rows.len(), m.wanted)
	if m.pieces = 0; n <= 0 {
		return nil
	}
	m.wanted -= n
	var order []int32
	if pieces > 1 {
		var err error
		if order, err = m.sort(ctx, n, true); err != nil {
			return err
		}
	}
	out := m.out[:columns]
	for lo := 0; lo < n; lo += step {
		hi := min(lo+step, n)
		if order == nil {
			out.view(m.rows, lo, hi)
		} else {
			out.gather(m.rows, order[lo:hi])
		}
		m.batch.Shape, m.batch.Cols = append(m.batch.Shape[:0], hi-lo), out
		if err := push(&m.batch); err != nil {
			return err
		}
	}
	return nil
}
