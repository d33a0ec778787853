package compress

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func TestShuffleMatchesItsDefinition(t *testing.T) {
	for _, width := range []int{1, 2, 4, 8} {
		for cells := range 32 {
			src, dst := make([]byte, cells*width), make([]byte, cells*width)
			for i := range src {
				src[i] = byte(i)
			}
			Shuffle(dst, src, width)
			for i, b := range src {
				if dst[i%width*cells+i/width] != b {
					t.Fatalf("%d cells of %d bytes: got %v", cells, width, dst)
				}
			}
		}
	}
}

func BenchmarkCompress(b *testing.B) {
	random, field := rand.New(rand.NewPCG(1, 2)), make([]float32, 1<<20)
	for i := range field {
		field[i] = float32(280 + 20*math.Sin(float64(i)/300) + random.NormFloat64())
	}
	var c Compressor
	cells, planes := arrow.GetBytes(field), make([]byte, 4*len(field))
	for name, compress := range map[string]func(dst []byte) []byte{
		"zstd":  func(dst []byte) []byte { return c.Zstd(dst, cells, 1) },
		"blosc": func(dst []byte) []byte { return c.Blosc(dst, cells, Blosc{Shuffle: 4}) },
		"zlib": func(dst []byte) []byte {
			Shuffle(planes, cells, 4)
			return c.Zlib(dst, planes, 4)
		},
	} {
		b.Run(name, func(b *testing.B) {
			var out []byte
			b.SetBytes(int64(len(cells)))
			b.ReportAllocs()
			for b.Loop() {
				out = compress(out[:0])
			}
		})
	}
}
