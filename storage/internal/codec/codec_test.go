package codec

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	sampleCells = 3 * 7 * 881
	cellSize    = 4
)

type sample struct {
	name   string
	stages []Stage
	stored Bytes
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func stagesOf(name string) []Stage {
	uint32s, shape := Number{Class: format.Uint, Size: 4}, []int{3, 7, 881}
	stages := map[string]Stage{
		"zstd": Zstd(), "zlib": Zlib(), "gzip": Gzip(), "lz4": LZ4(), "bz2": Bzip2(),
		"lzma": LZMA(), "lzma-alone": LZMA(), "lzma-delta": LZMA(),
		"lzma-raw": RawLZMA([]LZMAFilter{{ID: 0x4000000000000001, Properties: 0x5D}}),
		"crc32":    CRC32(AtStart), "crc32c": CRC32C(AtEnd), "adler32": Adler32(AtStart), "fletcher32": Fletcher32(),
		"shuffle": Shuffle(4), "big-endian": BigEndian(4), "delta": Delta(uint32s, uint32s),
		"astype":           Cast("astype", uint32s, Number{Class: format.Float, Size: 4, BigEndian: true}),
		"fixedscaleoffset": FixedScaleOffset(uint32s, Number{Class: format.Int, Size: 4}, 2, -8),
		"transpose":        Transpose(shape, []int{2, 0, 1}), "transpose-outer": Transpose(shape, []int{1, 0, 2}),
	}
	var chain []Stage
	for part := range strings.SplitSeq(name, "+") {
		if strings.HasPrefix(part, "blosc") {
			stages[part] = Blosc("", 0)
		}
		chain = append(chain, stages[part])
	}
	return chain
}

func samples() (all []sample) {
	archive := must(zip.OpenReader("testdata/samples.zip"))
	defer func() { _ = archive.Close() }()
	for _, file := range archive.File {
		all = append(all, sample{file.Name, stagesOf(file.Name), must(fs.ReadFile(archive, file.Name))})
	}
	return all
}

func sampleNamed(name string) sample {
	all := samples()
	return all[slices.IndexFunc(all, func(s sample) bool { return s.name == name })]
}

// file is stored bytes that must be copied to be read.
type file struct {
	Bytes
	read int
}

func (f *file) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	view, err := f.Bytes.Slice(offset, n, nil)
	f.read += n
	return buf[:copy(buf[:n], view)], err
}

func decodeAll(stages []Stage, cells int, stored Bytes) ([]byte, error) {
	cursor, err := must(NewChain([]int{cells}, cellSize, stages...)).Open(context.Background(), stored, nil)
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	data, err := cursor.Cells(0, cells, make([]byte, cells*cellSize))
	return slices.Clone(data), err
}

func TestAnyRunOfAnySample(t *testing.T) {
	plain, random := sampleNamed("plain").stored, rand.New(rand.NewPCG(1, 2))
	for _, s := range samples() {
		if got, err := decodeAll(s.stages, sampleCells, s.stored); !bytes.Equal(got, plain) {
			t.Fatalf("%s: wrong cells, with the error %v", s.name, err)
		}
		cursor := must(must(NewChain([]int{sampleCells}, cellSize, s.stages...)).Open(t.Context(), &file{Bytes: s.stored}, nil))
		for range 50 {
			first := random.IntN(sampleCells)
			n := random.IntN(sampleCells-first+1) >> random.IntN(12)
			if got, err := cursor.Cells(first, n, make([]byte, n*cellSize)); err != nil || !bytes.Equal(got, plain[first*cellSize:][:n*cellSize]) {
				t.Fatalf("%s: %d cells from %d are wrong, with the error %v", s.name, n, first, err)
			}
		}
		cursor.Close()
	}
}

