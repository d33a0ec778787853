// Package subgrid makes a grid, or a list of points, of a query that is an argument of a table function.
//
// A query that only picks a box of a dataset and computes from it stays unevaluated, and is read box by
// box. Any other is run while its statement is planned, and its result is held in memory.
package subgrid

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/regrid"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Need is how much of a grid is wanted.
type Need bool

// The needs.
const (
	Places Need = false
	Values Need = true
)

// Query is an argument that has been planned.
type Query struct {
	state    *statement.State
	scope    *catalog.Scope
	root     plan.Node
	lat, lon int // among the columns
}

// New finishes planning a bound query. If it has no latitude and longitude but a shape, that is taken as a point.
func New(ctx context.Context, state *statement.State, scope *catalog.Scope, bound plan.Node) (_ *Query, err error) {
	q := &Query{state: state, scope: scope, root: bound}
	columns := bound.Columns()
	q.lat, q.lon = earth.Find(plan.FieldsOf(columns))
	shape := slices.IndexFunc(columns, func(c *plan.Column) bool { return c.Type.Kind == types.Geometry })
	switch {
	case q.lat >= 0 && q.lon >= 0:
	case shape >= 0:
		q.lat, q.lon = len(columns), len(columns)+1
		if q.root, err = withPlaces(bound, columns[shape]); err != nil {
			return nil, err
		}
	default:
		return nil, fault.New(fault.ErrQuery, "the table has no latitude and longitude: select them, and name them lat and lon if they have no units")
	}
	q.root, err = scope.Finish(ctx, q.root)
	return q, err
}

func withPlaces(input plan.Node, shape *plan.Column) (plan.Node, error) {
	p := &plan.Project{Unary: plan.Unary{Input: input}}
	for _, column := range input.Columns() {
		p.Items = append(p.Items, plan.Named{Column: column, Expr: column})
	}
	for i, role := range []earth.Role{earth.Latitude, earth.Longitude} {
		e, err := function.Call([]string{"st_y", "st_x"}[i], shape)
		if err != nil {
			return nil, err
		}
		p.Items = append(p.Items, plan.Named{Column: &plan.Column{Name: role.String(), Type: e.ResultType(), Attrs: role.Attrs()}, Expr: e})
	}
	return p, nil
}

// Paths returns the local files and folders that the query reads.
func (q *Query) Paths() (paths []string) {
	for n := range plan.Walk(q.root) {
		if scan, ok := n.(*plan.Scan); ok {
			paths = append(paths, scan.Dataset.Paths...)
		}
	}
	return paths
}

// Points runs the query.
func (q *Query) Points(ctx context.Context) (points regrid.Points, err error) {
	batches, err := q.scope.Collect(ctx, q.root)
	if err != nil {
		return points, err
	}
	points.Fields = plan.FieldsOf(q.root.Columns())
	// Twice, since they are also put in the order of the grid's chunks.
	rows, err := vec.Concatenate(plan.TypesOf(q.root.Columns()), batches, func(bytes int64) error { return q.state.Memory.Reserve(2*bytes, "the points") })
	if err != nil {
		return points, err
	}
	points.Columns = rows.Cols
	points.Lats, points.Lons = earth.Degrees(rows.Cols[q.lat], points.Fields[q.lat].Attrs), earth.Degrees(rows.Cols[q.lon], points.Fields[q.lon].Attrs)
	return points, nil
}

// Dataset returns the query's result as a dataset of one table.
func (q *Query) Dataset(ctx context.Context, need Need) (dataset *grid.Dataset, err error) {
	if dataset, err = q.view(ctx); dataset == nil && err == nil {
		dataset, err = q.gather(ctx, need)
	}
	if err != nil {
		return nil, err
	}
	dataset.Source, dataset.Paths = "a query", q.Paths()
	return dataset, nil
}

// datasetOf puts the coordinates first, and gives each dimension the first that is along it alone, or else a count.
func datasetOf(dims []*grid.Dim, variables []*grid.Variable) *grid.Dataset {
	var columns []*grid.Variable
	for _, dim := range dims {
		if i := slices.IndexFunc(variables, func(v *grid.Variable) bool {
			return v.Axis != nil && v.Dims[0] == dim && (dim.Name == "" || dim.Name == v.Name)
		}); i >= 0 {
			dim.Name, dim.Column, columns = variables[i].Name, variables[i], append(columns, variables[i])
		} else {
			dim.Column = &grid.Variable{Name: dim.Name, Role: grid.Index, Type: types.Of(types.Int64), Dims: []*grid.Dim{dim}}
		}
	}
	for _, v := range variables {
		if !slices.Contains(columns, v) {
			columns = append(columns, v)
		}
	}
	return &grid.Dataset{Variables: slices.Clone(columns), Tables: []*grid.Table{{Name: "rows", Dims: dims, Columns: columns}}}
}
