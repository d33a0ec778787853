package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/internal/earth/regrid"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/planner/internal/subgrid"
)

// gridFunctions returns the table functions whose result is a dataset.
func gridFunctions() []string { return []string{"interpolate", "regrid"} }

// gridCall binds one of those as a scan of its dataset.
func (b *block) gridCall(call *ast.TableCall) (*namespace, error) {
	dataset, err := b.derive(call.Name, call.Args)
	if err != nil {
		return nil, err
	}
	scan := b.gridScan(catalog.Entry{Name: call.Name, Dataset: dataset}, &ast.TableName{Pos: call.Pos, Alias: call.Alias})
	b.scans = append(b.scans, scan)
	return aliased(scan.node, table{relation: scan, name: call.Name}, call.Alias, call.Offset())
}

// derive makes the dataset of interpolate(grid, points [, method]) or regrid(grid, target [, method]).
func (b *block) derive(name string, args []ast.Expr) (_ *grid.Dataset, err error) {
	job, methods := &regrid.Job{State: b.state, Method: regrid.Bilinear}, []string{string(regrid.Bilinear), string(regrid.Nearest)}
	second := "points"
	if name == "regrid" {
		second, methods = "target", append(methods, string(regrid.Conservative))
	}
	if len(args) < 2 || len(args) > 3 {
		return nil, fault.New(fault.ErrQuery, "%s takes two tables and perhaps a method, as in %[1]s(grid, %s, method = 'nearest')", name, second)
	}
	if len(args) == 3 {
		if job.Method, err = b.method(args[2], methods); err != nil {
			return nil, fault.At(args[2].Offset(), err)
		}
	}
	if job.Source, job.Tables, err = b.gridArgument(args[0], subgrid.Values); err != nil {
		return nil, fault.At(args[0].Offset(), err)
	}
	if name == "interpolate" {
		return b.interpolate(job, args[1])
	}
	target, err := b.target(job, args[1])
	if err != nil {
		return nil, fault.At(args[1].Offset(), err)
	}
	return job.ToGrid(b.ctx, target)
}

func (b *block) method(arg ast.Expr, methods []string) (regrid.Method, error) {
	if call, ok := arg.(*ast.Call); ok && call.Name == "=" {
		if key, ok := call.Args[0].(*ast.Name); !ok || !strings.EqualFold(strings.Join(key.Parts, "."), "method") {
			return "", fault.New(fault.ErrQuery, "the only option here is method, as in method = 'nearest'")
		}
		arg = call.Args[1]
	}
	value, err := b.constantAs(arg, "the method", types.String)
	if method := strings.ToLower(value.Text); err != nil || slices.Contains(methods, method) {
		return regrid.Method(method), err
	}
	return "", fault.New(fault.ErrQuery, "there is no method %q here; choose from %s", value.Text, suggest.List(methods))
}

func (b *block) target(job *regrid.Job, arg ast.Expr) (*places.Grid, error) {
	if tableOf(arg) != nil {
		target, _, err := b.gridArgument(arg, subgrid.Places)
		return target, err
	}
	degrees, err := b.constantAs(arg, "the size of the target's cells", types.Float64)
	if err != nil {
		return nil, err
	}
	return job.Spaced(b.ctx, degrees.Float)
}

func (b *block) interpolate(job *regrid.Job, arg ast.Expr) (*grid.Dataset, error) {
	query, err := b.queryArgument(arg)
	if err != nil {
		return nil, fault.At(arg.Offset(), err)
	}
	points, err := query.Points(b.ctx)
	if err != nil {
		return nil, fault.At(arg.Offset(), err)
	}
	dataset, err := job.ToPoints(b.ctx, points)
	if err == nil {
		dataset.Paths = slices.Concat(dataset.Paths, query.Paths())
	}
	return dataset, err
}

// tableOf reads an argument as FROM would, or returns nil.
func tableOf(arg ast.Expr) ast.Table {
	switch arg := arg.(type) {
	case *ast.Name:
		return &ast.TableName{Pos: arg.Pos, Parts: arg.Parts}
	case *ast.Literal:
		if arg.Kind == ast.StringLiteral && arg.Text != "" {
			return &ast.TableName{Pos: arg.Pos, Source: arg.Text}
		}
	case *ast.Subquery:
		if !arg.Exists {
			return &ast.Derived{Pos: arg.Pos, Query: arg.Query}
		}
	case *ast.Call:
		if slices.Contains(gridFunctions(), arg.Name) {
			return &ast.TableCall{Pos: arg.Pos, Name: arg.Name, Args: arg.Args}
		}
	}
	return nil
}

