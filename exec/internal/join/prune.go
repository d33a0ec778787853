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
	t.narrowToRegions()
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

// pruneByAxis narrows the scans on the left to the cells at which some of the keys are in an index.
func (o *Operator) pruneByAxis(ctx context.Context, keys []int, index *hashIndex) error {
	for _, prune := range o.Node.Prunes {
		exprs := pick(nil, prune.Keys, keys)
		if len(exprs) == 0 || slices.Contains(exprs, nil) {
			continue
		}
		if span, _ := prune.Scan.AxesOf(exprs...); !axes.Affordable(prune.Scan, span) {
			continue
		}
		if err := o.narrow(prune.Scan, func() (*grid.Selection, error) { return o.selectIn(ctx, prune.Scan, exprs, index) }); err != nil {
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
		rows := grid.AppendPositions[int32](nil, grid.Ranges{{Hi: t.rows}})
		if t.gathers() && len(prune.Scan.Variables()) > 0 && streamsFrom(t.Node.Left, prune.Scan) {
			selections = append(selections, selectAround(prune.Scan, points, rows))
		} else {
			selections = append(selections, selectPoints(points, rows))
		}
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
