package regrid

import (
	"context"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/sphere"
)

// Spaced returns a target over the source, with cells of some degrees. Their edges count
// from the south pole, and from 0 or from -180 as the source's longitudes do.
func (j *Job) Spaced(ctx context.Context, degrees float64) (*places.Grid, error) {
	if !(degrees >= 1e-4 && degrees <= 180) {
		return nil, fault.New(fault.ErrQuery, "the cells of a target are from 0.0001 to 180 degrees wide, not %v", degrees)
	}
	lats, lons, west, err := j.extent(ctx)
	if err != nil {
		return nil, err
	}
	if j.Method == Conservative && j.Source.OnAxes() { // which must leave no part of a cell out
		rows, columns, err := j.Source.Intervals(ctx)
		if err != nil {
			return nil, err
		}
		lats, lons = widened(lats, rows), widened(lons, columns)
	}
	dataset := new(grid.Dataset)
	axis := func(like *grid.Variable, role earth.Role, start, length float64, wanted func(centre float64) bool) *grid.Variable {
		var centres []float64
		for i := 0.5; i*degrees < length; i++ {
			if centre := math.Round((start+float64(i*degrees))*1e9) / 1e9; wanted(centre) {
				centres = append(centres, centre)
			}
		}
		dim := &grid.Dim{Name: like.Name, Len: len(centres)}
		dim.Column = grid.Held(like.Name, grid.Coordinate, []*grid.Dim{dim}, vec.From(types.Of(types.Float64), centres...))
		dim.Column.Attrs = role.Attrs()
		if len(centres) == 1 { // which has no neighbours to tell its size
			ends := vec.From(dim.Column.Type, centres[0]-degrees/2, centres[0]+degrees/2)
			dataset.Variables = append(dataset.Variables, grid.Held(like.Name+"_bounds", grid.Coordinate, []*grid.Dim{dim, {Name: "bounds", Len: 2}}, ends))
			dim.Column.Attrs = append(dim.Column.Attrs, types.Attr{Name: "bounds", Value: like.Name + "_bounds"})
		}
		return dim.Column
	}
	reach := degrees/2 - 1e-5 // a cell is wanted if the source has a centre in it, or on both sides of it
	lat := axis(j.Source.Lat, earth.Latitude, -90, 180, func(centre float64) bool { return centre+reach >= lats.Lo && centre-reach <= lats.Hi })
	lon := axis(j.Source.Lon, earth.Longitude, west, 360, func(centre float64) bool { return earth.Between(centre, lons.Lo-reach, lons.Hi+reach) })
	return places.New(j.State, dataset, lat, lon)
}

// widened returns the span of some cells, given that of their centres, which may be whole turns away from them.
func widened(centres sphere.Interval, cells []sphere.Interval) sphere.Interval {
	span := centres
	for _, cell := range cells {
		if earth.Between(centres.Lo, cell.Lo, cell.Hi) {
			span.Lo = min(span.Lo, centres.Lo-earth.From(0, centres.Lo-cell.Lo))
		}
		if earth.Between(centres.Hi, cell.Lo, cell.Hi) {
			span.Hi = max(span.Hi, centres.Hi+earth.From(0, cell.Hi-centres.Hi))
		}
	}
	return span
}

// extent returns the spans of the source's places, and where its convention of longitudes starts.
func (j *Job) extent(ctx context.Context) (lats, lons sphere.Interval, west float64, err error) {
	rows, columns, err := j.Source.Degrees(ctx)
	if err != nil {
		return lats, lons, 0, err
	}
	const bins = 3600
	lats, west = sphere.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}, 0
	for _, lat := range rows {
		if sphere.OnEarth(lat, 0) {
			lats = sphere.Interval{Lo: min(lats.Lo, lat), Hi: max(lats.Hi, lat)}
		}
	}
	// The least and the greatest longitude in each tenth of a degree are enough to find the widest gap.
	ends := make([]float64, 2*bins)
	for i := range ends {
		ends[i] = math.NaN()
	}
	for _, lon := range columns {
		if !sphere.OnEarth(0, lon) {
			continue
		} else if lon < -1 {
			west = -180
		}
		lon = earth.From(0, lon)
		bin := ends[2*min(int(lon/360*bins), bins-1):]
		if !(lon >= bin[0]) {
			bin[0] = lon
		}
		if !(lon <= bin[1]) {
			bin[1] = lon
		}
	}
	line := sphere.NewLine(ends, earth.Longitude)
	if len(line.Values) == 0 {
		return lats, lons, 0, fault.New(fault.ErrQuery, "%s has no longitudes", j.Source.Lon.Name)
	}
	if lons = (sphere.Interval{Lo: line.Values[0], Hi: line.Values[len(line.Values)-1]}); line.Periodic || !j.Source.OnAxes() && lons.Hi-lons.Lo > 350 {
		lons.Hi = lons.Lo + 360
	}
	return lats, lons, west, nil
}
