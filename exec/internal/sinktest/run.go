// Package sinktest feeds tiles to blocking operators, for their tests and benchmarks.
package sinktest

import (
	"context"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// Row is a value for each column.
type Row = []types.Value

// NewEnv returns an environment for one operator.
func NewEnv(tb testing.TB, threads, batchCells int, limit int64) *pipe.Env {
	tb.Helper()
	return &pipe.Env{
		Threads: threads, BatchCells: batchCells, State: &statement.State{TempDir: tb.TempDir()}, Memory: budget.New(limit).Child(),
		Meter: &meter.Operator{Lanes: make([]meter.Lane, threads)},
		Crew:  &pipe.Crew{Slots: make(chan struct{}, threads), Meter: new(meter.Query)},
	}
}

// Source offers some tiles, two to a partition.
func Source(tiles []*vec.Batch) pipe.Source {
	return pipe.Parts((len(tiles)+1)/2, func(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
		for _, tile := range tiles[2*part : min(2*part+2, len(tiles))] {
			if err := push(tile); err != nil {
				return err
			}
		}
		return nil
	})
}

// Drain gives a sink its input, passes on its output, and checks that it leaves nothing behind.
func Drain(ctx context.Context, tb testing.TB, env *pipe.Env, sink pipe.Sink, input pipe.Source, consume pipe.Consume) error {
	tb.Helper()
	err := env.Crew.Drain(ctx, pipe.Block(input, env, sink), consume)
	sink.Close()
	if files, _ := os.ReadDir(env.TempDir); len(files) > 0 || env.Memory.Used() != 0 {
		tb.Errorf("%d temporary files are left, and %d bytes are still reserved", len(files), env.Memory.Used())
	}
	return err
}

// Discard takes batches, and does nothing with them.
func Discard(context.Context, *pipe.Worker, *vec.Batch) error { return nil }

// collect returns copies of a sink's batches in order, and checks their size.
func collect(tb testing.TB, env *pipe.Env, sink pipe.Sink, tiles []*vec.Batch) ([]*vec.Batch, error) {
	tb.Helper()
	var mu sync.Mutex
	parts := map[int][]*vec.Batch{}
	err := Drain(tb.Context(), tb, env, sink, Source(tiles), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		if b.Cells() == 0 || b.Cells() > env.BatchCells {
			tb.Errorf("a batch has %d cells, and the most is %d", b.Cells(), env.BatchCells)
		}
		mu.Lock()
		defer mu.Unlock()
		parts[w.Partition] = append(parts[w.Partition], cloneWithText(b))
		return nil
	})
	var batches []*vec.Batch
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		batches = append(batches, parts[part]...)
	}
	return batches, err
}

// cloneWithText is for the states of an aggregate, whose text may be its own memory.
func cloneWithText(b *vec.Batch) *vec.Batch {
	b = b.Clone()
	for _, col := range b.Cols {
		texts := vec.Values[string](col)
		for i, text := range texts {
			texts[i] = strings.Clone(text)
		}
	}
	return b
}

// Collect returns the batches of a sink that must not fail.
func Collect(tb testing.TB, env *pipe.Env, sink pipe.Sink, tiles []*vec.Batch) []*vec.Batch {
	tb.Helper()
	batches, err := collect(tb, env, sink, tiles)
	if err != nil {
		tb.Fatal(err)
	}
	return batches
}

// Run returns a sink's rows.
func Run(tb testing.TB, env *pipe.Env, sink pipe.Sink, tiles []*vec.Batch) ([]Row, error) {
	tb.Helper()
	batches, err := collect(tb, env, sink, tiles)
	return Rows(batches...), err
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
		if err := Drain(b.Context(), b, env, newSink(env), Source(tiles), Discard); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
}
