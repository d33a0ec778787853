package fileset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// column finds one variable's values in blocks: first the axes along which they vary, and then their cells.
type column struct {
	*query
	name string
	// trusts takes the files' copies to agree, unless they have been read already.
	trusts bool

	// What vary has found:
	beyond    []*segment // the axes that the block lacks, as for the corners of bounds
	misfit    error
	assumed   bool         // that copies agree
	differing string       // two files whose copies do not
	formed    bool         // the values come through a ragged array's link
	lacking   map[int]bool // the files that leave it NULL, by number
}

func (q *query) newColumn(name string, trusts bool) *column {
	return &column{query: q, name: name, trusts: trusts, lacking: map[int]bool{}}
}

// own returns the variable in a leaf's file, in the form that fits the leaf if one does, or nil.
func (c *column) own(leaf *block) *grid.Variable {
	m := leaf.first
	if times := m.variables[c.mixedTimes]; c.name == grid.CalendarColumn && times != nil {
		name := vec.From(types.Of(types.String), times.Type.Calendar.String())
		return &grid.Variable{Type: name.Type, Cells: &chunks.Known{Values: name}}
	}
	v := m.variables[c.name]
	if v == nil || v.Forms == nil {
		return v
	}
	var dims []*grid.Dim
	for _, axis := range leaf.axes {
		if column := m.variables[axis.name]; column != nil {
			dims = append(dims, column.Dims...)
		}
	}
	if form := v.Over(dims); form != nil && form != v {
		c.formed = true
		return form
	}
	return v
}

func (b *block) isLeaf() bool { return b.parts == nil && b.layers == nil }

func (c *column) isIn(b *block) bool {
	if b.isLeaf() {
		return c.own(b) != nil
	}
	return slices.ContainsFunc(b.parts, c.isIn) || c.layersOf(b) != nil
}

// layersOf returns the layers that give the variable: those of the variables that the query
// names, or else any. A scalar coordinate, such as a height, belongs to its own variables alone.
func (c *column) layersOf(b *block) (chosen []layer) {
	v, anyAsked := c.variables[c.name], false
	for _, l := range b.layers {
		if l.holds.meets(c.asked) {
			if anyAsked = true; c.isIn(l.block) {
				chosen = append(chosen, l)
			}
		}
	}
	if chosen != nil || anyAsked && v.Role == grid.Coordinate && len(v.Dims) == 0 {
		return chosen
	}
	for _, l := range b.layers {
		if c.isIn(l.block) {
			chosen = append(chosen, l)
		}
	}
	return chosen
}

// vary adds the axes of a block along which the variable varies: its own, and those along which its files differ.
func (c *column) vary(b *block, axes map[string]bool) error {
	if b.isLeaf() {
		c.varyInFile(b, axes)
		return nil
	}
	for _, l := range c.layersOf(b) {
		for d, at := range l.at {
			if slices.Contains(at, -1) {
				axes[b.axes[d].name] = true
			}
		}
		if err := c.vary(l.block, axes); err != nil {
			return err
		}
	}
	if b.parts == nil {
		return nil
	}
	having := make([]*block, 0, len(b.parts))
	for _, part := range b.parts {
		if !c.isIn(part) {
			for _, m := range part.files(nil) {
				c.lacking[m.number] = true
			}
			continue
		}
		if err := c.vary(part, axes); err != nil {
			return err
		}
		having = append(having, part)
	}
	along := b.axes[b.along].name
	if axes[along] || len(having) < len(b.parts) || slices.Contains(c.data, c.name) {
		axes[along] = true
		return nil
	}
	agree, err := c.agree(having)
	if !agree {
		axes[along] = true
	}
	return err
}

func (c *column) varyInFile(leaf *block, axes map[string]bool) {
	m, v := leaf.first, c.own(leaf)
	if v == nil {
		return
	}
	var beyond []*segment
	for _, name := range m.dimNames(v.Dims) {
		switch {
		case leaf.axis(name) >= 0:
			axes[name] = true
		case m.axes[name].length != 1 || !c.named[c.name]:
			beyond = append(beyond, m.axes[name])
		}
	}
	if c.misfit == nil && (c.beyond != nil && !slices.Equal(beyond, c.beyond) || beyond != nil && c.named[c.name]) {
		c.misfit = fault.New(fault.ErrQuery, "%s is on (%s) in %s, which does not fit the query's other columns there; query it apart",
			c.name, strings.Join(m.dimNames(v.Dims), ", "), m.name)
	}
	c.beyond = append([]*segment{}, beyond...)
}

// agree reports whether blocks hold the same copy of the variable.
func (c *column) agree(blocks []*block) (bool, error) {
	var first []any
	for i, b := range blocks {
		marks, err := c.appendMarks(nil, b)
		if err != nil {
			return false, err
		}
		if i == 0 {
			first = marks
		} else if !slices.Equal(marks, first) {
			c.differing = blocks[0].first.name + " and " + b.first.name
			return false, nil
		}
	}
	return true, nil
}

