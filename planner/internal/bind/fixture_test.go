package bind

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/parser"
)

func dimension(name string, t types.Kind, values *vec.Vector) *grid.Dim {
	dim := &grid.Dim{Name: name, Len: 4}
	dim.Column = &grid.Variable{Name: name, Role: grid.Index, Type: types.Of(t), Dims: []*grid.Dim{dim}}
	if values != nil {
		dim.Len, dim.Column.Role = values.Len(), grid.Coordinate
		dim.Column.Axis = grid.NewLazy[*vec.Vector]()
		_, _ = dim.Column.Axis.Get(context.Background(), func() (*vec.Vector, error) { return values, nil })
	}
	return dim
}

// loadedAxes is a session for axes that have their values.
type loadedAxes struct{ grid.Session }

func (loadedAxes) Axis(ctx context.Context, v *grid.Variable) (*vec.Vector, error) {
	return v.Axis.Get(ctx, nil)
}

func testState() *statement.State { return &statement.State{Session: loadedAxes{}} }

func variable(name string, t types.Kind, dims ...*grid.Dim) *grid.Variable {
	return &grid.Variable{Name: name, Type: types.Of(t), Dims: dims}
}

// dataset makes a table of each list of variables.
func dataset(tables ...[]*grid.Variable) *grid.Dataset {
	d := &grid.Dataset{}
	for _, data := range tables {
		t := &grid.Table{Dims: data[0].Dims}
		var names []string
		for _, dim := range t.Dims {
			if names = append(names, dim.Name); dim.Column != nil {
				t.Columns = append(t.Columns, dim.Column)
				if !slices.Contains(d.Variables, dim.Column) {
					d.Variables = append(d.Variables, dim.Column)
				}
			}
		}
		t.Name, t.Columns = cmp.Or(strings.Join(names, "_"), "scalar"), append(t.Columns, data...)
		d.Variables, d.Tables = append(d.Variables, data...), append(d.Tables, t)
	}
	return d
}

func testScope(t testing.TB) *catalog.Scope {
	when := dimension("time", types.Timestamp, vec.From[int64](types.Of(types.Timestamp), 0, 3600e6, 7200e6))
	lat := dimension("lat", types.Float32, vec.From[float32](types.Of(types.Float32), 40, 30, 30, 20))
	lon := dimension("lon", types.Float32, vec.From[float32](types.Of(types.Float32), 200, 205))
	air := variable("air", types.Float32, when, lat, lon)
	air.Attrs = types.Attrs{{Name: "units", Value: "K"}, {Name: "actual_range", Value: []float32{200, 320}}}
	when.Column.Attrs = types.Attrs{{Name: "axis", Value: "T"}, {Name: "bounds", Value: "time_bnds"}}
	files := dataset([]*grid.Variable{air, variable("flag", types.Int16, when, lat, lon)})
	files.Variables = append(files.Variables, &grid.Variable{Name: "filename", Hidden: true, Type: types.Of(types.String), Dims: []*grid.Dim{when}})

	level, y, x := dimension("level", types.Int64, nil), dimension("y", types.Int64, nil), dimension("x", types.Int64, nil)
	rows := &grid.Dim{Name: "row", Len: 5}
	view := func(sql string, columns ...string) *catalog.View {
		return &catalog.View{Columns: columns, Query: parse(t, sql)}
	}
	names := catalog.Namespace{
		Datasets: map[string]*grid.Dataset{
			"air": files,
			"mixed": dataset(
				[]*grid.Variable{variable("lsm", types.Float32, y, x)},
				[]*grid.Variable{variable("t", types.Float32, when, level, y, x)},
				[]*grid.Variable{variable("t2m", types.Float32, when, y, x), variable("T2M", types.Float64, when, y, x)},
				[]*grid.Variable{variable("weight", types.Float64, level)},
				[]*grid.Variable{variable("height", types.Float64)},
			),
			"bare": dataset(
				[]*grid.Variable{variable("a", types.Int32, dimension("dim_0", types.Int64, nil))},
				[]*grid.Variable{variable("b", types.Int32, dimension("dim_0", types.Int64, nil), dimension("dim_1", types.Int64, nil))},
			),
			"stations": dataset([]*grid.Variable{variable("name", types.String, rows), variable("lon", types.Float64, rows), variable("height", types.Int64, rows)}),
		},
		Views: map[string]*catalog.View{
			"warm":   view("SELECT lat, air FROM air WHERE air > 300", "latitude"),
			"broken": view("SELECT nothing FROM air"),
			"ping":   view("SELECT * FROM pong"),
			"pong":   view("SELECT * FROM ping"),
		},
		Functions: map[string]catalog.Function{
			"celsius": func(_ context.Context, args []plan.Expr) (plan.Expr, error) {
				return &plan.Call{Name: "celsius", Type: types.Of(types.Float64), Args: args}, nil
			},
			"dice": func(context.Context, []plan.Expr) (plan.Expr, error) {
				return &plan.Call{Name: "dice", Type: types.Of(types.Int64), Volatile: true}, nil
			},
		},
	}
	return &catalog.Scope{
		Namespace:   names,
		Params:      []catalog.Constant{{Value: types.TextValue("2020-01-01")}},
		NamedParams: map[string]catalog.Constant{"rows": {Value: types.IntValue(3)}},
		Now:         time.Date(2020, 1, 2, 3, 0, 0, 0, time.UTC),
	}
}

