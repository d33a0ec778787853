package window

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/aggregate"
	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/plan"
	"github.com/ravelsql/ravel/internal/types"
	"github.com/ravelsql/ravel/internal/vec"
)

func bigint(n int64) plan.Expr { return &plan.Const{Value: types.IntValue(n)} }

func rowsFrame(start, end int64) plan.Frame {
	return plan.Frame{Start: plan.Bound{Rows: start}, End: plan.Bound{Rows: end}}
}

func aggregateOver(tb testing.TB, frame plan.Frame, name string, args ...plan.Expr) *plan.WindowCall {
	tb.Helper()
	call, err := aggregate.Bind(name, args)
	if err != nil {
		tb.Fatal(err)
	}
	return &plan.WindowCall{AggCall: *call, Aggregate: true, Frame: frame}
}

func function(name string, result types.Type, args ...plan.Expr) *plan.WindowCall {
	return &plan.WindowCall{AggCall: plan.AggCall{Name: name, Args: args, Column: &plan.Column{Type: result}}}
}

// The columns of a generator. Those from tame on have no extreme values, so that they can be added up.
const (
	boolean = 5
	tame    = 6
	below   = 9  // a little less than the column at tame
	above   = 10 // a little more
)

// generator makes random windows and their input.
type generator struct {
	*rand.Rand
	*testing.T
	table *plan.Values
}

func (g generator) tiles() []*vec.Batch {
	spread := sinktest.OneOf(g.Rand, 3, 12, 200)
	tiles := sinktest.RandomTiles(g.Rand, sinktest.OneOf(g.Rand, 0, 1, 4, 12), g.table.Out[:below], func(c int) types.Value {
		value := sinktest.RandomValue(g.Rand, g.table.Out[c].Type, spread)
		if c >= tame {
			value.Int, value.Float = value.Int%1000, min(max(math.Round(value.Float*4)/4, -99), 99)
		}
		return value
	})
	// With jitter, frames step back.
	offsets, jitter := [2]int64{-g.Int64N(5), g.Int64N(5) - 1}, 1+2*g.Int64N(2)
	for _, tile := range tiles {
		for _, offset := range offsets {
			moved := tile.Cols[tame].Clone()
			for i := range moved.Len() {
				vec.Values[int64](moved)[i] += offset + g.Int64N(jitter)
			}
			tile.Cols = append(tile.Cols, moved)
		}
	}
	return tiles
}

func (g generator) window() *plan.Window {
	node := &plan.Window{Unary: plan.Unary{Input: g.table}, OrderBy: sinktest.RandomKeys(g.Rand, g.IntN(3), g.table.Out)}
	if g.IntN(3) == 0 {
		node.OrderBy = sinktest.RandomKeys(g.Rand, 1, g.table.Out[tame:tame+1])
	}
	for range g.IntN(3) {
		node.PartitionBy = append(node.PartitionBy, g.column(0, below))
	}
	for range 1 + g.IntN(4) {
		call := g.aggregate()
		if g.IntN(3) == 0 {
			call = g.function()
		}
		call.Frame = g.frame(node.OrderBy)
		node.Calls = append(node.Calls, call)
	}
	return node
}

func (g generator) column(from, to int) plan.Expr { return g.table.Out[from+g.IntN(to-from)] }

func (g generator) frame(keys []plan.SortKey) plan.Frame {
	frame := plan.Frame{Range: true}
	switch {
	case g.IntN(2) == 0:
		frame = rowsFrame(sinktest.OneOf[int64](g.Rand, math.MinInt64, -40, -5, -1, 0, 2), sinktest.OneOf[int64](g.Rand, -2, 0, 0, 1, 9, math.MaxInt64))
	case len(keys) == 1 && keys[0].Expr == g.table.Out[tame]:
		frame.Start.Value, frame.End.Value = g.table.Out[below], g.table.Out[above]
		if keys[0].Desc {
			frame.Start, frame.End = frame.End, frame.Start
		}
	}
	for _, bound := range []*plan.Bound{&frame.Start, &frame.End} {
		if g.IntN(3) == 0 {
			*bound = plan.Bound{Unbounded: true}
		}
	}
	return frame
}

