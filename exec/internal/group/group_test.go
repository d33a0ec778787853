package group

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func newNode(columns, keys []*plan.Column, calls ...*plan.AggCall) *plan.Aggregate {
	node := &plan.Aggregate{Unary: plan.Unary{Input: &plan.Values{Out: columns}}, Calls: calls}
	for _, key := range keys {
		node.Keys = append(node.Keys, plan.Named{Column: &plan.Column{Type: key.Type}, Expr: key})
	}
	return node
}

func collect(tb testing.TB, node *plan.Aggregate, env *pipe.Env, input ...*vec.Batch) []*vec.Batch {
	tb.Helper()
	return sinktest.Collect(tb, env, New(node, env), input)
}

// counting returns a BIGINT vector along one dimension that counts from first.
func counting(first, n, d int) *vec.Vector {
	v := vec.New(types.Of(types.Int64), n)
	for i := range n {
		vec.Values[int64](v)[i] = int64(first + i)
	}
	v.Dims = vec.Dim(d)
	return v
}

// makeDense gives each of a node's keys, which are positions, an axis of the given size.
func makeDense(node *plan.Aggregate, sizes ...int) *plan.Aggregate {
	for key, size := range sizes {
		node.Dense = append(node.Dense, plan.DenseAxis{
			Position: node.Keys[key].Expr, Codes: span(nil, 0, size), Size: size,
			Keys: []int{key}, Values: []*vec.Vector{counting(0, size, 0)},
		})
	}
	return node
}

// twice yields each of some scattered numbers two times, far apart.
func twice(numbers, batchRows int) pipe.Source {
	batches := numbers / batchRows
	return pipe.Parts(2*batches, func(_ context.Context, _ *pipe.Worker, part int, push pipe.Push) error {
		v := counting(part%batches*batchRows, batchRows, 0)
		for i := range batchRows {
			vec.Values[int64](v)[i] *= 1_000_003
		}
		return push(vec.Table(batchRows, v))
	})
}

func TestHugeTileIsWeighed(t *testing.T) {
	x := sinktest.Column(types.Int64)
	distinct := sinktest.Call(t, "count", x)
	distinct.Distinct = true
	node := newNode([]*plan.Column{x}, nil, sinktest.Call(t, "count"), sinktest.Call(t, "sum", x), sinktest.Call(t, "avg", x), sinktest.Call(t, "max", x), distinct)
	mask := vec.From[uint8](types.Of(types.Bool), 1, 0, 1)
	mask.Dims = vec.Dim(3)
	tile := &vec.Batch{Shape: vec.Shape{1 << 30, 4, 1 << 26, 3}, Cols: []*vec.Vector{counting(1, 4, 1)}, Mask: mask}
	want := row{types.IntValue(8 << 56), types.IntValue(20 << 56), types.FloatValue(2.5), types.IntValue(4), types.IntValue(4)}
	expectRows(t, node, sinktest.Rows(collect(t, node, sinktest.NewEnv(t, 1, 1024, 1<<20), tile)...), []row{want})
}

func TestDenseResultIsTilesInSlotOrder(t *testing.T) {
	y, x := sinktest.Column(types.Int64), sinktest.Column(types.Int64)
	node := makeDense(newNode([]*plan.Column{y, x}, []*plan.Column{y, x}, sinktest.Call(t, "count")), 9, 10)
	tile := func(y, rows, x, cols int) *vec.Batch {
		return &vec.Batch{Shape: vec.Shape{rows, cols}, Cols: []*vec.Vector{counting(y, rows, 0), counting(x, cols, 1)}}
	}
	env := sinktest.NewEnv(t, 2, 25, math.MaxInt64)
	result := collect(t, node, env, tile(8, 1, 0, 10), tile(8, 1, 0, 10), tile(0, 2, 1, 9))
	if len(result) != 2 || env.Meter.Strategy() != "dense" {
		t.Fatalf("got %d tiles by %s, want the 2 dense ones that have groups", len(result), env.Meter.Strategy())
	}
	if b := result[0]; !slices.Equal(b.Shape, vec.Shape{2, 10}) || b.Cols[0].Len() != 2 || b.Cols[1].Len() != 10 || b.Rows() != 18 {
		t.Errorf("the first tile has shape %v and %d rows", b.Shape, b.Rows())
	}
	if !slices.IsSortedFunc(sinktest.Rows(result...), func(a, b row) int { return slices.CompareFunc(a, b, compare) }) {
		t.Error("the groups are out of order")
	}
}

