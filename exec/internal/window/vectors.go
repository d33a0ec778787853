package window

import (
	"math"

	"github.com/ravelsql/ravel/exec/internal/order"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// typeOf returns the type of a stored column.
func (s *sink) typeOf(c int) types.Type {
	if c == len(s.exprs) {
		return order.PlaceType()
	}
	return s.exprs[c].ResultType()
}

// valueBytes is the size of a value and its NULL flag.
func valueBytes(t types.Type) int64 { return int64(t.Layout().Width()) + 1 }

// zeros is vec.Resize for values that start as zero.
func zeros[T any](buf []T, n int) []T {
	buf = vec.Resize(buf, n)
	clear(buf)
	return buf
}

func fill[T any](values []T, value T) {
	for i := range values {
		values[i] = value
	}
}

// pick returns some of the columns, in buf.
func pick(buf, cols []*vec.Vector, which []int) []*vec.Vector {
	buf = buf[:0]
	for _, c := range which {
		buf = append(buf, cols[c])
	}
	return buf
}

// copyValues writes src over dst, which has as many values, and Nulls if it may need them.
func copyValues(dst, src *vec.Vector) {
	copy(dst.Bytes(), src.Bytes())
	copy(vec.Values[string](dst), vec.Values[string](src))
	copy(dst.Nulls, src.Nulls)
}

// unmarkNulls clears the flags of the rows where col is NULL.
func unmarkNulls(flags []uint8, col *vec.Vector) {
	switch {
	case col.Type.Kind == types.Float32:
		unmarkNaNs(flags, vec.Values[float32](col))
	case col.Type.Kind == types.Float64:
		unmarkNaNs(flags, vec.Values[float64](col))
	case col.Nulls != nil:
		vec.AndNot(flags, flags, col.Nulls)
	}
}

func unmarkNaNs[T float32 | float64](flags []uint8, values []T) {
	for i, value := range values {
		if math.IsNaN(float64(value)) {
			flags[i] = 0
		}
	}
}
