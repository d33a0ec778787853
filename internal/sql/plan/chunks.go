package plan

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// sharedBlockCells is the most that variables with different chunks may
// have decoded for one block, so that the workers' blocks fit in the cache.
const sharedBlockCells = 1 << 22

// BlockEdges returns the blocks in which a scan goes through its variables, of which it has
// some: the widest chunks along each dimension, so that each chunk is decoded about
// once, or if such a block is too large, the largest variable's chunks.
func (s *Scan) BlockEdges() []grid.Edges { return s.BlockEdgesWithin(sharedBlockCells) }

// BlockEdgesWithin is BlockEdges for a cache that may hold fewer cells for each block.
func (s *Scan) BlockEdgesWithin(cells int64) []grid.Edges {
	variables := s.Variables()
	largest := s.EdgesOf(slices.MaxFunc(variables, func(a, b *grid.Variable) int {
		if len(a.Dims) != len(b.Dims) {
			return len(a.Dims) - len(b.Dims)
		}
		return int(BlockCells(a.Chunks) - BlockCells(b.Chunks))
	}))
	widest := slices.Clone(largest)
	for _, v := range variables {
		for own, dim := range v.Dims {
			if d := slices.Index(s.Dims, dim); len(v.Dims) == len(s.Dims) && v.Chunks[own].Count() < widest[d].Count() {
				widest[d] = v.Chunks[own]
			}
		}
	}
	if BlockCells(widest)*float64(len(variables)) <= float64(min(cells, sharedBlockCells)) {
		return widest
	}
	return largest
}

// BlockCells returns the size of an average block, at least 1.
func BlockCells(edges []grid.Edges) float64 {
	cells := 1.0
	for _, e := range edges {
		cells *= max(1, float64(e.Len)/float64(max(1, e.Count())))
	}
	return cells
}
