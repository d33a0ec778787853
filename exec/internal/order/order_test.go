package order

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func sortOf(input plan.Node, keep int64, keys ...plan.SortKey) *plan.Sort {
	return &plan.Sort{Unary: plan.Unary{Input: input}, Keys: keys, Keep: keep}
}

func TestAgreesWithAStableSort(t *testing.T) {
	table := sinktest.Table(types.Int64, types.Uint64, types.Float32, types.Float64, types.Bool, types.String)
	spilled := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		spread := sinktest.OneOf(random, 2, 10, 1000, 1<<22)
		tiles := sinktest.RandomTiles(random, sinktest.OneOf(random, 0, 1, 10, 80), table.Out, func(c int) types.Value {
			return sinktest.RandomValue(random, table.Out[c].Type, spread)
		})
		keys := sinktest.RandomKeys(random, 1+random.IntN(3), table.Out)
		node := sortOf(table, sinktest.OneOf[int64](random, plan.NoLimit, plan.NoLimit, 0, 1, 3, 40, 900, math.MaxInt64), keys...)
		want := sinktest.Rows(tiles...)
		slices.SortStableFunc(want, func(a, b sinktest.Row) int { return sinktest.CompareRows(keys, table.Out, a, b) })
		if node.Keep != plan.NoLimit {
			want = want[:min(node.Keep, int64(len(want)))]
		}
		// A key that is computed is stored apart from the columns.
		node.Keys = slices.Clone(keys)
		if random.IntN(2) == 0 {
			node.Keys[0].Expr = &plan.Case{Conds: []plan.Expr{table.Out[4]}, Results: []plan.Expr{keys[0].Expr}, Else: keys[0].Expr}
		}
		env := sinktest.NewEnv(t, 1+random.IntN(4), sinktest.OneOf(random, 3, 100, 32<<10), sinktest.OneOf[int64](random, 100<<10, 1<<20, 1<<30))
		got, err := sinktest.Run(t, env, New(node, env), tiles)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("seed %d (%s): got %d rows that differ from the %d wanted, and error %v", seed, env.Meter.Strategy(), len(got), len(want), err)
		}
		if env.Meter.Spilled.Load() > 0 {
			spilled++
		}
	}
	if spilled < 5 {
		t.Errorf("only %d sorts spilled", spilled)
	}
}

func TestLargeSorts(t *testing.T) {
	table, tiles := sinktest.Grid(12, sinktest.Noise)
	var want []float32
	for _, tile := range tiles {
		want = append(want, vec.Values[float32](tile.Cols[3])...)
	}
	slices.Sort(want)
	for limit, strategy := range map[int64]string{1 << 30: "radix", 4 << 20: "radix, spilled"} {
		env := sinktest.NewEnv(t, 1, 4096, limit)
		var got []float32
		err := sinktest.Drain(t.Context(), t, env, New(sortOf(table, plan.NoLimit, plan.SortKey{Expr: table.Out[3]}), env), sinktest.Source(tiles),
			func(_ context.Context, _ *pipe.Worker, b *vec.Batch) error {
				got = append(got, vec.Values[float32](b.Cols[3])...)
				return nil
			})
		if err != nil || !slices.Equal(got, want) || env.Meter.Strategy() != strategy || env.Memory.Peak() > limit/2 {
			t.Errorf("%s: %d rows by %q in %d bytes, and error %v", strategy, len(got), env.Meter.Strategy(), env.Memory.Peak(), err)
		}
	}
}

func TestALargeTopTurnsRowsAway(t *testing.T) {
	const keep = 20_000
	table, tiles := sinktest.Grid(32, sinktest.Noise)
	var all []float32
	for _, tile := range tiles {
		all = append(all, vec.Values[float32](tile.Cols[3])...)
	}
	slices.Sort(all)
	env := sinktest.NewEnv(t, 1, 4096, 6<<20)
	got, err := sinktest.Run(t, env, New(sortOf(table, keep, plan.SortKey{Expr: table.Out[3]}), env), tiles)
	if err != nil || !slices.EqualFunc(got, all[:keep], func(row sinktest.Row, want float32) bool { return row[3].Float == float64(want) }) {
		t.Fatalf("got %d rows that are not the least, and error %v", len(got), err)
	}
	if spilled := env.Meter.Spilled.Load(); spilled == 0 || spilled > int64(len(all))*8 {
		t.Errorf("%d bytes were spilled for %d rows", spilled, len(all))
	}
}

func TestFailures(t *testing.T) {
	table, tiles := sinktest.Grid(4, sinktest.Noise)
	run := func(ctx context.Context, env *pipe.Env, consume pipe.Consume) error {
		return sinktest.Drain(ctx, t, env, New(sortOf(table, plan.NoLimit, plan.SortKey{Expr: table.Out[3]}), env), sinktest.Source(tiles), consume)
	}
	if err := run(t.Context(), sinktest.NewEnv(t, 2, 100, 100), sinktest.Discard); !errors.Is(err, fault.ErrMemory) {
		t.Errorf("with no memory: %v", err)
	}
	env := sinktest.NewEnv(t, 2, 100, 1<<20)
	env.TempDir = filepath.Join(env.TempDir, "absent")
	if err := run(t.Context(), env, sinktest.Discard); !errors.Is(err, fault.ErrIO) {
		t.Errorf("with nowhere to spill: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := run(ctx, sinktest.NewEnv(t, 2, 100, 4<<20), func(context.Context, *pipe.Worker, *vec.Batch) error { cancel(); return nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled while merging: %v", err)
	}
}

func BenchmarkSort(b *testing.B) {
	ascending := func(cell int) float32 { return float32(cell) }
	for _, bench := range []struct {
		name        string
		value       func(int) float32
		keys        []int
		keep, limit int64
	}{
		{"all", sinktest.Noise, []int{3}, plan.NoLimit, 8 << 30},
		{"all by axes", sinktest.Noise, []int{1, 2, 0}, plan.NoLimit, 8 << 30},
		{"spilled", sinktest.Noise, []int{3}, plan.NoLimit, 128 << 20},
		{"top 10", sinktest.Noise, []int{3}, 10, 8 << 30},
		{"top 10 of ascending", ascending, []int{3}, 10, 8 << 30},
		{"top 10 by axes", sinktest.Noise, []int{0, 1, 2}, 10, 8 << 30},
		{"top 10000 of ascending", ascending, []int{3}, 10000, 8 << 30},
	} {
		b.Run(bench.name, func(b *testing.B) {
			table, tiles := sinktest.Grid(128, bench.value)
			node := sortOf(table, bench.keep)
			for _, c := range bench.keys {
				node.Keys = append(node.Keys, plan.SortKey{Expr: table.Out[c], Desc: true})
			}
			sinktest.Benchmark(b, tiles, bench.limit, func(env *pipe.Env) pipe.Sink { return New(node, env) })
		})
	}
}
