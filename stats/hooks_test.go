package stats_test

import (
	"context"
	"errors"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/stats"
)

func TestHooksSeeEveryPartition(t *testing.T) {
	var started, ended, chunks, outer int64 // hooks are called one at a time
	var last stats.Progress
	var done *stats.Profile
	ctx := ravel.WithHooks(t.Context(), stats.Hooks{PartitionEnd: func(stats.Partition) { outer++ }})
	ctx = ravel.WithHooks(ctx, stats.Hooks{
		PartitionStart: func(stats.Partition) { started++ },
		PartitionEnd:   func(p stats.Partition) { ended, chunks = ended+1, chunks+p.ChunksRead },
		Progress: func(p stats.Progress) {
			if p.ChunksDone < last.ChunksDone || p.ChunksExpected != 12 {
				t.Errorf("progress went from %+v to %+v", last, p)
			}
			last = p
		},
		Done: func(p *stats.Profile) { done = p },
	})
	p, err := run(ctx, newEngine(t, rawStore(t)), "SELECT AVG(v) FROM s WHERE t >= 4")
	check(t, err)
	equal(t, "partitions started and ended", [3]int64{started, ended, outer}, [3]int64{p.Spread.Count, p.Spread.Count, p.Spread.Count})
	equal(t, "chunks", chunks, 12)
	equal(t, "the last progress", [2]int64{last.ChunksDone, last.BytesRead}, [2]int64{12, 12 * chunkBytes})
	equal(t, "the profile", done, p)
}

func TestPanicInAHookIsTheError(t *testing.T) {
	engine := newEngine(t, rawStore(t))
	for _, hooks := range []stats.Hooks{
		{PartitionStart: func(stats.Partition) { panic("oops") }},
		{PartitionEnd: func(stats.Partition) { panic("oops") }},
		{Progress: func(stats.Progress) { panic("oops") }},
		{Done: func(*stats.Profile) { panic("oops") }},
	} {
		for _, sql := range []string{"SELECT AVG(v) FROM s", "SELECT v FROM s LIMIT 1", "EXPLAIN ANALYZE SELECT 1"} {
			_, err := run(ravel.WithHooks(t.Context(), hooks), engine, sql)
			if !errors.Is(err, ravel.ErrInternal) || !strings.Contains(err.Error(), "hook panicked: oops") {
				t.Errorf("%s with %+v: %v", sql, hooks, err)
			}
		}
	}
	equal(t, "chunks read afterwards", profileOf(t, engine, "SELECT AVG(v) FROM s").ChunksRead, steps)
}

func TestProfileOfAFailedQuery(t *testing.T) {
	store := rawStore(t)
	store["s/v/15.0.0"].Data = []byte("short")
	p, err := run(t.Context(), newEngine(t, store), "SELECT AVG(v) FROM s")
	if !errors.Is(err, ravel.ErrCorrupt) || p.Error != err.Error() || p.ChunksRead == 0 || p.ChunksRead >= steps {
		t.Errorf("%v\n%s", err, p)
	}
}

func TestProfileOfAQueryThatNeverRan(t *testing.T) {
	var p *stats.Profile
	ctx := ravel.WithHooks(t.Context(), stats.Hooks{Done: func(done *stats.Profile) { p = done }})
	_, err := run(ctx, newEngine(t, rawStore(t)), "SELECT nothing FROM s")
	if !errors.Is(err, ravel.ErrQuery) || p == nil || p.Error != err.Error() || !strings.Contains(p.String(), "Failed") {
		t.Errorf("%v\n%s", err, p)
	}
}

func TestProfileOfACancelledQuery(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = ravel.WithHooks(ctx, stats.Hooks{PartitionEnd: func(stats.Partition) { cancel() }})
	p, err := run(ctx, newEngine(t, rawStore(t)), "SELECT AVG(v) FROM s")
	if !errors.Is(err, context.Canceled) || p.ChunksRead == 0 || p.ChunksRead >= steps {
		t.Errorf("%v\n%s", err, p)
	}
}

func TestWorkersCarryLabels(t *testing.T) {
	engine := newEngine(t, rawStore(t))
	var stacks strings.Builder
	addIdentity(t, engine, "look", sync.OnceFunc(func() { _ = pprof.Lookup("goroutine").WriteTo(&stacks, 1) }))
	_, err := run(pprof.WithLabels(t.Context(), pprof.Labels("tenant", "a")), engine, "SELECT AVG(look(v)) FROM s")
	check(t, err)
	const want = `{"ravel.operator":"Scan s: v", "ravel.query":"SELECT AVG(look(v)) FROM s", "tenant":"a"}`
	if !strings.Contains(stacks.String(), want) {
		t.Errorf("no goroutine has %s:\n%s", want, &stacks)
	}
}
