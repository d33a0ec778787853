package window

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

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

func newGenerator(t *testing.T, seed int) generator {
	t.Helper()
	return generator{rand.New(rand.NewPCG(uint64(seed), 2)), t, sinktest.Table(
		types.Int64, types.Uint64, types.Float32, types.Float64, types.String, types.Bool,
		types.Int64, types.Float32, types.Float64, types.Int64, types.Int64)}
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
