package ravel_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

func ExampleLazy() {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	products := ravel.Lazy[int64]{
		Chunks: [][]int{{100}, {100}},
		Read: func(_ context.Context, box ravel.Box) (cells []int64, err error) {
			fmt.Println("reading from", box.Start)
			for i := range box.Shape[0] {
				for j := range box.Shape[1] {
					cells = append(cells, int64((box.Start[0]+i)*(box.Start[1]+j)))
				}
			}
			return cells, nil
		},
	}
	err := engine.RegisterGrid("times", ravel.Variable{Name: "product", Dims: []string{"a", "b"}, Shape: []int{10_000, 10_000}, Values: products})
	if err != nil {
		log.Fatal(err)
	}
	show(engine, "SELECT product FROM times WHERE a = 1234 AND b = 5678")
	// Output:
	// reading from [1200 5600]
	// 7006652
}

// counted returns 100y + x in each cell of a box.
func counted(_ context.Context, box ravel.Box) (cells []int32, err error) {
	for y := range box.Shape[0] {
		for x := range box.Shape[1] {
			cells = append(cells, int32(100*(box.Start[0]+y)+box.Start[1]+x))
		}
	}
	return cells, nil
}

func withLazy(t *testing.T, options ravel.Options, shape []int, values any) *ravel.Engine {
	t.Helper()
	engine := ravel.New(options)
	t.Cleanup(func() { _ = engine.Close() })
	if err := engine.RegisterGrid("d", ravel.Variable{Name: "v", Dims: []string{"y", "x"}[:len(shape)], Shape: shape, Values: values}); err != nil {
		t.Fatal(err)
	}
	return engine
}

func wantRows(t *testing.T, engine *ravel.Engine, sql string, want ...string) {
	t.Helper()
	if got, err := enginetest.Rows(t.Context(), engine, sql); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %v, %v; want %v", sql, got, err, want)
	}
}

func TestLazyCellsAreRightInAnyChunksAndGoBack(t *testing.T) {
	for _, chunks := range [][][]int{nil, {{1}, {1}}, {{4}, {3}}, {{2, 5, 1}, {4, 4, 2}}, {{3, 9}, {99}}} {
		var lent atomic.Int64
		engine := withLazy(t, ravel.Options{Threads: 3}, []int{11, 10}, ravel.Lazy[int32]{
			Chunks: chunks,
			Read: func(ctx context.Context, box ravel.Box) ([]int32, error) {
				lent.Add(1)
				return counted(ctx, box)
			},
			Release: func(cells []int32) {
				clear(cells)
				lent.Add(-1)
			},
		})
		wantRows(t, engine, "SELECT count(*) FROM d WHERE v = 100 * y + x", "110")
		wantRows(t, engine, "SELECT count(*) FROM d a JOIN d b ON b.y = a.x AND b.x = a.y WHERE b.v = 100 * a.x + a.y AND a.v >= 0", "100")
		wantRows(t, engine, "SELECT v FROM d WHERE y > 0 LIMIT 1", "100")
		if lent.Load() != 0 {
			t.Errorf("in chunks of %v, %d slices were not released", chunks, lent.Load())
		}
	}
}

func TestLazyCellsOfOtherTypes(t *testing.T) {
	noon := time.Date(2020, 2, 29, 12, 0, 0, 0, time.UTC)
	for want, values := range map[string]any{
		"é":                   always("é"),
		"true":                always(true),
		"2020-02-29 12:00:00": always(noon),
		"90s":                 always(90 * time.Second),
	} {
		wantRows(t, withLazy(t, ravel.Options{}, nil, values), "SELECT v FROM d", want)
	}
}

func always[T any](cell T) *ravel.Lazy[T] {
	return &ravel.Lazy[T]{Read: func(context.Context, ravel.Box) ([]T, error) { return []T{cell}, nil }}
}

func TestLazyCellsAndAxesAreReadAnewByEachStatement(t *testing.T) {
	var now atomic.Int64
	clock := ravel.Lazy[int64]{Read: func(context.Context, ravel.Box) ([]int64, error) { return []int64{now.Load()}, nil }}
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	err := engine.RegisterDataset("d", ravel.Dataset{
		Variables:  []ravel.Variable{{Name: "x", Dims: []string{"x"}, Shape: []int{1}, Values: clock}, {Name: "v", Dims: []string{"x"}, Shape: []int{1}, Values: clock}},
		TableNames: map[string]string{"x": "line"},
	})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, engine, "SELECT x, v FROM d.line", "0 | 0")
	now.Store(7)
	wantRows(t, engine, "SELECT x, v FROM d.line", "7 | 7")
}

