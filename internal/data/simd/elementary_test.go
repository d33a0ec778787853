package simd

import (
	"math"
	"math/rand/v2"
	"testing"
)

var elementaryNames = []string{"exp", "ln", "log2", "log10", "sin", "cos", "power", "atan2", "hypot"}

func evaluateOne(f Elementary, x, y float64) float64 {
	var result [1]float64
	Evaluate(f, result[:], []float64{x}, []float64{y})
	return result[0]
}

// near allows for package math's own error, which is relative to 1 near the zeros of log2 and the sines.
func near(f Elementary, got, want float64) bool {
	scale := math.Abs(want)
	switch f {
	case Log2, Sin, Cos:
		scale = max(scale, 1)
	case Power:
		scale *= 100
	}
	return isNaN(got) && isNaN(want) || math.Float64bits(got) == math.Float64bits(want) ||
		want != 0 && !math.IsInf(want, 0) && math.Abs(got-want) <= 0x1p-50*scale
}

func TestElementaryAgreesWithPackageMath(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := append(oddFloats[float64](), 0, 1, -1, 2, 0.5, 709.5, 710, -708.5, -746, 1<<20, 1e22, 5e-324, math.MaxFloat64, math.Pi, math.Pi/2)
	for range 300 {
		values = append(values, r.NormFloat64()*math.Exp2(float64(r.IntN(30)-15)))
	}
	for f := Exp; f <= Hypot; f++ {
		for _, x := range values {
			for _, y := range values {
				if f < Power {
					y = x
				}
				want := f.Of(x, y)
				if isNaN(x) || isNaN(y) {
					want = math.NaN()
				}
				if got := evaluateOne(f, x, y); !near(f, got, want) {
					t.Fatalf("%s(%v, %v) = %v, want %v", elementaryNames[f], x, y, got, want)
				}
				if f < Power {
					break
				}
			}
		}
	}
}

func TestElementaryDoesNotDependOnPlace(t *testing.T) {
	eachShape(oddFloats[float64](), func(n, offset int, a, b []float64) {
		for f := Exp; f <= Hypot; f++ {
			y := b
			if f < Power {
				y = a
			}
			agree(t, f, n, offset,
				func(dst []float64) bool { Evaluate(f, dst, a, y); return false },
				func(dst []float64) bool {
					for i := range dst {
						dst[i] = evaluateOne(f, a[i%len(a)], y[i%len(y)])
					}
					return false
				})
		}
	})
}

func TestElementaryIsExactWhereUsersCanTell(t *testing.T) {
	exactly := func(f Elementary, x, y, want float64) {
		t.Helper()
		if got := evaluateOne(f, x, y); got != want {
			t.Errorf("%s(%v, %v) = %v, want %v", elementaryNames[f], x, y, got, want)
		}
	}
	for k := -300; k <= 300; k++ {
		exactly(Log10, math.Pow10(k), 0, float64(k))
		exactly(Log2, math.Ldexp(1, k), 0, float64(k))
		exactly(Power, 2, float64(k), math.Ldexp(1, k))
	}
	for root := 1.0; root < 5000; root++ {
		exactly(Power, root*root, 0.5, root)
	}
	exactly(Exp, 0, 0, 1)
	exactly(Ln, math.E, 0, 1)
	exactly(Ln, 1, 0, 0)
	exactly(Sin, math.Pi/2, 0, 1)
	if assembly, _ := elementaryFast(Sin, nil, nil, nil); assembly {
		exactly(Sin, math.Pi, 0, math.Pi-0x1.921fb54442d18p+1) // what the float lacks of π
	}
	exactly(Cos, 0, 0, 1)
	exactly(Cos, math.Pi, 0, -1)
	exactly(Power, 1, 0.3, 1)
	for _, point := range [][3]float64{{0, 1, 0}, {1, 1, 1}, {1, 0, 2}, {1, -1, 3}, {0, -1, 4}, {-3, -3, -3}, {-3, 0, -2}} {
		exactly(Atan2, point[0], point[1], point[2]*(math.Pi/4))
	}
}

func BenchmarkElementary(b *testing.B) {
	x, y := make([]float64, tile), []float64{0.286}
	for i := range x {
		x[i] = 0.01 + float64(i)/100
	}
	for f, name := range elementaryNames {
		measure(b, name, func(dst, _, _ []float64) { Evaluate(Elementary(f), dst, x, y) })
	}
}
