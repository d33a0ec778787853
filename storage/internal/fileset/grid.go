package fileset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/earth"
	"github.com/ravelsql/ravel/internal/earth/places"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// wanted returns the variables that a grid is given: the named ones, and those that describe them and their cells.
func (q *query) wanted() (names []string) {
	describing := slices.Concat(describers(q.table.Columns, "grid_mapping"), describers(q.table.Columns, "cell_measures"), q.data[:min(len(q.data), 1)])
	for _, v := range q.outline.Variables {
		name := q.nameOf[v]
		fits := v.Role != grid.Data && v.Over(q.table.Dims) != nil && !v.Hidden
		if q.named[name] || fits || v.Bounds || slices.Contains(describing, name) || v.Name == grid.CalendarColumn {
			names = append(names, name)
		}
	}
	return names
}

// grid returns the dataset of a block.
func (q *query) grid(b *block, names []string) (*grid.Dataset, error) {
	dataset, table := q.dataset(), &grid.Table{Name: q.table.Name}
	dataset.Format, dataset.Attrs, dataset.Warnings, dataset.Tables = q.outline.Format, q.outline.Attrs, q.outline.Warnings, []*grid.Table{table}
	dims, made := map[string]*grid.Dim{}, map[string]*grid.Variable{}
	dimOf := func(axis *segment) *grid.Dim {
		if dims[axis.name] == nil {
			dims[axis.name] = q.dim(axis)
			made[axis.name], dataset.Variables = dims[axis.name].Column, append(dataset.Variables, dims[axis.name].Column)
		}
		return dims[axis.name]
	}
	for _, axis := range b.axes {
		table.Dims = append(table.Dims, dimOf(axis))
	}
	for _, name := range names {
		if made[name] != nil {
			continue
		}
		c := q.newColumn(name, q.trusting || !q.named[name])
		v, axes, err := c.variable(b)
		if err != nil {
			return nil, err
		}
		for _, axis := range axes {
			v.Dims = append(v.Dims, dimOf(axis))
		}
		if v.Role == grid.Coordinate && len(v.Dims) == 1 && !c.formed {
			v.Axis = grid.NewLazy[*vec.Vector]()
		}
		made[name], dataset.Variables = v, append(dataset.Variables, v)
	}
	files := b.files(nil)
	q.settleMappings(made, files)
	// Where all files have one projection, the grid computes its own places, which is faster to search.
	if own := b.first; own.projected != nil && !slices.ContainsFunc(files, func(m *member) bool { return m.projection != own.projection }) {
		whole := *dataset
		whole.Variables = slices.DeleteFunc(slices.Clone(dataset.Variables), func(v *grid.Variable) bool { return slices.Contains(own.projected, own.variables[v.Name]) })
		stored := len(whole.Variables)
		if places.AddProjected(&whole); len(whole.Variables) > stored {
			dataset.Variables = whole.Variables
		}
	}
	for _, v := range q.table.Columns {
		if own := made[q.nameOf[v]]; own != nil {
			table.Columns = append(table.Columns, own)
		}
	}
	return dataset, nil
}

// settleMappings gives a grid's variables the projection of its own files, where the outline has that of the set's first.
// If those files have several, the variables have none.
func (q *query) settleMappings(variables map[string]*grid.Variable, files []*member) {
	files = slices.DeleteFunc(slices.Clone(files), func(m *member) bool { return m.projection == "" })
	if slices.ContainsFunc(files, func(m *member) bool { return m.projection != files[0].projection }) {
		for _, v := range variables {
			v.Attrs = v.Attrs.Without("grid_mapping")
		}
		return
	}
	for _, name := range describers(q.table.Columns, "grid_mapping") {
		if v := variables[name]; v != nil && len(files) > 0 && !isAxis(v) {
			v.Attrs = cmp.Or(files[0].variables[name], files[0].mappings()[0]).Attrs // which it may call otherwise
		}
	}
}

