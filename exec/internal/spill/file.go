// Package spill keeps batches in temporary files.
//
// A file is a sequence of batches, in this machine's byte order:
//
//	batch:  | rows: uvarint | a column for each type |
//	column: | has NULLs: 1 byte | a byte for each row, if it has | values |
//	values: as they lie in memory, or for text | a uvarint length for each row | all the bytes |
package spill

import (
	"bufio"
	"encoding/binary"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/tempfile"
)

// BufferBytes is the memory that a File or a Reader holds, apart from a batch.
const BufferBytes = 16 << 10

// File is a temporary file of flat batches that all have the same columns.
// It is safe for concurrent use.
type File struct {
	mu     sync.Mutex
	disk   disk
	buffer int           // bytes, for out
	out    *bufio.Writer // nil unless it is being written
	types  []types.Type
	rows   int64
}

// disk counts the bytes that reach the file.
type disk struct {
	file *tempfile.File
	env  *pipe.Env
	size int64
}

func (d *disk) Write(p []byte) (int, error) {
	if d.env.SpillFault != nil {
		if err := d.env.SpillFault(); err != nil {
			return 0, err
		}
	}
	n, err := d.file.Write(p)
	d.size += int64(n)
	if d.env.Meter != nil {
		d.env.Meter.Spilled.Add(int64(n))
	}
	return n, err
}

// Create makes an empty file in env.TempDir.
func Create(env *pipe.Env) (*File, error) { return CreateBuffered(env, BufferBytes) }

// CreateBuffered is Create with another size of buffer for writing. The system caches
// large, aligned writes in large pages, which are several times faster to fill and to free.
func CreateBuffered(env *pipe.Env, bytes int) (*File, error) {
	file, err := tempfile.Create(env.TempDir)
	if err != nil {
		return nil, failure("create", err)
	}
	return &File{disk: disk{file: file, env: env}, buffer: bytes}, nil
}

func failure(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.ErrIO, "cannot %s a temporary file for data beyond the memory limit: %w", verb, err)
}

// Write appends a batch that has no mask, and in each vector a value for every row.
func (f *File) Write(b *vec.Batch) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	n := b.Cells()
	if err := f.disk.env.Chores.Err(); err != nil || n == 0 {
		return err
	}
	if f.rows == 0 {
		for _, col := range b.Cols {
			f.types = append(f.types, col.Type)
		}
	}
	if f.out == nil {
		f.out = bufio.NewWriterSize(&f.disk, f.buffer)
	}
	f.rows += int64(n)
	f.writeNumber(n)
	for _, col := range b.Cols {
		f.writeColumn(col)
	}
	// The writer keeps its first error, and returns it from every later call.
	_, err := f.out.Write(nil)
	return failure("write", err)
}

func (f *File) writeNumber(n int) {
	_, _ = f.out.Write(binary.AppendUvarint(f.out.AvailableBuffer(), uint64(n)))
}

func (f *File) writeColumn(col *vec.Vector) {
	f.writeNumber(min(len(col.Nulls), 1))
	_, _ = f.out.Write(col.Nulls)
	if col.Type.Layout() != types.AsString {
		_, _ = f.out.Write(col.Bytes())
		return
	}
	for _, value := range vec.Values[string](col) {
		f.writeNumber(len(value))
	}
	for _, value := range vec.Values[string](col) {
		_, _ = f.out.WriteString(value)
	}
}

// Rows returns the number of rows written.
func (f *File) Rows() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows
}

// Close removes the file. It may be called again, and on a nil File.
func (f *File) Close() {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.disk.file.Remove(f.disk.env.Chores)
	f.out = nil
}
