package plot

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/internal/output/export"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// mostSeries is the most lines that a legend can tell apart, or nearly.
const mostSeries = 64

// painter is the gridding.Sink that collects the variables to draw.
type painter struct {
	*figure
	memory *budget.Budget
	series string // the dimension that has a line for each value, or ""
	// projected holds the projections of the result's pairs of axes, by their names: y, then x.
	projected map[[2]string]*projection.Projection

	grid   *gridding.Grid
	dims   []int // those that are drawn
	shown  []int // variables
	places []int // a latitude and a longitude that vary along all of dims, or nil
	values map[int][]float64
}

// projectionsOf finds the columns of a result that are the two axes of a projected grid.
func projectionsOf(ctx context.Context, picture *export.Picture) (map[[2]string]*projection.Projection, error) {
	found, tracer := map[[2]string]*projection.Projection{}, new(plan.Tracer)
	for _, y := range picture.Root.Columns() {
		for i, scan := 0, tracer.Of(picture.Root, y).Scan; scan != nil && i < len(scan.Dataset.Variables); i++ {
			v := scan.Dataset.Variables[i]
			computed, ok := v.Cells.(*places.Computed)
			if !ok || v.Unsupported != nil || y.Origin != v.Dims[0].Column {
				continue
			}
			g, err := computed.Grid(ctx, picture.State.Session)
			if err != nil {
				return nil, err
			}
			for _, x := range picture.Root.Columns() {
				if x.Origin == v.Dims[1].Column {
					found[[2]string{y.Name, x.Name}] = g.Projection
				}
			}
		}
	}
	return found, nil
}

// Begin implements gridding.Sink.
func (p *painter) Begin(g *gridding.Grid) error {
	p.grid = g
	if err := p.chooseDims(); err != nil {
		return err
	}
	for i, v := range g.Variables {
		if !v.Axis && !v.Auxiliary && v.Type.Layout() != types.AsString && !slices.Contains(p.places, i) {
			p.shown = append(p.shown, i)
		}
	}
	if len(p.shown) == 0 {
		return fault.New(fault.ErrQuery, "the result has no numbers to draw besides its dimensions; name these with --dims")
	}
	if (len(p.dims) > 1 || p.places != nil) && len(p.shown) > 1 {
		p.shown = p.shown[:1]
		p.warn(fmt.Sprintf(onlyOne, g.Variables[p.shown[0]].Name))
	}
	for _, i := range slices.Concat(p.shown, p.places) {
		cells := gridding.Cells(g.Variables[i].Shape)
		if err := p.reserve(cells, 8); err != nil {
			return err
		}
		p.values[i] = slices.Repeat([]float64{math.NaN()}, cells)
	}
	return nil
}

func (p *painter) reserve(cells int, each int64) error {
	if !p.memory.TryReserve(each * int64(cells)) {
		return fault.New(fault.ErrMemory, "%d cells are too many to draw within the memory limit; aggregate them", cells)
	}
	return nil
}

// chooseDims leaves out the dimensions that have one value, unless none would be left.
func (p *painter) chooseDims() error {
	var names, fixed []string
	for d, dim := range p.grid.Dims {
		switch {
		case dim.Len == 0:
			return errNoRows
		case dim.Len > 1 || p.series != "" || p.dims == nil && d == len(p.grid.Dims)-1:
			p.dims, names = append(p.dims, d), append(names, dim.Name)
		case dim.Values != nil:
			fixed = append(fixed, dim.Name+" = "+labelOf(dim.Values, 0))
		}
	}
	p.note = strings.Join(fixed, ", ")
	p.findPlaces()
	switch {
	case len(names) == 0:
		return fault.New(fault.ErrQuery, "a picture needs one dimension or two, and the result has none; name them with --dims")
	case len(names) > 2 && (p.places == nil || len(names) > 3 || p.axis(p.dims[0]).direction() != unknown || strings.EqualFold(names[0], "time")):
		return fault.New(fault.ErrQuery, "a picture needs one dimension or two, and the result has %d (%s); aggregate over the others, or pick one value of each", len(names), strings.Join(names, ", "))
	}
	return nil
}

func labelOf(values *vec.Vector, i int) string {
	return strings.TrimSuffix(values.Value(i).String(), " 00:00:00")
}

func (p *painter) findPlaces() {
	for _, role := range []earth.Role{earth.Latitude, earth.Longitude} {
		i := slices.IndexFunc(p.grid.Variables, func(v *gridding.Variable) bool {
			lacks := slices.ContainsFunc(p.dims, func(d int) bool { return !slices.Contains(v.Dims, d) })
			return !lacks && v.Type.IsNumeric() && (v.Auxiliary || !v.Axis && len(p.dims) > 1) && earth.RoleOf(v.Name, v.Attrs) == role
		})
		if p.places = append(p.places, i); i < 0 || p.series != "" {
			p.places = nil
			return
		}
	}
}

