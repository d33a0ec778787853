package chunks

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

const (
	fakeFill    = -1 // of an absent chunk
	fakeMissing = 3
)

// fake is an array of int32s in one file. Each cell holds base plus its own number in C order.
type fake struct {
	shape, chunk []int
	base         int
	kind         types.Kind // Int32 unless set
	compressed   bool       // as far as a reader can tell
	isRemote     bool
	gap          int                    // between chunks
	absent       func(index []int) bool // or nil
	beforeRead   func(context.Context) error

	source.File
	decoder                 format.Decoder
	places                  map[string]format.Chunk
	decodes, reads, longest atomic.Int64
}

// positions yields the places in a box, in C order.
func positions(box grid.Box) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if len(box) == 0 {
			yield(nil)
			return
		}
		for outer := range positions(box[:len(box)-1]) {
			for _, r := range box[len(box)-1] {
				for i := r.Lo; i < r.Hi; i++ {
					if !yield(append(outer, i)) {
						return
					}
				}
			}
		}
	}
}

func boxOf(shape ...int) grid.Box {
	box := make(grid.Box, len(shape))
	for d, length := range shape {
		box[d] = grid.Ranges{{Hi: length}}
	}
	return box
}

// value is what a place should read as.
func (f *fake) value(place []int) int {
	number, index := 0, make([]int, len(place))
	for d, i := range place {
		number, index[d] = number*f.shape[d]+i, i/f.chunk[d]
	}
	if f.absent != nil && f.absent(index) {
		return fakeFill
	}
	return f.base + number
}

func (f *fake) variable(tb testing.TB) *grid.Variable {
	tb.Helper()
	var stage codec.Stage
	if f.compressed {
		stage = codec.Compressor("copy", func(dst, src []byte) (int, error) {
			f.decodes.Add(1)
			return copy(dst, src), nil
		})
	}
	var err error
	f.decoder, err = codec.NewChain(f.chunk, 4, stage)
	must(tb, err)
	f.write()
	rule := &convert.Rule{Element: format.Element{Class: format.Int, Size: 4}, Type: types.Of(max(f.kind, types.Int32)), Missing: []byte{fakeMissing, 0, 0, 0}}
	cells, err := Open(Origin{Name: "store", Remote: f.isRemote}, &format.Array{
		Name: "v", Shape: f.shape, ChunkShape: f.chunk, Element: rule.Element, Chunks: f, Seekable: !f.compressed, Plain: !f.compressed, Fill: []byte{255, 255, 255, 255},
	}, rule, false)
	must(tb, err)
	return variableOf(cells)
}

func variableOf(cells grid.Cells) *grid.Variable {
	v := &grid.Variable{Name: "v", Type: cells.Type(), Cells: cells, Chunks: cells.Edges()}
	for _, edges := range v.Chunks {
		v.Dims = append(v.Dims, &grid.Dim{Len: edges.Len})
	}
	return v
}

func (f *fake) write() {
	counts := make([]int, len(f.shape))
	for d := range counts {
		counts[d] = (f.shape[d]-1)/f.chunk[d] + 1
	}
	var data []byte
	f.places = map[string]format.Chunk{}
	for index := range positions(boxOf(counts...)) {
		start := len(data)
		for within := range positions(boxOf(f.chunk...)) {
			number := 0
			for d, i := range within {
				number = number*f.shape[d] + index[d]*f.chunk[d] + i
			}
			data = binary.LittleEndian.AppendUint32(data, uint32(f.base+number))
		}
		absent := f.absent != nil && f.absent(index)
		f.places[f.Key(index)] = format.Chunk{Absent: absent, File: f, Offset: int64(start), Length: int64(len(data) - start), Decoder: f.decoder}
		data = append(data, make([]byte, f.gap)...)
	}
	f.File = source.Memory("file", data)
}

func (f *fake) Locate(_ context.Context, index []int) (format.Chunk, error) {
	return f.places[f.Key(index)], nil
}

func (f *fake) Key(index []int) string { return fmt.Sprint(slices.Clone(index)) }

func (f *fake) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	f.reads.Add(1)
	f.longest.Store(max(f.longest.Load(), int64(len(dst))))
	if f.beforeRead != nil {
		if err := f.beforeRead(ctx); err != nil {
			return err
		}
	}
	return f.File.ReadAt(ctx, dst, offset)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// newSession returns a session that must have given all its memory back when the test ends.
func newSession(tb testing.TB, limit int64) *Session {
	memory := budget.New(limit)
	s := NewSession(memory)
	tb.Cleanup(func() {
		if s.Close(); memory.Used() != 0 {
			tb.Errorf("%d bytes are still reserved", memory.Used())
		}
	})
	return s
}
