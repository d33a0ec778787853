package places

import (
	"context"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

const areaName = "cell_area"

// Area returns a variable of the cells' areas, and the square metres in one of its units. For a grid that is
// OnAxes and has no cell_measures it returns nil: there an area is its row's Measure times its column's.
func (g *Grid) Area(ctx context.Context) (_ *grid.Variable, unit float64, err error) {
	if measured := g.measured(); measured != nil {
		unit, err = squareMetres(measured)
		return measured, unit, err
	}
	computed, projected := g.Lat.Cells.(*Computed)
	switch {
	case g.OnAxes() || g.area != nil:
	case projected:
		g.area = computed.variable(areaName, projectedAreas)
	default:
		var areas *vec.Vector
		if areas, err = g.areas(ctx); err == nil {
			g.area = grid.Held(areaName, grid.Coordinate, g.Dims, areas)
		}
	}
	return g.area, 1, err
}

// measured returns the variable that the dataset's cell_measures name for these cells, or nil.
func (g *Grid) measured() *grid.Variable {
	for _, v := range g.Dataset.Variables {
		words := strings.Fields(strings.ReplaceAll(v.Attrs.Text("cell_measures"), ":", ": "))
		if i := slices.Index(words, "area:"); i >= 0 && i+1 < len(words) {
			if area := g.named(words[i+1]); area != nil && area.Type.IsNumeric() && within(area.Dims, g.Dims) && within(g.Dims, area.Dims) {
				return area
			}
		}
	}
	return nil
}

func squareMetres(area *grid.Variable) (float64, error) {
	units := strings.NewReplacer("^", "", "*", "", " ", "", "meters", "m", "meter", "m", "metre", "m", "centi", "c", "kilo", "k").Replace(area.Attrs.Text("units"))
	if size := map[string]float64{"": 1, "m2": 1, "km2": 1e6, "cm2": 1e-4, "ha": 1e4}[units]; size > 0 {
		return size, nil
	}
	return 0, fault.New(fault.ErrUnsupported, "the cells' areas in %s are in %q, which is not supported", area.Name, area.Attrs.Text("units"))
}

func (g *Grid) areas(ctx context.Context) (*vec.Vector, error) {
	if err := g.Reserve(8, "the areas of the cells"); err != nil {
		return nil, err
	}
	areas := vec.New(types.Of(types.Float64), g.Cells())
	latBounds, lonBounds := g.Bounds(g.Lat), g.Bounds(g.Lon)
	switch {
	case areas.Len() == 0:
		return areas, nil
	case latBounds != nil && lonBounds != nil && slices.Equal(grid.Lengths(latBounds.Dims), grid.Lengths(lonBounds.Dims)) && latBounds.Dims[len(latBounds.Dims)-1].Len > 2:
		return areas, g.areasInBounds(ctx, vec.Values[float64](areas), latBounds, lonBounds)
	case len(g.Dims) < 2 || g.Dims[len(g.Dims)-1].Len < 2 || g.Dims[len(g.Dims)-2].Len < 2:
		return nil, fault.New(fault.ErrQuery, "the cells of %s and %s have no area: the file has no cell_measures and no bounds, and they are not in rows and columns", g.Lat.Name, g.Lon.Name)
	default:
		return areas, g.areasFromMidpoints(ctx, vec.Values[float64](areas))
	}
}

func (g *Grid) areasInBounds(ctx context.Context, areas []float64, latBounds, lonBounds *grid.Variable) error {
	storedLats, err := g.read(ctx, latBounds)
	if err != nil {
		return err
	}
	storedLons, err := g.read(ctx, lonBounds)
	if err != nil {
		return err
	}
	n, shares := latBounds.Dims[len(latBounds.Dims)-1].Len, grid.Edges{Len: len(areas), Step: 1 << 14}
	return g.each(ctx, shares.Count(), func(share int) error {
		var part [2]vec.Vector
		cells, corners := shares.Chunk(share), make([]sphere.Vector, n)
		part[0].View(storedLats, cells.Lo*n, cells.Hi*n)
		part[1].View(storedLons, cells.Lo*n, cells.Hi*n)
		lats, lons := earth.Degrees(&part[0], g.Lat.Attrs), earth.Degrees(&part[1], g.Lon.Attrs)
		for i := range cells.Len() {
			for c := range corners {
				corners[c] = sphere.At(lats[i*n+c], lons[i*n+c])
			}
			areas[cells.Lo+i] = sphere.Area(corners)
		}
		return nil
	})
}

// areasFromMidpoints takes the last two dimensions as rows and columns, of each face if there are several.
func (g *Grid) areasFromMidpoints(ctx context.Context, areas []float64) error {
	lats, lons, err := g.Degrees(ctx)
	if err != nil {
		return err
	}
	rows, columns := g.Dims[len(g.Dims)-2].Len, g.Dims[len(g.Dims)-1].Len
	bands := grid.Edges{Len: rows, Step: 32}
	return g.each(ctx, len(areas)/(rows*columns)*bands.Count(), func(task int) error {
		face, band := task/bands.Count()*rows*columns, bands.Chunk(task%bands.Count())
		centre := func(row, column int) sphere.Vector {
			return sphere.At(lats[face+row*columns+column], lons[face+row*columns+column])
		}
		fillAreas(areas[face+band.Lo*columns:face+band.Hi*columns], columns, func(dst []sphere.Vector, row int) []sphere.Vector {
			return sphere.Corners(dst, band.Lo+row, rows, columns, centre)
		})
		return nil
	})
}

// fillAreas measures rows of cells, from the corners before each row and after the last.
func fillAreas(areas []float64, columns int, corners func(dst []sphere.Vector, row int) []sphere.Vector) {
	var before []sphere.Vector
	after := corners(nil, 0)
	for row := range len(areas) / columns {
		before, after = after, corners(before[:0], row+1)
		for i := range columns {
			areas[row*columns+i] = sphere.Area([]sphere.Vector{before[i], before[i+1], after[i+1], after[i]})
		}
	}
}

// projectedAreas puts the corners halfway between the values of the axes.
func projectedAreas(areas []float64, g *projection.Grid, rows, columns grid.Range) {
	before := func(axis []float64, i int) float64 {
		inner := max(min(i, len(axis)-1), 1)
		if len(axis) < 2 {
			return axis[0]
		}
		return axis[inner] + float64((float64(i-inner)-0.5)*(axis[inner]-axis[inner-1]))
	}
	fillAreas(areas, columns.Len(), func(dst []sphere.Vector, row int) []sphere.Vector {
		for column := columns.Lo; column <= columns.Hi; column++ {
			dst = append(dst, sphere.At(g.Place(before(g.X, column), before(g.Y, rows.Lo+row))))
		}
		return dst
	})
}
