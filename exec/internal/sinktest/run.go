// Package sinktest feeds tiles to blocking operators, for their tests and benchmarks.
package sinktest

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/budget"
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

// Row is a value for each column.
type Row []types.Value

// NewEnv returns an environment for one operator.
func NewEnv(tb testing.TB, threads, batchCells int, limit int64) *pipe.Env {
	tb.Helper()
	return &pipe.Env{
		Threads: threads, BatchCells: batchCells, TempDir: tb.TempDir(), Memory: budget.New(limit).Child(),
		Meter: &meter.Operator{Lanes: make([]meter.Lane, threads)},
		Crew:  &pipe.Crew{Slots: make(chan struct{}, threads), Meter: new(meter.Query)},
	}
}

// Drain gives a sink some tiles, two to a partition, and passes on its output.
func Drain(ctx context.Context, env *pipe.Env, sink pipe.Sink, tiles []*vec.Batch, consume pipe.Consume) error {
	defer sink.Close()
	input := pipe.Parts((len(tiles)+1)/2, func(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
		for _, tile := range tiles[2*part : min(2*part+2, len(tiles))] {
			if err := push(tile); err != nil {
				return err
			}
		}
		return nil
	})
	return env.Crew.Drain(ctx, pipe.Block(input, env, sink), consume)
}

// Discard takes batches, and does nothing with them.
func Discard(context.Context, *pipe.Worker, *vec.Batch) error { return nil }

// Run returns a sink's rows in order, and checks the size of its batches.
func Run(tb testing.TB, env *pipe.Env, sink pipe.Sink, tiles []*vec.Batch) ([]Row, error) {
	tb.Helper()
	var mu sync.Mutex
	parts := map[int][]Row{}
	err := Drain(tb.Context(), env, sink, tiles, func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if b.Cells() == 0 || b.Cells() > env.BatchCells {
			tb.Errorf("a batch has %d cells, and the most is %d", b.Cells(), env.BatchCells)
		}
		mu.Lock()
		defer mu.Unlock()
		parts[w.Partition] = append(parts[w.Partition], Rows(b)...)
		return nil
	})
	if used := env.Memory.Used(); used != 0 {
		tb.Errorf("%d bytes are still reserved", used)
	}
	var rows []Row
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		rows = append(rows, parts[part]...)
	}
	return rows, err
}

// Rows returns the rows of some tiles.
func Rows(tiles ...*vec.Batch) []Row {
	var rows []Row
	for _, tile := range tiles {
		flat := new(vec.Flattener).Flatten(tile)
		for i := range flat.Cells() {
			row := make(Row, len(flat.Cols))
			for c, col := range flat.Cols {
				row[c] = col.Value(i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// Benchmark times a sink on the tiles of a Grid.
func Benchmark(b *testing.B, tiles []*vec.Batch, limit int64, newSink func(*pipe.Env) pipe.Sink) {
	b.Helper()
	rows := len(tiles) * tiles[0].Cells()
	b.SetBytes(4 * int64(rows))
	b.ReportAllocs()
	for b.Loop() {
		env := NewEnv(b, runtime.GOMAXPROCS(0), tiles[0].Cells(), limit)
		if err := Drain(b.Context(), env, newSink(env), tiles, Discard); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}
