//go:build amd64 && unix && !noasm && !ravel_portable

package zstandard

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var library = must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1)))

func needKernels(t testing.TB) {
	if !hasKernels {
		t.Skip("the processor lacks the instructions")
	}
}

func referenceFrames() (frames [][]byte) {
	archive := must(zip.OpenReader("testdata/frames.zip"))
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		frames = append(frames, must(fs.ReadFile(archive, file.Name)))
	}
	return frames
}

// repetitive mixes skewed literals with matches, at scales of length and distance that vary with the seed.
func repetitive(random *rand.Rand, size int) (plain []byte) {
	below := func(bits int) int { return random.IntN(1 << random.IntN(bits)) }
	symbolBits, literalBits, matchBits := 1+random.IntN(10), 1+random.IntN(17), 1+random.IntN(17)
	for distances := [...]int{1, 1, 1, 1}; len(plain) < size; {
		for range below(literalBits) + max(0, 1-len(plain)) {
			plain = append(plain, byte(below(symbolBits)))
		}
		distance := &distances[random.IntN(len(distances))]
		if random.IntN(2) == 0 {
			*distance = 1 + below(21)%len(plain)
		}
		for range 3 + below(matchBits) {
			plain = append(plain, plain[len(plain)-*distance])
		}
	}
	return plain[:size]
}

func encode(plain []byte, options ...zstd.EOption) []byte {
	options = append(options, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	return must(zstd.NewWriter(nil, options...)).EncodeAll(plain, nil)
}

// decodeFenced puts the buffers against memory that faults, at one end and then at the other.
func decodeFenced(t testing.TB, stored []byte, room int) (plain []byte, ok bool) {
	t.Helper()
	for _, atEnd := range []bool{false, true} {
		dst, src := outputs.place(room, atEnd), inputs.place(len(stored), atEnd)
		copy(src, stored)
		clear(dst)
		n, accepted := Decode(dst, src)
		if atEnd && (accepted != ok || !bytes.Equal(dst[:n], plain)) {
			t.Fatal("the result depends on where the buffers are")
		}
		plain, ok = slices.Clone(dst[:n]), accepted
	}
	return plain, ok
}

func expect(t *testing.T, stored, want []byte, spare int) {
	t.Helper()
	if got, ok := decodeFenced(t, stored, len(want)+spare); !ok || !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes for %d, accepted: %v", len(got), len(want), ok)
	}
}

func TestFramesOfTheReferenceLibrary(t *testing.T) {
	needKernels(t)
	for _, frame := range referenceFrames() {
		expect(t, frame, must(library.DecodeAll(frame, nil)), 0)
	}
}

func TestRandomContents(t *testing.T) {
	needKernels(t)
	for level := zstd.SpeedFastest; level <= zstd.SpeedBestCompression; level++ {
		even := level%2 == 0
		encoder := must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(level), zstd.WithZeroFrames(true),
			zstd.WithSingleSegment(even), zstd.WithAllLitEntropyCompression(true)))
		for seed := range 200 {
			random := rand.New(rand.NewPCG(uint64(seed), uint64(level)))
			plain := repetitive(random, random.IntN(2<<(seed%20)))
			expect(t, encoder.EncodeAll(plain, nil), plain, seed%3*50)
		}
	}
}

func TestSeveralFramesOfWhichOneHasNoSize(t *testing.T) {
	needKernels(t)
	plain := repetitive(rand.New(rand.NewPCG(1, 1)), 9000)
	var streamed bytes.Buffer
	writer := must(zstd.NewWriter(&streamed, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<10)))
	must(writer.Write(plain))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	skippable := []byte{0x5A, 0x2A, 0x4D, 0x18, 2, 0, 0, 0, 7, 7}
	stored := slices.Concat(skippable, encode(plain[:500]), encode(nil), streamed.Bytes(), skippable)
	expect(t, stored, slices.Concat(plain[:500], plain), 0)
}

// handmade is a frame of one block, whose sequences all have the same three codes.
func handmade(literals, count []byte, literalCode, offsetCode, matchCode byte, stream ...byte) []byte {
	block := slices.Concat(literals, count, []byte{0b01010100, literalCode, offsetCode, matchCode}, stream)
	header := len(block)<<3 | compressed<<1 | 1
	return append([]byte{0x28, 0xB5, 0x2F, 0xFD, 0, 7 << 3, byte(header), byte(header >> 8), byte(header >> 16)}, block...)
}

