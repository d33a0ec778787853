// Package regrid makes datasets whose variables are another's, at other places.
//
// Such a dataset holds only weights. A box of it is read by reading the boxes of the source
// that it needs, so it is a grid like any other, and what prunes it prunes the source.
package regrid

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// Method is a way to find a value between cells.
type Method string

// The methods.
const (
	Bilinear     Method = "bilinear"
	Nearest      Method = "nearest"
	Conservative Method = "conservative"
)

// Job is one use of a source, by one statement.
type Job struct {
	State  *statement.State
	Source *places.Grid
	// Tables are those of the source's dataset to take.
	Tables []*grid.Table
	Method Method
}

// layout is what takes the place of the source's cells.
type layout struct {
	dims []*grid.Dim
	// columns lie along dims. They come first in a table if the layout is of points.
	columns  []*grid.Variable
	ofPoints bool
	// cellsOf returns the cells of a variable over the source's other dimensions, and then dims.
	cellsOf func(*origin) grid.Cells
}

// ToGrid returns the source on the places of another grid.
func (j *Job) ToGrid(ctx context.Context, target *places.Grid) (*grid.Dataset, error) {
	l := &layout{dims: target.Dims}
	for _, dim := range target.Dims {
		if dim.Column != nil {
			l.columns = append(l.columns, dim.Column)
		}
	}
	for _, v := range []*grid.Variable{target.Lat, target.Lon} {
		if len(v.Dims) > len(target.Dims) {
			return nil, fault.New(fault.ErrUnsupported, "the target's %s also lies along %s; give the target as a query that picks one value of that", v.Name, v.Dims[0].Name)
		}
		if !slices.Contains(l.columns, v) {
			l.columns = append(l.columns, coordinate(v, false))
		}
		if bounds := target.Bounds(v); bounds != nil {
			l.columns = append(l.columns, coordinate(bounds, true))
		}
	}
	var err error
	if j.Source.OnAxes() && target.OnAxes() {
		l.cellsOf, err = j.alongAxes(ctx, target)
	} else {
		l.cellsOf, err = j.cellByCell(ctx, target)
	}
	if err != nil {
		return nil, err
	}
	dataset := j.dataset(l)
	dataset.Paths = slices.Concat(dataset.Paths, target.Dataset.Paths)
	return dataset, nil
}

func coordinate(v *grid.Variable, hidden bool) *grid.Variable {
	like := *v
	like.Role, like.Hidden = grid.Coordinate, hidden
	return &like
}

// dataset derives each table that has all of the source's places, with the coordinates on its other dimensions.
func (j *Job) dataset(l *layout) *grid.Dataset {
	source := j.Source.Dataset
	out := &grid.Dataset{Source: source.Source, Format: source.Format, Paths: source.Paths, Remote: source.Remote, Attrs: source.Attrs, Warnings: source.Warnings}
	out.Variables = slices.Clone(l.columns)
	derived, taken := map[*grid.Variable]*grid.Variable{}, map[string]bool{}
	for _, v := range l.columns {
		taken[strings.ToLower(v.Name)] = true
	}
	derive := func(v *grid.Variable) *grid.Variable {
		if _, known := derived[v]; !known {
			if derived[v] = j.variable(v, l); derived[v] != nil {
				derived[v] = renamed(derived[v], taken)
				out.Variables = append(out.Variables, derived[v])
			}
		}
		return derived[v]
	}
	for _, table := range j.Tables {
		others := j.others(table.Dims)
		if len(others)+len(j.Source.Dims) != len(table.Dims) {
			continue
		}
		t := &grid.Table{Name: table.Name, Dims: slices.Concat(others, l.dims)}
		for _, v := range table.Columns {
			if v = derive(v); v != nil {
				t.Columns = append(t.Columns, v)
			}
		}
		at := 0
		for !l.ofPoints && at < len(t.Columns) && t.Columns[at].OnAxis() {
			at++
		}
		t.Columns = slices.Insert(t.Columns, at, slices.DeleteFunc(slices.Clone(l.columns), func(v *grid.Variable) bool { return v.Hidden })...)
		out.Tables = append(out.Tables, t)
	}
	for _, v := range source.Variables {
		if v.Hidden && len(j.others(v.Dims)) == len(v.Dims) {
			derive(v)
		}
	}
	return out
}

// renamed gives a variable a name that is not taken, as x_1 for x.
func renamed(v *grid.Variable, taken map[string]bool) *grid.Variable {
	name := v.Name
	for i := 1; taken[strings.ToLower(name)]; i++ {
		name = v.Name + "_" + strconv.Itoa(i)
	}
	if taken[strings.ToLower(name)] = true; name == v.Name {
		return v
	}
	like := *v
	like.Name = name
	return &like
}

// others returns the dimensions that are not those of the source's places.
func (j *Job) others(dims []*grid.Dim) []*grid.Dim {
	return slices.DeleteFunc(slices.Clone(dims), func(dim *grid.Dim) bool { return slices.Contains(j.Source.Dims, dim) })
}

// variable returns a variable at the new places: itself if it does not depend on them, and nil if it only describes the old ones.
func (j *Job) variable(v *grid.Variable, l *layout) *grid.Variable {
	others := j.others(v.Dims)
	switch {
	case len(others) == len(v.Dims) && v.Attrs.Get("grid_mapping_name") == nil:
		return v
	case v.Role != grid.Data || len(others)+len(j.Source.Dims) != len(v.Dims) || v == j.Source.Lat || v == j.Source.Lon:
		return nil
	}
	out := &grid.Variable{Name: v.Name, Type: v.Type, Dims: slices.Concat(others, l.dims), Warnings: v.Warnings, Unsupported: v.Unsupported, Stored: string(j.Method)}
	out.Attrs = slices.DeleteFunc(slices.Clone(v.Attrs), func(a types.Attr) bool {
		return slices.Contains([]string{"grid_mapping", "coordinates", "cell_measures", "actual_range", "valid_range", "valid_min", "valid_max"}, a.Name)
	})
	if j.Method != Nearest && v.Type.Kind != types.Float32 {
		out.Type = types.Of(types.Float64)
	}
	if j.Method != Nearest && !v.Type.IsNumeric() && v.Type.Kind != types.Bool && v.Unsupported == nil {
		out.Hidden, out.Unsupported = true, fault.New(fault.ErrQuery, "%s is %s, which has no values between cells; use method = 'nearest'", v.Name, v.Type)
	}
	if out.Unsupported != nil {
		for _, dim := range out.Dims {
			out.Chunks = append(out.Chunks, grid.Edges{Len: dim.Len, Step: max(dim.Len, 1)})
		}
		return out
	}
	out.Cells = l.cellsOf(newOrigin(v, slices.Concat(others, j.Source.Dims), len(others), out.Type))
	out.Chunks = out.Cells.Edges()
	return out
}
