package join

import (
	"context"
	"errors"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/scan"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// gridSide is a right side that stays where it is stored. The keys give a
// position on each of its axes, and each tile reads the cells at those.
type gridSide struct {
	*Operator
	scan *scan.Operator
	axes []axisMap
}

// axisMap maps the values of some keys to positions on one axis.
type axisMap struct {
	keys      []int      // among the join's
	index     *hashIndex // nil if no key is on the axis, which then has one selected position
	positions []int32    // by group; -1 for one with a NULL
}

// newGridSide returns nil if keys do not identify positions, as when coordinates repeat, or if an axis is too long to index.
func (o *Operator) newGridSide(ctx context.Context) (*gridSide, error) {
	node := o.Node.Right.(*plan.Scan)
	g := &gridSide{Operator: o, scan: o.Scans[node]}
	hull, _ := node.Selection.Hull(node.Bounds())
	if hull == nil {
		return nil, nil
	}
	for axis, selected := range hull {
		m, err := g.mapAxis(ctx, axis, selected)
		if m == nil {
			if errors.Is(err, fault.ErrValue) {
				err = nil
			}
			return nil, err
		}
		g.axes = append(g.axes, *m)
	}
	g.scan.Env.Meter.SetStrategy("looked up")
	for _, m := range g.axes {
		if err := g.pruneByAxis(ctx, m.keys, m.index); err != nil {
			return nil, err
		}
	}
	return g, g.fetchAhead(ctx)
}

// filteredGrid returns the rows of a grid that has to be built after all. Its own
// conditions, which a lookup tests on pairs, must come before keys that they may guard.
func (o *Operator) filteredGrid() pipe.Source {
	columns := o.Node.Right.Columns()
	own := plan.Conjuncts(o.Node.Cond)
	if other := slices.IndexFunc(own, func(cond plan.Expr) bool {
		return plan.IsVolatile(cond) || slices.ContainsFunc(plan.ColumnsOf(cond), func(c *plan.Column) bool { return !slices.Contains(columns, c) })
	}); other >= 0 {
		own = own[:other] // it may guard the rest
	}
	if len(own) == 0 {
		return o.Right
	}
	return pipe.Filter(o.Right, o.Env, plan.And(own...), columns)
}

func (g *gridSide) mapAxis(ctx context.Context, axis int, selected grid.Ranges) (*axisMap, error) {
	m := new(axisMap)
	var joinKeys []plan.JoinKey
	var exprs []plan.Expr
	for k, key := range g.Node.Keys {
		if key.Axis == axis {
			m.keys, joinKeys, exprs = append(m.keys, k), append(joinKeys, key), append(exprs, key.Right)
		}
	}
	if m.keys == nil {
		m.positions = []int32{int32(selected[0].Lo)}
		return m, nil
	}
	if !axes.Listable(g.Env.Memory, selected.Len()) {
		return nil, nil
	}
	values, err := axes.Along(ctx, g.Env.Session, g.scan.Node, exprs, axis, selected)
	if err != nil {
		return nil, err
	}
	groups := make([]int32, selected.Len())
	m.index = newHashIndex(joinKeys, g.Env.Off)
	m.index.insert(values, groups)
	m.positions = slices.Repeat([]int32{-1}, m.index.groups())
	for i, position := range grid.AppendPositions[int32](nil, selected) {
		if groups[i] < 0 {
			continue
		}
		if m.positions[groups[i]] >= 0 {
			return nil, nil
		}
		m.positions[groups[i]] = position
	}
	return m, g.Env.Memory.Reserve(m.index.table.Bytes()+4*int64(len(m.positions)), "the join")
}

// fetchAhead has the scan on the left fetch a remote grid's chunks for the partitions that wait for a worker.
func (g *gridSide) fetchAhead(ctx context.Context) error {
	whole := slices.IndexFunc(g.Node.Prunes, func(prune plan.Prune) bool { return !slices.Contains(prune.Keys, nil) })
	if whole < 0 || !g.scan.Node.Dataset.Remote {
		return nil
	}
	left := g.Node.Prunes[whole]
	evaluator, err := axes.NewEvaluator(ctx, g.Env.Session, left.Scan, left.Keys, nil)
	if err != nil {
		return err
	}
	cursors, found := g.newCursors(), make(grid.Box, len(g.axes))
	g.Scans[left.Scan].AlsoFetch(func(box grid.Box) []grid.Want {
		keys, err := evaluator.At(box)
		if err != nil {
			return nil // the join may never come to that value
		}
		for axis := range cursors {
			found[axis] = cursors[axis].move(keys)
		}
		return g.scan.Wants(found)
	})
	return nil
}
