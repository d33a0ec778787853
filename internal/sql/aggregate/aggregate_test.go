package aggregate

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func ints(kind types.Kind, values ...int64) *vec.Vector { return vec.From(types.Of(kind), values...) }
func floats(values ...float64) *vec.Vector              { return vec.From(types.Of(types.Float64), values...) }
func argument(kind types.Kind) plan.Expr                { return &plan.Column{Type: types.Of(kind)} }
func fraction(f float64) plan.Expr                      { return &plan.Const{Value: types.FloatValue(f)} }

// compute aggregates some columns as one group, whose state it first passes to another accumulator.
func compute(t *testing.T, name string, args []*vec.Vector, params ...plan.Expr) (types.Value, error) {
	t.Helper()
	var exprs []plan.Expr
	for _, arg := range args {
		exprs = append(exprs, &plan.Column{Type: arg.Type})
	}
	call, err := Bind(name, append(exprs, params...))
	if err != nil {
		t.Fatal(err)
	}
	part, total, group := New(call), New(call), []int32{0}
	var states []*vec.Vector
	for range StateTypes(call) {
		states = append(states, new(vec.Vector))
	}
	part.Grow(1)
	total.Grow(1)
	part.Update(&Rows{Args: args, Groups: group, Run: args[0].Len()})
	part.Export(states, group)
	total.Merge(states, group, KeepOrder)
	var out vec.Vector
	if err := total.Finish(&out, group); err != nil {
		return types.Value{}, err
	}
	return out.Value(0), nil
}

// The results are DuckDB's, with NULL for NaN and BIGINT for its other integers.
func TestEdges(t *testing.T) {
	type args = []*vec.Vector
	null, double, bigint, nan := types.NullOf(types.Of(types.Float64)), types.FloatValue, types.IntValue, math.NaN()
	digits, onePair := ints(types.Int64, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), args{floats(1), floats(2)}
	gappy := floats(nan, 7, 3, 3, 7, nan)
	for _, c := range []struct {
		name   string
		args   args
		params []plan.Expr
		want   types.Value
	}{
		{"sum", args{ints(types.Int64, math.MaxInt64, math.MaxInt64, -math.MaxInt64)}, nil, bigint(math.MaxInt64)},
		{"sum", args{floats(nan)}, nil, null},
		{"avg", args{ints(types.Int64, math.MinInt64, math.MinInt64)}, nil, double(math.MinInt64)},
		{"avg", args{ints(types.Uint64, -1, -1)}, nil, double(math.MaxUint64)},
		{"avg", args{ints(types.Date, 0, 86400e6)}, nil, types.Value{Type: types.Of(types.Timestamp), Int: 43200e6}},
		{"max", args{ints(types.Uint64, 1, -1)}, nil, types.Value{Type: types.Of(types.Uint64), Int: -1}},
		{"min", args{floats(nan, math.Inf(1))}, nil, double(math.Inf(1))},
		{"variance", args{floats(1e15+4, 1e15+7, 1e15+13, 1e15+16)}, nil, double(30)},
		{"stddev", args{floats(1)}, nil, null},
		{"var_pop", args{floats(1)}, nil, double(0)},
		{"corr", onePair, nil, null},
		{"covar_samp", onePair, nil, null},
		{"covar_pop", onePair, nil, double(0)},
		{"regr_slope", onePair, nil, null},
		{"regr_r2", args{floats(1, 1), floats(2, 3)}, nil, double(1)},
		{"regr_count", args{floats(nan), floats(2)}, nil, bigint(0)},
		{"arg_min", args{gappy, floats(1, 2, 2, 4, 5, 6)}, nil, double(7)},
		{"first", args{gappy}, nil, null},
		{"any_value", args{gappy}, nil, double(7)},
		{"mode", args{gappy}, nil, double(7)},
		{"median", args{digits}, nil, double(4.5)},
		{"quantile_disc", args{digits}, []plan.Expr{fraction(0.3)}, bigint(2)},
		{"quantile_disc", args{digits}, []plan.Expr{fraction(0.31)}, bigint(3)},
		{"quantile_disc", args{digits}, []plan.Expr{fraction(0.7)}, bigint(6)},
	} {
		if got, err := compute(t, c.name, c.args, c.params...); err != nil || got != c.want {
			t.Errorf("%s: got %v (%v), %v, want %v", c.name, got, got.Type, err, c.want)
		}
	}
}

