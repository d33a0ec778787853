package engine

import (
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
)

func (x *execution) showTables() plan.Node {
	scope := &x.scope
	l := catalog.NewListing("name", "dimensions", "variables", "format", "rows")
	l.Out[4].Type = types.Of(types.Int64)
	for _, name := range scope.Names() {
		dataset := scope.Datasets[name]
		if dataset == nil {
			l.Add(name, "", "", "view")
			continue
		}
		dataset, err := x.shapesOf(dataset)
		if err != nil { // which should not hide the others
			x.state.Warn(name + " cannot be read: " + err.Error())
			continue
		}
		if len(dataset.Tables) == 0 {
			l.Add(name, "", "", dataset.Format+groupsNote(dataset))
		}
		for _, table := range dataset.Tables {
			var variables []string
			for _, v := range table.Columns {
				if v.Role == grid.Data {
					variables = append(variables, v.Name)
				}
			}
			fullName := name + "." + table.Name
			if grid.IsPlainTable(table.Dims) {
				fullName = name
			}
			row := l.Add(fullName, catalog.ShapeText(table.Dims), strings.Join(variables, ", "), dataset.Format)
			if cells := table.Cells(); cells < math.MaxInt64 {
				row[4] = &plan.Const{Value: types.IntValue(int64(cells))}
			}
		}
	}
	return l.Values
}

// shapesOf returns a registered dataset as it is now, with the shapes of its tables.
func (x *execution) shapesOf(registered *grid.Dataset) (*grid.Dataset, error) {
	dataset, err := x.latest(x.ctx, registered)
	if err != nil {
		return nil, err
	}
	entry, err := catalog.Entry{Dataset: dataset}.Open(x.ctx, x.state.Session, grid.Need{Shapes: true})
	return entry.Dataset, err
}

// resolve looks a table up, and opens its files if it is a set.
func (x *execution) resolve(name *ast.TableName, need grid.Need) (catalog.Entry, error) {
	entry, err := planner.Resolve(x.ctx, x.state, name, &x.scope)
	if err != nil {
		return entry, err
	}
	return entry.Open(x.ctx, x.state.Session, need)
}

func groupsNote(dataset *grid.Dataset) string {
	if len(dataset.Groups) == 0 {
		return ""
	}
	return ", with the groups " + strings.Join(dataset.Groups, ", ")
}

func (x *execution) describe(s *ast.Describe) (plan.Node, error) {
	query := s.Query
	if query == nil {
		entry, err := x.resolve(s.Table, grid.Need{Shapes: true})
		if err != nil {
			return nil, err
		}
		if entry.View == nil && len(entry.Dataset.Variables) > 0 {
			x.state.Warn(entry.Dataset.Warnings...)
			if groups := entry.Dataset.Groups; len(entry.Dataset.Tables) == 0 && len(groups) > 0 {
				x.state.Warn(entry.Name + " has its variables in groups; add #GROUP to its source to open one of: " + suggest.List(groups))
			}
			return catalog.DescribeVariables(entry.Variables()), nil
		}
		query = ast.SelectAll(s.Table)
	}
	root, err := x.planQuery(query)
	if err != nil {
		return nil, err
	}
	return catalog.DescribeColumns(root.Columns()), nil
}

// showAttributes lists the dataset's attributes, with no column, and then each column's.
func (x *execution) showAttributes(table *ast.TableName) (plan.Node, error) {
	entry, err := x.resolve(table, grid.Need{})
	if err != nil {
		return nil, err
	}
	l := catalog.NewListing("column", "attribute", "value")
	list := func(column string, attrs types.Attrs) {
		for _, attr := range attrs {
			l.Add(column, attr.Name, arrowconv.AttrText(attr.Value))
		}
	}
	if entry.View == nil {
		list("", entry.Dataset.Attrs)
		for _, v := range entry.Variables() {
			list(v.Name, v.Attrs)
		}
		return l.Values, nil
	}
	root, err := x.planQuery(ast.SelectAll(table))
	if err != nil {
		return nil, err
	}
	for _, column := range root.Columns() {
		list(column.Name, column.Attrs)
	}
	return l.Values, nil
}