// appendMarks appends, for each file in a block, what is equal for equal copies.
func (c *column) appendMarks(marks []any, b *block) (_ []any, err error) {
	for _, part := range b.parts {
		if marks, err = c.appendMarks(append(marks, part.axes[b.along].length), part); err != nil {
			return nil, err
		}
	}
	for _, l := range c.layersOf(b) {
		if marks, err = c.appendMarks(append(marks, fmt.Sprint(l.at)), l.block); err != nil {
			return nil, err
		}
	}
	if !b.isLeaf() {
		return marks, nil
	}
	switch v := c.own(b); {
	case v == nil:
		return append(marks, nil), nil
	case b.first.axes[c.name] != nil && v.Forms == nil && !c.formed:
		return append(marks, b.first.axes[c.name]), nil
	case slices.Contains(b.first.projected, v):
		return append(marks, b.first.projection), nil
	case v.Hidden || v.Name == "":
		return append(marks, v.Cells.(*chunks.Known).Values.Value(0)), nil
	case c.trusts:
		c.assumed = true
		return marks, nil
	default:
		digest, err := b.first.digest(c.ctx, c.session, v)
		return append(marks, digest), err
	}
}

// cells returns the variable on some axes, or nil if the block lacks it. Along the block's other axes it does not vary.
func (c *column) cells(b *block, axes []*segment) grid.Cells {
	switch {
	case b.parts != nil:
		return c.joinedCells(b, axes)
	case b.layers != nil:
		return c.layeredCells(b, axes)
	}
	v := c.own(b)
	if v == nil {
		return nil
	}
	names := make([]string, len(v.Dims))
	for d, dim := range v.Dims {
		names[d] = b.first.nameOf(dim)
	}
	source := v.Cells
	if v.Role == grid.Index {
		source = chunks.Counting{Len: v.Dims[0].Len}
	}
	if slices.Contains(b.first.projected, v) { // whose own cells speak of the file's axes, and not of the grid's
		return c.mapped(source, names, axes, nil)
	}
	return c.mapped(source, names, axes, nil).Simplest()
}

func (c *column) joinedCells(b *block, axes []*segment) grid.Cells {
	along := slices.Index(axes, b.axes[b.along])
	if along < 0 {
		return c.cells(b.parts[0], axes)
	}
	starts, parts := grid.Edges{Starts: make([]int, len(b.parts))}, make([]grid.Cells, len(b.parts))
	for i, part := range b.parts {
		own := slices.Clone(axes)
		own[along] = part.axes[b.along]
		starts.Starts[i], parts[i] = starts.Len, c.cells(part, own)
		starts.Len += own[along].length
	}
	if !slices.ContainsFunc(parts, func(part grid.Cells) bool { return part != nil }) {
		return nil
	}
	return chunks.Join(along, starts, parts)
}

func (c *column) layeredCells(b *block, axes []*segment) grid.Cells {
	layers := c.layersOf(b)
	cells := &chunks.Layered{Settle: func(i int, earlier, own types.Value) (types.Value, error) {
		if c.name == filename {
			return types.TextValue(earlier.Text + ", " + own.Text), nil
		}
		if own.Type.IsFloat() && float32(own.Float) == float32(earlier.Float) {
			return earlier, nil
		}
		return own, fault.New(fault.ErrQuery, "%s is %s in %s, but %s in %s, for the same row; leave it out, or query their variables apart",
			c.name, earlier, layers[0].first.name, own, layers[i].first.name)
	}}
	for _, l := range layers {
		var own []*segment
		var names []string
		var at [][]int32
		for _, axis := range axes {
			if d := b.axis(axis.name); d < 0 {
				own, names, at = append(own, axis), append(names, axis.name), append(at, nil)
			} else if e := l.axis(axis.name); e >= 0 {
				own, names, at = append(own, l.axes[e]), append(names, axis.name), append(at, l.at[d])
			}
		}
		cells.Layers = append(cells.Layers, c.mapped(c.cells(l.block, own), names, axes, at))
	}
	switch len(layers) {
	case 0:
		return nil
	case 1:
		return cells.Layers[0].Simplest()
	}
	return cells
}

// mapped puts cells with named dimensions on some axes, at other positions where those are given.
func (c *column) mapped(source grid.Cells, names []string, axes []*segment, at [][]int32) *chunks.Mapped {
	lengths, routes := make([]int, len(axes)), make([]chunks.Route, len(names))
	for d, axis := range axes {
		lengths[d] = axis.length
	}
	for i, name := range names {
		if routes[i].Axis = slices.IndexFunc(axes, func(s *segment) bool { return s.name == name }); at != nil {
			routes[i].At = at[i]
		}
	}
	return chunks.Map(source, routes, lengths, c.variables[c.name].Type)
}
