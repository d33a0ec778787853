package zarr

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
			shuffle(dst, src, width)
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
	for _, codec := range []Codec{Zstd, Blosc} {
		b.Run(string(codec), func(b *testing.B) {
			var c compressor
			b.SetBytes(int64(4 * len(field)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.compress(codec, arrow.GetBytes(field), 4); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
