//go:build (amd64 || arm64) && !noasm && !ravel_portable && (linux || darwin)

package reduce

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/testing/fence"
)

// sumInOrder adds as the kernels of every processor must, so that all give the same bits.
func sumInOrder[T Float](values []T, mask []uint8) (sum float64, count int64) {
	var totals [foldCells]float64
	var rest []float64
	for i, value := range values {
		if !takes(value, mask, i) {
			continue
		}
		if count++; i < len(values)&^(foldCells-1) {
			totals[i%foldCells] += float64(value)
		} else {
			rest = append(rest, float64(value))
		}
	}
	var lanes [4]float64
	for i, part := range totals {
		lanes[i%4] += part
	}
	sum = total(&lanes)
	for _, value := range rest {
		sum += value
	}
	return sum, count
}

func checkExactly[T Float](t *testing.T, random *rand.Rand, n int, masked bool) {
	t.Helper()
	values, mask := sample[T](random, n, 0, masked)
	for i := range values {
		values[i] *= T(math.Ldexp(1, random.IntN(60))) // or singles would add up exactly in any order
	}
	values, mask = fence.Copy(t, values), fence.Copy(t, mask)

	want, wantCount := sumInOrder(values, mask)
	if got, count := Sum(values, mask); got != want || count != wantCount {
		t.Fatalf("%d of %T, masked %v: got %v of %d, want %v of %d", n, T(0), masked, got, count, want, wantCount)
	}
	if got := SumAll(values); int(wantCount) == n && got != want {
		t.Fatalf("all %d of %T: got %v, want %v", n, T(0), got, want)
	}

	wantSums, wantCounts := slices.Repeat([]float64{0.1}, n), make([]int64, n)
	sums, counts := fence.Copy(t, wantSums), fence.Copy(t, wantCounts)
	AddEach(sums, counts, values, mask)
	for i, value := range values {
		if takes(value, mask, i) {
			wantSums[i] += float64(value)
		} else {
			wantCounts[i]--
		}
	}
	if !slices.Equal(sums, wantSums) || !slices.Equal(counts, wantCounts) {
		t.Fatalf("each of %d of %T, masked %v: got %v and %v, want %v and %v", n, T(0), masked, sums, counts, wantSums, wantCounts)
	}
}

func TestSumsKeepTheirOrderAndTheirBounds(t *testing.T) {
	if !hasKernels {
		t.Skip("the portable loops add from first to last")
	}
	eachInstructionSet(t, func() {
		random := rand.New(rand.NewPCG(1, 4))
		for trial := range 80 * 6 {
			checkExactly[float32](t, random, 1+trial/6, trial%2 == 0)
			checkExactly[float64](t, random, 1+trial/6, trial%2 == 0)
		}
	})
}
