package group

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/exec/internal/sinktest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const axisLength = 40

// scenario is a random aggregate over random tiles.
type scenario struct {
	*rand.Rand
	columns []*plan.Column
	// fills has, for each column, what makes its vector in a tile whose earlier columns are made.
	fills []func(tile *vec.Batch) *vec.Vector
	node  *plan.Aggregate
	tiles []*vec.Batch
}

func (s *scenario) value(kind types.Kind, distinct int) types.Value {
	n := s.IntN(distinct) - distinct/3
	value := types.Value{Type: types.Of(kind), Int: int64(n), Float: float64(n) / 4, Text: fmt.Sprint("v", n)}
	switch {
	case kind == types.Bool:
		value.Int &= 1
	case kind == types.Uint64:
		value.Int <<= 40
	case n == 0 && s.IntN(2) == 0:
		value.Float = math.Copysign(0, -1)
	}
	return value
}

func (s *scenario) add(kind types.Kind, fill func(*vec.Batch) *vec.Vector) *plan.Column {
	s.columns, s.fills = append(s.columns, sinktest.Column(kind)), append(s.fills, fill)
	return s.columns[len(s.columns)-1]
}

func (s *scenario) column(distinct int, kinds ...types.Kind) *plan.Column {
	kind := sinktest.OneOf(s.Rand, kinds...)
	return s.add(kind, func(tile *vec.Batch) *vec.Vector {
		nulls := sinktest.OneOf(s.Rand, 0, 0, 0.2, 0.9)
		return sinktest.RandomVector(s.Rand, tile.Shape, types.Of(kind), func() types.Value {
			value := s.value(kind, distinct)
			value.Null = s.Float64() < nulls
			return value
		})
	})
}

// axis adds a column of positions, and a key that follows from it.
func (s *scenario) axis(key int) (*plan.Column, plan.DenseAxis) {
	axis := plan.DenseAxis{Size: sinktest.OneOf(s.Rand, 3, axisLength), Keys: []int{key}}
	values := vec.New(types.Of(types.Int64), axis.Size)
	coarseness := sinktest.OneOf(s.Rand, 1, 1, 4, 16)
	for position := range axisLength {
		axis.Codes = append(axis.Codes, int32(position/coarseness%axis.Size))
		values.Set(position%axis.Size, types.IntValue(int64(100-position%axis.Size)))
	}
	at := len(s.columns)
	axis.Values = []*vec.Vector{values}
	axis.Position = s.add(types.Int64, func(tile *vec.Batch) *vec.Vector {
		first := sinktest.OneOf(s.Rand, 0, s.IntN(4))
		if d := len(tile.Shape) - 1 - key; d >= 0 && s.IntN(4) > 0 {
			v := vec.New(types.Of(types.Int64), tile.Shape[d])
			for i := range v.Len() {
				v.Set(i, types.IntValue(int64(first+i)))
			}
			v.Dims = vec.Dim(d)
			return v
		}
		return sinktest.RandomVector(s.Rand, tile.Shape, types.Of(types.Int64), func() types.Value { return types.IntValue(s.Int64N(axisLength)) })
	})
	return s.add(types.Int64, func(tile *vec.Batch) *vec.Vector {
		v := tile.Cols[at].Clone()
		for i, position := range vec.Values[int64](v) {
			v.Set(i, values.Value(int(axis.Codes[position])))
		}
		return v
	}), axis
}

var allKinds = []types.Kind{types.Bool, types.Int32, types.Uint64, types.Float32, types.Float64, types.String, types.Timestamp}

func (s *scenario) call(t *testing.T) *plan.AggCall {
	t.Helper()
	name := sinktest.OneOf(s.Rand, sinktest.OneOf(s.Rand, aggregate.Names()...), sinktest.OneOf(s.Rand, "count", "sum", "avg", "min", "max", "stddev"))
	if slices.Contains([]string{"interp", "weighted_avg", "wavg", "approx_quantile"}, name) { // the random SQL checks those against DuckDB
		name = "avg"
	}
	var params []plan.Expr
	if strings.HasPrefix(name, "quantile") {
		params = []plan.Expr{&plan.Const{Value: types.FloatValue(sinktest.OneOf(s.Rand, 0, 0.25, 0.875, 1))}}
	}
	for {
		kinds := []types.Kind{sinktest.OneOf(s.Rand, allKinds...), sinktest.OneOf(s.Rand, allKinds...)}[:s.IntN(3)]
		var args []plan.Expr
		for _, kind := range kinds {
			args = append(args, sinktest.Column(kind))
		}
		call, err := aggregate.Bind(name, append(args, params...))
		if err != nil || slices.Contains(kinds, types.Uint64) && !slices.Contains([]string{"min", "max", "avg", "arg_max", "median"}, call.Name) {
			continue
		}
		for i, kind := range kinds {
			call.Args[i] = s.column(sinktest.OneOf(s.Rand, 5, 50), kind)
		}
		if s.IntN(4) == 0 {
			call.Filter = s.column(2, types.Bool)
		}
		// A long product overflows or not by the order of its factors.
		call.Distinct = len(args) > 0 && s.IntN(6) == 0 || name == "product"
		return call
	}
}