// Put implements gridding.Sink.
func (p *painter) Put(_ int, c gridding.Chunk) error {
	if all := p.values[c.Variable]; all != nil && c.Values != nil {
		values := toFloats(c.Values)
		for r := range vec.Stretches(c.Shape, c.Corner, p.grid.Variables[c.Variable].Shape) {
			copy(all[r.Outer:][:r.Len], values[r.Inner:])
		}
	}
	return nil
}

// Finish implements gridding.Sink.
func (p *painter) Finish() error {
	var series []quantity
	for _, i := range p.shown {
		v := p.grid.Variables[i]
		series = append(series, quantity{name: v.Name, typ: v.Type, attrs: v.Attrs, values: p.values[i]})
	}
	lats, lons, err := p.degrees()
	last := len(p.dims) - 1
	switch {
	case err != nil:
		return err
	case lats != nil && p.LogY:
		return errNoLog
	case lats != nil && last == 0:
		p.drawPoints(lats, lons, series[0])
	case lats != nil:
		p.drawMesh(lats, lons, p.grid.Dims[p.dims[last-1]].Len, p.grid.Dims[p.dims[last]].Len, series[0])
	case last == 0:
		return p.drawLines(p.axis(p.dims[0]), series, "")
	default:
		return p.drawTable(series[0])
	}
	return nil
}

// degrees returns the place of each cell, if the result has those or its axes are a projection's.
func (p *painter) degrees() (lats, lons []float64, err error) {
	if p.places != nil {
		in := func(i int) []float64 {
			return earth.Degrees(vec.From(types.Of(types.Float64), p.values[i]...), p.grid.Variables[i].Attrs)
		}
		return in(p.places[0]), in(p.places[1]), nil
	}
	if len(p.dims) != 2 || p.series != "" {
		return nil, nil, nil
	}
	rows, columns := p.axis(p.dims[0]), p.axis(p.dims[1])
	upright, turned := p.projected[[2]string{rows.name, columns.name}], p.projected[[2]string{columns.name, rows.name}]
	if upright == nil && turned == nil {
		return nil, nil, nil
	}
	n := len(rows.values) * len(columns.values)
	if err := p.reserve(n, 16); err != nil {
		return nil, nil, err
	}
	lats, lons = make([]float64, n), make([]float64, n)
	for i := range n {
		if row, column := rows.values[i/len(columns.values)], columns.values[i%len(columns.values)]; upright != nil {
			lats[i], lons[i] = upright.Place(column, row)
		} else {
			lats[i], lons[i] = turned.Place(row, column)
		}
	}
	return lats, lons, nil
}

// drawTable draws two dimensions as lines, if one is the series or is a few names, and otherwise as a field.
func (p *painter) drawTable(values quantity) error {
	axes := [2]quantity{p.axis(p.dims[0]), p.axis(p.dims[1])}
	by := slices.IndexFunc(axes[:], func(q quantity) bool { return q.name == p.series })
	for d, q := range axes {
		if p.series == "" && q.categories != nil && len(q.values) <= len(seriesColors) && axes[1-d].categories == nil {
			by = d
		}
	}
	if by < 0 {
		return p.drawField(axes[0], axes[1], values)
	} else if len(axes[by].values) > mostSeries {
		return fault.New(fault.ErrQuery, "%s has %d values, and a picture has room for %d series", axes[by].name, len(axes[by].values), mostSeries)
	}
	strides, series := [2]int{len(axes[1].values), 1}, make([]quantity, len(axes[by].values))
	for s := range series {
		series[s] = values
		series[s].label, series[s].values = fmt.Sprint(s), make([]float64, len(axes[1-by].values))
		if names := p.grid.Dims[p.dims[by]].Values; names != nil {
			series[s].label = labelOf(names, s)
		}
		if axes[by].categories == nil {
			series[s].label = axes[by].name + " " + series[s].label
		}
		for i := range series[s].values {
			series[s].values[i] = values.values[s*strides[by]+i*strides[1-by]]
		}
	}
	return p.drawLines(axes[1-by], series, values.title())
}

// axis returns a dimension's coordinates. Texts, and the cells of a dimension that has none, count from 0.
func (p *painter) axis(d int) quantity {
	dim := p.grid.Dims[d]
	q := quantity{name: dim.Name, typ: types.Of(types.Int64), values: make([]float64, dim.Len)}
	for _, v := range p.grid.Variables {
		if v.Axis && v.Dims[0] == d {
			q.typ, q.attrs = v.Type, v.Attrs
		}
	}
	categories := q.typ.Layout() == types.AsString || q.typ.Kind == types.Bool
	if dim.Values != nil && !categories {
		q.values = toFloats(dim.Values)
		return q
	}
	for i := range q.values {
		if q.values[i] = float64(i); categories {
			q.categories = append(q.categories, dim.Values.Value(i).String())
		}
	}
	if dim.Values == nil { // a count is no latitude, whatever its name
		q.attrs = types.Attrs{{Name: "standard_name", Value: "position"}}
	}
	return q
}
