package flat

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

type remote struct{ source.File }

func (remote) Remote() bool { return true }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestChunkShapes(t *testing.T) {
	local := source.Memory("file", nil)
	for _, c := range []struct {
		name        string
		file        source.File
		shape, want []int
		stride      int64
	}{
		{"scalar", local, []int{}, []int{}, 0},
		{"empty", local, []int{0, 5}, []int{1, 5}, 0},
		{"whole maps", local, []int{1000, 512, 512}, []int{4, 512, 512}, 0},
		{"remote maps", remote{local}, []int{1000, 512, 512}, []int{1, 512, 512}, 0},
		{"even parts of a map", local, []int{3, 1500, 1000}, []int{1, 750, 1000}, 0},
		{"one huge dimension", local, []int{1 << 30}, []int{1 << 20}, 0},
		{"small records", local, []int{1 << 20}, []int{1 << 20}, 16},
		{"small remote records", remote{local}, []int{1 << 20}, []int{1 << 16}, 16},
		{"remote records far apart", remote{local}, []int{1000}, []int{1}, 400 << 10},
	} {
		got := must(Cut(Storage{File: c.file, Shape: c.shape, CellSize: 4, Stride: c.stride})).ChunkShape
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRunsMatchANaiveLoop(t *testing.T) {
	const offset, cellSize = 7, 2
	data, random := make([]byte, 8<<20), rand.New(rand.NewPCG(1, 2))
	must(rand.NewChaCha8([32]byte{}).Read(data))
	for _, c := range []struct{ records, width, gap int }{
		{1_100_001, 1, 0}, {400_001, 3, 6}, {501, 5, 9000}, {101, 20_001, 2}, {3, 600_001, 10}, {9, 1, 200_000},
	} {
		stride := c.width*cellSize + c.gap
		grid := must(Cut(Storage{
			File: remote{source.Memory("file", data)}, Offset: offset,
			Shape: []int{c.records, c.width}, CellSize: cellSize, BigEndian: true, Stride: int64(stride),
		}))
		rows, columns := grid.ChunkShape[0], grid.ChunkShape[1]
		for range 20 {
			index := []int{random.IntN((c.records-1)/rows + 1), random.IntN((c.width-1)/columns + 1)}
			first := random.IntN(rows * columns)
			n := []int{rows*columns - first, random.IntN(rows*columns-first) + 1}[random.IntN(2)]
			want := make([]byte, n*cellSize)
			for i := range n {
				if row, column := index[0]*rows+(first+i)/columns, index[1]*columns+(first+i)%columns; row < c.records && column < c.width {
					at := offset + row*stride + column*cellSize
					want[2*i], want[2*i+1] = data[at+1], data[at]
				}
			}
			cursor := open(t, grid, data, index)
			if got := must(cursor.Cells(first, n, make([]byte, len(want)))); !bytes.Equal(got, want) {
				t.Fatalf("%+v: chunk %v is wrong in the %d cells from %d", c, index, n, first)
			}
			cursor.Close()
		}
	}
}

func open(t testing.TB, grid *Grid, data []byte, index []int) format.Cursor {
	chunk := must(grid.Locate(t.Context(), index))
	return must(chunk.Decoder.Open(t.Context(), codec.Bytes(data[chunk.Offset:][:chunk.Length]), nil))
}

func TestBytesDetectsOverflow(t *testing.T) {
	for _, shape := range [][]int{{math.MaxInt, math.MaxInt, 8}, {0, math.MaxInt, math.MaxInt, 8}, {-1}} {
		if size, fits := Bytes(shape, 2); fits {
			t.Errorf("%v has %d bytes", shape, size)
		}
	}
}

func BenchmarkInterleavedRecords(b *testing.B) {
	const records, cellSize, stride = 8192, 4, 40
	data, buf := make([]byte, records*stride), make([]byte, records*cellSize)
	grid := must(Cut(Storage{File: source.Memory("file", data), Shape: []int{records}, CellSize: cellSize, BigEndian: true, Stride: stride}))
	cursor := open(b, grid, data, []int{0})
	b.SetBytes(int64(len(buf)))
	b.ReportAllocs()
	for b.Loop() {
		must(cursor.Cells(0, records, buf))
	}
}
