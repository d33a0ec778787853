package aggregate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// scaledRows returns eighths, whose sums are exact in any order, with a short second argument.
// One value or factor in so many is odd.
func scaledRows(random *rand.Rand, kind types.Kind, run, repeats, oneIn int, odd []float64) *Rows {
	const cells = 384
	column := func(kind types.Kind, n, oneIn int) *vec.Vector {
		v := vec.New(types.Of(kind), n)
		for i := range n {
			x := float64(random.IntN(65)-32) / 8
			if random.IntN(oneIn) == 0 {
				x = odd[random.IntN(len(odd))]
			}
			v.Set(i, types.Value{Float: x})
		}
		return v
	}
	rows := &Rows{Args: []*vec.Vector{column(kind, cells, oneIn), column(types.Float64, cells/repeats, 4)}, Run: run}
	for range cells / run {
		rows.Groups = append(rows.Groups, random.Int32N(3))
	}
	if random.IntN(2) == 0 {
		for row := range cells {
			rows.Mask = append(rows.Mask, uint8(min(1, random.IntN(1+row/64%3)))) // some stretches have no rows
		}
	}
	return rows
}

// byProducts multiplies each row alone.
func byProducts(name string, rows *Rows, group int32) float64 {
	var sum, count, weight float64
	for row := range rows.Len() {
		x, w := rows.Args[0].Value(row), rows.Args[1].Value(row*rows.Args[1].Len()/rows.Len())
		if rows.Groups[row/rows.Run] != group || rows.Mask != nil && rows.Mask[row] == 0 || x.Null || w.Null || math.IsNaN(x.Float*w.Float) {
			continue
		}
		sum, count, weight = sum+x.Float*w.Float, count+1, weight+w.Float
	}
	divisor := map[string]float64{"sum": min(count, 1), "avg": count, "weighted_avg": weight}[name]
	return given(divisor != 0, sum/divisor)
}

func TestSteadyFactorsGiveTheSumOfEachProduct(t *testing.T) {
	double := &plan.Column{Type: types.Of(types.Float64)}
	product := &plan.Call{Name: "*", Type: double.Type, Args: []plan.Expr{double, double}}
	lengths := []int{1, 8, 32, 48, 64, 192}
	for seed := range uint64(3000) {
		random, name, args := rand.New(rand.NewPCG(seed, 6)), []string{"sum", "avg", "weighted_avg"}[seed%3], []plan.Expr{product}
		odd := []float64{math.NaN(), 0, math.Inf(1), math.Inf(-1)}[:2+2*random.IntN(2)]
		if name == "weighted_avg" {
			args, odd = product.Args, odd[:2]
		}
		call, err := Bind(name, args)
		if err != nil {
			t.Fatal(err)
		}
		call.SteadyFactor = AddsProducts(call)
		kind, run, repeats := []types.Kind{types.Float32, types.Float64}[random.IntN(2)], lengths[random.IntN(6)], lengths[random.IntN(6)]
		rows := scaledRows(random, kind, run, repeats, 5<<random.IntN(8), odd)
		fed, sums := *rows, New(call)
		if call.SteadyFactor && random.IntN(2) == 0 {
			fed.Args = []*vec.Vector{rows.Args[1], rows.Args[0]}
		}
		sums.Grow(3)
		sums.Update(&fed)
		var out vec.Vector
		if err := sums.Finish(&out, []int32{0, 1, 2}); err != nil {
			t.Fatal(err)
		}
		for group, got := range vec.Values[float64](&out) {
			if want := byProducts(name, rows, int32(group)); got != want && (!isNaN(got) || !isNaN(want)) {
				t.Fatalf("seed %d, %s in runs of %d with a factor for each %d: got %v, want %v", seed, name, run, repeats, got, want)
			}
		}
	}
}
