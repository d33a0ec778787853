package places

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/projection"
)

// AddProjected gives a dataset the hidden columns latitude and longitude, if it has
// a projected grid without them. Of several grids it takes the largest. It reads nothing.
func AddProjected(dataset *grid.Dataset) {
	var best *Computed
	var mapping *grid.Variable
	for _, v := range dataset.Variables {
		if mappings := Mappings(dataset, v); len(mappings) > 0 {
			if c := planeOf(v); c != nil && (best == nil || c.size() > best.size()) {
				best, mapping = c, mappings[0]
			}
		}
	}
	if best == nil || mapping.Attrs.Text("grid_mapping_name") == "latitude_longitude" || slices.ContainsFunc(dataset.Variables, best.displacedBy) {
		return
	}
	var err error
	if best.projection, err = projection.New(mapping.Attrs, best.x.Attrs.Text("units")); err != nil {
		err = fmt.Errorf("the latitude and longitude of %s cannot be computed: %w", mapping.Name, err)
	}
	for _, role := range []earth.Role{earth.Latitude, earth.Longitude} {
		v := best.variable(role.String(), placesOf(role))
		v.Attrs, v.Unsupported = role.Attrs(), cmp.Or(err, best.y.Unsupported, best.x.Unsupported)
		v.Stored = "computed from " + mapping.Name
		dataset.Variables = append(dataset.Variables, v)
	}
}

// planeOf finds a variable's y and x axes, by their attributes and names or else as its last two. It may return nil.
func planeOf(v *grid.Variable) *Computed {
	find := func(letter string, otherwise int, standardNames ...string) int {
		i := slices.IndexFunc(v.Dims, func(dim *grid.Dim) bool {
			return dim.Column != nil && (slices.Contains(standardNames, dim.Column.Attrs.Text("standard_name")) ||
				strings.EqualFold(dim.Column.Attrs.Text("axis"), letter) || strings.EqualFold(dim.Name, letter))
		})
		if i < 0 {
			return otherwise
		}
		return i
	}
	y := find("y", len(v.Dims)-2, "projection_y_coordinate", "projection_y_angular_coordinate", "grid_latitude")
	x := find("x", len(v.Dims)-1, "projection_x_coordinate", "projection_x_angular_coordinate", "grid_longitude")
	usable := func(d int) bool {
		return d >= 0 && v.Dims[d].Column != nil && v.Dims[d].Column.Role == grid.Coordinate && v.Dims[d].Column.Type.IsNumeric()
	}
	if x == y || !usable(y) || !usable(x) || len(v.Chunks) != len(v.Dims) {
		return nil
	}
	return &Computed{y: v.Dims[y].Column, x: v.Dims[x].Column, edges: []grid.Edges{v.Chunks[y], v.Chunks[x]}, axes: grid.NewLazy[*projection.Grid]()}
}

func (c *Computed) size() float64 { return float64(c.edges[0].Len) * float64(c.edges[1].Len) }

// displacedBy reports whether a variable has the name of a computed column, or gives the places already.
func (c *Computed) displacedBy(v *grid.Variable) bool {
	return strings.EqualFold(v.Name, earth.Latitude.String()) || strings.EqualFold(v.Name, earth.Longitude.String()) ||
		slices.Contains(v.Dims, c.y.Dims[0]) && RoleOf(v) == earth.Latitude
}

func placesOf(role earth.Role) formula {
	return func(dst []float64, g *projection.Grid, rows, columns grid.Range) {
		for _, y := range g.Y[rows.Lo:rows.Hi] {
			for i, x := range g.X[columns.Lo:columns.Hi] {
				if lat, lon := g.Place(x, y); role == earth.Latitude {
					dst[i] = lat
				} else {
					dst[i] = lon
				}
			}
			dst = dst[columns.Len():]
		}
	}
}
