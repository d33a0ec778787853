package scan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// partitionCells is about a millisecond of work: enough to hide a partition's
	// overhead, and little enough that the workers finish together.
	partitionCells = 1 << 20
	// partitionBlocks bounds a partition of tiny chunks, whose cost is per chunk.
	partitionBlocks = 64
	// mostSharedCells bounds a compressed chunk that workers share, which takes a second copy of it.
	mostSharedCells = 1 << 26
)

// layout is how a scan goes through its variables' chunks: block by block,
// where a block is a chunk of the variables that agree with it.
type layout struct {
	edges []grid.Edges
	// split is set if a block is shared out in several partitions. Otherwise a partition has `coalesce` blocks.
	split    bool
	coalesce int
}

// blockEdges returns blocks whose chunks the cache can hold.
func (o *Operator) blockEdges() []grid.Edges {
	const widest = 8 // bytes of a cell
	return o.Node.BlockEdgesWithin(int64(float64(o.Env.Memory.Total())*float64(budget.Cache)) / widest)
}

func (o *Operator) newLayout() *layout {
	selection, threads, batchCells, variables := o.selection, o.Env.Threads, o.Env.BatchCells, o.Node.Variables()
	l := &layout{edges: o.blockEdges()}
	blocks, all := selection.Chunks(l.edges)
	count, cells := blocks.Count(all), plan.BlockCells(l.edges)
	seekable := !slices.ContainsFunc(variables, func(v *grid.Variable) bool { return !v.Seekable })
	tooFew := count < float64(threads) && cells > float64(8*batchCells) && (seekable || cells <= mostSharedCells)
	l.split = tooFew || seekable && cells > 2*partitionCells
	l.coalesce = max(1, int(min(partitionBlocks, partitionCells/cells, count/float64(4*threads))))
	return l
}

func (l *layout) accessTo(node *plan.Scan, v *grid.Variable) grid.Access {
	agrees := slices.EqualFunc(node.EdgesOf(v), l.edges, func(a, b grid.Edges) bool {
		return a.Count() == b.Count() && (a.Count() == 1 || a.Step == b.Step && slices.Equal(a.Starts, b.Starts))
	})
	switch {
	case !agrees || !slices.Equal(v.Dims, node.Dims):
		return grid.Revisited
	case l.split:
		return grid.Split
	default:
		return grid.Once
	}
}
