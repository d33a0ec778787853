// Package places ties a dataset's variables to the Earth: it finds their latitudes
// and longitudes, computes those of a projection, and measures and indexes their cells.
package places

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/remap"
	"github.com/ravelsql/ravel/internal/earth/sphere"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// Grid is the places of a dataset's cells, for one statement, to whose memory it charges what it reads.
// What it works out it keeps, so only one goroutine may ask.
type Grid struct {
	Dataset  *grid.Dataset
	Lat, Lon *grid.Variable
	// Dims are those that a cell's number runs over. With 1-D axes they are the latitude's and the longitude's.
	Dims []*grid.Dim

	state      *statement.State
	lats, lons *vec.Vector
	mesh       *remap.Mesh
	area       *grid.Variable
}

// RoleOf returns what a variable says of a place.
func RoleOf(v *grid.Variable) earth.Role {
	if v.Role == grid.Index || !v.Type.IsNumeric() {
		return earth.Neither
	}
	return earth.RoleOf(v.Name, v.Attrs)
}

// New pairs a latitude and a longitude.
func New(state *statement.State, dataset *grid.Dataset, lat, lon *grid.Variable) (*Grid, error) {
	g := &Grid{Dataset: dataset, Lat: lat, Lon: lon, Dims: lat.Dims, state: state}
	switch {
	case lat.Unsupported != nil:
		return nil, lat.Unsupported
	case lon.Unsupported != nil:
		return nil, lon.Unsupported
	case g.OnAxes():
		g.Dims = []*grid.Dim{lat.Dims[0], lon.Dims[0]}
	case len(lat.Dims) == 0 || !slices.Equal(lat.Dims, lon.Dims):
		return nil, fault.New(fault.ErrQuery, "%s and %s are not the places of one grid: they need an axis each, or the same dimensions", lat.Name, lon.Name)
	case len(lat.Dims) == 3 && isTime(lat.Dims[0]): // WRF repeats them at each step
		g.Dims = lat.Dims[1:]
	}
	return g, nil
}

func isTime(dim *grid.Dim) bool {
	return strings.EqualFold(dim.Name, "time") || dim.Column != nil && dim.Column.Type.IsInstant()
}

// Find returns the places of a table's cells, or nil if it has none. Of several it takes coordinates before data, and then those with the most cells.
func Find(state *statement.State, dataset *grid.Dataset, table *grid.Table) (*Grid, error) {
	var best [3]*grid.Variable // by role
	size := func(v *grid.Variable) float64 { return (&grid.Table{Dims: v.Dims}).Cells() }
	beats := func(v, other *grid.Variable) bool {
		return other == nil || v.Role == grid.Coordinate && other.Role == grid.Data || v.Role == other.Role && size(v) > size(other)
	}
	for _, v := range dataset.Variables {
		if role := RoleOf(v); len(v.Dims) > 0 && within(v.Dims, table.Dims) && beats(v, best[role]) {
			best[role] = v
		}
	}
	if best[earth.Latitude] == nil || best[earth.Longitude] == nil {
		return nil, nil
	}
	return New(state, dataset, best[earth.Latitude], best[earth.Longitude])
}

func within(some, all []*grid.Dim) bool {
	return !slices.ContainsFunc(some, func(dim *grid.Dim) bool { return !slices.Contains(all, dim) })
}

// OnAxes reports whether the cells are every latitude of one axis with every longitude of another.
func (g *Grid) OnAxes() bool {
	return len(g.Lat.Dims) == 1 && len(g.Lon.Dims) == 1 && g.Lat.Dims[0] != g.Lon.Dims[0]
}

// Cells returns the number of cells.
func (g *Grid) Cells() int { return vec.Shape(grid.Lengths(g.Dims)).Cells(^vec.Dims(0)) }

// Reserve charges the statement with some bytes for each of the cells.
func (g *Grid) Reserve(each int, who string) error {
	if (&grid.Table{Dims: g.Dims}).Cells() > limits.AxisLength {
		return fault.New(fault.ErrLimit, "%s would be for more than %d cells", who, limits.AxisLength)
	}
	return g.state.Memory.Reserve(int64(each)*int64(g.Cells()), who)
}

// named returns the dataset's variable of a name, or nil.
func (g *Grid) named(name string) *grid.Variable { return g.Dataset.Variable(name) }

