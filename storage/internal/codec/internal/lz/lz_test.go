package lz

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pierrec/lz4/v4"
)

const guard = 128

// block writes random sequences, with every small length and distance, and returns what they mean.
// With an odd seed, nearly all have no literals, and their matches are of one scale, as in a plane of digits.
func block(sequences int, seed uint64) (stored, plain []byte) {
	random := rand.New(rand.NewPCG(seed, 1))
	extend := func(n int) {
		if n -= 15; n >= 0 {
			stored = append(append(stored, bytes.Repeat([]byte{255}, n/255)...), byte(n%255))
		}
	}
	scale := 8 << random.IntN(5)
	for i := range sequences + 1 {
		literals, match := random.IntN(1<<random.IntN(10)), random.IntN(1<<random.IntN(10))
		if seed%2 == 1 && random.IntN(16) > 0 {
			literals, match = 0, random.IntN(scale)
		}
		if i == 0 || i == sequences {
			literals, match = literals+12, 0
		}
		stored = append(stored, byte(min(literals, 15)<<4|min(match, 15)))
		extend(literals)
		for range literals {
			b := byte(random.Uint32())
			stored, plain = append(stored, b), append(plain, b)
		}
		if i < sequences {
			distance := 1 + random.IntN(min(len(plain), 1<<random.IntN(16)))
			stored = append(stored, byte(distance), byte(distance>>8))
			extend(match)
			for range match + 4 {
				plain = append(plain, plain[len(plain)-distance])
			}
		}
	}
	return stored, plain
}

func TestLZ4(t *testing.T) {
	for seed := range 600 {
		stored, plain := block(seed, uint64(seed))
		at, room := seed%33, make([]byte, len(plain)+guard)
		n, err := LZ4(room[at:][:len(plain)], stored)
		if err != nil || n != len(plain) || !bytes.Equal(room, slices.Concat(make([]byte, at), plain, make([]byte, guard-at))) {
			t.Fatalf("seed %d: wrote %d of %d bytes, with the error %v", seed, n, len(plain), err)
		}
	}
}

func TestLZ4WithEveryCutOfEitherBuffer(t *testing.T) {
	stored, plain := block(50, 2)
	for cut := range plain {
		room := make([]byte, cut+guard)
		if _, err := LZ4(room[:cut], stored); err == nil || slices.Max(room[cut:]) != 0 {
			t.Fatalf("with room for %d bytes: %v", cut, err)
		}
	}
	for cut := range stored {
		if n, err := LZ4(make([]byte, len(plain)), stored[:cut]); err == nil && n == len(plain) {
			t.Fatalf("%d bytes of input were taken for the whole", cut)
		}
	}
}

func FuzzLZ4(f *testing.F) {
	for seed := range 8 {
		stored, _ := block(4*seed, uint64(seed))
		f.Add(stored)
	}
	f.Fuzz(func(t *testing.T, stored []byte) {
		const room = 1 << 12
		got, want := make([]byte, room+guard), make([]byte, room)
		n, err := LZ4(got[:room], stored)
		m, twinErr := lz4.UncompressBlock(stored, want)
		if slices.Max(got[room:]) != 0 || err == nil && twinErr == nil && !bytes.Equal(got[:n], want[:m]) {
			t.Fatalf("got %d bytes, and the library %d", n, m)
		}
	})
}

func BenchmarkLZ4(b *testing.B) {
	for seed, name := range []string{"mixed", "matches"} {
		b.Run(name, func(b *testing.B) {
			stored, plain := block(2000, uint64(seed))
			b.SetBytes(int64(len(plain)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := LZ4(plain, stored); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
