package aggregate

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// exactly returns the statistics of some pairs, from sums that have too many bits to round.
func exactly(ys, xs []float64) map[string]float64 {
	number := func(x float64) *big.Float { return new(big.Float).SetPrec(1000).SetFloat64(x) }
	n, ones := float64(len(ys)), slices.Repeat([]float64{1}, len(ys))
	dot := func(as, bs []float64) *big.Float {
		total, term := number(0), number(0)
		for i := range as {
			total.Add(total, term.Mul(term.SetFloat64(as[i]), big.NewFloat(bs[i])))
		}
		return total
	}
	sumY, sumX := dot(ys, ones), dot(xs, ones)
	centred := func(products, a, b *big.Float) float64 {
		result, _ := products.Sub(products.Mul(products, number(n)), number(0).Mul(a, b)).Float64()
		return result / n
	}
	yy, xx, xy := centred(dot(ys, ys), sumY, sumY), centred(dot(xs, xs), sumX, sumX), centred(dot(xs, ys), sumX, sumY)
	y, _ := sumY.Float64()
	x, _ := sumX.Float64()
	return map[string]float64{
		"regr_syy": yy, "regr_sxx": xx, "regr_avgy": y / n, "regr_avgx": x / n, "covar_samp": xy / (n - 1),
		"regr_slope": xy / xx, "corr": xy / math.Sqrt(xx*yy), "regr_intercept": y/n - xy/xx*x/n,
	}
}

// cube is pairs in layers, with a group for each cell of a layer.
type cube struct {
	cells  int
	ys, xs []float64 // x is the same throughout a layer
	mask   []uint8
}

// ways returns the cube's rows in each of the arrangements that has a kernel of its own.
func (c cube) ways(kind types.Kind) map[string]*Rows {
	depth := len(c.ys) / c.cells
	vector := func(values []float64, rows []int) *vec.Vector {
		v := vec.New(types.Of(kind), len(rows))
		for i, row := range rows {
			v.Set(i, types.Value{Float: values[row], Null: math.IsNaN(values[row])})
		}
		return v
	}
	var plain, transposed, firsts []int
	var cells, everyCell []int32
	var transposedMask []uint8
	for row := range c.ys {
		plain, everyCell = append(plain, row), append(everyCell, int32(row%c.cells))
		transposed = append(transposed, row%depth*c.cells+row/depth)
		transposedMask = append(transposedMask, c.mask[transposed[row]])
		if row%c.cells == 0 {
			firsts = append(firsts, row)
		}
		if row < c.cells {
			cells = append(cells, int32(row))
		}
	}
	full, short := []*vec.Vector{vector(c.ys, plain), vector(c.xs, plain)}, []*vec.Vector{vector(c.ys, plain), vector(c.xs, firsts)}
	return map[string]*Rows{
		"in layers":        {Args: full, Groups: make([]int32, depth), Run: c.cells, Consecutive: true, Mask: c.mask},
		"steady in layers": {Args: short, Groups: make([]int32, depth), Run: c.cells, Consecutive: true, Mask: c.mask},
		"steady in rows":   {Args: short, Groups: everyCell, Run: 1, Mask: c.mask},
		"in rows":          {Args: full, Groups: everyCell, Run: 1, Mask: c.mask},
		"weighed":          {Args: full, Groups: everyCell, Run: 1, Mask: c.mask, Weights: slices.Repeat([]int64{1}, len(plain))},
		"in runs":          {Args: []*vec.Vector{vector(c.ys, transposed), vector(c.xs, transposed)}, Groups: cells, Run: depth, Mask: transposedMask},
	}
}

// results aggregates rows, and passes the states through a merge.
func results(t *testing.T, name string, rows *Rows, groups int) []float64 {
	t.Helper()
	call, err := Bind(name, []plan.Expr{&plan.Column{Type: rows.Args[0].Type}, &plan.Column{Type: rows.Args[1].Type}})
	if err != nil {
		t.Fatal(err)
	}
	if !Broadcasts(call) && rows.Args[0].Len() != rows.Args[1].Len() {
		return nil
	}
	part, total, all, states := New(call), New(call), make([]int32, groups), []*vec.Vector(nil)
	for group := range all {
		all[group] = int32(group)
	}
	for range StateTypes(call) {
		states = append(states, new(vec.Vector))
	}
	part.Grow(groups)
	total.Grow(groups)
	part.Update(rows)
	part.Export(states, all)
	total.Merge(states, all, KeepOrder)
	var out vec.Vector
	if err := total.Finish(&out, all); err != nil {
		t.Fatal(err)
	}
	return vec.Values[float64](&out)
}