func (s *scenario) tile(previous *vec.Batch) *vec.Batch {
	tile := new(vec.Batch)
	if previous != nil && s.IntN(2) == 0 { // the same keys again, with equal stamps
		tile.Shape, tile.Mask = previous.Shape, sinktest.OneOf(s.Rand, nil, previous.Mask)
		tile.Cols = slices.Clone(previous.Cols[:len(s.node.Keys)+len(s.node.Dense)])
	} else {
		tile.Shape = sinktest.OneOf(s.Rand, vec.Shape{3}, vec.Shape{35}, vec.Shape{1, 33}, vec.Shape{3, 32}, vec.Shape{9, 17}, vec.Shape{2, 9, 10}, vec.Shape{8, 1, 3}, vec.Shape{12, 4, 5}, vec.Shape{})
		if kept := sinktest.OneOf(s.Rand, 1, 1, 0.7, 0.2, 0.02); kept < 1 {
			tile.Mask = sinktest.RandomVector(s.Rand, tile.Shape, types.Of(types.Bool), func() types.Value { return types.BoolValue(s.Float64() < kept) })
		}
	}
	for _, fill := range s.fills[len(tile.Cols):] {
		tile.Cols = append(tile.Cols, fill(tile))
	}
	return tile
}

func newScenario(t *testing.T, seed uint64) *scenario {
	t.Helper()
	s := &scenario{Rand: rand.New(rand.NewPCG(seed, 1))}
	var keys []*plan.Column
	var axes []plan.DenseAxis
	for key := range s.IntN(3) {
		if seed%2 == 0 {
			keys = append(keys, s.column(sinktest.OneOf(s.Rand, 4, 300), allKinds...))
			continue
		}
		column, axis := s.axis(key)
		keys, axes = append(keys, column), slices.Insert(axes, 0, axis)
	}
	var calls []*plan.AggCall
	for range s.IntN(4) {
		calls = append(calls, s.call(t))
	}
	s.node = newNode(s.columns, keys, calls...)
	s.node.Dense = axes
	var tile *vec.Batch
	for range s.IntN(14) {
		tile = s.tile(tile)
		s.tiles = append(s.tiles, tile)
	}
	return s
}

func eachScenario(t *testing.T, count uint64, check func(*testing.T, *scenario, []row)) {
	t.Helper()
	for seed := range count {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newScenario(t, seed)
			check(t, s, naiveAggregate(s.node, sinktest.Rows(s.tiles...)))
		})
	}
}

func TestRandomAggregates(t *testing.T) {
	eachScenario(t, 700, func(t *testing.T, s *scenario, want []row) {
		serial := sinktest.Rows(collect(t, s.node, sinktest.NewEnv(t, 1, 1024, math.MaxInt64), s.tiles...)...)
		expectRows(t, s.node, serial, want)
		parallel := sinktest.Rows(collect(t, s.node, sinktest.NewEnv(t, 3, 3, math.MaxInt64), s.tiles...)...)
		expectRows(t, s.node, parallel, want)
		for i, r := range parallel {
			if keys := len(s.node.Keys); identity(r[:keys]) != identity(serial[i][:keys]) {
				t.Fatalf("row %d depends on the number of threads", i)
			}
		}
	})
}

func TestRandomAggregatesInLittleMemory(t *testing.T) {
	spills := 0
	eachScenario(t, 400, func(t *testing.T, s *scenario, want []row) {
		if len(s.node.Keys) == 0 {
			return // one group cannot spill
		}
		env := sinktest.NewEnv(t, 2, 16, 100<<10)
		expectRows(t, s.node, sinktest.Rows(collect(t, s.node, env, s.tiles...)...), want)
		if env.Meter.Spilled.Load() > 0 {
			spills++
		}
	})
	if spills < 5 { // how many do depends on how the workers happen to share the tiles
		t.Errorf("only %d scenarios spilled", spills)
	}
}

func TestAnAtlasThatGrowsOrIsSpilled(t *testing.T) {
	for seed := range uint64(2) {
		s := &scenario{Rand: rand.New(rand.NewPCG(seed, 2))}
		keys := []*plan.Column{s.column(150, types.Int32), s.column(150, types.Float32)}
		s.node = newNode(s.columns, keys, &plan.AggCall{Name: "count", Column: sinktest.Column(types.Int64)})
		for _, cells := range []int{9, 40, 12000, 12000, 12000} {
			tile := &vec.Batch{Shape: vec.Shape{cells}}
			for _, key := range keys {
				tile.Cols = append(tile.Cols, vec.New(key.Type, cells))
				for cell := range cells {
					tile.Cols[len(tile.Cols)-1].Set(cell, s.value(key.Type.Kind, min(cells/2, 150)))
				}
			}
			s.tiles = append(s.tiles, tile)
		}
		env := sinktest.NewEnv(t, 1, 1024, []int64{math.MaxInt64, 1500 << 10}[seed%2])
		expectRows(t, s.node, sinktest.Rows(collect(t, s.node, env, s.tiles...)...), naiveAggregate(s.node, sinktest.Rows(s.tiles...)))
		if spilled := env.Meter.Spilled.Load() > 0; spilled != (seed%2 == 1) {
			t.Errorf("seed %d: spilled is %v", seed, spilled)
		}
	}
}

func TestRandomAggregatesInPhases(t *testing.T) {
	eachScenario(t, 400, func(t *testing.T, s *scenario, want []row) {
		env := sinktest.NewEnv(t, 2, 16, math.MaxInt64)
		partial := aggregate.Stage(s.node, plan.Partial, s.node.Input)
		merge := aggregate.Stage(s.node, plan.Merge, partial)
		var tasks [3][]*vec.Batch
		for i := range tasks {
			tasks[i] = collect(t, partial, env, s.tiles[i*len(s.tiles)/3:(i+1)*len(s.tiles)/3]...)
		}
		states := append(tasks[0], collect(t, merge, env, slices.Concat(tasks[1:]...)...)...)
		expectRows(t, s.node, sinktest.Rows(collect(t, aggregate.Stage(s.node, plan.Final, merge), env, states...)...), want)
	})
}