// dim returns the dimension of an axis, with its column.
func (q *query) dim(axis *segment) *grid.Dim {
	column := grid.Variable{Name: "file", Role: grid.Index, Hidden: true, Type: types.Of(types.Int64)}
	if axis.name != fileAxis {
		column = *q.variables[axis.name]
	}
	dim := &grid.Dim{Name: column.Name, Len: axis.length, Column: &column}
	column.Dims, column.Axis, column.Forms = []*grid.Dim{dim}, nil, nil
	if column.Chunks = assemble.Unchunked(column.Dims); column.Role == grid.Index {
		return dim
	}
	if column.Role, column.Axis = grid.Coordinate, grid.NewLazy[*vec.Vector](); column.Unsupported == nil {
		column.Cells = chunks.Listed{Values: widened(axis.values, column.Type), Stored: q.encodings[axis.name]}
	}
	return dim
}

// variable returns the column on a block, without its Dims, and the axes that those are.
func (c *column) variable(b *block) (_ *grid.Variable, axes []*segment, err error) {
	v := *c.variables[c.name]
	v.Dims, v.Chunks, v.Axis, v.Forms, v.Warnings = nil, nil, nil, nil, slices.Clip(v.Warnings)
	if v.Role == grid.Index {
		v.Role = grid.Coordinate // of another grid
	}
	if c.misfit = v.Unsupported; !c.isIn(b) {
		b = c.fromOtherFiles(b)
	}
	varying := map[string]bool{}
	if err := c.vary(b, varying); err != nil {
		return nil, nil, err
	}
	for _, axis := range b.axes {
		if varying[axis.name] || slices.Contains(c.data, c.name) {
			axes = append(axes, axis)
		}
	}
	switch axes = append(axes, c.beyond...); {
	case c.misfit != nil:
		v.Unsupported = c.misfit
		return &v, nil, nil
	case !c.isIn(b) || b.cells() == 0:
		v.Cells = &chunks.Known{Values: vec.Constant(types.NullOf(v.Type))}
		if b.cells() > 0 && (v.Role == grid.Data || v.Hidden && places.RoleOf(&v) != earth.Neither) {
			v.Warnings = append(v.Warnings, v.Name+" is not in the files of every grid, and is NULL in the others")
		}
		return &v, nil, nil
	}
	for i := 0; i < len(c.members) && len(c.lacking) > 0; i++ {
		if m := c.members[i]; m.variables[c.name] != nil { // a file can be several members
			delete(c.lacking, m.number)
		}
	}
	if len(c.lacking) > 0 {
		v.Warnings = append(v.Warnings, fmt.Sprintf("%s is not in %d of the files, and is NULL there", v.Name, len(c.lacking)))
	}
	v.Cells = c.cells(b, axes)
	if v.Chunks = v.Cells.Edges(); c.assumed {
		v.Cells = chunks.Common(v.Cells, c.check(b, len(varying)))
	}
	return &v, axes, nil
}

// check returns what finds out, when a variable is read after all, whether its copies agree as was assumed.
func (c *column) check(b *block, axes int) func(context.Context, grid.Session) (verdict, err error) {
	return func(ctx context.Context, session grid.Session) (verdict, err error) {
		q, varying := *c.query, map[string]bool{}
		q.ctx, q.session = ctx, session
		exact := q.newColumn(c.name, false)
		if err := exact.vary(b, varying); err != nil || len(varying) == axes {
			return nil, err
		}
		return fault.New(fault.ErrQuery, "%s differs between %s; name it in the query, so that each row has its own", c.name, exact.differing), nil
	}
}

// fromOtherFiles returns a block with layers for the files that have the variable but no rows of the table, as a land mask's does.
func (c *column) fromOtherFiles(b *block) *block {
	host := &block{axes: b.axes, holds: b.holds, first: b.first, layers: []layer{}}
	for _, m := range c.rowless {
		if m.variables[c.name] == nil {
			continue
		}
		axes := m.segmentsOf(slices.Concat(c.labels, m.dimNames(m.variables[c.name].Dims)))
		if l, ok := (&block{axes: axes, holds: b.holds, first: m}).onto(host); ok {
			host.layers = append(host.layers, l)
		}
	}
	return host
}
