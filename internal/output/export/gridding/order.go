package gridding

import (
	"cmp"
	"context"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// order compares values as the source's axis has them, or else in ascending order.
func (a *axis) order(ctx context.Context, values *vec.Vector) (func(i, j int32) int, error) {
	compare := ascending(values)
	if a.source == nil || a.source.Axis == nil || a.source.Type.Layout() != values.Type.Layout() {
		return compare, nil
	}
	source, err := a.session.Axis(ctx, a.source)
	if err != nil {
		return nil, err
	}
	// Where the axis has a direction, it also places values from elsewhere, as in a UNION.
	switch rises, falls := directions(source); {
	case !falls:
		return compare, nil
	case !rises:
		return func(i, j int32) int { return compare(j, i) }, nil
	}
	ranks := make([]int32, values.Len())
	tableOf(source).Find([]*vec.Vector{values}, len(ranks), ranks)
	return func(i, j int32) int { return cmp.Or(cmp.Compare(uint32(ranks[i]), uint32(ranks[j])), compare(i, j)) }, nil
}

// directions reports whether a vector's values ever rise, and ever fall.
func directions(v *vec.Vector) (rises, falls bool) {
	compare := ascending(v)
	for i := int32(1); int(i) < v.Len(); i++ {
		step := compare(i, i-1)
		rises, falls = rises || step > 0, falls || step < 0
	}
	return rises, falls
}

// ascending compares two of a vector's values, with NULL last.
func ascending(v *vec.Vector) func(i, j int32) int {
	switch layout := v.Type.Layout(); {
	case v.Type.Kind == types.Uint64:
		return ascendingAs[uint64](v)
	case layout == types.AsInt64:
		return ascendingAs[int64](v)
	case layout == types.AsFloat32:
		return ascendingAs[float32](v)
	case layout == types.AsFloat64:
		return ascendingAs[float64](v)
	case layout == types.AsByte:
		return ascendingAs[uint8](v)
	default:
		return ascendingAs[string](v)
	}
}

func ascendingAs[T vec.Element](v *vec.Vector) func(i, j int32) int {
	values := vec.Values[T](v)
	return func(i, j int32) int {
		switch left, right := v.IsNull(int(i)), v.IsNull(int(j)); {
		case left && right:
			return 0
		case left:
			return 1
		case right:
			return -1
		default:
			return cmp.Compare(values[i], values[j])
		}
	}
}
