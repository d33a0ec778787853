package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"hash/adler32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// mixture has literals both common and rare, so that some codes are long, and matches of every length and distance.
func mixture(n int, seed uint64) []byte {
	random := rand.New(rand.NewPCG(seed, 1))
	var data []byte
	for len(data) < n {
		for range 1 + random.IntN(12) {
			data = append(data, byte(random.ExpFloat64()*float64(1+seed%30)))
		}
		distance := 1 + random.IntN(min(len(data), 1<<random.IntN(16)))
		for range random.IntN(1 << random.IntN(10)) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:n]
}

func write(w io.WriteCloser, data []byte) {
	_, _ = w.Write(data)
	_ = w.Close()
}

func deflate(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, level)
	write(w, data)
	return out.Bytes()
}

// The fast loop's twins stop in different places. Each must give the same bytes with the careful loop between.
func TestDecodeWithEitherTwin(t *testing.T) {
	for seed := range uint64(120) {
		plain := mixture(int(seed*seed*seed/8), seed)
		stream := deflate(plain, []int{flate.HuffmanOnly, 0, 1, 6, 9}[seed%5])
		for _, fast := range []func(*decoder){(*decoder).fastSymbols, (*decoder).fastSymbolsGo} {
			room := make([]byte, len(plain)+400)
			at := int(seed % 33)
			written, read, err := decode(room[at:][:len(plain)], append(stream, "more"...), fast)
			if err != nil || written != len(plain) || read != len(stream) || !bytes.Equal(room, slices.Concat(make([]byte, at), plain, make([]byte, 400-at))) {
				t.Fatalf("seed %d: wrote %d and read %d, with the error %v", seed, written, read, err)
			}
		}
	}
}

func TestEveryCutOfEitherBuffer(t *testing.T) {
	plain := mixture(3000, 7)
	for _, level := range []int{0, 6} {
		stream := deflate(plain, level)
		for n := range stream {
			if _, _, err := Decode(make([]byte, len(plain)), stream[:n]); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("with %d bytes of input: %v", n, err)
			}
		}
		for n := range plain {
			room := make([]byte, n+outputMargin)
			if _, _, err := Decode(room[:n], stream); !errors.Is(err, io.ErrShortBuffer) || slices.Max(room[n:]) != 0 {
				t.Fatalf("with room for %d bytes: %v", n, err)
			}
		}
	}
}

func TestGzipMembersAndHeaders(t *testing.T) {
	var out bytes.Buffer
	for _, header := range []gzip.Header{{Name: "a", Comment: "b", Extra: []byte{0, 1}}, {}} {
		w := gzip.NewWriter(&out)
		w.Header = header
		write(w, []byte("ab"))
	}
	dst := make([]byte, 4)
	if n, err := Gzip(dst, out.Bytes()); err != nil || string(dst[:n]) != "abab" {
		t.Errorf("got %q, %v", dst[:n], err)
	}
}

func TestAdler32(t *testing.T) {
	data := append(mixture(200, 29), bytes.Repeat([]byte{0xFF}, 3<<20)...)
	for start := range 33 {
		for end := start; end < 200; end++ {
			if Adler32(data[start:end]) != adler32.Checksum(data[start:end]) {
				t.Fatalf("wrong for bytes %d to %d", start, end)
			}
		}
	}
	if Adler32(data) != adler32.Checksum(data) {
		t.Error("wrong for the largest sums")
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(deflate(mixture(20<<seed, seed*4), int(seed)))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		const room = 1 << 13
		want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stream)), room+1))
		for _, fast := range []func(*decoder){(*decoder).fastSymbols, (*decoder).fastSymbolsGo} {
			dst := make([]byte, room+outputMargin)
			n, _, err := decode(dst[:room], stream, fast)
			if (err == nil) != (wantErr == nil && len(want) <= room) || err == nil && !bytes.Equal(dst[:n], want) || slices.Max(dst[room:]) != 0 {
				t.Fatalf("got %d bytes, %v; the standard library gives %d, %v", n, err, len(want), wantErr)
			}
		}
	})
}

func BenchmarkZlib(b *testing.B) {
	plain := mixture(1<<20, 20)
	var stream bytes.Buffer
	write(zlib.NewWriter(&stream), plain)
	b.SetBytes(int64(len(plain)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Zlib(plain, stream.Bytes()); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkAdler32(b *testing.B) {
	data := mixture(1<<17, 20)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		Adler32(data)
	}
}
