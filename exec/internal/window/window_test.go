package window

import (
	"context"
	"errors"
	"math"
	"strconv"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func bigint(n int64) plan.Expr { return &plan.Const{Value: types.IntValue(n)} }

func rowsFrame(start, end int64) plan.Frame {
	return plan.Frame{Start: plan.Bound{Rows: start}, End: plan.Bound{Rows: end}}
}

func aggregateOver(tb testing.TB, frame plan.Frame, name string, args ...plan.Expr) *plan.WindowCall {
	tb.Helper()
	return &plan.WindowCall{AggCall: *sinktest.Call(tb, name, args...), Aggregate: true, Frame: frame}
}

func function(name string, result types.Type, args ...plan.Expr) *plan.WindowCall {
	return &plan.WindowCall{AggCall: plan.AggCall{Name: name, Args: args, Column: &plan.Column{Type: result}}}
}

func check(t *testing.T, env *pipe.Env, node *plan.Window, tiles []*vec.Batch) {
	t.Helper()
	got, err := sinktest.Run(t, env, New(node, env), tiles)
	want := naiveWindow(t, node, sinktest.Rows(tiles...))
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d rows and error %v, want %d rows", len(got), err, len(want))
	}
	for i, row := range want {
		for c := range row {
			if !sinktest.Alike(got[i][c], row[c], 1e-9) {
				t.Fatalf("row %d, column %d: got %+v, want %+v, of %+v", i, c, got[i][c], row[c], node.Calls[max(0, c+len(node.Calls)-len(row))])
			}
		}
	}
}

func TestAgreesWithTheDefinition(t *testing.T) {
	for seed := range 200 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			g := newGenerator(t, seed)
			check(t, sinktest.NewEnv(t, 1+g.IntN(3), sinktest.OneOf(g.Rand, 3, 50, 32<<10), 1<<30), g.window(), g.tiles())
		})
	}
}

func TestSpillsAndKeepsItsOrder(t *testing.T) {
	for seed := range 3 {
		g := newGenerator(t, seed)
		node := g.window()
		node.PartitionBy = []plan.Expr{g.table.Out[0], g.table.Out[4], g.table.Out[tame]}
		var tiles []*vec.Batch
		for len(tiles) < 250 {
			tiles = append(tiles, g.tiles()...)
		}
		env := sinktest.NewEnv(t, 1+g.IntN(3), sinktest.OneOf(g.Rand, 3, 32<<10), 400<<10)
		if check(t, env, node, tiles); env.Meter.Strategy() != "sorted, spilled" {
			t.Errorf("seed %d: the strategy is %q", seed, env.Meter.Strategy())
		}
	}
}

// byCell returns a window for each cell of a grid, in order of one column.
func byCell(table *plan.Values, key plan.SortKey, calls ...*plan.WindowCall) *plan.Window {
	return &plan.Window{Unary: plan.Unary{Input: table}, PartitionBy: plan.Exprs(table.Out[1:3]), OrderBy: []plan.SortKey{key}, Calls: calls}
}

func TestGridsAreNotSorted(t *testing.T) {
	table, tiles := sinktest.Grid(3, sinktest.Noise)
	for want, key := range map[string]plan.SortKey{
		"no sort": {Expr: table.Out[0]}, "no sort, reversed": {Expr: table.Out[0], Desc: true}, "sorted": {Expr: table.Out[3]},
	} {
		env := sinktest.NewEnv(t, 2, 32<<10, 1<<30)
		if check(t, env, byCell(table, key, aggregateOver(t, rowsFrame(-1, 0), "avg", table.Out[3])), tiles); env.Meter.Strategy() != want {
			t.Errorf("the strategy is %q, want %q", env.Meter.Strategy(), want)
		}
	}
}

func TestAscendingInputNeedsNoKey(t *testing.T) {
	for seed := range 60 {
		g := newGenerator(t, seed)
		node, tiles, next := g.window(), g.tiles(), int64(0)
		node.OrderBy = []plan.SortKey{{Expr: g.table.Out[0]}}
		for _, call := range node.Calls {
			call.Frame = g.frame(node.OrderBy)
		}
		for _, tile := range tiles {
			key := vec.New(types.Of(types.Int64), tile.Cells())
			for i := range key.Len() {
				// For some seeds there is a tie now and then.
				next += min(1, int64(g.IntN(100)+seed%2))
				vec.Values[int64](key)[i] = next
			}
			key.Dims, tile.Cols[0] = tile.Shape.All(), key
		}
		check(t, sinktest.NewEnv(t, 2, 50, 1<<30), node, tiles)
	}
}

// whole returns a window over a table of one column, with a single partition.
func whole[T vec.Element](kind types.Kind, values []T, call func(plan.Expr) *plan.WindowCall) (*plan.Window, []*vec.Batch) {
	table := sinktest.Table(kind)
	return &plan.Window{Unary: plan.Unary{Input: table}, Calls: []*plan.WindowCall{call(table.Out[0])}},
		[]*vec.Batch{vec.Table(len(values), vec.From(types.Of(kind), values...))}
}

