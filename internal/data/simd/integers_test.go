package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var oddIntegers = []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, math.MinInt32 - 1, math.MaxInt32 + 1, 1<<53 + 1}

func TestIntegers(t *testing.T) {
	eachShape(oddIntegers, func(n, offset int, a, b []int64) {
		for op := range Larger + 1 {
			agree(t, op, n, offset,
				func(dst []int64) bool { return Integers(op, dst, a, b) },
				func(dst []int64) (overflowed bool) {
					for i := range dst {
						x, y := a[i%len(a)], b[i%len(b)]
						dst[i] = []int64{x + y, x - y, min(x, y), max(x, y)}[op]
						overflowed = overflowed || op == Sum && !new(big.Int).Add(big.NewInt(x), big.NewInt(y)).IsInt64() ||
							op == Difference && !new(big.Int).Sub(big.NewInt(x), big.NewInt(y)).IsInt64()
					}
					return overflowed
				})
		}
		if len(a) == n {
			agree(t, "to doubles", n, offset,
				func(dst []float64) bool { return ToDoubles(dst, a) },
				func(dst []float64) bool {
					for i, x := range a {
						dst[i] = float64(x)
					}
					return !slices.ContainsFunc(a, func(x int64) bool { return x != int64(int32(x)) })
				})
		}
	})
}

func checkRunningSums[W Word](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		values, want := make([]W, n), make([]W, n)
		for i := range values {
			values[i] = W(random.Uint64())
			for j := i; j < n; j++ {
				want[j] += values[i]
			}
		}
		if RunningSums(values, values); !slices.Equal(values, want) {
			t.Fatalf("%T of %d: got %v, want %v", values, n, values, want)
		}
	}
}

func TestRunningSums(t *testing.T) {
	checkRunningSums[uint8](t)
	checkRunningSums[uint16](t)
	checkRunningSums[uint32](t)
	checkRunningSums[uint64](t)
}

func TestToIntegers(t *testing.T) {
	eachShape([]float64{MostRounded, -MostRounded, MostRounded - 0.5, 0.49999999999999994, -1e15 - 0.5}, func(_, _ int, a, _ []float64) {
		for i, got := range ToIntegers(slices.Clone(a)) {
			if want := int64(math.RoundToEven(a[i])); got != want {
				t.Fatalf("%v became %d, want %d", a[i], got, want)
			}
		}
	})
}

func BenchmarkIntegers(b *testing.B) {
	values, sums, doubles := make([]int64, 1024), make([]int64, 1024), make([]float64, 1024)
	for name, kernel := range map[string]func(){
		"sum":         func() { Integers(Sum, sums, values, values) },
		"larger":      func() { Integers(Larger, sums, values, values) },
		"to-doubles":  func() { ToDoubles(doubles, values) },
		"to-integers": func() { ToIntegers(doubles) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(8 * len(values)))
			b.ReportAllocs()
			for b.Loop() {
				kernel()
			}
		})
	}
}
