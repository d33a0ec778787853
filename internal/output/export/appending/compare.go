package appending

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
)

// checkNew requires that the store has none of some values of its axis, and that times go on in their order.
func (a *Appender) checkNew(t target, values *vec.Vector) error {
	old, err := a.state.Session.Axis(a.ctx, t.Variable)
	if err != nil {
		return err
	}
	if values, err = t.array.AsStored(values); err != nil {
		return err
	}
	table, found := keys.NewTable([]types.Type{old.Type}), make([]int32, values.Len())
	table.Insert([]*vec.Vector{old}, old.Len(), make([]int32, old.Len()))
	table.Find([]*vec.Vector{values}, len(found), found)
	var repeated []int
	for i, at := range found {
		if at >= 0 {
			repeated = append(repeated, i)
		}
	}
	if len(repeated) > 0 {
		return fault.New(fault.ErrValue, "cannot append: the store already has %s = %s", t.Name, sample(values, repeated))
	}
	if !old.Type.IsInstant() || old.Len() == 0 || !slices.IsSorted(vec.Values[int64](old)) {
		return nil
	}
	for i, last := 0, old.Value(old.Len()-1); i < values.Len(); i, last = i+1, values.Value(i) {
		if next := values.Value(i); next.Null || next.Int <= last.Int {
			return fault.New(fault.ErrValue, "cannot append: %s = %s would follow %s, and the store's times are in order", t.Name, next, last)
		}
	}
	return nil
}

// sample shows the first few of some values, and the last.
func sample(values *vec.Vector, rows []int) string {
	const first = 3
	var shown []string
	for _, row := range rows[:min(len(rows), first)] {
		shown = append(shown, values.Value(row).String())
	}
	if len(rows) > first {
		shown = append(shown, fmt.Sprintf("and %d more, to %s", len(rows)-first, values.Value(rows[len(rows)-1])))
	}
	return strings.Join(shown, ", ")
}

// compareAxis requires that another axis is the store's, to the store's precision.
func (a *Appender) compareAxis(t target, values *vec.Vector) error {
	old, err := a.state.Session.Axis(a.ctx, t.Variable)
	if err != nil {
		return err
	}
	if values.Len() != old.Len() {
		return fault.New(fault.ErrValue, "cannot append: %s has %s, and in the store %s", t.Name, span(values), span(old))
	}
	return compare(t, values, old, func(i int) string { return fmt.Sprintf(" at position %d", i) })
}

func span(values *vec.Vector) string {
	if values.Len() == 0 {
		return "no values"
	}
	return fmt.Sprintf("%d values from %s to %s", values.Len(), values.Value(0), values.Value(values.Len()-1))
}

// compareChunk requires that a variable which does not grow is what the store has.
func (a *Appender) compareChunk(t target, c gridding.Chunk) error {
	if c.Values == nil {
		return nil
	}
	box := make(grid.Box, len(c.Shape))
	for d, at := range c.Corner {
		box[d] = grid.Ranges{{Lo: at, Hi: at + c.Shape[d]}}
	}
	reader, old := a.state.Session.NewReader(t.Variable, grid.Revisited, nil), new(vec.Vector)
	defer reader.Close()
	if err := reader.Read(a.ctx, box, old); err != nil {
		return err
	}
	return compare(t, c.Values, old, func(i int) (place string) {
		for d, stride := range vec.Strides(c.Shape) {
			place += fmt.Sprintf(" at position %d of %s", c.Corner[d]+i/stride%c.Shape[d], t.Dims[d].Name)
		}
		return place
	})
}

// compare passes over missing values, which is what a cell with no row has.
func compare(t target, values, old *vec.Vector, place func(i int) string) error {
	known := values.Clone()
	for i := range values.Len() {
		if values.IsNull(i) && values.Type == old.Type {
			known.Set(i, old.Value(i))
		}
	}
	stored, err := t.array.AsStored(known)
	if err != nil {
		return err
	}
	for i := range values.Len() {
		if !values.IsNull(i) && stored.Value(i) != old.Value(i) {
			return fault.New(fault.ErrValue, "cannot append: %s is %s%s, and in the store %s", t.Name, values.Value(i), place(i), old.Value(i))
		}
	}
	return nil
}
