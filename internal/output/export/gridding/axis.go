package gridding

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/meaning"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// axis is one dimension of the result.
type axis struct {
	session grid.Session
	column  *plan.Column
	from    plan.Lineage
	of      *meaning.Quantity
	source  *grid.Variable // the coordinate of one dimension that the column is, or nil
	// identifies is set if a value stands for one position of the source's axis.
	identifies bool
	// key is the plan's column that places a row: the column itself, or if
	// positional is set, the position on the source's axis.
	key        *plan.Column
	positional bool

	known  bool
	len    int
	values *vec.Vector // nil if they count from 0
	// Keys are found in table, or if positional, in ranges, each of which begins at one of starts.
	table  *keys.Table
	ranges grid.Ranges
	starts []int
	// sources holds the position on the source's axis of each of its own, if it is not positional and each has one.
	sources []int32
}

func (a *axis) sourceAxis() int {
	d, _ := a.from.Axes.Only()
	return d
}

func (l *Layout) axesKnown() bool {
	return !slices.ContainsFunc(l.axes, func(a *axis) bool { return !a.known })
}

// predictAxes settles the dimensions whose values follow from a scan's selection.
func (l *Layout) predictAxes(ctx context.Context) error {
	for _, a := range l.axes {
		// An arithmetic error may be at a position that no row has.
		if err := a.predict(ctx); err != nil && !errors.Is(err, fault.ErrValue) {
			return err
		}
	}
	return nil
}

func (a *axis) predict(ctx context.Context) error {
	d, single := a.from.Axes.Only()
	if !single || a.from.Was(plan.Narrowed) {
		return nil
	}
	scan := a.from.Scan
	hull, _ := scan.Selection.Hull(scan.Bounds())
	switch {
	case hull == nil:
		return a.settle(ctx, vec.New(a.key.Type, 0))
	case a.positional:
		return a.settleRanges(ctx, hull[d])
	}
	values, err := a.along(ctx, hull[d])
	if values == nil {
		return err
	}
	return a.settle(ctx, tableOf(values).Keys()[0])
}

// settle fixes the dimension, given its distinct keys in any order.
func (a *axis) settle(ctx context.Context, distinct *vec.Vector) error {
	if a.positional {
		var ranges grid.Ranges
		for _, p := range slices.Sorted(slices.Values(vec.Values[int64](distinct))) {
			ranges = ranges.Add(grid.Range{Lo: int(p), Hi: int(p) + 1})
		}
		return a.settleRanges(ctx, ranges)
	}
	compare, err := a.order(ctx, distinct)
	if err != nil {
		return err
	}
	rows := grid.AppendPositions([]int32(nil), grid.Ranges{{Hi: distinct.Len()}})
	slices.SortFunc(rows, compare)
	a.values = new(vec.Vector)
	a.values.Gather(distinct, rows)
	a.values.Type = a.column.Type
	a.known, a.len, a.table = true, len(rows), tableOf(a.values)
	return nil
}

func (a *axis) settleRanges(ctx context.Context, ranges grid.Ranges) error {
	a.known, a.ranges = true, ranges
	for _, r := range ranges {
		a.starts, a.len = append(a.starts, a.len), a.len+r.Len()
	}
	if a.source.Role == grid.Index && len(ranges) == 1 && ranges[0].Lo == 0 {
		return nil
	}
	column, err := axes.Load(ctx, a.session, a.from.Scan, plan.Read{Variable: a.source})
	if err == nil {
		a.values = column.At(ranges)
	}
	return err
}

// locator finds the positions of a key column's values on an axis, for one worker.
type locator struct {
	stamp     vec.Stamp
	positions []int
	found     []int32
}

// locate sets positions, to -1 for a value that the axis lacks, as one in a masked cell may be.
func (l *locator) locate(a *axis, key *vec.Vector) {
	if l.stamp == key.Stamp() {
		return
	}
	l.stamp, l.positions = key.Stamp(), vec.Resize(l.positions, key.Len())
	if !a.positional {
		l.found = vec.Resize(l.found, key.Len())
		a.table.Find([]*vec.Vector{key}, key.Len(), l.found)
		for i, position := range l.found {
			l.positions[i] = int(position)
		}
		return
	}
	r := 0
	for i, value := range vec.Values[int64](key) {
		p := int(value)
		if r == len(a.ranges) || p < a.ranges[r].Lo || p >= a.ranges[r].Hi {
			r = sort.Search(len(a.ranges), func(r int) bool { return a.ranges[r].Hi > p })
		}
		if l.positions[i] = -1; r < len(a.ranges) && p >= a.ranges[r].Lo {
			l.positions[i] = a.starts[r] + p - a.ranges[r].Lo
		}
	}
}

// label returns the value at a position, for users.
func (a *axis) label(position int) string {
	if a.values == nil {
		return types.IntValue(int64(position)).String()
	}
	return a.values.Value(position).String()
}
