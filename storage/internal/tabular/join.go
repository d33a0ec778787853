package tabular

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// block is a run of rows in one of a table's parts.
type block struct{ part, number int }

// column is a column in all of a table's parts.
type column struct {
	parts   []*part.Part
	blocks  []block
	indexes []int // of the column in each part
	*grid.Variable
}

// join makes one table of a set's parts. Columns are matched by name.
func join(set *part.Set) (*grid.Dataset, error) {
	var blocks []block
	edges := grid.Edges{Starts: []int{}}
	for p, one := range set.Parts {
		for number, rows := range one.Rows {
			blocks, edges.Starts = append(blocks, block{p, number}), append(edges.Starts, edges.Len)
			edges.Len += rows
		}
	}
	first := set.Parts[0]
	if len(first.Columns) == 0 {
		return nil, fault.New(fault.ErrUnsupported, "%s has no columns", first.Name)
	}
	table := &grid.Table{Name: "rows", Dims: []*grid.Dim{{Name: "row", Len: edges.Len}}}
	named := make(map[string]*column, len(first.Columns))
	ofShapes := slices.ContainsFunc(first.Columns, func(c part.Column) bool { return c.Type.Kind == types.Geometry })
	for _, c := range first.Columns {
		v := &grid.Variable{
			Name: c.Name, Type: c.Type, Attrs: c.Attrs, Stored: c.Stored, Warnings: c.Warnings,
			Dims: table.Dims, Chunks: []grid.Edges{edges}, OfShapes: ofShapes,
		}
		named[c.Name], table.Columns = &column{parts: set.Parts, blocks: blocks, Variable: v}, append(table.Columns, v)
	}
	for _, one := range set.Parts {
		if err := match(named, first, one); err != nil {
			return nil, err
		}
	}
	for _, c := range named {
		c.Cells = &chunks.Blocks{Name: c.Name, Kind: c.Type, Rows: edges, Decode: c.decode}
		if first.Extent != nil && c.Unsupported == nil {
			c.Extent = c.extent
		}
	}
	return &grid.Dataset{
		Format: set.Format, Attrs: first.Attrs, Warnings: set.Warnings,
		Variables: slices.Clone(table.Columns), Tables: []*grid.Table{table},
	}, nil
}

// match adds a part's columns to the variables of the same names.
func match(named map[string]*column, first, next *part.Part) error {
	for i, c := range next.Columns {
		v := named[c.Name]
		if v == nil {
			return missingColumn(c.Name, next, first)
		}
		common, ok := commonType(v.Type, c.Type)
		switch units := c.Attrs.Text("units"); {
		case v.Unsupported != nil:
		case c.Unsupported != nil:
			v.Unsupported = c.Unsupported
		case !ok:
			v.Unsupported = fault.New(fault.ErrQuery, "column %q is %s in %s, but %s in the files before it", c.Name, c.Type, next.Name, v.Type)
		case units != v.Attrs.Text("units") && len(v.Warnings) == 0:
			v.Warnings = []string{"column " + c.Name + " has different units in " + first.Name + " and " + next.Name}
		}
		v.Type, v.indexes = common, append(v.indexes, i)
	}
	if len(next.Columns) == len(first.Columns) {
		return nil
	}
	lacking := slices.IndexFunc(first.Columns, func(c part.Column) bool {
		return !slices.ContainsFunc(next.Columns, func(other part.Column) bool { return other.Name == c.Name })
	})
	return missingColumn(first.Columns[lacking].Name, first, next)
}

func missingColumn(name string, has, lacks *part.Part) error {
	return fault.New(fault.ErrQuery, "%s has a column %q, but %s does not; the files of one table need the same columns", has.Name, name, lacks.Name)
}

// commonType returns the type that holds the values of both, or a and false.
func commonType(a, b types.Type) (types.Type, bool) {
	switch {
	case a == b || b.Kind == types.Null:
		return a, true
	case a.Kind == types.Null:
		return b, true
	case a.Kind == types.Uint64 || b.Kind == types.Uint64:
		return a, false
	case a.IsInteger() && b.IsInteger():
		return types.Of(types.Int64), true
	case a.IsNumeric() && b.IsNumeric():
		return types.Of(types.Float64), true
	case a.IsInstant() && b.IsInstant() && a.Calendar == b.Calendar:
		return types.Type{Kind: types.Timestamp, Calendar: a.Calendar}, true
	default:
		return a, false
	}
}

func (c *column) decode(ctx context.Context, i int, dst *vec.Vector, clock *meter.Clock) error {
	defer clock.Switch(clock.Switch(meter.Convert))
	from, number, index := c.parts[c.blocks[i].part], c.blocks[i].number, c.indexes[c.blocks[i].part]
	own := from.Columns[index].Type
	if own.Kind == types.Null {
		dst.Fill(types.NullOf(c.Type), from.Rows[number])
		return nil
	}
	if own.Layout() == c.Type.Layout() {
		err := from.Read(ctx, number, index, dst, clock)
		dst.Type = c.Type
		return err
	}
	var narrow vec.Vector
	if err := from.Read(ctx, number, index, &narrow, clock); err != nil {
		return err
	}
	chunks.Widen(dst, &narrow, types.Of(types.Float64))
	return nil
}
