package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

type element interface{ Number | uint8 | int32 }

// sample draws from few values, so that equal pairs are common, with now and then a rare one.
func sample[T element](r *rand.Rand, n int, rare ...T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.IntN(12)-6) / 2
		if len(rare) > 0 && r.IntN(40) == 0 {
			values[i] = rare[r.IntN(len(rare))]
		}
	}
	return values
}

func oddFloats[T Float]() []T {
	return []T{T(math.NaN()), T(math.Inf(1)), T(math.Inf(-1)), T(math.Copysign(0, -1)), 1e-40, 3e38, 0.1, 0.49999997, 0.49999999999999994, 1<<23 + 1, 1<<52 + 1}
}

// eachShape gives check operands of every length and alignment, as vectors and as single values.
func eachShape[T element](rare []T, check func(n, offset int, a, b []T)) {
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 100 {
		for offset := range 32 / int(unsafe.Sizeof(rare[0])) {
			a, b := sample(r, n+offset+1, rare...)[offset:], sample(r, n+1, rare...)
			check(n, offset, a[:n], b[:n])
			check(n, offset, a[:1], b[:n])
			check(n, offset, a[:n], b[:1])
		}
	}
}

// agree runs two kernels on n values between guards, which neither may touch.
func agree[T element](t *testing.T, op any, n, offset int, fast, portable func(dst []T) bool) {
	t.Helper()
	got := slices.Repeat([]T{99}, offset+n+64)
	want := slices.Clone(got)
	gotFlag, wantFlag := fast(got[offset:][:n]), portable(want[offset:][:n])
	same := func(x, y T) bool {
		return isNaN(x) && isNaN(y) || x == y && math.Signbit(float64(x)) == math.Signbit(float64(y))
	}
	if gotFlag != wantFlag || !slices.EqualFunc(got, want, same) {
		t.Fatalf("%T %v on %d values: got %v %v, want %v %v", op, op, n, got, gotFlag, want, wantFlag)
	}
}

func testFloats[T Float](t *testing.T) {
	eachShape(oddFloats[T](), func(n, offset int, a, b []T) {
		for op := range Greatest + 1 {
			agree(t, op, n, offset,
				func(dst []T) bool { Arithmetic(op, dst, a, b); return false },
				func(dst []T) bool { arithmetic(op, dst, a, b); return false })
		}
		for f := Abs; f <= Sqrt && len(a) == n; f++ {
			agree(t, f, n, offset,
				func(dst []T) bool { Map(f, dst, a); return false },
				func(dst []T) bool { mapFloats(f, dst, a); return false })
		}
	})
	testCompare(t, oddFloats[T]())
	testChoose(t, oddFloats[T]())
	eachShape(oddFloats[T](), func(_, _ int, a, _ []T) {
		if got, want := Outside(a, -3, 2.5), slices.IndexFunc(a, func(x T) bool { return x < -3 || x > 2.5 }); got != want {
			t.Fatalf("the first of %v outside is %d, want %d", a, got, want)
		}
	})
}

func testChoose[T element](t *testing.T, rare []T) {
	flags := make([]uint8, 100)
	eachShape(rare, func(n, offset int, a, b []T) {
		flags[(7*n+offset)%len(flags)] ^= 1
		agree(t, "choose", n, offset,
			func(dst []T) bool { Choose(dst, flags, a, b); return false },
			func(dst []T) bool {
				for i := range dst {
					if dst[i] = b[i%len(b)]; flags[i] == 1 {
						dst[i] = a[i%len(a)]
					}
				}
				return false
			})
	})
}

func testCompare[T Number](t *testing.T, rare []T) {
	eachShape(rare, func(n, offset int, a, b []T) {
		for relation := range Unordered + 1 {
			agree(t, relation, n, offset,
				func(dst []uint8) bool { return Compare(relation, dst, a, b) },
				func(dst []uint8) bool { return CompareOrdered(relation, dst, a, b) })
		}
	})
}

func TestFloat32(t *testing.T) { testFloats[float32](t) }
func TestFloat64(t *testing.T) { testFloats[float64](t) }
func TestInt64(t *testing.T)   { testCompare(t, []int64{math.MinInt64, math.MaxInt64, 1 << 32}) }

