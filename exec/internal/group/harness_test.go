package group

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/aggregate"
	"github.com/ravelsql/ravel/internal/budget"
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

func newEnv(tb testing.TB, threads, batchCells int, limit int64) *pipe.Env {
	tb.Helper()
	return &pipe.Env{
		Threads: threads, BatchCells: batchCells, TempDir: tb.TempDir(), Memory: budget.New(limit).Child(),
		Meter: &meter.Operator{Lanes: make([]meter.Lane, threads)},
		Crew:  &pipe.Crew{Slots: make(chan struct{}, threads), Meter: new(meter.Query)},
	}
}

func newColumn(kind types.Kind) *plan.Column { return &plan.Column{Type: types.Of(kind)} }

func newNode(columns, keys []*plan.Column, calls ...*plan.AggCall) *plan.Aggregate {
	scan := new(plan.Scan)
	for _, column := range columns {
		scan.Reads = append(scan.Reads, plan.Read{Column: column})
	}
	node := &plan.Aggregate{Unary: plan.Unary{Input: scan}, Calls: calls}
	for _, key := range keys {
		node.Keys = append(node.Keys, plan.Named{Column: &plan.Column{Type: key.Type}, Expr: key})
	}
	return node
}

func bind(tb testing.TB, name string, args ...plan.Expr) *plan.AggCall {
	tb.Helper()
	call, err := aggregate.Bind(name, args)
	if err != nil {
		tb.Fatal(err)
	}
	return call
}

// sourceOf has a partition for each two batches.
func sourceOf(batches []*vec.Batch) pipe.Source {
	return pipe.Parts((len(batches)+1)/2, func(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
		for _, b := range batches[2*part : min(2*part+2, len(batches))] {
			if err := push(b); err != nil {
				return err
			}
		}
		return nil
	})
}

func run(tb testing.TB, node *plan.Aggregate, env *pipe.Env, input pipe.Source, consume pipe.Consume) error {
	tb.Helper()
	sink := New(node, env)
	err := env.Crew.Drain(tb.Context(), pipe.Block(input, env, sink), consume)
	sink.Close()
	if left, _ := os.ReadDir(env.TempDir); len(left) > 0 {
		tb.Errorf("%d temporary files are left", len(left))
	}
	return err
}

// collect returns copies of the result's batches, in order.
func collect(tb testing.TB, node *plan.Aggregate, env *pipe.Env, input []*vec.Batch) ([]*vec.Batch, error) {
	tb.Helper()
	var mu sync.Mutex
	var parts [][]*vec.Batch
	err := run(tb, node, env, sourceOf(input), func(_ context.Context, w *pipe.Worker, b *vec.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for len(parts) <= w.Partition {
			parts = append(parts, nil)
		}
		parts[w.Partition] = append(parts[w.Partition], cloneBatch(b))
		return nil
	})
	return slices.Concat(parts...), err
}

func mustCollect(tb testing.TB, node *plan.Aggregate, env *pipe.Env, input ...*vec.Batch) []*vec.Batch {
	tb.Helper()
	result, err := collect(tb, node, env, input)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func cloneBatch(b *vec.Batch) *vec.Batch {
	clone := &vec.Batch{Shape: slices.Clone(b.Shape)}
	for _, col := range b.Cols {
		col = col.Clone()
		for i, text := range vec.Values[string](col) {
			vec.Values[string](col)[i] = strings.Clone(text)
		}
		clone.Cols = append(clone.Cols, col)
	}
	if b.Mask != nil {
		clone.Mask = b.Mask.Clone()
	}
	return clone
}

func rowsOf(batches []*vec.Batch) (rows []row) {
	for _, b := range batches {
		flat := new(vec.Flattener).Flatten(b)
		for i := range flat.Cells() {
			r := make(row, len(flat.Cols))
			for c, col := range flat.Cols {
				r[c] = col.Value(i)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func alike(got, want types.Value) bool {
	switch {
	case got.Null || want.Null:
		return got.Null == want.Null
	case got.Type.IsFloat():
		return got.Float == want.Float || math.Abs(got.Float-want.Float) <= 1e-6*max(1, math.Abs(want.Float))
	case got.Type.Kind == types.Timestamp: // means are rounded
		return max(got.Int-want.Int, want.Int-got.Int) <= 1
	default:
		return got.Int == want.Int && got.Text == want.Text
	}
}

// expectRows compares results in any order.
func expectRows(t *testing.T, node *plan.Aggregate, got, want []row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d groups, want %d", len(got), len(want))
	}
	byKey, columns := map[string]row{}, node.Columns()
	for _, r := range got {
		byKey[identity(r[:len(node.Keys)])] = r
	}
	for _, wanted := range want {
		key := wanted[:len(node.Keys)]
		r, found := byKey[identity(key)]
		if !found {
			t.Fatalf("group %v is missing", key)
		}
		for c, value := range r {
			if value.Type != columns[c].Type || !alike(value, wanted[c]) {
				t.Fatalf("group %v, column %d (%s): got %+v, want %+v", key, c, columns[c].Name, value, wanted[c])
			}
		}
	}
}
