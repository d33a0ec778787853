package shuffle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// everyPlacement has each kernel fill a slice of every length and alignment, and write nothing beside it.
func everyPlacement(t *testing.T, width int, want func(at, n int) []byte, kernels ...func(dst []byte, at int)) {
	t.Helper()
	const guard = 33
	for n := 0; n <= 100*width; n += width {
		for at := range guard {
			for i, kernel := range kernels {
				room := make([]byte, n+2*guard)
				kernel(room[at:at+n], at)
				if !bytes.Equal(room, slices.Concat(make([]byte, at), want(at, n), make([]byte, 2*guard-at))) {
					t.Fatalf("kernel %d is wrong for %d bytes at %d, in cells of %d", i, n, at, width)
				}
			}
		}
	}
}

func shuffled(plain []byte, width int) []byte {
	out, cells := slices.Clone(plain), len(plain)/width
	for i, b := range plain[:cells*width] {
		out[i%width*cells+i/width] = b
	}
	return out
}

func TestInterleave(t *testing.T) {
	for _, width := range []int{1, 2, 3, 4, 8, 16} {
		plain := noise(140 * width)
		var p Planes
		p.Split(shuffled(plain, width), width)
		everyPlacement(t, width, func(at, n int) []byte { return plain[at*width:][:n] },
			func(dst []byte, at int) { interleave(dst, p.planes, at) },
			func(dst []byte, at int) { interleaveGo(dst, p.planes, at) })
	}
}

func TestReadSplitsCellsAndKeepsTheTail(t *testing.T) {
	plain := noise(43)
	for _, width := range []int{2, 4, 5, 50} {
		var p Planes
		p.Split(shuffled(plain, width), width)
		for end := range len(plain) + 1 {
			for start := range end {
				got := make([]byte, end-start)
				if p.Read(got, start); !bytes.Equal(got, plain[start:end]) {
					t.Fatalf("bytes %d to %d are wrong in cells of %d", start, end, width)
				}
			}
		}
	}
}

func TestSwap(t *testing.T) {
	for _, width := range []int{2, 3, 4, 8, 16} {
		src := noise(140 * width)
		everyPlacement(t, width,
			func(at, n int) []byte {
				want := slices.Clone(src[at:][:n])
				for word := range slices.Chunk(want, width) {
					slices.Reverse(word)
				}
				return want
			},
			func(dst []byte, at int) { Swap(dst, src[at:][:len(dst)], width) },
			func(dst []byte, at int) { Swap(dst, dst[:copy(dst, src[at:])], width) },
			func(dst []byte, at int) { swapGo(dst, src[at:][:len(dst)], width) })
	}
}

func TestBitsToPlanes(t *testing.T) {
	src := noise(1000)
	everyPlacement(t, 8,
		func(at, n int) []byte {
			want := make([]byte, n)
			for bit := range 8 * n {
				want[bit%n] |= src[at+bit/8] >> (bit % 8) & 1 << (bit / n)
			}
			return want
		},
		func(dst []byte, at int) { BitsToPlanes(dst, src[at:][:len(dst)], 1) },
		func(dst []byte, at int) {
			var rows Planes
			rows.Split(src[at:][:len(dst)], 8)
			interleaveGo(dst, rows.planes, 0)
			transposeBitsGo(dst)
		})
}

func BenchmarkKernels(b *testing.B) {
	src, dst := noise(128<<10), make([]byte, 128<<10)
	for _, width := range []int{2, 4, 8} {
		var p Planes
		p.Split(src, width)
		for name, kernel := range map[string]func(){
			"bytes": func() { p.Read(dst, 0) },
			"bits":  func() { BitsToPlanes(dst, src, width) },
			"swap":  func() { Swap(dst, src, width) },
		} {
			b.Run(fmt.Sprint(name, width), func(b *testing.B) {
				b.SetBytes(int64(len(src)))
				b.ReportAllocs()
				for b.Loop() {
					kernel()
				}
			})
		}
	}
}
