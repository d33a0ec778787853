package robustness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/golden"
	"github.com/ravelsql/ravel/stats"
)

func inSmallBatches(t *testing.T) context.Context {
	return caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: smallBatches})
}

// Queries are cancelled as a partition starts or ends, or as they write to disk.
func TestCancellationAtManyPoints(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 3, MemoryLimit: tightLimit}).withSample()
	for _, sql := range streams() {
		want, err := e.rows(inSmallBatches(t), sql)
		must(t, err)
		for at, reached := int64(1), true; reached; at = after(at) {
			ctx, cancel := context.WithCancel(t.Context())
			var events atomic.Int64
			event := func(stats.Partition) {
				if events.Add(1) == at {
					cancel()
				}
			}
			ctx = ravel.WithHooks(ctx, stats.Hooks{PartitionStart: event, PartitionEnd: event})
			ctx = caller.WithKnobs(ctx, statement.Knobs{BatchCells: smallBatches, SpillFault: func() error { event(stats.Partition{}); return nil }})
			got, err := e.rows(ctx, sql)
			if cancel(); err != nil && !errors.Is(err, context.Canceled) || err == nil && len(got) != len(want) {
				t.Fatalf("%s, cancelled at event %d: got %d of %d rows, and the error %v", sql, at, len(got), len(want), err)
			}
			reached = events.Load() >= at
			e.checkClean(sql)
		}
	}
}

func TestEarlyRelease(t *testing.T) {
	for _, options := range []ravel.Options{{Threads: 1}, {Threads: 3, MemoryLimit: tightLimit}} {
		e := newEngine(t, options).withSample()
		for _, sql := range streams() {
			for _, records := range []int{0, 1, 20} {
				result, err := e.Query(inSmallBatches(t), sql)
				must(t, err)
				for i := 0; i < records && result.Next(); i++ {
				}
				result.Release()
				must(t, result.Err())
				e.checkClean(sql)
			}
		}
	}
}

func TestLimitStopsEveryKindOfInput(t *testing.T) {
	for _, options := range []ravel.Options{{Threads: 1}, {Threads: 4, MemoryLimit: tightLimit}} {
		e := newEngine(t, options).withSample()
		for _, sql := range streams() {
			for _, n := range []int{1, 5000} {
				limited := fmt.Sprintf("SELECT count(*) FROM (SELECT * FROM (%s) LIMIT %d)", sql, n)
				if got, err := e.rows(inSmallBatches(t), limited); err != nil || !slices.Equal(got, []string{fmt.Sprint(n)}) {
					t.Fatalf("%s: got %q and the error %v", limited, got, err)
				}
				e.checkClean(limited)
			}
		}
	}
}

// The shared plan would take years.
func TestLimitDoesNotWaitForASharedPlan(t *testing.T) {
	newEngine(t, ravel.Options{Threads: 2}).withSample().expect(`
		WITH s AS (SELECT max(i % 7) m FROM range(1000000000000000) t(i))
		SELECT v FROM g UNION ALL SELECT m FROM s UNION ALL SELECT m FROM s LIMIT 1 OFFSET 16000`, fmt.Sprint(scramble(16000)))
}

func TestResultsReadInTurnOnOneThread(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 1}).withSample()
	unread, err := e.Query(inSmallBatches(t), "SELECT * FROM g")
	must(t, err)
	defer unread.Release()
	var results []*ravel.Result
	for _, sql := range streams() {
		result, err := e.Query(inSmallBatches(t), sql)
		must(t, err)
		defer result.Release()
		results = append(results, result)
	}
	counts := make([]int64, len(results))
	for more := true; more; {
		more = false
		for i, result := range results {
			if result.Next() {
				more, counts[i] = true, counts[i]+result.RecordBatch().NumRows()
			}
			must(t, result.Err())
		}
	}
	const n = sampleCells
	if want := []int64{n, n, n, n + 7, n, 2*n + 1, 3 * n, 18000}; !slices.Equal(counts, want) {
		t.Errorf("got %d rows, want %d", counts, want)
	}
}

func TestClosingTheEngineEndsItsQueries(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 2})
	files := &faultyFS{files: os.DirFS(testdata), before: func() error { return nil }}
	must(t, e.Register(t.Context(), "air", "fixtures/classic/air.nc", ravel.WithFS(files)))
	e.expect("SELECT count(air) FROM air", "960")
	result, err := e.Query(t.Context(), "SELECT max(i % 7) FROM range(1000000000000000) t(i)")
	must(t, err)
	defer result.Release()
	must(t, e.Close())
	if rows, err := golden.Rows(result); len(rows) > 0 || !errors.Is(err, context.Canceled) || files.open.Load() != 0 {
		t.Errorf("got %q, the error %v and %d open files", rows, err, files.open.Load())
	}
}

// These operators are large enough for a cancelled query to leave work and files to its engine.
// Whenever the deadline falls, all is gone once that is closed.
func TestCancellationOfLargeOperators(t *testing.T) {
	const rows = "(SELECT i, i * 7919 % 400009 v FROM range(400000) t(i))"
	for _, c := range []struct {
		sql   string
		limit int64
	}{
		{"SELECT count(DISTINCT v) + median(i) FROM " + rows + " GROUP BY i // 2", 0},
		{"SELECT v FROM " + rows + " ORDER BY v", 0},
		{"SELECT v FROM " + rows + " ORDER BY v", 16 << 20},
		{"SELECT max(i) OVER (PARTITION BY v % 2 ORDER BY v ROWS 9 PRECEDING) FROM " + rows, 0},
		{"SELECT a.i FROM " + rows + " a JOIN " + rows + " b USING (v)", 0},
	} {
		for stop, ended := time.Millisecond, false; !ended; stop *= time.Duration(effort(2, 8)) {
			e := newEngine(t, ravel.Options{Threads: 2, MemoryLimit: c.limit})
			ctx, cancel := context.WithTimeout(t.Context(), stop)
			_, err := e.rows(ctx, "SELECT sum(n) FROM ("+c.sql+" LIMIT 1000000) t(n)")
			if cancel(); err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Fatalf("%s: got the error %v", c.sql, err)
			}
			ended = err == nil
			must(t, e.Close())
			e.checkClean(c.sql)
		}
	}
}

// A part of a query can be cancelled by its sibling before it hears of the deadline itself.
func TestDeadlineIsNotReportedAsCancellation(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 1, MemoryLimit: tightLimit})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	late := statement.Knobs{BatchCells: smallBatches, SpillFault: func() error { <-ctx.Done(); return context.Canceled }}
	_, err := e.rows(caller.WithKnobs(ctx, late), "SELECT i FROM range(1000000) t(i) ORDER BY i * 7919 % 400009")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got the error %v", err)
	}
}
