package grib_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib"
	"github.com/ravelsql/ravel/storage/grib/internal/packing"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// exercise decodes the first chunk of every array that is small. Any error will do, but no panic.
func exercise(t *testing.T, data []byte, indexes ...source.File) {
	sample := &format.Sample{File: source.Memory("f", data), Head: data[:min(len(data), 256)], Size: int64(len(data))}
	container, err := grib.Open(t.Context(), sample, indexes...)
	if errors.Is(err, fault.ErrInternal) {
		t.Fatal(err)
	}
	if err != nil {
		return
	}
	for _, array := range must(container.Group(t.Context(), "")).Arrays {
		cells, err := codec.CountCells(array.ChunkShape, 8)
		if err != nil || cells > 1<<16 {
			continue
		}
		chunk, err := array.Chunks.Locate(t.Context(), make([]int, len(array.Shape)))
		if err != nil || chunk.Absent {
			continue
		}
		if cursor, err := chunk.Decoder.Open(t.Context(), codec.Bytes(data[chunk.Offset:][:chunk.Length]), nil); err == nil {
			must(cursor.Cells(0, cells, make([]byte, 8*cells)))
			cursor.Close()
		}
	}
}

// damage returns a copy with a few bytes changed, mostly near the start, where the headers are.
func damage(random *rand.Rand, data []byte) []byte {
	data = slices.Clone(data)
	for range 1 + random.IntN(3) {
		data[random.IntN(min(len(data), 200<<random.IntN(3)))] = []byte{0, 1, 0xff, byte(random.Uint32())}[random.IntN(4)]
	}
	return data
}

func TestDamagedFilesDoNotPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range must(fs.Glob(fixtures(t), "*.grib")) {
		for i, data := 0, fixture(t, name); i < 150; i++ {
			exercise(t, damage(random, data))
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range must(fs.Glob(fixtures(f), "*.grib")) {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { exercise(t, data) })
}

func FuzzIndex(f *testing.F) {
	data := fixture(f, "by_columns.grib")
	f.Add("1:0:d=2007032312:TMP:850 mb:anl:\n")
	f.Add("1.1:0:d=2007032312:X:0-0.1 m below ground:0-6 hour acc fcst:ENS=+1\n1.2:0:d=1:::\n")
	f.Add(`{"levtype": "pl", "levelist": "850", "param": "t", "_offset": 0, "_length": 413}`)
	f.Fuzz(func(t *testing.T, index string) { exercise(t, data, source.Memory("index", []byte(index))) })
}

// fuzzPacking starts from the description and the data of each message of some fixtures.
func fuzzPacking(f *testing.F, names ...string) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range names {
		for rest := fixture(f, name+".grib"); len(rest) > 0; rest = rest[4:] {
			var sections [8][]byte
			for rest = rest[16:]; sections[7] == nil; {
				length := binary.BigEndian.Uint32(rest)
				sections[rest[4]], rest = rest[:length], rest[length:]
			}
			f.Add(sections[5], sections[7])
			for range 10 {
				f.Add(sections[5], damage(random, sections[7]))
			}
		}
	}
	f.Fuzz(func(t *testing.T, description, data []byte) {
		if p := packing.Edition2(description); p.Unsupported == nil && p.Count <= 1<<16 && len(data) >= 5 {
			_ = p.Unpack(t.Context(), make([]float32, p.Count), data[5:])
		}
	})
}

func FuzzSimple(f *testing.F)    { fuzzPacking(f, "simple", "ieee") }
func FuzzComplex(f *testing.F)   { fuzzPacking(f, "complex", "second_differences", "missing_inside_1") }
func FuzzPNG(f *testing.F)       { fuzzPacking(f, "png") }
func FuzzCCSDS(f *testing.F)     { fuzzPacking(f, "ccsds") }
func FuzzRunLength(f *testing.F) { fuzzPacking(f, "run_length") }
func FuzzJPEG2000(f *testing.F)  { fuzzPacking(f, "jpeg", "jpeg_tiles", "jpeg_lossy", "jpeg_RPCL") }
