package eval_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// formulas builds random calls on numbers, of which later ones often share earlier ones.
func formulas(t testing.TB, random *rand.Rand, columns []*plan.Column, count int) []plan.Expr {
	t.Helper()
	made := append(plan.Exprs(columns), &plan.Const{Value: types.FloatValue(1.5)}, &plan.Const{Value: types.IntValue(3)})
	names := [][]string{{"abs", "floor", "round", "exp", "atan", "sqrt"}, {"+", "-", "*", "+", "-", "*", "/", "power", "atan2"}, {"greatest", "least"}}
	for range count {
		args := make([]plan.Expr, 1+random.IntN(3))
		for i := range args {
			if args[i] = made[len(made)-1]; random.IntN(2) == 0 {
				args[i] = made[random.IntN(len(made))]
			}
		}
		choices := names[len(args)-1]
		call, err := function.Call(choices[random.IntN(len(choices))], args...)
		if err != nil {
			t.Fatal(err)
		}
		if random.IntN(4) == 0 {
			if call, err = function.Cast(args[0], types.Of([]types.Kind{types.Int32, types.Int64, types.Float32}[random.IntN(3)]), true); err != nil {
				t.Fatal(err)
			}
		}
		made = append(made, call)
	}
	return []plan.Expr{made[len(made)-1], made[random.IntN(len(made))]}
}

func randomVector(random *rand.Rand, t types.Type, shape vec.Shape, dims vec.Dims) *vec.Vector {
	v := vec.New(t, shape.Cells(dims))
	v.Dims = dims
	for i := range v.Len() {
		v.Set(i, types.Value{Float: 3 * random.Float64(), Int: random.Int64N(9), Null: random.IntN(20) == 0})
		if t.Kind == types.Int64 && random.IntN(2000) == 0 { // overflows, unless it is NULL
			vec.Values[int64](v)[i] = math.MaxInt64
		}
	}
	return v
}

// A tile's results, which come in strips, must be those of its cells taken one at a time, which do not.
func TestStripsAgreeWithSingleCells(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		tile := &vec.Batch{Shape: []vec.Shape{{2, 2, 300}, {1, 2, 1100}, {3, 40, 9}}[seed%3], Cols: make([]*vec.Vector, 5)}
		var columns []*plan.Column
		for range tile.Cols {
			kinds := []types.Kind{types.Float32, types.Float64, types.Int64, types.Int16}[seed%2:]
			columns = append(columns, &plan.Column{Type: types.Of(kinds[random.IntN(len(kinds))])})
		}
		exprs := formulas(t, random, columns, 8)
		whole, single := eval.New(exprs, columns), eval.New(exprs, columns)
		for range 3 {
			for c, column := range columns {
				if tile.Cols[c] == nil || random.IntN(2) == 0 { // the others keep their stamps
					tile.Cols[c] = randomVector(random, column.Type, tile.Shape, vec.Dims(min(random.IntN(10), 7)))
				}
			}
			got, err := whole.Run(tile)
			if err == nil {
				got = new(vec.Flattener).Flatten(got)
			}
			var one vec.Flattener
			failed := false
			for cell := range tile.Cells() {
				want, cellErr := single.Run(one.Take(tile, []int32{int32(cell)}))
				failed = failed || cellErr != nil
				for e := 0; e < len(exprs) && err == nil && cellErr == nil; e++ {
					if a, b := got.Cols[e].Value(cell), want.Cols[e].Value(0); a != b {
						t.Fatalf("seed %d, cell %d of %s: got %v, want %v", seed, cell, plan.Text(exprs[e]), a, b)
					}
				}
			}
			if failed != (err != nil) {
				t.Fatalf("seed %d: the tile gave the error %v, but a cell failed: %v", seed, err, failed)
			}
		}
	}
}

func BenchmarkChainOfFloats(b *testing.B) {
	random, shape := rand.New(rand.NewPCG(1, 1)), vec.Shape{45, 1440}
	cell, weight := &plan.Column{Type: types.Of(types.Float32)}, &plan.Column{Type: types.Of(types.Float64)}
	var e plan.Expr = cell
	for _, name := range []string{"*", "+", "-", "*"} {
		var err error
		if e, err = function.Call(name, e, weight); err != nil {
			b.Fatal(err)
		}
	}
	program := eval.New([]plan.Expr{e}, []*plan.Column{cell, weight})
	tile := &vec.Batch{Shape: shape, Cols: []*vec.Vector{randomVector(random, cell.Type, shape, shape.All()), vec.From(weight.Type, make([]float64, shape[0])...)}}
	b.SetBytes(tile.Cols[0].Footprint())
	b.ReportAllocs()
	for b.Loop() {
		tile.Cols[1].Reset(weight.Type, shape[0])
		tile.Cols[1].Set(0, types.FloatValue(math.Pi))
		if _, err := program.Run(tile); err != nil {
			b.Fatal(err)
		}
	}
}
