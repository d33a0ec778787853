package function

import (
	"math"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// wholeRange returns numbers of every exponent and both signs, and more where e^x leaves the range.
func wholeRange(step int) (all []float64) {
	for exponent := -1074; exponent <= 1023; exponent += step {
		all = append(all, math.Ldexp(1, exponent), math.Ldexp(1.37, exponent), math.Ldexp(2-0x1p-52, exponent))
	}
	for x := 700.0; x < 747; x += 0.013 * float64(step*step) {
		all = append(all, x)
	}
	all = append(all, 0, 0.286, 3, 709.78, 710.47, 1e-310, math.MaxFloat64, math.Inf(1))
	for _, x := range all {
		all = append(all, -x)
	}
	return all
}

// Package math is itself wrong at the ends on amd64, so these use it only in the middle.
func referenceLn(x float64) float64 {
	if x >= 0x1p-1000 {
		return math.Log(x)
	}
	fraction, exponent := math.Frexp(x)
	return math.Log(fraction) + float64(exponent)*math.Ln2
}

func halfExp(x float64) float64 { return math.Exp(x/2) / 2 * math.Exp(x/2) }

func referencePower(x, y float64) float64 {
	if x > 0 && x < 0x1p-1000 && y != math.Trunc(y) {
		root := math.Pow(math.Sqrt(x), y)
		return root * root
	}
	return math.Pow(x, y)
}

func checkRange(t *testing.T, name string, tolerance float64, want func(row int) float64, columns ...[]float64) {
	t.Helper()
	var input []*plan.Column
	batch := vec.Table(len(columns[0]))
	for _, values := range columns {
		input, batch.Cols = append(input, &plan.Column{Type: types.Of(double)}), append(batch.Cols, vec.From(types.Of(double), values...))
	}
	call, err := Call(name, plan.Exprs(input)...)
	if err == nil {
		batch, err = eval.New([]plan.Expr{call}, input).Run(batch)
	}
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	for row, got := range vec.Values[float64](batch.Cols[0]) {
		want := want(row)
		near := !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*math.Abs(want)+2*math.SmallestNonzeroFloat64
		if got != want && !near && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%s of %v (and %v): got %v, want %v", name, columns[0][row], columns[len(columns)-1][row], got, want)
		}
	}
}

func TestFunctionsOfOneNumberOverTheWholeRange(t *testing.T) {
	least, most, inf := math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1)
	hyperbolic := func(f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 {
			if math.Abs(x) > 100 {
				return math.Copysign(halfExp(math.Abs(x)), f(math.Copysign(1, x)))
			}
			return f(x)
		}
	}
	for name, c := range map[string]struct {
		f         func(float64) float64
		low, high float64
	}{
		"exp": {func(x float64) float64 { return math.Exp(x/2) * math.Exp(x/2) }, -inf, inf},
		"ln":  {referenceLn, least, inf}, "sqrt": {math.Sqrt, 0, inf}, "cbrt": {math.Cbrt, -inf, inf},
		"log2":  {func(x float64) float64 { return referenceLn(x) / math.Ln2 }, least, inf},
		"log10": {func(x float64) float64 { return referenceLn(x) / math.Ln10 }, least, inf},
		"sin":   {math.Sin, -most, most}, "cos": {math.Cos, -most, most}, "tan": {math.Tan, -most, most},
		"asin": {math.Asin, -1, 1}, "acos": {math.Acos, -1, 0.9}, "atan": {math.Atan, -inf, inf},
		"sinh": {hyperbolic(math.Sinh), -inf, inf}, "cosh": {hyperbolic(math.Cosh), -inf, inf}, "tanh": {math.Tanh, -inf, inf},
		"abs": {math.Abs, -inf, inf}, "floor": {math.Floor, -inf, inf}, "ceil": {math.Ceil, -inf, inf}, "trunc": {math.Trunc, -inf, inf},
		"round": {math.Round, -inf, inf}, "round_even": {math.RoundToEven, -inf, inf},
		"radians": {func(x float64) float64 { return x / 180 * math.Pi }, -inf, inf},
		"lgamma":  {func(x float64) float64 { return -referenceLn(x) }, least, 1e-20},
	} {
		var xs []float64
		for _, x := range wholeRange(1) {
			if x >= c.low && x <= c.high {
				xs = append(xs, x)
			}
		}
		tolerance := 2e-15
		if name == "sin" || name == "cos" { // package math loses digits near their zeros
			tolerance = 1e-11
		}
		checkRange(t, name, tolerance, func(row int) float64 { return c.f(xs[row]) }, xs)
	}
}

func TestFunctionsOfTwoNumbersOverTheWholeRange(t *testing.T) {
	atan2 := func(y, x float64) float64 { return math.Copysign(math.Atan2(math.Abs(y), x), y) }
	var xs, ys []float64
	for _, x := range wholeRange(31) {
		for _, y := range wholeRange(37) {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	for name, f := range map[string]func(x, y float64) float64{"power": referencePower, "atan2": atan2, "hypot": math.Hypot} {
		checkRange(t, name, map[bool]float64{false: 2e-15, true: 1e-12}[name == "power"], func(row int) float64 { return f(xs[row], ys[row]) }, xs, ys)
	}
}

// The results are those of the GNU C library.
func TestFunctionsWherePackageMathIsWrong(t *testing.T) {
	for _, c := range []struct {
		name string
		args []float64
		want float64
	}{
		{"ln", []float64{1e-310}, -713.8013788281542},
		{"exp", []float64{709.78}, 1.7928227943945155e+308},
		{"sinh", []float64{710.4}, 1.6663642832806494e+308},
		{"acos", []float64{0.9999999999}, 1.4142136208911564e-05},
		{"asin", []float64{0.9999999999}, 1.5707821846586878},
		{"log2", []float64{1.0000000001}, 1.4426951601859516e-10},
		{"power", []float64{1.0000001, 1000000000.0}, 2.6881038582144647e+43},
		{"power", []float64{-1.0000001, 1000000001.0}, -2.6881041270248506e+43},
		{"power", []float64{1e-310, 0.5}, 9.999999999999986e-156},
	} {
		checkRange(t, c.name, 1e-13, func(int) float64 { return c.want }, slices.Collect(slices.Chunk(c.args, 1))...)
	}
}