func (c cube) check(t *testing.T, kind types.Kind, tolerance float64) {
	t.Helper()
	var want, swapped []map[string]float64
	for cell := range c.cells {
		var ys, xs []float64
		for row := cell; row < len(c.ys); row += c.cells {
			if c.mask[row] != 0 && !math.IsNaN(c.ys[row]+c.xs[row]) {
				ys, xs = append(ys, c.ys[row]), append(xs, c.xs[row])
			}
		}
		want, swapped = append(want, exactly(ys, xs)), append(swapped, exactly(xs, ys))
	}
	for way, rows := range c.ways(kind) {
		reversed := *rows
		reversed.Args = []*vec.Vector{rows.Args[1], rows.Args[0]}
		for name := range want[0] {
			for rows, want := range map[*Rows][]map[string]float64{rows: want, &reversed: swapped} {
				for cell, got := range results(t, name, rows, c.cells) {
					if want := want[cell][name]; !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
						t.Fatalf("%s %s, of cell %d: got %v, want %v", name, way, cell, got, want)
					}
				}
			}
		}
	}
}

func newCube(cells, depth int, pair func(layer int) (y, x float64)) cube {
	c := cube{cells: cells, mask: slices.Repeat([]uint8{1}, cells*depth)}
	for layer := range depth {
		_, x := pair(layer)
		for range cells {
			y, _ := pair(layer)
			c.ys, c.xs = append(c.ys, y), append(c.xs, x)
		}
	}
	return c
}

func TestMomentsLoseNothingToALargeOffset(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for kind, offset := range map[types.Kind]float64{types.Float32: 1e6, types.Float64: 1e14} {
		c := newCube(19, 600, func(layer int) (y, x float64) {
			y, x = offset+math.Round(16*random.NormFloat64()+float64(layer))/8, float64(layer)-offset
			return given(random.IntN(5) > 0, y), given(layer%7 > 0, x)
		})
		for range 1000 {
			c.mask[random.IntN(len(c.mask))] = 0
		}
		c.check(t, kind, 1e-12)
	}
}

// The first value is the first centre.
func TestMomentsRecoverFromAnOutlyingFirstValue(t *testing.T) {
	newCube(16, 4000, func(layer int) (y, x float64) {
		if layer == 0 {
			return 1e9 / 3, -1e7 / 7
		}
		return 0.1, 30000.3
	}).check(t, types.Float64, 1e-11)
}

func TestAnInfinityHasNoMoments(t *testing.T) {
	const cells, depth = 17, 20
	for _, at := range []int{0, 1, depth - 1} {
		c := newCube(cells, depth, func(layer int) (y, x float64) { return float64(layer), float64(2 * layer) })
		c.ys[at*cells+3] = math.Inf(1)
		c.ys[at*cells+5], c.mask[at*cells+5] = math.Inf(-1), 0
		for way, rows := range c.ways(types.Float64) {
			for name, want := range map[string]string{"regr_slope": "[0.5 NaN 0.5 0.5]", "corr": "[1 NaN 1 1]", "covar_pop": "NaN", "regr_syy": "NaN", "regr_avgy": "+Inf"} {
				got := results(t, name, rows, cells)
				if got != nil && want != fmt.Sprint(got[3]) && want != fmt.Sprintf("%.9g", got[2:6]) {
					t.Errorf("%s %s, infinite at %d: got %v, want %s", name, way, at, got[2:6], want)
				}
			}
		}
	}
}

// BenchmarkAlongTime adds maps of 144 by 192 cells to a state for each, two at a time as tiles hold them.
func BenchmarkAlongTime(b *testing.B) {
	const cells, depth = 144 * 192, 2
	values := vec.New(types.Of(types.Float32), cells*depth)
	for i := range values.Len() {
		values.Set(i, types.FloatValue(float64(i%101)))
	}
	for name, args := range map[string][]*vec.Vector{
		"avg": {values}, "max": {values}, "stddev": {values}, "regr_slope": {values, floats(1, 2)}, "corr": {values, floats(1, 2)}, "regr_r2": {values, values},
	} {
		b.Run(name, func(b *testing.B) {
			var exprs []plan.Expr
			for _, arg := range args {
				exprs = append(exprs, &plan.Column{Type: arg.Type})
			}
			call, err := Bind(name, exprs)
			if err != nil {
				b.Fatal(err)
			}
			a, rows := New(call), &Rows{Args: args, Groups: make([]int32, depth), Run: cells, Consecutive: true}
			a.Grow(cells)
			b.SetBytes(4 * cells * depth)
			for b.Loop() {
				a.Update(rows)
			}
		})
	}
}