func TestDenseFallsBackToHashing(t *testing.T) {
	y, x := sinktest.Column(types.Int64), sinktest.Column(types.Int64)
	node := makeDense(newNode([]*plan.Column{y, x}, []*plan.Column{y, x}, sinktest.Call(t, "sum", x)), 5000, 5000)
	tiles := []*vec.Batch{{Shape: vec.Shape{3, 20}, Cols: []*vec.Vector{counting(4000, 3, 0), counting(7, 20, 1)}}}
	env := sinktest.NewEnv(t, 2, 25, 1<<20)
	expectRows(t, node, sinktest.Rows(collect(t, node, env, tiles...)...), naiveAggregate(node, sinktest.Rows(tiles...)))
	if env.Meter.Strategy() != "hash" {
		t.Errorf("the strategy is %s", env.Meter.Strategy())
	}
}

func TestManyGroups(t *testing.T) {
	const groups = 200_000
	key := sinktest.Column(types.Int64)
	node := newNode([]*plan.Column{key}, []*plan.Column{key}, sinktest.Call(t, "count"), sinktest.Call(t, "max", key))
	for limit, strategy := range map[int64]string{math.MaxInt64: "hash", 1 << 20: "hash, spilled"} {
		env, counts := sinktest.NewEnv(t, 2, 1000, limit), make([]atomic.Int64, groups)
		err := sinktest.Drain(t.Context(), t, env, New(node, env), twice(groups, 500), func(_ context.Context, _ *pipe.Worker, b *vec.Batch) error {
			for i, greatest := range vec.Values[int64](b.Cols[2]) {
				if greatest == vec.Values[int64](b.Cols[0])[i] && vec.Values[int64](b.Cols[1])[i] == 2 {
					counts[greatest/1_000_003].Add(1)
				}
			}
			return nil
		})
		if err != nil || env.Meter.Strategy() != strategy {
			t.Fatalf("got %v by %s, want %s", err, env.Meter.Strategy(), strategy)
		}
		for group := range counts {
			if n := counts[group].Load(); n != 1 {
				t.Fatalf("%s: group %d has %d right rows", strategy, group, n)
			}
		}
	}
}

func TestLimitsOfMemoryAndDisk(t *testing.T) {
	const numbers = 100_000
	x := sinktest.Column(types.Int64)
	distinct := sinktest.Call(t, "count", x)
	distinct.Distinct = true
	var count int64
	try := func(call *plan.AggCall, env *pipe.Env) error {
		return sinktest.Drain(t.Context(), t, env, New(newNode([]*plan.Column{x}, nil, call), env), twice(numbers, 500), func(_ context.Context, _ *pipe.Worker, b *vec.Batch) error {
			count = b.Cols[0].Value(0).Int
			return nil
		})
	}
	if err := try(distinct, sinktest.NewEnv(t, 2, 1000, 1<<20)); err != nil || count != numbers {
		t.Errorf("a DISTINCT that spills gave %d, %v", count, err)
	}
	if err := try(sinktest.Call(t, "median", x), sinktest.NewEnv(t, 2, 1000, 1<<20)); !errors.Is(err, fault.ErrMemory) {
		t.Errorf("a median that cannot fit gave %v", err)
	}
	env := sinktest.NewEnv(t, 2, 1000, 1<<20)
	env.TempDir = filepath.Join(env.TempDir, "absent")
	if err := try(distinct, env); !errors.Is(err, fault.ErrIO) {
		t.Errorf("spilling to no folder gave %v", err)
	}
}
