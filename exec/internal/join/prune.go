package join

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// maxPointRows is the most rows that select cells one by one. More select the box around them.
	maxPointRows = 200_000
	// maxRangeWork bounds the rows times axis positions at which ranges are tried.
	maxRangeWork = 1 << 28
)

// prune narrows the scans on the left to the cells that the table's rows can match.
func (t *table) prune(ctx context.Context) error {
	for _, prune := range t.Node.Prunes {
		err := t.narrow(prune.Scan, func() (*grid.Selection, error) { return t.selectByKeys(ctx, prune) })
		if err == nil && len(prune.Ranges) > 0 {
			err = t.narrow(prune.Scan, func() (*grid.Selection, error) { return t.selectByRanges(ctx, prune) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// narrow applies a selection, unless computing it failed on a value: the join may never come to that value.
func (o *Operator) narrow(scan *plan.Scan, compute func() (*grid.Selection, error)) error {
	selection, err := compute()
	if err == nil {
		o.Scans[scan].Narrow(selection)
	} else if !errors.Is(err, fault.ErrValue) {
		return err
	}
	return nil
}

func (t *table) selectByRanges(ctx context.Context, prune plan.Prune) (*grid.Selection, error) {
	for _, cond := range prune.Ranges {
		if t.rows > maxPointRows || t.rows*prune.Scan.Dims[cond.Axis].Len > maxRangeWork {
			return grid.Everything, nil
		}
	}
	byRow, err := t.selectionsByRow(ctx, prune.Scan, prune.Ranges)
	boxes := make([]*grid.Selection, len(byRow))
	for row, selections := range byRow {
		boxes[row] = grid.Intersect(selections...)
	}
	return grid.Union(boxes...), err
}

// selectIn returns the cells at which the keys of an index, given in terms of a scan's axes, are in it.
func (o *Operator) selectIn(ctx context.Context, scan *plan.Scan, exprs []plan.Expr, in *hashIndex) (*grid.Selection, error) {
	var found []int32
	member := func(out *vec.Vector, args []*vec.Vector) error {
		found = vec.Resize(found, out.Len())
		in.table.Find(args, len(found), found)
		for i, number := range found {
			out.Bytes()[i] = uint8(^uint32(number) >> 31)
		}
		return nil
	}
	return axes.Select(ctx, o.Env.Session, scan, &plan.Call{Name: "in join", Type: types.Of(types.Bool), Args: exprs, Kernel: member})
}

// axisKey is a key that depends on one axis, with the positions that have each of its values.
type axisKey struct {
	axis      int
	codes     []int32
	positions []grid.Ranges // by code
}

func (t *table) selectByKeys(ctx context.Context, prune plan.Prune) (*grid.Selection, error) {
	var selections []*grid.Selection
	var points []axisKey
	for k, expr := range prune.Keys {
		if expr == nil {
			continue
		}
		span, _ := prune.Scan.AxesOf(expr)
		if axis, single := span.Only(); single && t.isSparse() && axes.Listable(t.Env.Memory, prune.Scan.Dims[axis].Len) {
			key, err := t.newAxisKey(ctx, prune.Scan, expr, axis, t.dictionaries[k])
			if err != nil {
				return nil, err
			}
			points = append(points, key)
			continue
		}
		selection, err := t.selectIn(ctx, prune.Scan, []plan.Expr{expr}, t.dictionaries[k].hashIndex)
		if err != nil {
			return nil, err
		}
		selections = append(selections, selection)
	}
	if len(points) > 0 {
		slices.SortStableFunc(points, func(a, b axisKey) int { return cmp.Compare(a.axis, b.axis) })
		selections = append(selections, selectPoints(points, grid.AppendPositions[int32](nil, grid.Ranges{{Hi: t.rows}})))
	}
	return grid.Intersect(selections...), nil
}

// isSparse reports whether the rows are a few points, rather than every combination of their keys' values.
func (t *table) isSparse() bool {
	combinations := 1.0
	for _, d := range t.dictionaries {
		combinations *= float64(d.groups())
	}
	return t.rows <= maxPointRows && float64(t.index.groups()) < combinations
}

func (t *table) newAxisKey(ctx context.Context, scan *plan.Scan, expr plan.Expr, axis int, d dictionary) (axisKey, error) {
	key := axisKey{axis, d.expand(make([]int32, t.rows)), make([]grid.Ranges, d.groups())}
	values, err := axes.Along(ctx, t.Env.Session, scan, []plan.Expr{expr}, axis, grid.Ranges{scan.Bounds()[axis]})
	if err != nil {
		return key, err
	}
	for position, code := range d.newHashFinder().find(values, vec.Shape{values[0].Len()}) {
		if code >= 0 {
			key.positions[code] = key.positions[code].Add(grid.Range{Lo: position, Hi: position + 1})
		}
	}
	return key, nil
}

// selectPoints returns the cells that have the keys of one of the rows, which it reorders.
func selectPoints(keys []axisKey, rows []int32) *grid.Selection {
	if len(keys) == 0 {
		return grid.Everything
	}
	key := keys[0]
	slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(key.codes[a], key.codes[b]) })
	var parts []*grid.Selection
	for len(rows) > 0 {
		code, n := key.codes[rows[0]], 1
		for n < len(rows) && key.codes[rows[n]] == code {
			n++
		}
		if code >= 0 && key.positions[code] != nil {
			parts = append(parts, grid.Intersect(grid.Along(key.axis, key.positions[code]), selectPoints(keys[1:], rows[:n])))
		}
		rows = rows[n:]
	}
	return grid.Union(parts...)
}
