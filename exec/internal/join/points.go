package join

import (
	"cmp"
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// axisKey is a key that depends on one axis, with the positions that have each of its values.
type axisKey struct {
	axis      int
	codes     []int32
	positions []grid.Ranges // by code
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

// streamsFrom reports whether a node does no more than filter and project a scan.
func streamsFrom(n plan.Node, scan *plan.Scan) bool {
	switch n.(type) {
	case *plan.Filter, *plan.Project:
		return streamsFrom(*n.Inputs()[0], scan)
	default:
		return n == scan
	}
}

// shortGap is the most cells along the innermost axis that cost less to read than to step over.
const shortGap = 64

// selectAround is selectPoints, but gives each chunk the box around its points. It reads the same
// chunks, and spares the scan a mask that the join has no use for.
func selectAround(scan *plan.Scan, keys []axisKey, rows []int32) *grid.Selection {
	edges := make([]grid.Edges, len(keys)) // the finest that any variable has
	for _, v := range scan.Variables() {
		for k, key := range keys {
			if own := scan.EdgesOf(v)[key.axis]; own.Count() > edges[k].Count() {
				edges[k] = own
			}
		}
	}
	byChunk := map[string][]int32{}
	var chunk []byte
	for _, row := range rows {
		if slices.ContainsFunc(keys, func(key axisKey) bool { return key.codes[row] < 0 || key.positions[key.codes[row]] == nil }) {
			continue
		}
		chunk = chunk[:0]
		for k, key := range keys {
			for _, r := range key.positions[key.codes[row]] {
				chunk = scratch.AppendNumbers(chunk, edges[k].Find(r.Lo)+1, edges[k].Find(r.Hi-1)+1)
			}
			chunk = append(chunk, 0)
		}
		byChunk[string(chunk)] = append(byChunk[string(chunk)], row)
	}
	var boxes []*grid.Selection
	for _, rows := range byChunk {
		sides := make([]*grid.Selection, len(keys))
		for k, key := range keys {
			sides[k] = grid.Along(key.axis, key.around(rows, edges[k], key.axis == len(scan.Dims)-1))
		}
		boxes = append(boxes, grid.Intersect(sides...))
	}
	return grid.Union(boxes...)
}

// around returns the positions of some rows, and if bridging, the short gaps between them that are inside a chunk.
func (key axisKey) around(rows []int32, edges grid.Edges, bridging bool) (around grid.Ranges) {
	codes := pick(nil, key.codes, rows)
	slices.Sort(codes)
	var all []grid.Range
	for _, code := range slices.Compact(codes) {
		all = append(all, key.positions[code]...)
	}
	slices.SortFunc(all, func(a, b grid.Range) int { return cmp.Compare(a.Lo, b.Lo) })
	for _, r := range all {
		if last := len(around) - 1; bridging && last >= 0 && r.Lo-around[last].Hi <= shortGap && edges.Find(r.Lo) == edges.Find(around[last].Hi-1) {
			r.Lo = around[last].Lo
		}
		around = around.Add(r)
	}
	return around
}
