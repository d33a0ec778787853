package bind

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// nearest binds nearest(axis, target), which is true at the one position closest to the target.
func (s site) nearest(args []plan.Expr) (plan.Expr, error) {
	if len(args) == 4 || len(args) == 5 {
		return s.nearestCell(args)
	} else if len(args) != 2 {
		return nil, fault.New(fault.ErrQuery, "nearest takes an axis and a value, as in nearest(lat, 40.7), or a grid's places and one place, as in nearest(lat, lon, 40.7, -74)")
	}
	column, ok := args[0].(*plan.Column)
	if !ok || column.Origin == nil || !column.Origin.OnAxis() {
		return nil, fault.New(fault.ErrQuery, "the first argument of nearest must be a dimension or a coordinate of one dimension, as in nearest(lat, 40.7); on any other grid, write nearest(lat, lon, 40.7, -74)")
	}
	axis, err := s.searched[column.Origin], error(nil)
	if axis == nil {
		if axis, err = s.axisValues(column.Origin); err != nil {
			return nil, err
		}
		s.searched[column.Origin] = axis
	}
	closest, err := function.Nearest(function.Axis{
		Name: column.Name, Values: axis, Warn: s.state.Warn,
		Circular: places.RoleOf(column.Origin) == earth.Longitude && !earth.InRadians(column.Attrs),
	}, args[1])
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

// nearestCell binds nearest(lat, lon, at_lat, at_lon [, km]) to equalities with the one closest cell, which prune and join as any do.
func (s site) nearestCell(args []plan.Expr) (plan.Expr, error) {
	c, err := s.cellsOf("nearest", args[0], args[1])
	if err != nil {
		return nil, err
	}
	finder, err := s.finderOf(c)
	if err != nil {
		return nil, err
	}
	cell, err := function.NearestCell(&c.identity, finder.Nearest, args[2:])
	if err != nil {
		return nil, err
	}
	var f formula
	var conds []plan.Expr
	for d, dim := range c.Dims {
		counter := s.fromCell(c, s.counter(dim), false)
		if counter == nil || s.clause == "HAVING" {
			return s.samePlace(c, cell)
		}
		stride := vec.Shape(grid.Lengths(c.Dims[d+1:])).Cells(^vec.Dims(0))
		position := function.OfCell(dim.Name, &c.identity, cell, counter.Type, func(cell int) types.Value { return types.IntValue(int64(cell / stride % dim.Len)) })
		conds = append(conds, f.call("=", counter, position))
	}
	return plan.And(conds...), f.err
}

// finderOf returns a grid's own, unless the grid is one of a set.
func (s site) finderOf(c cells) (places.Finder, error) {
	set := s.inGrids
	if set == nil {
		return c.Finder(s.ctx)
	}
	if set.mosaic == nil {
		grids, err := mapAll(set.args, func(args []plan.Expr) (*places.Grid, error) {
			own, err := s.cellsOf("nearest", args[0], args[1])
			if err != nil {
				return nil, err
			}
			return own.Grid, nil
		})
		if err != nil {
			return nil, err
		}
		if set.mosaic, err = places.NewMosaic(s.ctx, grids); err != nil {
			return nil, err
		}
	}
	return set.mosaic.Finder(c.Grid), nil
}

// samePlace knows a cell by its place, for rows that have been grouped and so no longer have a position.
func (s site) samePlace(c cells, cell plan.Expr) (plan.Expr, error) {
	lats, lons, err := c.Stored(s.ctx)
	if err != nil {
		return nil, err
	}
	var f formula
	equals := func(column *plan.Column, values *vec.Vector, stride int) plan.Expr {
		return f.call("=", column, function.OfCell(column.Name, &c.identity, cell, values.Type, func(cell int) types.Value {
			return values.Value(cell / stride % values.Len())
		}))
	}
	return plan.And(equals(c.lat, lats, max(c.Cells()/max(lats.Len(), 1), 1)), equals(c.lon, lons, 1)), f.err
}
