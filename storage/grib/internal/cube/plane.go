package cube

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/projection"
	"github.com/ravelsql/ravel/storage/grib/internal/geometry"
	"github.com/ravelsql/ravel/storage/grib/internal/message"
)

// plane is one of a file's grids.
type plane struct {
	*geometry.Grid
	rank   int    // in the order in which the set's grids first come
	suffix string // its number in its file, unless it is the first
}

// extent is a plane as dimensions.
type extent struct {
	dims    []string
	shape   []int
	mapping string // the name of its grid mapping
}

// planesOf returns the grids of a file's fields, and which of them each description is. It adds to the ranks of the set's.
func planesOf(fields []*message.Field, ranks map[string]int) (planes []*plane, byGrid map[*geometry.Grid]*plane) {
	byGrid, byKey := map[*geometry.Grid]*plane{}, map[string]*plane{}
	for _, f := range fields {
		if byGrid[f.Grid] != nil {
			continue
		}
		key := f.Grid.Key()
		if ranks[key] == 0 {
			ranks[key] = len(ranks) + 1
		}
		if byKey[key] == nil {
			byKey[key] = &plane{Grid: f.Grid, rank: ranks[key]}
			planes = append(planes, byKey[key])
		}
		byGrid[f.Grid] = byKey[key]
	}
	slices.SortFunc(planes, func(a, b *plane) int { return a.rank - b.rank })
	for i, p := range planes {
		p.suffix = when(i > 0, fmt.Sprint(i+1))
	}
	return planes, byGrid
}

// addPlane adds a grid's coordinates. The storage layer computes the places of a projected grid that is alone.
func (b *builder) addPlane(p *plane, alone bool) {
	own := new(extent)
	b.extents[p] = own
	name := func(name string) string { return b.claim(name + when(p.suffix != "", "_"+p.suffix)) }
	addDim := func(base string, a geometry.Axis, attrs types.Attrs) {
		dim := name(base)
		own.dims, own.shape = append(own.dims, dim), append(own.shape, a.Len)
		b.addCoordinate(computed(dim, []string{dim}, []int{a.Len}, each(a.At)), attrs)
	}
	addPlaces := func(latitudes, longitudes func([]float64, int)) {
		b.addCoordinate(computed(name("latitude"), own.dims, own.shape, latitudes), earth.Latitude.Attrs())
		b.addCoordinate(computed(name("longitude"), own.dims, own.shape, longitudes), earth.Longitude.Attrs())
	}
	switch p.Kind {
	case geometry.Regular:
		addDim("latitude", p.Y, earth.Latitude.Attrs())
		addDim("longitude", p.X, earth.Longitude.Attrs())
	case geometry.Rotated:
		addDim("y", p.Y, attrs("standard_name", "grid_latitude", "units", "degrees", "axis", "Y"))
		addDim("x", p.X, attrs("standard_name", "grid_longitude", "units", "degrees", "axis", "X"))
	case geometry.Projected:
		addDim("y", p.Y, attrs("standard_name", "projection_y_coordinate", "units", "m", "axis", "Y"))
		addDim("x", p.X, attrs("standard_name", "projection_x_coordinate", "units", "m", "axis", "X"))
	default:
		if own.dims, own.shape = []string{name("values")}, []int{p.Points}; p.Kind == geometry.Reduced {
			addPlaces(p.Latitudes, p.Longitudes)
		}
	}
	if p.Mapping == nil {
		return
	}
	mapping := computed(name("crs"), []string{}, nil, each(func(int) int64 { return 0 }))
	own.mapping, mapping.Attrs = mapping.Name, slices.Clone(p.Mapping)
	b.group.Arrays = append(b.group.Arrays, mapping)
	if onEarth, err := projection.New(p.Mapping, "m"); err == nil && !alone {
		place := func(i int) (lat, lon float64) { return onEarth.Place(p.X.At(i%p.X.Len), p.Y.At(i/p.X.Len)) }
		addPlaces(
			each(func(i int) float64 { lat, _ := place(i); return lat }),
			each(func(i int) float64 { _, lon := place(i); return lon }))
	}
}
