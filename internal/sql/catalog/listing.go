package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Listing is a result about metadata.
type Listing struct{ *plan.Values }

// NewListing returns a listing that has columns of text, and no rows.
func NewListing(columns ...string) Listing {
	l := Listing{new(plan.Values)}
	for _, name := range columns {
		l.Out = append(l.Out, &plan.Column{Name: name, Type: types.Of(types.String)})
	}
	return l
}

// Add appends a row, in which empty text is NULL.
func (l Listing) Add(cells ...string) []plan.Expr {
	row := make([]plan.Expr, len(l.Out))
	for i, column := range l.Out {
		if row[i] = (&plan.Const{Value: types.NullOf(column.Type)}); i < len(cells) && cells[i] != "" {
			row[i] = &plan.Const{Value: types.TextValue(cells[i])}
		}
	}
	l.Rows = append(l.Rows, row)
	return row
}

// AddLines appends a row for each line.
func (l Listing) AddLines(lines []string) {
	for _, line := range lines {
		l.Add()[0] = &plan.Const{Value: types.TextValue(line)}
	}
}

// DescribeColumns is DESCRIBE of a query.
func DescribeColumns(columns []*plan.Column) plan.Node {
	l := NewListing("column", "type", "units")
	for _, column := range columns {
		l.Add(column.Name, column.Type.String(), column.Attrs.Text("units"))
	}
	return l.Values
}

// Variables returns those of the table or of the dataset, but for hidden ones.
func (entry Entry) Variables() []*grid.Variable {
	if entry.Table != nil {
		return entry.Table.Columns
	}
	return slices.DeleteFunc(slices.Clone(entry.Dataset.Variables), func(v *grid.Variable) bool { return v.Hidden })
}

// DescribeVariables is DESCRIBE of a dataset or of a table.
func DescribeVariables(variables []*grid.Variable) plan.Node {
	l := NewListing("column", "type", "units", "shape", "chunks", "stored")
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
		l.Add(v.Name, typeName, v.Attrs.Text("units"), ShapeText(v.Dims), strings.Join(chunks, " x "), stored)
	}
	return l.Values
}

// ShapeText lists dimensions with their lengths.
func ShapeText(dims []*grid.Dim) string {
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