func TestLargeValuesLeaveNoTrace(t *testing.T) {
	node, tiles := whole(types.Float64, []float64{1e300, 1, 2, math.Inf(1), 3, 4, 5}, func(x plan.Expr) *plan.WindowCall {
		return aggregateOver(t, rowsFrame(-1, 0), "sum", x)
	})
	check(t, sinktest.NewEnv(t, 1, 100, 1<<20), node, tiles)
}

func TestFramesLongerThanABlock(t *testing.T) {
	values := make([]int64, blockRows+377)
	for i := range values {
		values[i] = int64(sinktest.Noise(i) * 10)
	}
	node, tiles := whole(types.Int64, values, func(x plan.Expr) *plan.WindowCall {
		call := aggregateOver(t, rowsFrame(-blockRows-9, 3), "sum", x)
		call.Distinct = true
		return call
	})
	check(t, sinktest.NewEnv(t, 1, 100, 1<<30), node, tiles)
}

func TestAPartitionOfManyBlocks(t *testing.T) {
	values := make([]int64, 2*checkRows+5)
	for i := range values {
		values[i] = int64(i*7919) % int64(len(values))
	}
	node, tiles := whole(types.Int64, values, func(x plan.Expr) *plan.WindowCall {
		return function("lead", x.ResultType(), x, bigint(1), &plan.Const{Value: types.NullOf(x.ResultType())})
	})
	x := node.Input.Columns()[0]
	node.OrderBy, node.Calls = []plan.SortKey{{Expr: x}}, append(node.Calls, aggregateOver(t, rowsFrame(1, 9), "first", x))
	env := sinktest.NewEnv(t, 1, 1000, 1<<30)
	rows, err := sinktest.Run(t, env, New(node, env), tiles)
	if err != nil || len(rows) != len(values) {
		t.Fatalf("got %d rows and error %v", len(rows), err)
	}
	for i, row := range rows {
		want := types.IntValue(values[i] + 1)
		if want.Int == int64(len(values)) {
			want = types.NullOf(want.Type)
		}
		if row[1] != want || row[2] != want {
			t.Fatalf("got %v, want %v twice", row, want)
		}
	}
}

// impatient is a context that is cancelled once it has been asked so many times.
type impatient struct {
	context.Context
	left int
}

func (c *impatient) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestASpanStopsCleanlyAtAnyPoint(t *testing.T) {
	for seed := range 60 {
		g := newGenerator(t, seed)
		s, _ := New(g.window(), sinktest.NewEnv(t, 1, 50, 1<<30)).(*sink)
		for _, tile := range g.tiles() {
			if err := s.Consume(t.Context(), new(pipe.Worker), tile); err != nil {
				t.Fatal(err)
			}
		}
		p, err := s.store.prepare(t.Context(), s.env.Memory.Child())
		if err != nil {
			t.Fatal(err)
		}
		for asked := 0; s.store.rows > 0; asked += 1 + asked/16 {
			ctx := &impatient{t.Context(), asked}
			if err := s.store.newSpan(ctx, p).evaluate(p.edges); ctx.left >= 0 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("seed %d, after %d looks at the context: %v", seed, asked, err)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	sum := func(x plan.Expr) *plan.WindowCall { return aggregateOver(t, rowsFrame(-1, 0), "sum", x) }
	ntile := func(x plan.Expr) *plan.WindowCall { return function("ntile", x.ResultType(), x) }
	for name, test := range map[string]struct {
		values      []int64
		call        func(plan.Expr) *plan.WindowCall
		partitioned bool
		want        error
	}{
		"overflow":                   {[]int64{math.MaxInt64, 1}, sum, false, fault.ErrValue},
		"no buckets":                 {[]int64{0}, ntile, false, fault.ErrValue},
		"too many rows":              {make([]int64, 100_000), sum, false, fault.ErrMemory},
		"too many rows in one piece": {make([]int64, 100_000), sum, true, fault.ErrMemory},
	} {
		node, tiles := whole(types.Int64, test.values, test.call)
		if test.partitioned {
			node.PartitionBy = plan.Exprs(node.Input.Columns())
		}
		env := sinktest.NewEnv(t, 2, 100, 1<<20)
		if _, err := sinktest.Run(t, env, New(node, env), tiles); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func BenchmarkWindow(b *testing.B) {
	table, tiles := sinktest.Grid(128, sinktest.Noise)
	time, value := plan.SortKey{Expr: table.Out[0]}, table.Out[3]
	run := func(name string, limit int64, node *plan.Window) {
		b.Run(name, func(b *testing.B) {
			sinktest.Benchmark(b, tiles, limit, func(env *pipe.Env) pipe.Sink { return New(node, env) })
		})
	}
	for _, name := range []string{"avg", "max", "stddev", "median", "mode"} {
		run("rolling "+name, 8<<30, byCell(table, time, aggregateOver(b, rowsFrame(-23, 0), name, value)))
	}
	run("spilled avg", 128<<20, byCell(table, time, aggregateOver(b, rowsFrame(-23, 0), "avg", value)))
	run("lag", 8<<30, byCell(table, time, function("lag", value.Type, value, bigint(1), value)))
	run("rank", 8<<30, byCell(table, plan.SortKey{Expr: value}, function("rank", types.Of(types.Int64))))
}