var errNoTable = fault.New(fault.ErrQuery, "expected a table's name, a path in quotes or a query in parentheses")

// queryArgument plans all the rows of an argument, as a query of its own.
func (b *block) queryArgument(arg ast.Expr) (*subgrid.Query, error) {
	from, at := tableOf(arg), ast.Pos(arg.Offset())
	if from == nil {
		return nil, errNoTable
	}
	all := &ast.Select{Pos: at, Items: []ast.Item{{Expr: &ast.Star{Pos: at}}}, From: from}
	// It is run now, so it can share no plan with the rest of the statement.
	root, err := newBinder(b.ctx, b.state, b.scope).within(b.binder).query(&ast.Query{Pos: at, Body: all}, env{ctes: b.ctes.unbound()})
	if err != nil {
		return nil, err
	}
	return subgrid.New(b.ctx, b.state, b.scope, root)
}

// gridArgument returns an argument's places, and its tables that lie on them. A dataset is taken as it is.
func (b *block) gridArgument(arg ast.Expr, need subgrid.Need) (*places.Grid, []*grid.Table, error) {
	entry, err := b.datasetArgument(arg)
	if err == nil {
		entry, err = b.asGrid(entry)
	}
	if err != nil {
		return nil, nil, err
	}
	if entry.Dataset == nil || isPlainTable(entry.Dataset) {
		query, err := b.queryArgument(arg)
		if err == nil {
			entry = catalog.Entry{Name: "the query"}
			entry.Dataset, err = query.Dataset(b.ctx, need)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	tables := []*grid.Table{entry.Table}
	if entry.Table == nil {
		// The places that most variables are on, rather than those of a staggered wind.
		tables = slices.SortedStableFunc(slices.Values(entry.Dataset.Tables), func(a, b *grid.Table) int { return cmp.Compare(len(b.Columns)-len(b.Dims), len(a.Columns)-len(a.Dims)) })
	}
	for _, t := range tables {
		if found, err := places.Find(b.state, entry.Dataset, t); found != nil || err != nil {
			return found, tables, err
		}
	}
	return nil, nil, fault.New(fault.ErrQuery, "%s has no latitude and longitude: no columns have those units or names", entry.Name)
}

func isPlainTable(dataset *grid.Dataset) bool {
	return len(dataset.Tables) == 1 && grid.IsPlainTable(dataset.Tables[0].Dims)
}

// datasetArgument gives no dataset for a query, a view or a CTE.
func (b *block) datasetArgument(arg ast.Expr) (entry catalog.Entry, err error) {
	switch t := tableOf(arg).(type) {
	case *ast.TableCall:
		entry.Name = t.Name
		entry.Dataset, err = b.derive(t.Name, t.Args)
	case *ast.TableName:
		var cte *definition
		if cte, err = b.cte(t); cte == nil && err == nil {
			entry, err = b.resolve(t)
		}
	}
	return entry, err
}

// within makes a binder count its nesting and its work from where another is, and know the views that that is inside.
func (b *binder) within(outer *binder) *binder {
	b.depth, b.work = outer.depth, outer.work

	for view, d := range outer.views {
		if d.binding {
			b.views[view] = d
		}
	}
	return b
}

// unbound returns the CTEs as they were before any was used.
func (w *withClause) unbound() *withClause {
	fresh := map[*definition]*definition{}
	var copyOf func(w *withClause) *withClause
	copyOf = func(w *withClause) *withClause {
		if w == nil {
			return nil
		}
		c := &withClause{names: w.names, parent: copyOf(w.parent)}
		for _, d := range w.definitions {
			if fresh[d] == nil {
				fresh[d] = &definition{name: d.name, columns: d.columns, query: d.query, around: env{ctes: copyOf(d.around.ctes)}}
			}
			c.definitions = append(c.definitions, fresh[d])
		}
		return c
	}
	return copyOf(w)
}
