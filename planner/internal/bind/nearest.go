package bind

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// nearest binds nearest(axis, target), which is true at the one position closest to the target.
func (s site) nearest(args []plan.Expr) (plan.Expr, error) {
	if len(args) != 2 {
		return nil, fault.New(fault.ErrQuery, "nearest takes an axis and a value, as in nearest(lat, 40.7)")
	}
	column, ok := args[0].(*plan.Column)
	if !ok || column.Origin == nil || !column.Origin.OnAxis() {
		return nil, fault.New(fault.ErrQuery, "the first argument of nearest must be a dimension or a coordinate of one dimension, as in nearest(lat, 40.7)")
	}
	axis, err := s.searched[column.Origin], error(nil)
	if axis == nil {
		if axis, err = s.axisValues(column.Origin); err != nil {
			return nil, err
		}
		s.searched[column.Origin] = axis
	}
	closest, err := function.Nearest(axis, args[1], column.Name)
	if err != nil {
		return nil, err
	}
	// In HAVING, the repeats of a coordinate are already one group.
	if len(plan.ColumnsOf(closest)) > 0 || plan.IsVolatile(closest) || s.clause == "HAVING" {
		return function.Call("=", column, closest)
	}
	value, err := eval.Constant(closest)
	if err != nil {
		return nil, err
	}
	position, repeated := locate(axis, value)
	if !repeated {
		return function.Call("=", column, closest)
	}
	scan := s.scanOf[column]
	if scan == nil || scan.block != s.block {
		return nil, fault.New(fault.ErrUnsupported, "the nearest value of %s is repeated on its axis; use nearest in the query that names the dataset", column.Name)
	}
	return function.Call("=", scan.position(column.Origin.Dims[0]), bigint(int64(position)))
}

func (b *binder) axisValues(v *grid.Variable) (*vec.Vector, error) {
	if v.Axis != nil {
		return b.state.Session.Axis(b.ctx, v)
	}
	if v.Dims[0].Len > limits.CountedAxis {
		return nil, fault.New(fault.ErrLimit, "%s counts more than %d positions, too many for nearest; compare it with a whole number", v.Name, limits.CountedAxis)
	}
	axis := vec.New(v.Type, v.Dims[0].Len)
	positions := vec.Values[int64](axis)
	for i := range positions {
		positions[i] = int64(i)
	}
	return axis, nil
}

// locate returns the first position of a value, and whether there is another.
func locate(axis *vec.Vector, value types.Value) (first int, repeated bool) {
	switch layout := axis.Type.Layout(); {
	case value.Null:
		return -1, false
	case layout == types.AsFloat32:
		return locateAs(axis, float32(value.Float))
	case layout == types.AsFloat64:
		return locateAs(axis, value.Float)
	default:
		return locateAs(axis, value.Int)
	}
}

func locateAs[T vec.Element](axis *vec.Vector, value T) (first int, repeated bool) {
	first = -1
	for i, v := range vec.Values[T](axis) {
		if v != value || axis.IsNull(i) {
			continue
		}
		if first >= 0 {
			return first, true
		}
		first = i
	}
	return first, false
}
