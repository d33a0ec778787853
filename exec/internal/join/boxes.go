package join

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// rangesPerRow and fewRanges bound the pieces of the rows' boxes. Boxes that are cut more
	// finely, as on coordinates in no order, cost more than testing each pair does.
	rangesPerRow, fewRanges = 16, 1 << 16
	rangeBytes              = 16
)

// boxesOf returns each row's positions along the axis of each condition. It returns nil if they are
// too scattered or too many to hold, or if a condition fails on a value, which a filter may leave out.
func (t *table) boxesOf(ctx context.Context, scan *plan.Scan, conds []plan.AxisCond) ([]grid.Box, error) {
	boxes, window, bounds := make([]grid.Box, t.rows), t.newWindow(), scan.Bounds()
	room := fewRanges + rangesPerRow*t.rows*len(conds)
	for _, cond := range conds {
		evaluator, err := axes.NewEvaluator(ctx, t.Env.Session, scan, []plan.Expr{cond.Cond}, t.Node.Right.Columns())
		if err != nil {
			return nil, err
		}
		for row := range boxes {
			selection, err := evaluator.Select(ctx, window.row(row)...)
			if errors.Is(err, fault.ErrValue) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
			var positions grid.Ranges
			if hull, _ := selection.Hull(bounds); hull != nil {
				positions = hull[cond.Axis]
			}
			if room -= len(positions); room < 0 || !t.hold(int64(rangeBytes*(len(positions)+2))) {
				return nil, nil
			}
			boxes[row] = append(boxes[row], positions)
		}
	}
	return boxes, nil
}

// hold reserves memory for as long as the table lasts, if it can be spared.
func (t *table) hold(bytes int64) bool {
	if !t.Env.Memory.TryReserve(bytes) {
		return false
	}
	t.reserved.Add(bytes)
	return true
}

// findBoxes gives each row its box, or else has the join test the pairs.
func (t *table) findBoxes(ctx context.Context) (err error) {
	crop := t.Node.Crop
	if t.boxes, err = t.boxesOf(ctx, crop.Scan, crop.Conds); t.boxes == nil {
		operator, node := *t.Operator, *t.Node
		node.Crop, node.Cond, operator.Node, t.Operator = nil, crop.Whole, &node, &operator
	}
	return err
}

// selectByRanges returns the cells that are in some row's box.
func (t *table) selectByRanges(ctx context.Context, prune plan.Prune) (_ *grid.Selection, err error) {
	boxes, conds := t.boxes, prune.Ranges
	if t.rows > maxPointRows {
		return grid.Everything, nil
	}
	if crop := t.Node.Crop; crop != nil && crop.Scan == prune.Scan {
		conds = crop.Conds
	} else if slices.ContainsFunc(conds, func(cond plan.AxisCond) bool { return t.rows*prune.Scan.Dims[cond.Axis].Len > maxRangeWork }) {
		return grid.Everything, nil
	} else if boxes, err = t.boxesOf(ctx, prune.Scan, conds); boxes == nil {
		return grid.Everything, err
	}
	selections, sides := make([]*grid.Selection, len(boxes)), make([]*grid.Selection, len(conds))
	for row, box := range boxes {
		for i, positions := range box {
			sides[i] = grid.Along(conds[i].Axis, positions)
		}
		selections[row] = grid.Intersect(sides...)
	}
	return grid.Union(selections...), ctx.Err()
}
