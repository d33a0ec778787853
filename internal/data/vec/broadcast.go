package vec

import (
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Dims is a set of a batch's dimensions: bit d stands for dimension d.
type Dims uint32

// Flat is the Dims of a column in a batch of one dimension.
const Flat Dims = 1

// Dim returns the set of one dimension.
func Dim(d int) Dims { return 1 << d }

// Has reports whether dimension d is in the set.
func (s Dims) Has(d int) bool { return s&Dim(d) != 0 }

// Only returns the set's member, if it has exactly one.
func (s Dims) Only() (d int, ok bool) {
	return bits.TrailingZeros32(uint32(s)), bits.OnesCount32(uint32(s)) == 1
}

// Shape is a batch's extent along each dimension.
type Shape []int

// All returns the set of every dimension.
func (s Shape) All() Dims { return Dims(uint64(1)<<len(s) - 1) }

// Cells returns the number of values in a vector over dims.
func (s Shape) Cells(dims Dims) int {
	cells := 1
	for d, extent := range s {
		if dims.Has(d) {
			cells *= extent
		}
	}
	return cells
}

// Varying returns those of dims whose extent is more than one.
func (s Shape) Varying(dims Dims) Dims {
	for d, extent := range s {
		if extent == 1 {
			dims &^= Dim(d)
		}
	}
	return dims
}

// Expand makes v hold src repeated over dims, which include src's own.
func (v *Vector) Expand(src *Vector, shape Shape, dims Dims) {
	v.Reset(src.Type, shape.Cells(dims))
	v.Dims = dims
	switch src.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		Broadcast(Values[int64](v), Values[int64](src), shape, src.Dims, dims)
	case types.AsFloat32:
		Broadcast(Values[float32](v), Values[float32](src), shape, src.Dims, dims)
	case types.AsByte:
		Broadcast(v.data, src.data, shape, src.Dims, dims)
	case types.AsString:
		Broadcast(v.strings, src.strings, shape, src.Dims, dims)
	}
	if src.Nulls != nil {
		Broadcast(v.MakeNulls(), src.Nulls, shape, src.Dims, dims)
	}
}

// Broadcast fills dst, which runs over the dimensions `to`, from src, which runs
// over those of them in `from`.
func Broadcast[T any](dst, src []T, shape Shape, from, to Dims) {
	switch {
	case len(dst) == 0:
		return
	case len(dst) == len(src):
		copy(dst, src)
		return
	case len(src) == 1:
		dst[0] = src[0]
		repeat(dst, 1)
		return
	}
	d := bits.TrailingZeros32(uint32(to))
	from, to, varies := from&^Dim(d), to&^Dim(d), from.Has(d)
	dstStep := len(dst) / shape[d]
	if !varies {
		Broadcast(dst[:dstStep], src, shape, from, to)
		repeat(dst, dstStep)
		return
	}
	srcStep := len(src) / shape[d]
	for i := range shape[d] {
		Broadcast(dst[i*dstStep:][:dstStep], src[i*srcStep:][:srcStep], shape, from, to)
	}
}

// repeat fills dst with its first n values. Doubling lets memmove do the work.
func repeat[T any](dst []T, n int) {
	for n < len(dst) {
		n += copy(dst[n:], dst[:n])
	}
}

// Expander presents vectors over more dimensions than they have. It repeats
// no work while its input stays the same.
type Expander struct {
	expanded Vector
	from     Stamp
	shape    Shape
}

// Over returns src's values over dims: src itself if it already holds them all.
// The result's own Dims may lack dimensions of extent one.
func (e *Expander) Over(src *Vector, shape Shape, dims Dims) *Vector {
	if src.n == shape.Cells(dims) {
		return src
	}
	if e.from != src.Stamp() || e.expanded.Dims != dims || !sameExtents(e.shape, shape, dims) {
		e.expanded.Expand(src, shape, dims)
		e.from, e.shape = src.Stamp(), append(e.shape[:0], shape...)
	}
	return &e.expanded
}

func sameExtents(a, b Shape, dims Dims) bool {
	if len(a) != len(b) {
		return false
	}
	for d := range a {
		if dims.Has(d) && a[d] != b[d] {
			return false
		}
	}
	return true
}
