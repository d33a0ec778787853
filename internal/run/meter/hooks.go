package meter

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/stats"
)

// call gives each set of hooks to a function, while no other hook runs.
func (q *Query) call(name string, each func(*stats.Hooks)) (err error) {
	if len(q.hooks) == 0 {
		return nil
	}
	defer q.step("", &q.inHooks)()
	q.hooking.Lock()
	defer q.hooking.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.ErrInternal, "a %s hook panicked: %v", name, cause)
		}
	}()
	for i := range q.hooks {
		each(&q.hooks[i])
	}
	return nil
}

// ReportsProgress reports whether anybody is told what Expect is.
func (q *Query) ReportsProgress() bool {
	return slices.ContainsFunc(q.hooks, func(h stats.Hooks) bool { return h.Progress != nil })
}

// Expect changes the number of chunks that the statement is expected to read.
func (q *Query) Expect(more float64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.chunksExpected += more
}

func (q *Query) progress() stats.Progress {
	q.mu.Lock()
	defer q.mu.Unlock()
	reads := q.partitions.totals.Reads
	done := reads.ChunksRead + reads.ChunksAbsent
	return stats.Progress{Elapsed: Now() - q.began, ChunksDone: done, ChunksExpected: max(done, Whole(q.chunksExpected)), BytesRead: reads.BytesRead}
}