func TestLazyChunksAreReadSideBySideOnOneThread(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(4)
	engine := withLazy(t, ravel.Options{Threads: 1}, []int{4, 2}, ravel.Lazy[int32]{
		Chunks: [][]int{{1}, {2}},
		Read: func(ctx context.Context, box ravel.Box) ([]int32, error) {
			arrived.Done()
			arrived.Wait()
			return counted(ctx, box)
		},
	})
	wantRows(t, engine, "SELECT sum(v) FROM d", "1204")
}

func TestALazyVariablesFaultIsTheQuerysError(t *testing.T) {
	errGone := errors.New("gone")
	for want, read := range map[error]func(context.Context, ravel.Box) ([]int32, error){
		errGone:           func(context.Context, ravel.Box) ([]int32, error) { return nil, errGone },
		ravel.ErrIO:       func(context.Context, ravel.Box) ([]int32, error) { return nil, context.Canceled },
		ravel.ErrInternal: func(context.Context, ravel.Box) ([]int32, error) { panic("oops") },
		ravel.ErrValue:    func(context.Context, ravel.Box) ([]int32, error) { return []int32{1}, nil },
	} {
		engine := withLazy(t, ravel.Options{}, []int{2, 3}, ravel.Lazy[int32]{Read: read})
		_, err := enginetest.Rows(t.Context(), engine, "SELECT sum(v) FROM d")
		if !errors.Is(err, want) || !strings.Contains(err.Error(), "d: variable v, chunk [0:2, 0:3]") {
			t.Errorf("got %v, want %v", err, want)
		}
		wantRows(t, engine, "SELECT count(*) FROM d", "6")
	}
}

func TestCancellingReachesALazyVariable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	engine := withLazy(t, ravel.Options{}, []int{2, 3}, ravel.Lazy[int32]{Read: func(ctx context.Context, _ ravel.Box) ([]int32, error) {
		cancel()
		<-ctx.Done()
		return nil, errors.New("stopped")
	}})
	if _, err := enginetest.Rows(ctx, engine, "SELECT sum(v) FROM d"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLazyChunksKeepToTheMemoryLimit(t *testing.T) {
	const limit = 16 << 20
	var held atomic.Int64
	values := ravel.Lazy[uint8]{
		Chunks: [][]int{{1}, {1 << 20}},
		Read: func(context.Context, ravel.Box) ([]uint8, error) {
			if held.Add(1<<20) > limit {
				return nil, errors.New("too much is held")
			}
			return make([]uint8, 1<<20), nil
		},
		Release: func([]uint8) { held.Add(-1 << 20) },
	}
	wantRows(t, withLazy(t, ravel.Options{MemoryLimit: limit, Threads: 2}, []int{64, 1 << 20}, values), "SELECT max(v) FROM d", "0")
	values.Chunks = [][]int{{64}, {1 << 20}}
	_, err := enginetest.Rows(t.Context(), withLazy(t, ravel.Options{MemoryLimit: limit}, []int{64, 1 << 20}, values), "SELECT max(v) FROM d")
	if !errors.Is(err, ravel.ErrMemory) {
		t.Errorf("one chunk of 64 MB: got %v", err)
	}
}

func TestBadLazyVariables(t *testing.T) {
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	for want, values := range map[string]any{
		"has no Read":        ravel.Lazy[int32]{},
		"but chunks along 2": ravel.Lazy[int32]{Read: counted, Chunks: [][]int{{1}, {1}}},
		"at least 1":         ravel.Lazy[int32]{Read: counted, Chunks: [][]int{{2, 0}}},
		"[]complex64":        always(complex64(1)),
	} {
		if err := engine.RegisterGrid("d", ravel.Variable{Name: "v", Dims: []string{"x"}, Shape: []int{4}, Values: values}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFewQuickChunksAreReadAhead(t *testing.T) {
	var held atomic.Int64
	values := ravel.Lazy[uint8]{
		Chunks: [][]int{{1}, {4 << 20}},
		Quick:  true,
		Read: func(context.Context, ravel.Box) ([]uint8, error) {
			if held.Add(1) > 12 { // the widest window, and some that are on their way back
				return nil, errors.New("too many are held")
			}
			return make([]uint8, 4<<20), nil
		},
		Release: func([]uint8) { held.Add(-1) },
	}
	wantRows(t, withLazy(t, ravel.Options{Threads: 2}, []int{40, 4 << 20}, values), "SELECT max(v) FROM d", "0")
}
