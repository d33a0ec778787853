package vec

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Append adds src's values to the end of v, which is new or owns its values.
func (v *Vector) Append(src *Vector) {
	held := *v
	n := held.n + src.n
	if src.Type.Layout() == types.AsString {
		v.ownStrings = append(held.strings, src.strings...)
		v.Reset(src.Type, n)
	} else {
		if v.buffer != nil && v.buffer.Len() < n*src.Type.Layout().Width() {
			v.Reset(src.Type, n+n/2)
			copy(v.data, held.data)
		}
		v.Reset(src.Type, n)
		copy(v.data[len(held.data):], src.data)
	}
	if held.Nulls != nil || src.Nulls != nil {
		v.ownNulls = appendNulls(appendNulls(v.ownNulls[:0], held.Nulls, held.n), src.Nulls, src.n)
		v.Nulls = v.ownNulls
	}
}

func appendNulls(dst, nulls []uint8, n int) []uint8 {
	switch {
	case nulls == nil:
		return append(dst, make([]uint8, n)...)
	case len(dst) == 0 && cap(dst) >= n && n > 0 && &dst[:1][0] == &nulls[0]:
		return dst[:n]
	default:
		return append(dst, nulls...)
	}
}

// Clone returns a copy of v that owns its values.
func (v *Vector) Clone() *Vector {
	clone := new(Vector)
	clone.Append(v)
	clone.Dims = v.Dims
	return clone
}

// Gather makes v the flat vector of src's values at the given rows.
// A negative row gives NULL.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(src.Type, len(rows))
	var missed bool
	switch src.Type.Layout() {
	case types.AsFloat32:
		gather(Values[float32](v), Values[float32](src), rows, float32(math.NaN()))
		return
	case types.AsFloat64:
		gather(Values[float64](v), Values[float64](src), rows, math.NaN())
		return
	case types.AsInt64:
		missed = gather(Values[int64](v), Values[int64](src), rows, 0)
	case types.AsByte:
		missed = gather(v.data, src.data, rows, 0)
	case types.AsString:
		missed = gather(v.strings, src.strings, rows, "")
	}
	if src.Nulls != nil {
		gather(v.MakeNulls(), src.Nulls, rows, 1)
	} else if missed {
		nulls := v.MakeNulls()
		for i, row := range rows {
			nulls[i] = uint8(uint32(row) >> 31)
		}
	}
}

func gather[T any](dst, src []T, rows []int32, missing T) (missed bool) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		if row >= 0 {
			dst[i] = src[row]
		} else {
			dst[i], missed = missing, true
		}
	}
	return missed
}

// Scatter writes src's values to the given rows of v.
func (v *Vector) Scatter(src *Vector, rows []int32) {
	switch v.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		scatter(Values[int64](v), Values[int64](src), rows)
	case types.AsFloat32:
		scatter(Values[float32](v), Values[float32](src), rows)
	case types.AsByte:
		scatter(v.data, src.data, rows)
	case types.AsString:
		scatter(v.strings, src.strings, rows)
	}
	if src.Nulls != nil {
		scatter(v.MakeNulls(), src.Nulls, rows)
	} else if v.Nulls != nil {
		for _, row := range rows {
			v.Nulls[row] = 0
		}
	}
}

func scatter[T any](dst, src []T, rows []int32) {
	for i, row := range rows {
		dst[row] = src[i]
	}
}

// Fill makes v a flat vector of n copies of a value.
func (v *Vector) Fill(value types.Value, n int) {
	v.Expand(Constant(value), Shape{n}, Flat)
}