func TestRunOfLiteralsWithTheLongestCount(t *testing.T) {
	needKernels(t)
	const count = 0x7F00 + 5
	literals := []byte{count&15<<4 | 3<<2 | run, count >> 4 & 255, count >> 12, 'a'}
	expect(t, handmade(literals, []byte{255, 5, 0}, 1, 0, 0, 1), bytes.Repeat([]byte("aaaa"), count), 0)
}

func TestWhatIsDeclined(t *testing.T) {
	needKernels(t)
	plain, literal, one := bytes.Repeat([]byte("grid"), 100), []byte{1 << 3, 'a'}, []byte{1}
	valid, wrongSum := handmade(literal, one, 1, 0, 0, 1), encode(plain)
	wrongSum[len(wrongSum)-1]++
	expect(t, valid, []byte("aaaa"), 1000)
	for name, stored := range map[string][]byte{
		"a wrong checksum":          wrongSum,
		"a dictionary":              encode(plain, zstd.WithEncoderDictRaw(7, plain)),
		"bytes after the frame":     append(encode(plain), 0),
		"an offset of zero":         handmade(literal, one, 0, 1, 0, 0b11),
		"a match before the data":   handmade(literal, one, 1, 2, 0, 0b101),
		"a match in an older frame": append(encode(plain), handmade(literal, one, 1, 2, 0, 0b101)...),
		"too few literals":          handmade(literal, one, 2, 0, 0, 1),
		"bits left over":            handmade(literal, one, 1, 0, 0, 0b10),
		"too few bits":              handmade(literal, []byte{100}, 1, 30, 52, 1),
	} {
		if _, ok := decodeFenced(t, stored, 1000); ok {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestEveryCutOfEitherBuffer(t *testing.T) {
	needKernels(t)
	const size = 3000
	for seed := range uint64(8) {
		stored := encode(repetitive(rand.New(rand.NewPCG(seed, 2)), size), zstd.WithSingleSegment(true))
		// Without its size, a frame is not declined before it is decoded.
		stored[4], stored[6] = stored[4]&0b100, 7<<3
		stored = slices.Delete(stored, 5, 6)
		if _, ok := decodeFenced(t, stored, size); !ok {
			t.Fatalf("seed %d: the whole was declined", seed)
		}
		for cut := 1; cut < size; cut++ {
			_, fitted := decodeFenced(t, stored, cut)
			_, finished := decodeFenced(t, stored[:min(cut, len(stored)-1)], size)
			if fitted || finished {
				t.Fatalf("seed %d: a cut at %d was accepted", seed, cut)
			}
		}
	}
}

// agree checks that whatever is accepted is what the library gives. The library also has limits of its own.
func agree(t *testing.T, stored []byte, room int) {
	t.Helper()
	got, ok := decodeFenced(t, stored, room)
	if !ok {
		return
	}
	if want, err := library.DecodeAll(stored, nil); err == nil && !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes, and the library %d others, from %x", len(got), len(want), stored)
	}
}

func TestDamagedFrames(t *testing.T) {
	needKernels(t)
	random := rand.New(rand.NewPCG(3, 3))
	for _, frame := range referenceFrames() {
		room := len(must(library.DecodeAll(frame, nil)))
		if frame[4]&0b100 != 0 { // a checksum would hide a wrong result
			frame[4], frame = frame[4]&^0b100, frame[:len(frame)-4]
		}
		for range 300 {
			damaged := slices.Clone(frame)
			damaged[random.IntN(1<<random.IntN(16))%len(frame)] ^= 1 << random.IntN(8)
			agree(t, damaged, room)
		}
	}
}

func FuzzDecode(f *testing.F) {
	needKernels(f)
	for _, frame := range referenceFrames() {
		f.Add(frame, uint16(12000))
	}
	for seed := range uint64(16) {
		f.Add(encode(repetitive(rand.New(rand.NewPCG(seed, 4)), 900), zstd.WithEncoderCRC(false)), uint16(900))
	}
	f.Fuzz(func(t *testing.T, stored []byte, room uint16) {
		agree(t, stored[:min(len(stored), fencedBytes)], int(room))
	})
}

func BenchmarkDecode(b *testing.B) {
	needKernels(b)
	frame := referenceFrames()[2]
	plain := must(library.DecodeAll(frame, nil))
	b.SetBytes(int64(len(plain)))
	b.ReportAllocs()
	for b.Loop() {
		if _, ok := Decode(plain, frame); !ok {
			b.Fatal("declined")
		}
	}
}