// Stored returns the latitudes and the longitudes as the variables have them. The vectors must not be changed.
func (g *Grid) Stored(ctx context.Context) (lats, lons *vec.Vector, err error) {
	if g.lats == nil {
		err = g.each(ctx, 2, func(i int) (err error) {
			if i == 0 {
				lats, err = g.read(ctx, g.Lat)
			} else {
				lons, err = g.read(ctx, g.Lon)
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
		g.lats, g.lons = lats, lons
	}
	return g.lats, g.lons, nil
}

// Degrees is Stored, in degrees.
func (g *Grid) Degrees(ctx context.Context) (lats, lons []float64, err error) {
	storedLats, storedLons, err := g.Stored(ctx)
	if err == nil && !g.OnAxes() {
		err = g.Reserve(16, "the places of "+g.Lat.Name+" and "+g.Lon.Name)
	}
	if err != nil {
		return nil, nil, err
	}
	return earth.Degrees(storedLats, g.Lat.Attrs), earth.Degrees(storedLons, g.Lon.Attrs), nil
}

// read returns a coordinate or its bounds. One that is repeated at each time is read at the first.
func (g *Grid) read(ctx context.Context, v *grid.Variable) (*vec.Vector, error) {
	if v.Axis != nil {
		return g.state.Session.Axis(ctx, v)
	}
	block, repeated := grid.Whole(grid.Lengths(v.Dims)), len(g.Lat.Dims) > len(g.Dims) && v.Dims[0] == g.Lat.Dims[0]
	if repeated {
		block[0].Hi = min(block[0].Hi, 1)
	}
	cells, values := grid.Everything.Count(block), vec.New(v.Type, 0)
	if cells > 4*limits.AxisLength {
		return nil, fault.New(fault.ErrLimit, "%s has more than %d values", v.Name, 4*limits.AxisLength)
	}
	if err := g.state.Memory.Reserve(int64(cells)*int64(v.Type.Layout().Width()), "the coordinate "+v.Name); err != nil || cells == 0 {
		return values, err
	}
	reader := g.state.Session.NewReader(v, grid.Once, nil)
	defer reader.Close()
	if err := reader.Read(ctx, grid.BoxOf(block), values); err != nil || !repeated {
		return values, err
	}
	var last vec.Vector
	block[0] = grid.Range{Lo: v.Dims[0].Len - 1, Hi: v.Dims[0].Len}
	err := reader.Read(ctx, grid.BoxOf(block), &last)
	if err == nil && !slices.Equal(last.Bytes(), values.Bytes()) {
		err = fault.New(fault.ErrUnsupported, "%s changes along %s, and a grid that moves is not supported", v.Name, v.Dims[0].Name)
	}
	return values, err
}

// Bounds returns the variable of a coordinate's cell bounds, whose last dimension is the corners, or nil.
func (g *Grid) Bounds(of *grid.Variable) *grid.Variable {
	v := g.named(of.Attrs.Text("bounds"))
	if v == nil || !v.Type.IsNumeric() || len(v.Dims) <= len(of.Dims) {
		return nil
	}
	// A set of files may repeat the bounds along the dimension that joins them.
	if extra := len(v.Dims) - 1 - len(of.Dims); extra > 1 || !slices.Equal(v.Dims[extra:len(v.Dims)-1], of.Dims) {
		return nil
	}
	return v
}

// Intervals returns the extents of the rows and of the columns of a grid that is OnAxes: their bounds, or else from midpoints.
func (g *Grid) Intervals(ctx context.Context) (rows, columns []sphere.Interval, err error) {
	lats, lons, err := g.Degrees(ctx)
	along := func(v *grid.Variable, axis []float64, role earth.Role) []sphere.Interval {
		bounds := g.Bounds(v)
		if err != nil || bounds == nil || bounds.Dims[len(bounds.Dims)-1].Len != 2 || bounds.Dims[0].Len == 0 {
			if len(axis) == 1 && err == nil {
				err = fault.New(fault.ErrQuery, "%s has one value and no bounds, so its cell has no size", v.Name)
			}
			return sphere.Midpoints(axis, role)
		}
		var values *vec.Vector
		if values, err = g.read(ctx, bounds); err != nil {
			return nil
		}
		return sphere.Bounded(axis, earth.Degrees(values, v.Attrs), role)
	}
	rows, columns = along(g.Lat, lats, earth.Latitude), along(g.Lon, lons, earth.Longitude)
	return rows, columns, err
}

func (g *Grid) each(ctx context.Context, tasks int, run func(task int) error) error {
	return Each(ctx, g.state, tasks, run)
}

// Each runs tasks side by side, on as many goroutines as the statement has threads, until one fails.
func Each(ctx context.Context, state *statement.State, tasks int, run func(task int) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(max(cap(state.Slots), 1))
	for task := 0; task < tasks && failed.Err() == nil; task++ {
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			return run(task)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