func (g generator) aggregate() *plan.WindowCall {
	anything, number, flag := g.column(0, below), g.column(tame, below), g.table.Out[boolean]
	fraction := &plan.Const{Value: types.FloatValue(sinktest.OneOf(g.Rand, 0, 0.3, 0.75, 1))}
	uses := []struct {
		names []string
		args  []plan.Expr
	}{
		{[]string{"count", "min", "max", "first", "last", "any_value", "mode", "median"}, []plan.Expr{anything}},
		{[]string{"sum", "avg", "var_samp", "stddev_pop", "median"}, []plan.Expr{number}},
		{[]string{"sum", "avg"}, []plan.Expr{number}},
		{[]string{"avg"}, []plan.Expr{g.column(0, 4)}},
		{[]string{"count"}, nil},
		{[]string{"count_if", "bool_and", "bool_or", "sum"}, []plan.Expr{flag}},
		{[]string{"quantile_cont", "quantile_disc"}, []plan.Expr{number, fraction}},
		{[]string{"covar_pop", "regr_count", "regr_avgx"}, []plan.Expr{number, g.column(tame, below)}},
		{[]string{"arg_min", "arg_max"}, []plan.Expr{anything, g.column(0, below)}},
		{[]string{"string_agg"}, []plan.Expr{g.table.Out[4]}},
	}
	use := sinktest.OneOf(g.Rand, uses...)
	call := aggregateOver(g, plan.Frame{}, sinktest.OneOf(g.Rand, use.names...), use.args...)
	call.Distinct = use.args != nil && g.IntN(3) == 0
	if g.IntN(3) == 0 {
		call.Filter = flag
	}
	return call
}

func (g generator) function() *plan.WindowCall {
	value, whole, fraction := g.column(0, below), types.Of(types.Int64), types.Of(types.Float64)
	t := value.ResultType()
	distance := sinktest.OneOf(g.Rand, bigint(1), bigint(3), bigint(0), g.column(0, 1))
	call := sinktest.OneOf(g.Rand,
		function(sinktest.OneOf(g.Rand, "row_number", "rank", "dense_rank"), whole),
		function(sinktest.OneOf(g.Rand, "percent_rank", "cume_dist"), fraction),
		function("ntile", whole, sinktest.OneOf[plan.Expr](g.Rand, bigint(3), bigint(7), bigint(math.MaxInt64), &plan.Const{Value: types.NullOf(whole)})),
		function(sinktest.OneOf(g.Rand, "lag", "lead"), t, value, distance, sinktest.OneOf[plan.Expr](g.Rand, value, &plan.Const{Value: types.NullOf(t)})),
		function(sinktest.OneOf(g.Rand, "first_value", "last_value"), t, value),
		function("nth_value", t, value, distance),
	)
	call.IgnoreNulls = g.IntN(2) == 0
	return call
}

func alike(a, b types.Value) bool {
	return a.Null == b.Null && a.Int == b.Int && a.Text == b.Text && (a.Float == b.Float || math.Abs(a.Float-b.Float) < 1e-9*(1+math.Abs(a.Float)))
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
			if !alike(got[i][c], row[c]) {
				t.Fatalf("row %d, column %d: got %+v, want %+v, of %+v", i, c, got[i][c], row[c], node.Calls[max(0, c+len(node.Calls)-len(row))])
			}
		}
	}
}

func newGenerator(t *testing.T, seed int) generator {
	t.Helper()
	return generator{rand.New(rand.NewPCG(uint64(seed), 2)), t, sinktest.Table(
		types.Int64, types.Uint64, types.Float32, types.Float64, types.String, types.Bool,
		types.Int64, types.Float32, types.Float64, types.Int64, types.Int64)}
}

func TestAgreesWithTheDefinition(t *testing.T) {
	for seed := range 300 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			g := newGenerator(t, seed)
			check(t, sinktest.NewEnv(t, 1+g.IntN(3), sinktest.OneOf(g.Rand, 3, 50, 32<<10), 1<<30), g.window(), g.tiles())
		})
	}
}

func TestSpillsAndKeepsItsOrder(t *testing.T) {
	for seed := range 5 {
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