func TestChunkOfTheWrongSizeIsCorrupt(t *testing.T) {
	for _, s := range samples() {
		for what, err := range map[string]error{
			"too long":      second(decodeAll(s.stages, sampleCells-1, s.stored)),
			"much too long": second(decodeAll(s.stages, 10, s.stored)),
			"too short":     second(decodeAll(s.stages, sampleCells+1, s.stored)),
			"cut":           second(decodeAll(s.stages, sampleCells, s.stored[:len(s.stored)/2])),
			"just a cut":    second(decodeAll(s.stages, sampleCells, s.stored[:len(s.stored)-3])),
			"empty":         second(decodeAll(s.stages, sampleCells, nil)),
		} {
			if !errors.Is(err, fault.ErrCorrupt) {
				t.Errorf("%s, %s: got %v", s.name, what, err)
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestChecksumsAreVerified(t *testing.T) {
	for _, name := range []string{"crc32", "crc32c", "adler32", "fletcher32", "zlib", "gzip", "bz2", "lzma", "lzma-delta", "blosc+crc32c"} {
		s := sampleNamed(name)
		s.stored[len(s.stored)/2] ^= 1
		if _, err := decodeAll(s.stages, sampleCells, s.stored); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSmallChunkOfHugeShapeTakesLittleMemory(t *testing.T) {
	for _, name := range []string{"plain", "zstd", "lz4", "blosc-lz4-1"} {
		s := sampleNamed(name)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := must(NewChain([]int{maxBytes / cellSize}, cellSize, s.stages...)).Open(t.Context(), s.stored, nil)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, fault.ErrCorrupt) || taken > 2*trustedBytes {
			t.Errorf("%s took %d bytes, with the error %v", name, taken, err)
		}
	}
}

func TestNeedsCoverTheBuffersOfEachSample(t *testing.T) {
	for _, s := range samples() {
		chain := must(NewChain([]int{sampleCells}, cellSize, s.stages...))
		needs := chain.Needs(s.stored.Size())
		if !needs.Whole {
			continue
		}
		var made, largest int64
		for i := range chain.whole { // note what each stage writes outside its input
			stage := chain.whole[i].Stage
			if chain.whole[i].worksInPlace(made > 0) {
				continue
			}
			chain.whole[i].Stage = Compressor(stage.Name(), func(dst, src []byte) (int, error) {
				n, err := stage.Decode(dst, src)
				made, largest = made+int64(n), max(largest, int64(len(src)+n))
				return n, err
			})
		}
		cursor := must(chain.Open(t.Context(), s.stored, nil))
		if allowed := s.stored.Size() + sampleCells*cellSize + needs.Scratch; largest > allowed {
			t.Errorf("%s held %d bytes at once, but asked for %d", s.name, largest, allowed)
		}
		cells, free, err := format.AllCells(cursor, needs, sampleCells, cellSize)
		if err != nil || !slices.Equal(cells, sampleNamed("plain").stored) {
			t.Errorf("%s gave other cells, or %v", s.name, err)
		}
		free()
	}
}

func TestPartOfASeekableChunkCostsAPart(t *testing.T) {
	for name, want := range map[string]int{"plain": 40, "big-endian": 40, "blosc-raw": 40, "blosc-zstd-1": 4096} {
		s := sampleNamed(name)
		chain, src, clock := must(NewChain([]int{sampleCells}, cellSize, s.stages...)), &file{Bytes: s.stored}, &meter.Clock{}
		cursor := must(chain.Open(t.Context(), src, clock))
		for _, first := range []int{5000, 5005} {
			must(cursor.Cells(first, 5, make([]byte, 5*cellSize)))
		}
		cursor.Close()
		if !chain.Seekable() || clock.BytesDecoded != int64(want) || src.read > len(sampleNamed("plain").stored)/10 {
			t.Errorf("%s: read %d bytes and decoded %d", name, src.read, clock.BytesDecoded)
		}
		if name == "blosc-zstd-1" && clock.Codecs["Blosc-Zstandard"] == nil {
			t.Errorf("the time went to %v", clock.Codecs)
		}
	}
}

func TestZstdFrameWithoutASize(t *testing.T) {
	plain := bytes.Repeat(sampleNamed("plain").stored, 10)
	var frame bytes.Buffer
	encoder := must(zstd.NewWriter(&frame))
	must(encoder.Write(plain))
	if err := encoder.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := decodeAll([]Stage{Zstd()}, 10*sampleCells, frame.Bytes()); !bytes.Equal(got, plain) {
		t.Errorf("wrong cells, with the error %v", err)
	}
	if _, err := decodeAll([]Stage{Zstd()}, sampleCells, frame.Bytes()); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("a frame longer than its chunk gave %v", err)
	}
}

func TestTextThatOutgrowsItsFirstBuffer(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	plain := []byte("\x03\x00\x00\x00" + "\x01\x00\x00\x00a" + "\x00\x00\x00\x00" + "\x00\x00\x10\x00" + long)
	chain, encoder := must(NewChain([]int{3}, 0, VarLen("vlen-utf8"), Zstd())), must(zstd.NewWriter(nil))
	cursor := must(chain.Open(t.Context(), Bytes(encoder.EncodeAll(plain, nil)), nil))
	defer cursor.Close()
	if !slices.Equal(must(cursor.Strings(0, 3)), []string{"a", "", long}) {
		t.Error("the texts are wrong")
	}
	if _, err := chain.Open(t.Context(), Bytes(encoder.EncodeAll(plain[:100], nil)), nil); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("a cut text gave %v", err)
	}
}

func TestEveryFloat16(t *testing.T) {
	for bits, want := range map[uint64]float64{0x3C00: 1, 0xC000: -2, 0x7BFF: 65504, 0x0001: 0x1p-24, 0x0400: 0x1p-14} {
		if got := halfValue(bits); got != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
	for bits := range uint64(halfInfinity - 1) {
		value, next := halfValue(bits), halfValue(bits+1)
		if halfBits(value) != bits || halfBits((value+next)/2) != (bits+1)&^1 {
			t.Fatalf("%#x does not round to even", bits)
		}
	}
}

func FuzzChain(f *testing.F) {
	for _, s := range samples() {
		if len(s.stored) < 16<<10 {
			f.Add(s.name, []byte(s.stored))
		}
	}
	f.Add("text", []byte("\x02\x00\x00\x00\x01\x00\x00\x00a\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, name string, stored []byte) {
		if _, err := decodeAll(stagesOf(name[:min(len(name), 40)]), sampleCells, stored); errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
		if cursor, err := must(NewChain([]int{2}, 0, VarLen("text"))).Open(t.Context(), Bytes(stored), nil); err == nil {
			defer cursor.Close()
			must(cursor.Strings(0, 2))
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	buf := make([]byte, sampleCells*cellSize)
	for _, s := range samples() {
		b.Run(s.name, func(b *testing.B) {
			chain, src := must(NewChain([]int{sampleCells}, cellSize, s.stages...)), &file{Bytes: s.stored}
			b.SetBytes(int64(len(buf)))
			b.ReportAllocs()
			for b.Loop() {
				cursor := must(chain.Open(b.Context(), src, nil))
				must(cursor.Cells(0, sampleCells, buf))
				cursor.Close()
			}
		})
	}
}
