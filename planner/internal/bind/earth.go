package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/sphere"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// placed is a grid's places, with what the statement's calls on them share, so that calls which are written alike are equal.
type placed struct {
	*places.Grid
	identity vec.Vector
	coverage *function.Coverage
}

// cells is two columns that hold a grid's own latitudes and longitudes.
type cells struct {
	*placed
	lat, lon *plan.Column
}

// cellsOf checks a function's arguments for a latitude and a longitude.
func (s site) cellsOf(name string, lat, lon plan.Expr) (c cells, err error) {
	c.lat, _ = lat.(*plan.Column)
	c.lon, _ = lon.(*plan.Column)
	if set := s.setOf[c.lat]; set != nil && len(set.grids) > 1 {
		return c, set.severalGrids(name)
	}
	if c.lat == nil || c.lon == nil || c.lat.Origin == nil || c.lon.Origin == nil {
		return c, fault.New(fault.ErrQuery, "%s needs a grid's own latitude and longitude, not values computed from them", name)
	}
	pair := [2]*grid.Variable{c.lat.Origin, c.lon.Origin}
	for i, role := range []earth.Role{earth.Latitude, earth.Longitude} {
		if places.RoleOf(pair[i]) != role {
			return c, fault.New(fault.ErrQuery, "%s takes a latitude and then a longitude, but neither the attributes of %s nor its name say that it is a %s", name, pair[i].Name, role)
		}
	}
	for _, dataset := range s.scanned {
		if s.grids[pair] == nil && slices.Contains(dataset.Variables, pair[0]) && slices.Contains(dataset.Variables, pair[1]) {
			g, err := places.New(s.state, dataset, pair[0], pair[1])
			if err != nil {
				return c, err
			}
			s.grids[pair] = &placed{Grid: g}
		}
	}
	if c.placed = s.grids[pair]; c.placed == nil {
		return c, fault.New(fault.ErrQuery, "%s needs a latitude and a longitude of one table, but %s and %s are of two", name, c.lat.Name, c.lon.Name)
	}
	return c, nil
}

// fromCell returns a variable's value at the cell that a row's place is of, or nil.
func (s site) fromCell(c cells, v *grid.Variable, grouped bool) *plan.Column {
	if s.visible == nil {
		return nil
	}
	return s.beside(s.visible.node, c.lat, v, grouped)
}

// cellArea binds cell_area(lat, lon).
func (s site) cellArea(args []plan.Expr) (plan.Expr, error) {
	if len(args) != 2 {
		return nil, fault.New(fault.ErrQuery, "cell_area takes a latitude and a longitude, as in cell_area(lat, lon)")
	}
	c, err := s.cellsOf("cell_area", args[0], args[1])
	if err != nil {
		return nil, err
	}
	v, unit, err := c.Area(s.ctx)
	if err != nil {
		return nil, err
	}
	var f formula
	var height, width plan.Expr
	if v == nil {
		height, width, err = s.alongAxes(c, "cell_height", "cell_width", func(_ int, cell sphere.Interval, role earth.Role) float64 {
			return cell.Measure(role) * earth.Radius
		})
	} else if column := s.fromCell(c, v, true); column != nil {
		height, width = f.keep(function.Cast(column, types.Of(types.Float64), false)), &plan.Const{Value: types.FloatValue(unit)}
	} else {
		err = fault.New(fault.ErrUnsupported, "the cells of %s and %s are not known here; use cell_area in the query that names the dataset", c.lat.Name, c.lon.Name)
	}
	if err != nil {
		return nil, err
	}
	area := f.call("*", height, width)
	if call, ok := area.(*plan.Call); ok {
		call.Attrs = types.Attrs{{Name: "standard_name", Value: "cell_area"}, {Name: "units", Value: "m2"}}
	}
	return area, f.err
}

// alongAxes returns a number for each row and one for each column of a grid that is on axes.
func (s site) alongAxes(c cells, rowName, columnName string, of func(position int, cell sphere.Interval, role earth.Role) float64) (row, column plan.Expr, err error) {
	rows, columns, err := c.Intervals(s.ctx)
	if err != nil {
		return nil, nil, err
	}
	var f formula
	lats, lons, err := c.Stored(s.ctx)
	along := func(name string, axis *vec.Vector, column *plan.Column, cells []sphere.Interval, role earth.Role) plan.Expr {
		results := make([]float64, len(cells))
		for i, cell := range cells {
			results[i] = of(i, cell, role)
		}
		return f.keep(function.AlongAxis(name, axis, column, results))
	}
	if err != nil {
		return nil, nil, err
	}
	return along(rowName, lats, c.lat, rows, earth.Latitude), along(columnName, lons, c.lon, columns, earth.Longitude), f.err
}

// coverage binds coverage(geom, lat, lon).
func (s site) coverage(args []plan.Expr) (plan.Expr, error) {
	if len(args) != 3 {
		return nil, fault.New(fault.ErrQuery, "coverage takes a shape, a latitude and a longitude, as in coverage(geom, lat, lon)")
	}
	c, err := s.cellsOf("coverage", args[1], args[2])
	if err != nil {
		return nil, err
	} else if !c.OnAxes() {
		return nil, fault.New(fault.ErrUnsupported, "coverage is supported only on an axis of latitude and one of longitude; use ST_Contains on %s and %s", c.lat.Name, c.lon.Name)
	}
	if c.coverage == nil {
		c.coverage = &function.Coverage{Memory: s.state.Memory}
		if c.coverage.Rows, c.coverage.Columns, err = c.Intervals(s.ctx); err != nil {
			return nil, err
		}
	}
	row, column, err := s.alongAxes(c, "row", "column", func(position int, _ sphere.Interval, _ earth.Role) float64 { return float64(position) })
	if err != nil {
		return nil, err
	}
	return c.coverage.Call(args[0], row, column)
}

// keepComputed has a scan that comes to a projection's places at each time compute them once.
func (g *gridScan) keepComputed() {
	all := (&grid.Table{Dims: g.node.Dims}).Cells()
	for i, read := range g.node.Reads {
		if v := read.Variable; v != nil && v == read.Column.Origin && len(v.Dims) > 1 && (&grid.Table{Dims: v.Dims}).Cells() < all {
			g.node.Reads[i].Variable = places.Keep(v, g.block.state.Memory)
		}
	}
}
