package chunks

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// gated returns a remote array with a chunk to a row, whose reads wait until the gate is closed.
func gated(chunks, width, gap int) (f *fake, gate chan struct{}) {
	gate = make(chan struct{})
	return &fake{shape: []int{chunks, width}, chunk: []int{1, width}, gap: gap, isRemote: true, beforeRead: func(ctx context.Context) error {
		select {
		case <-gate:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}}, gate
}

func TestReadAheadFillsTheRequestsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, gate := gated(100, 10, mergeGap+1)
		v, s, clock := f.variable(t), newSession(t, plenty), new(meter.Clock)
		for row := 0; row < 100; row += 2 {
			done, err := s.ReadAhead(t.Context(), []grid.Want{{Variable: v, Box: rows(row, row+2, 10)}})
			must(t, err)
			defer done()
		}
		if synctest.Wait(); f.reads.Load() != requestsInFlight {
			t.Errorf("%d requests are in flight", f.reads.Load())
		}
		close(gate)
		r := s.NewReader(v, grid.Once, clock)
		defer r.Close()
		must(t, r.Read(t.Context(), rows(0, 100, 10), new(vec.Vector)))
		if f.reads.Load() != 100 || clock.BytesRead != 4000 || clock.ChunksRead != 100 {
			t.Errorf("%d requests, and counted %+v", f.reads.Load(), clock.Counts)
		}
	})
}

func TestReadFetchesSideBySideAndMergesNearRanges(t *testing.T) {
	for gap, want := range map[int]int64{100: 1, mergeGap + 1: 9} {
		synctest.Test(t, func(t *testing.T) {
			f, gate := gated(9, 10, gap)
			go func() {
				if synctest.Wait(); f.reads.Load() != want {
					t.Errorf("with gaps of %d, %d requests are in flight, want %d", gap, f.reads.Load(), want)
				}
				close(gate)
			}()
			r := newSession(t, plenty).NewReader(f.variable(t), grid.Once, nil)
			defer r.Close()
			must(t, r.Read(t.Context(), rows(0, 9, 10), new(vec.Vector)))
		})
	}
}

func TestReadAheadWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, _ := gated(3, 10_000, 0) // the session's end must cancel its requests
		v, s := f.variable(t), newSession(t, 4*100_000)
		ahead := func(ctx context.Context, row int) (func(), error) {
			return s.ReadAhead(ctx, []grid.Want{{Variable: v, Box: rows(row, row+1, 1)}})
		}
		first, err := ahead(t.Context(), 0)
		must(t, err)
		_, err = ahead(t.Context(), 1)
		must(t, err)

		ctx, cancel := context.WithCancel(t.Context())
		go func() { synctest.Wait(); cancel() }()
		if _, err := ahead(ctx, 2); !errors.Is(err, context.Canceled) {
			t.Errorf("a third chunk did not wait: %v", err)
		}
		go func() { synctest.Wait(); first() }()
		_, err = ahead(t.Context(), 2)
		must(t, err)
	})
}

func TestWindowGrowsOnlyWhenAReaderWaitsForALateChunk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, _ := gated(leastPartitions+2, 10_000, 0)
		v, s := f.variable(t), newSession(t, plenty)
		s.fetcher.window = 100_000
		var done []func()
		go func() {
			for row := range leastPartitions + 1 {
				finish, _ := s.ReadAhead(t.Context(), []grid.Want{{Variable: v, Box: rows(row, row+1, 1)}})
				done = append(done, finish)
			}
		}()
		waitFor := func(row int) {
			ctx, cancel := context.WithCancel(t.Context())
			go func() { synctest.Wait(); cancel() }()
			r := s.NewReader(v, grid.Once, nil)
			defer r.Close()
			_ = r.Read(ctx, rows(row, row+1, 1), new(vec.Vector))
		}
		if waitFor(0); len(done) != leastPartitions || s.fetcher.window != 100_000 {
			t.Fatalf("%d partitions read ahead, in a window of %d", len(done), s.fetcher.window)
		}
		done[0]()
		synctest.Wait()
		if waitFor(leastPartitions); s.fetcher.window <= 100_000 {
			t.Errorf("the window is still %d", s.fetcher.window)
		}
	})
}

func TestReadAheadIsFreeForLocalFiles(t *testing.T) {
	f := &fake{shape: []int{2, 2}, chunk: []int{1, 2}}
	wants, s := []grid.Want{{Variable: f.variable(t), Box: rows(0, 2, 2)}}, newSession(t, plenty)
	allocations := testing.AllocsPerRun(2, func() {
		done, err := s.ReadAhead(t.Context(), wants)
		must(t, err)
		done()
	})
	if allocations != 0 || f.reads.Load() != 0 {
		t.Errorf("%v allocations and %d reads", allocations, f.reads.Load())
	}
}

func TestPanicInAFetchIsTheReadersError(t *testing.T) {
	f := &fake{shape: []int{1, 1}, chunk: []int{1, 1}, isRemote: true, beforeRead: func(context.Context) error { panic("bug") }}
	err := newSession(t, plenty).NewReader(f.variable(t), grid.Once, nil).Read(t.Context(), rows(0, 1, 1), new(vec.Vector))
	if !errors.Is(err, fault.ErrInternal) {
		t.Errorf("got %v", err)
	}
}
