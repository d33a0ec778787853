package plot

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/geometry"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// scatter is the parts that the columns of a result play if it is no grid, but rows that each have a shape or a place.
type scatter struct {
	shape, lat, lon int // or -1
	values          []int
	// ofGrid is set if the places are those of a curvilinear grid's cells.
	ofGrid bool
}

// scatterOf returns nil for a result that is drawn as a grid.
func scatterOf(root plan.Node) *scatter {
	columns, tracer := root.Columns(), new(plan.Tracer)
	s := new(scatter)
	s.lat, s.lon = earth.Find(plan.FieldsOf(columns))
	s.shape = slices.IndexFunc(columns, func(c *plan.Column) bool { return c.Type.Kind == types.Geometry })
	var labels []int
	timed := false
	for i, column := range columns {
		from := tracer.Of(root, column)
		timed = timed || column.Type.IsInstant() && from.IsKey
		switch locates := from.IsKey || from.Scan != nil; {
		case i == s.lat || i == s.lon || !column.Type.IsNumeric() && column.Type.Kind != types.Bool:
		case locates:
			labels = append(labels, i)
		default:
			s.values = append(s.values, i)
		}
	}
	if s.values == nil {
		s.values = labels
	}
	if s.shape >= 0 {
		return s
	} else if s.lat < 0 || s.lon < 0 || timed {
		return nil
	}
	lat, lon := tracer.Of(root, columns[s.lat]), tracer.Of(root, columns[s.lon])
	origin := columns[s.lat].Origin
	s.ofGrid = origin != nil && len(origin.Dims) > 1
	onAxes := lat.Scan != nil && lon.Scan != nil && lat.Axes&lon.Axes == 0
	binned := lat.IsKey && origin == nil
	cells := lat.Scan != nil && !lat.Was(plan.Grouped|plan.Narrowed|plan.Loose)
	if onAxes && !lat.Was(plan.Narrowed) || binned || cells {
		return nil
	}
	return s
}

// drawRows holds the rows, and draws them.
func (s *scatter) drawRows(ctx context.Context, f *figure, picture *export.Picture) error {
	if f.LogY {
		return errNoLog
	}
	columns := picture.Root.Columns()
	rows, err := picture.Rows(ctx)
	if err != nil {
		return err
	} else if rows.Cells() == 0 {
		return errNoRows
	}
	var values quantity
	if s.values != nil {
		// An id comes before what is measured.
		shown := s.values[max(0, slices.IndexFunc(s.values, func(i int) bool { return columns[i].Type.IsFloat() }))]
		values = quantity{name: columns[shown].Name, typ: columns[shown].Type, attrs: columns[shown].Attrs, values: toFloats(rows.Cols[shown])}
		if len(s.values) > 1 {
			f.warn(fmt.Sprintf(onlyOne, values.name))
		}
	}
	if s.shape >= 0 {
		return f.drawColumn(rows.Cols[s.shape], values)
	}
	lats, lons := earth.Degrees(rows.Cols[s.lat], columns[s.lat].Attrs), earth.Degrees(rows.Cols[s.lon], columns[s.lon].Attrs)
	if s.ofGrid && values.values != nil && len(lats) > fewCells {
		f.drawCells(lats, lons, values)
		return nil
	}
	return f.drawPlaces(lats, lons, values)
}

// fewCells of a grid are more likely stations' than a region's.
const fewCells = 2500

func (f *figure) drawColumn(column *vec.Vector, values quantity) (err error) {
	shapes := make([]geometry.Geometry, column.Len())
	for i, wkb := range vec.Values[string](column) {
		if !column.IsNull(i) {
			if shapes[i], err = geometry.ParseWKB(wkb); err != nil {
				return fault.New(fault.ErrValue, "the shape in row %d cannot be drawn: %w", i+1, err)
			}
		}
	}
	f.drawShapes(shapes, values)
	return nil
}

// drawPlaces draws points, unless they fill a good part of a grid.
func (f *figure) drawPlaces(lats, lons []float64, values quantity) error {
	distinct := func(name string, all []float64) quantity {
		sorted := slices.DeleteFunc(slices.Sorted(slices.Values(all)), math.IsNaN)
		return quantity{name: name, typ: types.Of(types.Float64), values: slices.Compact(sorted)}
	}
	rows, columns, seen := distinct("latitude", lats), distinct("longitude", lons), map[[2]float64]bool{}
	for i, lat := range lats {
		seen[[2]float64{lat, lons[i]}] = true
	}
	if len(seen) < len(lats) {
		f.warn("several rows have the same place, so some hide others; aggregate them, or pick one time")
	}
	height, width := len(rows.values), len(columns.values)
	if values.values == nil || min(height, width) < 2 || height*width > 4*len(seen) || height+width > len(seen) {
		f.drawPoints(lats, lons, values)
		return nil
	}
	field := slices.Repeat([]float64{math.NaN()}, height*width)
	for i, lat := range lats {
		row, onRow := slices.BinarySearch(rows.values, lat)
		if column, onColumn := slices.BinarySearch(columns.values, lons[i]); onRow && onColumn {
			field[row*width+column] = values.values[i]
		}
	}
	values.values = field
	return f.drawField(rows, columns, values)
}
