package scratch

import (
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// AppendBatch appends a tile as it is, with its broadcasting and its mask. The numbers are uvarints:
//
//	batch:  | rank | extents | columns | has a mask | a vector for each column, and for the mask |
//	vector: | kind | calendar | Dims | length | what AppendValues writes |
func AppendBatch(dst []byte, b *vec.Batch) []byte {
	dst = AppendNumbers(AppendNumbers(dst, len(b.Shape)), b.Shape...)
	vectors := b.Cols
	if b.Mask != nil {
		vectors = append(slices.Clip(vectors), b.Mask)
	}
	dst = AppendNumbers(dst, len(b.Cols), len(vectors)-len(b.Cols))
	for _, v := range vectors {
		dst = AppendNumbers(dst, int(v.Type.Kind), int(v.Type.Calendar), int(v.Dims), v.Len())
		dst = AppendValues(dst, v, 0, v.Len())
	}
	return dst
}

// Decoder is the memory that batches are read into. Each is valid until the next, but its strings stay valid.
type Decoder struct {
	batch   vec.Batch
	vectors []*vec.Vector
}

// Batch reads what AppendBatch wrote.
func (d *Decoder) Batch(in *Reader) *vec.Batch {
	b := &d.batch
	b.Shape = vec.Resize(b.Shape, in.Number())
	for dim := range b.Shape {
		b.Shape[dim] = in.Number()
	}
	columns, masks := in.Number(), in.Number()
	for len(d.vectors) < columns+masks {
		d.vectors = append(d.vectors, new(vec.Vector))
	}
	for _, v := range d.vectors[:columns+masks] {
		t := types.Type{Kind: types.Kind(in.Number()), Calendar: calendar.Calendar(in.Number())}
		dims, n := vec.Dims(in.Number()), in.Number()
		v.Reset(t, n)
		v.Dims = dims
		in.Values(v, 0, n)
	}
	b.Cols, b.Mask = d.vectors[:columns:columns], nil
	if masks > 0 {
		b.Mask = d.vectors[columns]
	}
	return b
}

// blocks hold a batch between its vectors and the system.
var blocks = sync.Pool{New: func() any { return new([]byte) }}

// Encode lends a batch's encoding to use.
func Encode(b *vec.Batch, use func(block []byte) error) error {
	block := blocks.Get().(*[]byte)
	defer blocks.Put(block)
	*block = AppendBatch((*block)[:0], b)
	return use(*block)
}

// Decode returns the batch whose encoding, of a known size, fill provides.
func (d *Decoder) Decode(size int, fill func(block []byte) (int, error)) (*vec.Batch, error) {
	block := blocks.Get().(*[]byte)
	defer blocks.Put(block)
	*block = vec.Resize(*block, size)
	if _, err := fill(*block); err != nil {
		return nil, err
	}
	in := Reader(*block)
	return d.Batch(&in), nil
}

// PutBatch appends a tile, and returns the handle by which GetBatch finds it.
func (f *File) PutBatch(b *vec.Batch) (ref Ref, err error) {
	err = Encode(b, func(block []byte) error {
		ref, err = f.Put(block)
		return err
	})
	return ref, err
}

// GetBatch reads a tile back.
func (f *File) GetBatch(ref Ref, into *Decoder) (*vec.Batch, error) {
	return into.Decode(int(ref.Len), func(block []byte) (int, error) { return f.ReadAt(block, ref.At) })
}
