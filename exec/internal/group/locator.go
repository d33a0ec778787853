package group

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// locator finds the groups of tiles' cells in one table.
type locator struct {
	groups term

	// What groups was worked out from.
	stamps, previous []vec.Stamp
	shape            vec.Shape
	generation       int

	spread        []vec.Expander
	cols, some    []*vec.Vector
	shadow        shadow
	rows, numbers []int32
}

// locate numbers a tile's keys over dims, which include their own. Masked cells make no groups.
func (l *locator) locate(t *table, tile *vec.Batch, keys []*vec.Vector, dims vec.Dims) error {
	if l.unchanged(t, tile, keys, dims) {
		return nil
	}
	l.groups = term{vec.Resize(l.groups.values, tile.Shape.Cells(dims)), dims}
	live := l.shadow.over(tile.Mask, tile.Shape, dims)
	charted, err := t.chart(tile.Shape, keys, dims, live, l.groups.values)
	if !charted && err == nil {
		err = l.number(t, tile.Shape, keys, live)
	}
	l.generation, l.shape = t.generation, append(l.shape[:0], tile.Shape...)
	return err
}

// unchanged reports whether the last tile's groups hold for this one, as they
// do from one time step to the next when the keys are of latitude.
func (l *locator) unchanged(t *table, tile *vec.Batch, keys []*vec.Vector, dims vec.Dims) bool {
	l.previous, l.stamps = l.stamps, l.previous[:0]
	for _, key := range keys {
		l.stamps = append(l.stamps, key.Stamp())
	}
	if tile.Mask != nil {
		l.stamps = append(l.stamps, tile.Mask.Stamp())
	}
	return l.generation == t.generation && l.groups.dims == dims && slices.Equal(l.stamps, l.previous) && slices.Equal(l.shape, tile.Shape)
}

// number hashes the keys of every live cell.
func (l *locator) number(t *table, shape vec.Shape, keys []*vec.Vector, live []uint8) error {
	if l.spread == nil {
		l.spread, l.cols, l.some = make([]vec.Expander, len(keys)), make([]*vec.Vector, len(keys)), vec.Vectors(len(keys))
	}
	for i, key := range keys {
		l.cols[i] = l.spread[i].Over(key, shape, l.groups.dims)
	}
	groups := l.groups.values
	if live == nil {
		return t.number(l.cols, len(groups), groups)
	}
	l.rows = vec.TrueRows(l.rows[:0], live)
	for i, col := range l.cols {
		l.some[i].Gather(col, l.rows)
	}
	l.numbers = vec.Resize(l.numbers, len(l.rows))
	if err := t.number(l.some, len(l.rows), l.numbers); err != nil {
		return err
	}
	clear(groups) // any group will do for the cells that are masked
	for i, row := range l.rows {
		groups[row] = l.numbers[i]
	}
	return nil
}
