package spill

import (
	"bufio"
	"encoding/binary"
	"io"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/chore"
)

// Reader reads a file's batches in order. A file can have several.
type Reader struct {
	in      *bufio.Reader
	chores  *chore.List
	err     error // the first
	types   []types.Type
	left    int64 // rows
	batch   vec.Batch
	lengths []int
}

// Reader returns a reader of the batches written so far.
func (f *File) Reader() (*Reader, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.out != nil {
		if err := f.out.Flush(); err != nil {
			return nil, failure("write", err)
		}
		f.out = nil
	}
	r := &Reader{in: bufio.NewReaderSize(io.NewSectionReader(f.disk.file, 0, f.disk.size), BufferBytes), types: f.types, left: f.rows}
	r.chores = f.disk.env.Chores
	for range f.types {
		r.batch.Cols = append(r.batch.Cols, new(vec.Vector))
	}
	return r, nil
}

// Each calls visit for each batch written so far, until it fails.
func (f *File) Each(visit func(*vec.Batch) error) error {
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

// Next returns the next batch, which is valid until the next call, or nil after the last.
// Its strings stay valid.
func (r *Reader) Next() (*vec.Batch, error) {
	if err := r.chores.Err(); err != nil || r.left == 0 {
		return nil, err
	}
	n := r.readNumber()
	for c, col := range r.batch.Cols {
		col.Reset(r.types[c], n)
		if r.readNumber() != 0 {
			r.read(col.MakeNulls())
		}
		if col.Type.Layout() == types.AsString {
			r.readText(vec.Values[string](col))
		} else {
			r.read(col.Bytes())
		}
	}
	if r.err != nil {
		return nil, failure("read", r.err)
	}
	r.left -= int64(n)
	r.batch.Shape = append(r.batch.Shape[:0], n)
	return &r.batch, nil
}

func (r *Reader) readNumber() int {
	var n uint64
	if r.err == nil {
		n, r.err = binary.ReadUvarint(r.in)
	}
	return int(n)
}

func (r *Reader) read(dst []byte) {
	if r.err == nil {
		_, r.err = io.ReadFull(r.in, dst)
	}
}

func (r *Reader) readText(values []string) {
	total := 0
	r.lengths = r.lengths[:0]
	for range values {
		length := r.readNumber()
		r.lengths, total = append(r.lengths, length), total+length
	}
	bytes := make([]byte, total)
	r.read(bytes)
	text := unsafe.String(unsafe.SliceData(bytes), total)
	for i, length := range r.lengths {
		values[i], text = text[:length], text[length:]
	}
}
