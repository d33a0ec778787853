package gridding

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// axis is one dimension of the result.
type axis struct {
	session grid.Session
	column  *plan.Column
	from    plan.Lineage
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
	if _, ok := scan.AxesOf(a.from.Expr); !ok || hull[d].Len() > axes.MaxListed {
		return nil
	}
	values, err := axes.Along(ctx, a.session, scan, []plan.Expr{a.from.Expr}, d, hull[d])
	if err != nil {
		return err
	}
	return a.settle(ctx, tableOf(values[0]).Keys()[0])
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

// order compares values as the source's axis has them, or else in ascending order.
func (a *axis) order(ctx context.Context, values *vec.Vector) (func(i, j int32) int, error) {
	compare := ascending(values)
	if a.source == nil || a.source.Axis == nil || a.source.Type.Layout() != values.Type.Layout() {
		return compare, nil
	}
	source, err := a.session.Axis(ctx, a.source)
	if err != nil {
		return nil, err
	}
	// Where the axis has a direction, it also places values from elsewhere, as in a UNION.
	switch rises, falls := directions(source); {
	case !falls:
		return compare, nil
	case !rises:
		return func(i, j int32) int { return compare(j, i) }, nil
	}
	ranks := make([]int32, values.Len())
	tableOf(source).Find([]*vec.Vector{values}, len(ranks), ranks)
	return func(i, j int32) int { return cmp.Or(cmp.Compare(uint32(ranks[i]), uint32(ranks[j])), compare(i, j)) }, nil
}

// directions reports whether a vector's values ever rise, and ever fall.
func directions(v *vec.Vector) (rises, falls bool) {
	compare := ascending(v)
	for i := int32(1); int(i) < v.Len(); i++ {
		step := compare(i, i-1)
		rises, falls = rises || step > 0, falls || step < 0
	}
	return rises, falls
}

// ascending compares two of a vector's values, with NULL last.
func ascending(v *vec.Vector) func(i, j int32) int {
	switch layout := v.Type.Layout(); {
	case v.Type.Kind == types.Uint64:
		return ascendingAs[uint64](v)
	case layout == types.AsInt64:
		return ascendingAs[int64](v)
	case layout == types.AsFloat32:
		return ascendingAs[float32](v)
	case layout == types.AsFloat64:
		return ascendingAs[float64](v)
	case layout == types.AsByte:
		return ascendingAs[uint8](v)
	default:
		return ascendingAs[string](v)
	}
}

func ascendingAs[T vec.Element](v *vec.Vector) func(i, j int32) int {
	values := vec.Values[T](v)
	return func(i, j int32) int {
		switch left, right := v.IsNull(int(i)), v.IsNull(int(j)); {
		case left && right:
			return 0
		case left:
			return 1
		case right:
			return -1
		default:
			return cmp.Compare(values[i], values[j])
		}
	}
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
