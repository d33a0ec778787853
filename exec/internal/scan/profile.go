package scan

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/stats"
)

// expect tells whoever follows the query's progress how many chunks survive.
func (o *Operator) expect() {
	if query := o.Env.Crew.Meter; query.ReportsProgress() {
		_, selected := o.Node.Chunks(o.selection)
		query.Expect(selected - o.expected)
		o.expected = selected
	}
}

// profile says how the scan was narrowed, once the query has ended.
func (o *Operator) profile() *stats.Scan {
	total, selected := o.Node.Chunks(o.selection)
	s := &stats.Scan{
		ChunksTotal: meter.Whole(total), ChunksPruned: meter.Whole(total - selected), RowsSkipped: o.Node.Skipped,
		Axes: make([]stats.Axis, len(o.Node.Dims)), Pushed: texts(o.Node.Pushed), NotPushed: texts(plan.Conjuncts(o.Residual)),
	}
	planned, _ := o.Node.Selection.Hull(o.Node.Bounds())
	final, _ := o.selection.Hull(o.Node.Bounds())
	for d, dim := range o.Node.Dims {
		axis := &s.Axes[d]
		if axis.Name, axis.Length = dim.Name, int64(dim.Len); planned != nil {
			axis.Planned = int64(planned[d].Len())
		}
		if final == nil {
			continue
		}
		axis.Selected = int64(final[d].Len())
		axis.Spanned = axis.Selected
		for _, v := range o.Node.Variables() {
			if len(v.Dims) == len(o.Node.Dims) {
				axis.Spanned = max(axis.Spanned, spanned(o.Node.EdgesOf(v)[d], final[d]))
			}
		}
	}
	return s
}

// spanned counts the positions in the chunks that hold some positions.
func spanned(edges grid.Edges, positions grid.Ranges) (n int64) {
	reached := 0
	for _, r := range positions {
		lo, hi := edges.Chunk(edges.Find(r.Lo)).Lo, edges.Chunk(edges.Find(r.Hi-1)).Hi
		n, reached = n+int64(hi-max(lo, reached)), hi
	}
	return n
}

func texts(exprs []plan.Expr) []string {
	all := make([]string, len(exprs))
	for i, e := range exprs {
		all[i] = plan.Text(e)
	}
	return all
}
