// Package vec holds columns of values in Arrow buffers, and batches of them.
//
// A batch is a tile of a grid, with a shape. Each of its vectors varies along
// some of the tile's dimensions and is repeated along the others, as in NumPy's
// broadcasting: in a tile of 22 latitudes by 1440 longitudes, the latitude
// column holds 22 values. A plain table is a grid of one dimension.
package vec

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/pages"
)

// Element is the Go type of a layout. An int64 vector may also be seen as uint64.
type Element interface {
	int64 | uint64 | float32 | float64 | uint8 | string
}

// Vector is a column of values. The zero value is ready for Reset.
//
// Only the code that made a vector writes to it, and it calls Reset, View or
// Append before each change, so that readers can trust Stamp.
type Vector struct {
	Type types.Type
	// Dims are the batch's dimensions that the values run over, in C order.
	Dims Dims
	// Nulls holds 1 for each NULL, or is nil if there is none. Floats never have it:
	// their NULL is NaN. Under a NULL, a Bool is 0 and anything else is arbitrary.
	Nulls []uint8

	n       int
	data    []byte
	strings []string
	version uint64

	// The memory that the vector owns, kept from batch to batch.
	buffer     *memory.Buffer
	ownStrings []string
	ownNulls   []uint8
}

// New returns a flat vector of n undefined values.
func New(t types.Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// NewLarge is New for a vector that may take many megabytes, all of which will be written.
func NewLarge(t types.Type, n int) *Vector {
	v := new(Vector)
	if t.Layout() != types.AsString {
		v.buffer = memory.NewBufferBytes(pages.Make[byte](n * t.Layout().Width()))
	}
	v.Reset(t, n)
	return v
}

// Constant returns a vector that has one value for a whole batch.
func Constant(value types.Value) *Vector {
	v := New(value.Type, 1)
	v.Dims = 0
	v.Set(0, value)
	return v
}

// From returns a flat vector with a copy of the values.
func From[T Element](t types.Type, values ...T) *Vector {
	v := New(t, len(values))
	copy(Values[T](v), values)
	return v
}

// Reset makes v a flat vector of n undefined values, none of them marked in Nulls.
func (v *Vector) Reset(t types.Type, n int) {
	v.Type, v.Dims, v.Nulls, v.n = t, Flat, nil, n
	v.version++
	if t.Layout() == types.AsString {
		if cap(v.ownStrings) < n {
			v.ownStrings = make([]string, n)
		}
		v.data, v.strings = nil, v.ownStrings[:n]
		return
	}
	size := n * t.Layout().Width()
	if v.buffer == nil || v.buffer.Len() < size {
		v.buffer = memory.NewBufferBytes(memory.NewGoAllocator().Allocate(size))
	}
	v.data, v.strings = v.buffer.Bytes()[:size], nil
}

// View makes v a flat window on src[lo:hi], without copying.
func (v *Vector) View(src *Vector, lo, hi int) {
	data, strings, nulls := src.data, src.strings, src.Nulls
	if width := src.Type.Layout().Width(); src.Type.Layout() == types.AsString {
		strings = strings[lo:hi]
	} else {
		data = data[lo*width : hi*width]
	}
	if nulls != nil {
		nulls = nulls[lo:hi]
	}
	v.Type, v.Dims, v.Nulls, v.n, v.data, v.strings = src.Type, Flat, nulls, hi-lo, data, strings
	v.version++
}

// Len returns the number of values held, which may be fewer than the batch's cells.
func (v *Vector) Len() int { return v.n }

// Values returns v's values. T must be the Go type of its layout.
func Values[T Element](v *Vector) []T {
	var zero T
	if _, text := any(zero).(string); text {
		return *(*[]T)(unsafe.Pointer(&v.strings))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.data))), len(v.data)/int(unsafe.Sizeof(zero)))
}

// Bytes returns the memory of a vector of fixed-width values.
func (v *Vector) Bytes() []byte { return v.data }

// MakeNulls returns Nulls for writing, first making it all zeros if it is nil.
func (v *Vector) MakeNulls() []uint8 {
	if v.Nulls == nil {
		if cap(v.ownNulls) < v.n {
			v.ownNulls = make([]uint8, v.n)
		}
		v.Nulls = v.ownNulls[:v.n]
		clear(v.Nulls)
	}
	return v.Nulls
}

// Footprint estimates the bytes that v's values take, text included.
func (v *Vector) Footprint() int64 {
	size := v.n*v.Type.Layout().Width() + len(v.Nulls)
	for _, s := range v.strings {
		size += len(s)
	}
	return int64(size)
}

// Stamp identifies a vector's contents: while it stays equal, so do they.
// Work on an axis that the next tile shares is skipped by comparing stamps.
type Stamp struct {
	vector  *Vector
	version uint64
}

// Stamp returns the identity of v's current contents.
func (v *Vector) Stamp() Stamp { return Stamp{v, v.version} }

// IsNull reports whether value i is NULL.
func (v *Vector) IsNull(i int) bool {
	switch v.Type.Layout() {
	case types.AsFloat32:
		return math.IsNaN(float64(Values[float32](v)[i]))
	case types.AsFloat64:
		return math.IsNaN(Values[float64](v)[i])
	default:
		return v.Nulls != nil && v.Nulls[i] != 0
	}
}

// Value returns value i. It is for single values, not for loops over cells.
func (v *Vector) Value(i int) types.Value {
	value := types.Value{Type: v.Type, Null: v.IsNull(i)}
	if value.Null {
		return value
	}
	switch v.Type.Layout() {
	case types.AsInt64:
		value.Int = Values[int64](v)[i]
	case types.AsFloat32:
		value.Float = float64(Values[float32](v)[i])
	case types.AsFloat64:
		value.Float = Values[float64](v)[i]
	case types.AsByte:
		value.Int = int64(v.data[i])
	case types.AsString:
		value.Text = v.strings[i]
	}
	return value
}

// Set writes value i, which is NULL or has v's layout.
func (v *Vector) Set(i int, value types.Value) {
	if value.Null {
		value = types.Value{Null: true, Float: math.NaN()}
	}
	switch v.Type.Layout() {
	case types.AsInt64:
		Values[int64](v)[i] = value.Int
	case types.AsFloat32:
		Values[float32](v)[i] = float32(value.Float)
		return
	case types.AsFloat64:
		Values[float64](v)[i] = value.Float
		return
	case types.AsByte:
		v.data[i] = uint8(value.Int)
	case types.AsString:
		v.strings[i] = value.Text
	}
	if value.Null {
		v.MakeNulls()[i] = 1
	} else if v.Nulls != nil {
		v.Nulls[i] = 0
	}
}
