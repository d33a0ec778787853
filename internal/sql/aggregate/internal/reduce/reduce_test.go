package reduce

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(a, b float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-9*max(1, math.Abs(b))
}

func sample[T Float](random *rand.Rand, n, offset int, masked bool) (values []T, mask []uint8) {
	values, missing := make([]T, offset+n)[offset:], []float64{0, 0.2, 1}[random.IntN(3)]
	if masked {
		mask = make([]uint8, offset+n)[offset:]
	}
	for i := range values {
		if values[i] = T(random.NormFloat64()); random.Float64() < missing {
			values[i] = T(math.NaN())
		}
		if masked {
			if mask[i] = uint8(random.IntN(2)); mask[i] == 0 && i%3 == 0 {
				values[i] = T(math.Inf(i%2 - 1))
			}
		}
	}
	return values, mask
}

// taken returns the values that count, as float64.
func taken[T Float](values []T, mask []uint8) (kept []float64) {
	for i, value := range values {
		if !math.IsNaN(float64(value)) && (mask == nil || mask[i] == 1) {
			kept = append(kept, float64(value))
		}
	}
	return kept
}

// naive returns the count, sum, mean, squared distances, least and greatest.
func naive(values []float64) []float64 {
	if len(values) == 0 {
		return []float64{0, 0, 0, 0, math.NaN(), math.NaN()}
	}
	var sum, squares float64
	for _, value := range values {
		sum += value
	}
	mean := sum / float64(len(values))
	for _, value := range values {
		squares += (value - mean) * (value - mean)
	}
	return []float64{float64(len(values)), sum, mean, squares, slices.Min(values), slices.Max(values)}
}

func checkFolds[T Float](t *testing.T, random *rand.Rand, n, offset int, masked bool) {
	t.Helper()
	values, mask := sample[T](random, n, offset, masked)
	sum, count := Sum(values, mask)
	if all := SumAll(values); !masked && (int(count) == n && all != sum || int(count) < n && !math.IsNaN(all)) {
		t.Fatalf("%d of %T, of which %d are numbers: got %v, want %v", n, values, count, all, sum)
	}
	var m Moments
	if Summarise(&m, new(Lanes), values, nil, mask); m.N > 0 {
		m.Centre()
	}
	counted, mean, squares := float64(m.N), m.Y0, m.YY
	least, greatest := Extreme(T(math.NaN()), values, mask, false), Extreme(T(math.NaN()), values, mask, true)
	got := []float64{counted, sum, mean, squares, float64(least), float64(greatest)}
	if want := naive(taken(values, mask)); !slices.EqualFunc(got, want, near) || float64(count) != counted {
		t.Fatalf("%d of %T, masked %v: got %v, want %v", n, least, masked, got, want)
	}
}

func checkEach[T Float](t *testing.T, random *rand.Rand, n, offset int, masked bool) {
	t.Helper()
	zeros := func() []float64 { return make([]float64, offset+n+1)[offset:] } // the last must stay 0
	counts, sums := make([]int64, n+1), zeros()
	least, greatest := slices.Repeat([]T{T(math.NaN())}, n+1), slices.Repeat([]T{T(math.NaN())}, n+1)
	history := make([][]float64, n+1)
	for range 4 {
		values, mask := sample[T](random, n, offset, masked)
		AddEach(sums, counts, values, mask)
		ExtremeEach(least, values, mask, false)
		ExtremeEach(greatest, values, mask, true)
		for i := range values {
			if mask == nil || mask[i] == 1 {
				history[i] = append(history[i], taken(values[i:i+1], nil)...)
			}
		}
	}
	for i, values := range history {
		want := slices.Delete(naive(values), 2, 4)
		got := []float64{want[0], sums[i], float64(least[i]), float64(greatest[i])}
		if !slices.EqualFunc(got, want, near) || i < n && int(4+counts[i]) != len(values) {
			t.Fatalf("state %d of %d of %T, masked %v: got %v, want %v", i, n, least[0], masked, got, want)
		}
	}
}

func TestEveryLengthAndAlignment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 70 {
		for offset := range 8 {
			for _, masked := range []bool{false, true} {
				checkFolds[float32](t, random, n, offset, masked)
				checkFolds[float64](t, random, n, offset, masked)
				checkEach[float32](t, random, n, offset, masked)
				checkEach[float64](t, random, n, offset, masked)
			}
		}
	}
}

func benchmark[T Float](b *testing.B, width int64) {
	b.Helper()
	const n = 1440
	values, flags := make([]T, n), slices.Repeat([]uint8{1, 1, 0}, n/3)
	counts, x, best, lanes := make([]int64, n), make([]float64, n), make([]T, n), new(Lanes)
	for _, mask := range [][]uint8{nil, flags} {
		for _, kernel := range []struct {
			name string
			run  func()
		}{
			{"Sum", func() { Sum(values, mask) }},
			{"SumAll", func() { SumAll(values) }},
			{"Summarise", func() { Summarise(new(Moments), lanes, values, nil, mask) }},
			{"Extreme", func() { Extreme(0, values, mask, true) }},
			{"AddEach", func() { AddEach(x, counts, values, mask) }},
			{"ExtremeEach", func() { ExtremeEach(best, values, mask, true) }},
		} {
			b.Run(fmt.Sprintf("%s/masked=%v", kernel.name, mask != nil), func(b *testing.B) {
				b.SetBytes(width * n)
				b.ReportAllocs()
				for b.Loop() {
					kernel.run()
				}
			})
		}
	}
}

func BenchmarkFloat32(b *testing.B) { benchmark[float32](b, 4) }
func BenchmarkFloat64(b *testing.B) { benchmark[float64](b, 8) }