func TestSumOverflows(t *testing.T) {
	for _, arg := range []*vec.Vector{ints(types.Int64, math.MaxInt64, 1), ints(types.Int64, math.MinInt64, -1), ints(types.Uint64, -1)} {
		if got, err := compute(t, "sum", []*vec.Vector{arg}); !errors.Is(err, fault.ErrValue) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestBindRefuses(t *testing.T) {
	x := argument(types.Float32)
	for name, args := range map[string][]plan.Expr{
		"total":         {x},
		"sum":           {argument(types.String)},
		"avg":           {argument(types.Bool)},
		"min":           nil,
		"count":         {x, x},
		"corr":          {x},
		"bool_or":       {x},
		"quantile":      {x, x},
		"quantile_cont": {x, fraction(1.5)},
		"string_agg":    {argument(types.String), fraction(1)},
	} {
		if _, err := Bind(name, args); !errors.Is(err, fault.ErrQuery) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNthAgreesWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 100_000; n += 1 + n/20 {
		values, distinct := make([]int64, n), 1+random.Int64N(int64(n))>>random.IntN(16)
		for i := range values {
			values[i] = random.Int64N(distinct)
		}
		rank, sorted := []int{0, n - 1, n / 2, random.IntN(n)}[random.IntN(4)], slices.Sorted(slices.Values(values))
		if got := nth(values, rank); got != sorted[rank] || slices.Min(values[rank:]) != got {
			t.Fatalf("rank %d of %d: got %d, want %d", rank, n, got, sorted[rank])
		}
	}
}

// Runs of integers go through several kernels, by their size and by whether a partial sum overflows.
func TestRunsOfIntegers(t *testing.T) {
	const side = 40
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 2))
		arg, consecutive := vec.New(types.Of(types.Int64), side*side), seed%2 == 0
		rows := &Rows{Args: []*vec.Vector{arg}, Groups: make([]int32, side), Run: side, Consecutive: consecutive}
		var members [side][]int64
		for i := range arg.Len() {
			value, group := int64(random.Uint64())>>[]int{0, 32, 60}[seed%3], i%side
			if !consecutive {
				group, rows.Groups[i/side] = i/side, int32(i/side)
			}
			null := seed%5 < 2 && random.IntN(3) == 0
			if arg.Set(i, types.Value{Int: value, Null: null}); !null {
				members[group] = append(members[group], value)
			}
		}
		for name, expected := range map[string]func([]int64) types.Value{
			"min": func(values []int64) types.Value { return types.IntValue(slices.Min(values)) },
			"max": func(values []int64) types.Value { return types.IntValue(slices.Max(values)) },
			"avg": func(values []int64) types.Value {
				total := new(big.Int)
				for _, value := range values {
					total.Add(total, big.NewInt(value))
				}
				sum, _ := total.Float64()
				return types.FloatValue(sum / float64(len(values)))
			},
		} {
			call, err := Bind(name, []plan.Expr{argument(types.Int64)})
			if err != nil {
				t.Fatal(err)
			}
			a := New(call)
			a.Grow(side)
			a.Update(rows)
			for group, values := range members {
				var out vec.Vector
				err := a.Finish(&out, []int32{int32(group)})
				if got, want := out.Value(0), expected(values); err != nil || got.Int != want.Int || math.Abs(got.Float-want.Float) > 1e-15*math.Abs(want.Float) {
					t.Fatalf("seed %d, %s of group %d: got %v, %v, want %v", seed, name, group, got, err, want)
				}
			}
		}
	}
}

// Each function's kernels for layers must agree with its loop over single rows, with many winners, ties and NULLs.
func TestLayersAgreeWithRows(t *testing.T) {
	const cells, depth = 70, 12
	kinds := []types.Kind{types.Bool, types.Int64, types.Float32, types.Float64, types.String}
	random := rand.New(rand.NewPCG(1, 5))
	column := func(kind types.Kind) *vec.Vector {
		v, slope, gaps := vec.New(types.Of(kind), cells*depth), random.IntN(3)-1, random.IntN(3)
		for i := range v.Len() {
			n := slope*i/cells + random.IntN(3)
			v.Set(i, map[types.Kind]types.Value{
				types.Bool: types.BoolValue(random.IntN(12) > 0 == (slope > 0)), types.Int64: types.IntValue(int64(n)), types.String: types.TextValue(string(rune('m' + n))),
				types.Float32: types.FloatValue(float64(n)), types.Float64: types.FloatValue(float64(n)),
			}[kind])
			if gaps > 0 && (i%cells == 3 || random.IntN(5) == 0) {
				v.Set(i, types.NullOf(v.Type))
			}
		}
		return v
	}
	for trial := range 400 {
		name, args := []string{"arg_min", "arg_max", "min", "max"}[trial%4], []*vec.Vector{column(kinds[trial/4%5])}
		if trial%4 < 2 {
			args = append(args, column(kinds[trial/20%5]))
		}
		call, err := Bind(name, []plan.Expr{argument(args[0].Type.Kind), argument(args[len(args)-1].Type.Kind)}[:len(args)])
		if err != nil {
			t.Fatal(err)
		}
		groups := make([]int32, cells*depth)
		for i := range groups {
			groups[i] = int32(i % cells)
		}
		var results [2]vec.Vector
		for way, rows := range []Rows{{Groups: make([]int32, depth), Run: cells, Consecutive: true}, {Groups: groups, Run: 1}} {
			a := New(call)
			a.Grow(cells)
			rows.Args = args
			a.Update(&rows)
			if err := a.Finish(&results[way], groups[:cells]); err != nil {
				t.Fatal(err)
			}
		}
		for cell := range cells {
			if got, want := results[0].Value(cell), results[1].Value(cell); got != want {
				t.Fatalf("trial %d, %s of cell %d: got %v, want %v", trial, name, cell, got, want)
			}
		}
	}
}
