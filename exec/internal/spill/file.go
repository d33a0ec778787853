// Package spill keeps the rows that an operator has no memory for: in a File, in the
// order they came, or in Parts, divided by the hash of their keys.
package spill

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// BufferBytes is the memory that a File or a Reader holds, apart from a batch.
const BufferBytes = 16 << 10

// File is a temporary file of flat batches, each after its size as a uvarint.
// It is safe for concurrent use.
type File struct {
	env    *pipe.Env
	disk   *scratch.File
	buffer int // bytes, for out

	mu   sync.Mutex
	out  *bufio.Writer // nil unless it is being written
	rows int64
}

// NewFile returns an empty file that is written through a buffer of some size. The system
// caches large, aligned writes in large pages, which are several times faster to fill and to free.
func NewFile(env *pipe.Env, bufferBytes int) *File {
	return &File{env: env, disk: scratch.NewFile(env.Disk()), buffer: bufferBytes}
}

// Write appends a batch that has no mask, and in each vector a value for every row.
func (f *File) Write(b *vec.Batch) error {
	if b.Cells() == 0 {
		return nil
	}
	return scratch.Encode(b, func(block []byte) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.out == nil {
			f.out = bufio.NewWriterSize(f.disk, f.buffer)
		}
		f.rows += int64(b.Cells())
		// The writer keeps its first error, and returns it from every later call.
		_, err := f.out.Write(scratch.AppendNumbers(f.out.AvailableBuffer(), len(block)))
		for some := range slices.Chunk(block, f.buffer) { // more would bypass the buffer, and leave later writes unaligned
			_, err = f.out.Write(some)
		}
		return err
	})
}

// Flush writes out the buffer, and frees it.
func (f *File) Flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	out := f.out
	if f.out = nil; out == nil {
		return nil
	}
	return out.Flush()
}

// Rows returns the number of rows written.
func (f *File) Rows() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows
}

// Close removes the file. It may be called again.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.disk.Close()
	f.out = nil
}

// Reader reads a file's batches in order. A file can have several.
type Reader struct {
	in      *bufio.Reader
	left    int64 // rows
	decoder scratch.Decoder
}

// Reader returns a reader of the batches written so far.
func (f *File) Reader() (*Reader, error) {
	err := f.Flush()
	return &Reader{in: bufio.NewReaderSize(io.NewSectionReader(f.disk, 0, f.disk.Size()), BufferBytes), left: f.Rows()}, err
}

// Next returns the next batch, which is valid until the next call, or nil after the last.
// Its strings stay valid.
func (r *Reader) Next() (*vec.Batch, error) {
	if r.left == 0 {
		return nil, nil
	}
	size, err := binary.ReadUvarint(r.in)
	if err != nil {
		return nil, err
	}
	b, err := r.decoder.Decode(int(size), func(block []byte) (int, error) { return io.ReadFull(r.in, block) })
	if err == nil {
		r.left -= int64(b.Cells())
	}
	return b, err
}

// Each calls visit for each batch written so far, until it fails.
func (f *File) Each(visit pipe.Push) error {
	r, err := f.Reader()
	for err == nil {
		var b *vec.Batch
		if b, err = r.Next(); b == nil {
			break
		}
		err = visit(b)
	}
	return err
}

// Gather is Each, but puts together the small batches that dividing leaves.
func (f *File) Gather(visit pipe.Push) error {
	gathered, bytes, left := vec.Table(0), int64(0), f.Rows()
	return f.Each(func(b *vec.Batch) error {
		gathered.Append(b)
		bytes, left = bytes+b.Footprint(), left-int64(b.Cells())
		if left > 0 && gathered.Cells() < max(f.env.BatchCells/2, 1024) && bytes < f.env.Memory.Share(budget.SpillBatch) {
			return nil
		}
		defer gathered.Truncate()
		bytes = 0
		return visit(gathered)
	})
}