func TestConversions(t *testing.T) {
	eachShape(oddFloats[float32](), func(_, offset int, a, _ []float32) {
		agree(t, "widen", len(a), offset,
			func(dst []float64) bool { Widen(dst, a); return false },
			func(dst []float64) bool { convert(dst, a); return false })
	})
	eachShape(append(oddFloats[float64](), -1e300), func(_, offset int, a, _ []float64) {
		agree(t, "narrow", len(a), offset,
			func(dst []float32) bool { return Narrow(dst, a) },
			func(dst []float32) bool { return narrow(dst, a) })
	})
}

func testAdding[To, From element](t *testing.T, rare From, add func([]To, []From)) {
	eachShape([]From{rare}, func(_, offset int, a, _ []From) {
		agree(t, "add", len(a), offset,
			func(dst []To) bool { add(dst, a); return false },
			func(dst []To) bool {
				for i := range dst {
					dst[i] += To(a[i])
				}
				return false
			})
	})
}

func TestAddIndexes(t *testing.T) { testAdding(t, math.MinInt32, AddIndexes) }
func TestAddFlags(t *testing.T)   { testAdding(t, 1, AddFlags) }

func TestCombine(t *testing.T) {
	testChoose(t, []uint8{255})
	eachShape([]uint8{255}, func(n, offset int, a, b []uint8) {
		for gate := range Xor + 1 {
			naive := func(dst []uint8) bool {
				for i := range dst {
					x, y := a[i%len(a)], b[i%len(b)]
					dst[i] = [...]uint8{And: x & y, Or: x | y, AndNot: x &^ y, Xor: x ^ y}[gate]
				}
				return false
			}
			agree(t, gate, n, offset, func(dst []uint8) bool { Combine(gate, dst, a, b); return false }, naive)
			agree(t, gate, n, offset, func(dst []uint8) bool { combine(gate, dst, a, b); return false }, naive)
		}
	})
}

const tile = 32 << 10

func measure[T element](b *testing.B, name string, kernel func(dst, x, y []T)) {
	r := rand.New(rand.NewPCG(1, 2))
	dst, x, y := make([]T, tile), sample[T](r, tile), sample[T](r, tile)
	b.Run(fmt.Sprintf("%s/%T", name, x[0]), func(b *testing.B) {
		b.SetBytes(tile * int64(unsafe.Sizeof(x[0])))
		b.ReportAllocs()
		for b.Loop() {
			kernel(dst, x, y)
		}
	})
}

func benchmarkFloats[T Float](b *testing.B, flags []uint8) {
	for op, name := range []string{"add", "subtract", "multiply", "divide", "least", "greatest"} {
		measure(b, name, func(dst, x, y []T) { Arithmetic(Operator(op), dst, x, y) })
	}
	for f, name := range []string{"abs", "negate", "floor", "ceil", "trunc", "round-to-even", "round", "sqrt"} {
		measure(b, name, func(dst, x, _ []T) { Map(Function(f), dst, x) })
	}
	measure(b, "choose", func(dst, x, y []T) { Choose(dst, flags, x, y) })
	measure(b, "outside", func(_, x, _ []T) { Outside(x, -9, 9) })
	measure(b, "less", func(_, x, y []T) { Compare(Less, flags, x, y[:1]) })
	measure(b, "less-portable", func(_, x, y []T) { CompareOrdered(Less, flags, x, y[:1]) })
}

func BenchmarkKernels(b *testing.B) {
	flags, narrowed, widened := make([]uint8, tile), make([]float32, tile), make([]float64, tile)
	benchmarkFloats[float32](b, flags)
	benchmarkFloats[float64](b, flags)
	measure(b, "less", func(_, x, y []int64) { Compare(Less, flags, x, y) })
	measure(b, "widen", func(_, x, _ []float32) { Widen(widened, x) })
	measure(b, "narrow", func(_, x, _ []float64) { Narrow(narrowed, x) })
	measure(b, "add", func(dst, x, _ []int32) { AddIndexes(dst, x) })
	measure(b, "add-flags", func(dst, _, _ []int64) { AddFlags(dst, flags) })
	measure(b, "and", func(dst, x, y []uint8) { Combine(And, dst, x, y) })
}
