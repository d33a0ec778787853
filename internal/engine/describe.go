package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// listing is the result of a statement about metadata.
type listing struct{ *plan.Values }

func newListing(columns ...string) listing {
	l := listing{new(plan.Values)}
	for _, name := range columns {
		l.Out = append(l.Out, &plan.Column{Name: name, Type: types.Of(types.String)})
	}
	return l
}

// add appends a row, in which empty text is NULL.
func (l listing) add(cells ...string) []plan.Expr {
	row := make([]plan.Expr, len(l.Out))
	for i, column := range l.Out {
		if row[i] = (&plan.Const{Value: types.NullOf(column.Type)}); i < len(cells) && cells[i] != "" {
			row[i] = &plan.Const{Value: types.TextValue(cells[i])}
		}
	}
	l.Rows = append(l.Rows, row)
	return row
}

func (l listing) addLines(lines []string) {
	for _, line := range lines {
		l.add()[0] = &plan.Const{Value: types.TextValue(line)}
	}
}

func (x *execution) showTables() plan.Node {
	scope := &x.scope
	l := newListing("name", "dimensions", "variables", "format", "rows")
	l.Out[4].Type = types.Of(types.Int64)
	for _, name := range scope.Names() {
		dataset := scope.Datasets[name]
		if dataset == nil {
			l.add(name, "", "", "view")
			continue
		}
		dataset, err := x.shapesOf(dataset)
		if err != nil { // which should not hide the others
			x.state.Warn(name + " cannot be read: " + err.Error())
			continue
		}
		if len(dataset.Tables) == 0 {
			l.add(name, "", "", dataset.Format+groupsNote(dataset))
		}
		for _, table := range dataset.Tables {
			var variables []string
			for _, v := range table.Columns {
				if v.Role == grid.Data {
					variables = append(variables, v.Name)
				}
			}
			fullName := name + "." + table.Name
			if len(table.Dims) == 1 && table.Dims[0].Column == nil {
				fullName = name
			}
			row := l.add(fullName, shapeText(table.Dims), strings.Join(variables, ", "), dataset.Format)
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
	entry, err := x.scope.Resolve(x.ctx, name)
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
			return describeVariables(variablesOf(entry)), nil
		}
		query = selectAll(s.Table)
	}
	root, err := x.planQuery(query)
	if err != nil {
		return nil, err
	}
	l := newListing("column", "type", "units")
	for _, column := range root.Columns() {
		l.add(column.Name, column.Type.String(), column.Attrs.Text("units"))
	}
	return l.Values, nil
}

func variablesOf(entry catalog.Entry) []*grid.Variable {
	if entry.Table != nil {
		return entry.Table.Columns
	}
	return slices.DeleteFunc(slices.Clone(entry.Dataset.Variables), func(v *grid.Variable) bool { return v.Hidden })
}

func describeVariables(variables []*grid.Variable) plan.Node {
	l := newListing("column", "type", "units", "shape", "chunks", "stored")
	for _, v := range variables {
		var chunks []string
		for _, edges := range v.Chunks {
			if edges.Count() > 0 {
				chunks = append(chunks, fmt.Sprint(edges.Chunk(0).Len()))
			}
		}
		typeName, stored := v.Type.String(), v.Stored
		if v.Unsupported != nil {
			typeName, stored = "unsupported", v.Unsupported.Error()
		}
		l.add(v.Name, typeName, v.Attrs.Text("units"), shapeText(v.Dims), strings.Join(chunks, " x "), stored)
	}
	return l.Values
}

func shapeText(dims []*grid.Dim) string {
	var parts []string
	for _, dim := range dims {
		if dim.Len == grid.Varies {
			parts = append(parts, dim.Name+": varies")
		} else if dim.Column != nil {
			parts = append(parts, fmt.Sprint(dim.Name, ": ", dim.Len))
		}
	}
	return strings.Join(parts, ", ")
}

// showAttributes lists the dataset's attributes, with no column, and then each column's.
func (x *execution) showAttributes(table *ast.TableName) (plan.Node, error) {
	entry, err := x.resolve(table, grid.Need{})
	if err != nil {
		return nil, err
	}
	l := newListing("column", "attribute", "value")
	list := func(column string, attrs types.Attrs) {
		for _, attr := range attrs {
			l.add(column, attr.Name, arrowconv.AttrText(attr.Value))
		}
	}
	if entry.View == nil {
		list("", entry.Dataset.Attrs)
		for _, v := range variablesOf(entry) {
			list(v.Name, v.Attrs)
		}
		return l.Values, nil
	}
	root, err := x.planQuery(selectAll(table))
	if err != nil {
		return nil, err
	}
	for _, column := range root.Columns() {
		list(column.Name, column.Attrs)
	}
	return l.Values, nil
}
