package rules

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// topPositions narrows a scan to the positions that can be among the first rows in an order by its axes.
func topPositions(p *pass, n plan.Node) plan.Node {
	sort, ok := n.(*plan.Sort)
	if !ok || sort.Keep == plan.NoLimit || !isProjectedScan(sort.Input) {
		return n
	}
	for _, key := range sort.Keys {
		from, ok := trace(sort.Input, key.Expr, nil)
		if !ok || !p.keepBest(from, key, sort.Keep) {
			break
		}
	}
	return n
}

// isProjectedScan reports whether a node has a row for each selected cell of a scan.
func isProjectedScan(n plan.Node) bool {
	if project, ok := n.(*plan.Project); ok {
		return isProjectedScan(project.Input)
	}
	_, ok := n.(*plan.Scan)
	return ok
}

// keepBest leaves enough positions for so many rows, and reports whether they all tie, so that the next key decides.
func (p *pass) keepBest(from origin, key plan.SortKey, rows int64) (tied bool) {
	scan := from.scan
	axis, single := singleAxis(scan, from.expr)
	hull, filled := scan.Selection.Hull(scan.Bounds())
	if !single || hull == nil || from.expr.ResultType().Layout() == types.AsString || !axes.Listable(p.state.Memory, hull[axis].Len()/4) {
		return false
	}
	positions, wanted := hull[axis], float64(rows)
	if filled {
		wanted = math.Ceil(wanted / (hull.Size() / float64(positions.Len())))
	}
	if wanted > float64(positions.Len()) {
		return false
	}
	values, err := axes.Along(p.ctx, p.state.Session, scan, []plan.Expr{from.expr}, axis, positions)
	if err != nil {
		p.failUnlessValue(err)
		return false
	}
	ranks := ranksOf(values[0], key)
	sorted := slices.Clone(ranks)
	slices.Sort(sorted)
	worst := sorted[int(wanted)-1]
	var best grid.Ranges
	for _, r := range positions {
		for position := r.Lo; position < r.Hi; position, ranks = position+1, ranks[1:] {
			if ranks[0] <= worst {
				best = best.Add(grid.Range{Lo: position, Hi: position + 1})
			}
		}
	}
	scan.Selection = grid.Intersect(scan.Selection, grid.Along(axis, best))
	return worst == sorted[0] && worst != math.MinInt64 && worst != math.MaxInt64 // a NULL may tie with the extreme
}

// ranksOf returns integers that never fall where a key's order rises.
func ranksOf(values *vec.Vector, key plan.SortKey) []int64 {
	ranks := make([]int64, values.Len())
	for i := range ranks {
		value := values.Value(i)
		switch rank := &ranks[i]; {
		case value.Null && key.NullsFirst:
			*rank = math.MinInt64
			continue
		case value.Null:
			*rank = math.MaxInt64
			continue
		case value.Type.IsFloat():
			*rank = int64(math.Float64bits(math.Abs(value.Float)))
			if value.Float < 0 {
				*rank = -*rank
			}
		case value.Type.Kind == types.Uint64:
			*rank = value.Int ^ math.MinInt64
		default:
			*rank = value.Int
		}
		if key.Desc {
			ranks[i] = ^ranks[i]
		}
	}
	return ranks
}
