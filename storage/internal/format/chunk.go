package format

import (
	"context"
	"unsafe"

	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Locator finds chunks on demand. It is safe for concurrent use, and reads
// each index that it needs once, however many callers wait for it.
type Locator interface {
	// Locate takes a chunk's place in the grid of chunks.
	Locate(ctx context.Context, index []int) (Chunk, error)
	// Key names that chunk for users.
	Key(index []int) string
}

// WholeFile is the Length of a chunk that is a file of its own. Such a chunk
// is absent if its file turns out not to exist.
const WholeFile = -1

// Chunk is where a chunk's bytes are, and how to decode them.
type Chunk struct {
	Absent bool
	// Doubt, if it is absent, may be a warning that it has perhaps been lost.
	Doubt string

	File           source.File // the same value for all chunks of one file, so that ranges can merge
	Offset, Length int64
	Inline         []byte // set instead of File for bytes that are already in memory

	Decoder Decoder
	// Return is set if the Decoder holds Length bytes of cells that were lent to it.
	// Only remote arrays may set it. It is called once, when no cursor is left.
	Return func()
}

// Encoded is a chunk's stored bytes, which may not have been read yet.
// It charges its own time and bytes to the clock.
type Encoded interface {
	Size() int64
	// Slice returns n bytes from an offset: read into buf, which has room for
	// them, or as a view that must not be changed. A range past Size is an error.
	Slice(offset int64, n int, buf []byte) ([]byte, error)
}

// Decoder is an array's chain of codecs. It is safe for concurrent use.
type Decoder interface {
	// Open begins decoding one chunk. It charges time and BytesDecoded to clock, which may be nil.
	Open(ctx context.Context, src Encoded, clock *meter.Clock) (Cursor, error)
	// Needs says what Open will take for a chunk of so many stored bytes, which is reserved beforehand.
	Needs(stored int64) Needs
}

// Needs is the memory that decoding a chunk takes. It is the zero value if a part
// of the chunk costs only a part of the whole, as it does uncompressed or in Blosc blocks.
type Needs struct {
	// Whole is set if Open reads all the stored bytes, and the cursor holds all the cells.
	Whole bool
	// Lends is set if the cursor then gives views of them, and so needs no buffer.
	Lends bool
	// Scratch is what Open takes for a while, beside the stored bytes and the cells.
	Scratch int64
}

// Cursor reads the cells of one chunk, numbered in C order, and decodes no more
// than it must. It is fastest going forwards, and belongs to one goroutine.
type Cursor interface {
	// Cells returns n fixed-width cells, little-endian: written to buf, which has
	// room for them, or as a view that is valid until the next call.
	Cells(first, n int, buf []byte) ([]byte, error)
	// Strings returns n cells of VarText, whose bytes are as stored.
	Strings(first, n int) ([]string, error)
	// Close returns the cursor's buffers for reuse.
	Close()
}

// AllCells takes over a cursor, and returns its n cells with what frees them. Call free even after an error.
func AllCells(cursor Cursor, needs Needs, n, cellSize int) (cells []byte, free func(), err error) {
	buffer := new(pool.Buffer)
	var room []byte
	if !needs.Lends {
		room = buffer.Take(n * cellSize)
	}
	cells, err = cursor.Cells(0, n, room)
	if unsafe.SliceData(cells) == unsafe.SliceData(room) {
		cursor.Close()
		return cells, buffer.Release, err
	}
	// The cursor has them all in memory already. Keeping it saves a copy.
	buffer.Release()
	return cells, cursor.Close, err
}