func parse(t testing.TB, sql string) *ast.Query {
	t.Helper()
	statements, err := parser.Statements(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return statements[0].(*ast.Query)
}

// mustBind binds a query, and checks that its plan is well formed.
func mustBind(t *testing.T, scope *catalog.Scope, sql string) plan.Node {
	t.Helper()
	root, err := Query(t.Context(), testState(), parse(t, sql), scope)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	seen := map[plan.Node]bool{}
	for _, node := range nodesOf(root) {
		if seen[node] {
			t.Fatalf("%s: a %T appears twice", sql, node)
		}
		seen[node] = true
		var available []*plan.Column
		for _, input := range node.Inputs() {
			available = append(available, (*input).Columns()...)
		}
		has := setOf(available)
		for _, column := range plan.ColumnsOf(expressionsOf(node)...) {
			if !has[column] {
				t.Fatalf("%s: %T reads %s, which its input lacks", sql, node, column.Name)
			}
		}
	}
	return root
}

// nodesOf lists a plan's nodes, with those of each shared plan once.
func nodesOf(root plan.Node) []plan.Node {
	nodes, shared := []plan.Node{root}, map[*plan.Shared]bool{}
	for i := 0; i < len(nodes); i++ {
		for _, input := range nodes[i].Inputs() {
			nodes = append(nodes, *input)
		}
		if reader, ok := nodes[i].(*plan.Reuse); ok && !shared[reader.Shared] {
			shared[reader.Shared], nodes = true, append(nodes, reader.Shared.Plan)
		}
	}
	return nodes
}

func find[T plan.Node](root plan.Node) (found []T) {
	for _, node := range nodesOf(root) {
		if match, ok := node.(T); ok {
			found = append(found, match)
		}
	}
	return found
}

// shape draws a plan's operators, leaving the projections out.
func shape(node plan.Node) string {
	name := strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan.")
	switch node := node.(type) {
	case *plan.Project:
		return shape(node.Input)
	case *plan.Scan:
		return node.Name
	case *plan.Join:
		name = strings.Fields("Inner Left Right Full Single Mark Semi Anti")[node.Kind]
	case *plan.Aggregate:
		name = fmt.Sprintf("Group%d/%d", len(node.Keys), len(node.Calls))
	}
	var inputs []string
	for _, input := range node.Inputs() {
		inputs = append(inputs, shape(*input))
	}
	if inputs == nil {
		return name
	}
	return name + "(" + strings.Join(inputs, ", ") + ")"
}

// eachCase runs a test for each line of a table, whose cells are separated by "=>".
func eachCase(t *testing.T, cases string, test func(t *testing.T, scope *catalog.Scope, sql, want string)) {
	scope := testScope(t)
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		sql, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		t.Run(sql, func(t *testing.T) { test(t, scope, sql, want) })
	}
}
