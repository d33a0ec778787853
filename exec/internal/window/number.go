package window

import (
	"encoding/binary"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// numberer gives each partition a number. It hashes only the dimensions that a
// tile's keys vary along, and nothing again for a tile with keys that it has seen.
type numberer struct {
	table *keys.Table
	// axes number each key's own values, which identifies a tile's keys in seen.
	axes      []*keys.Table
	seen      map[string][]int32
	seenBytes int64
	memory    *budget.Budget

	cols      []*vec.Vector
	expanders []vec.Expander
	ids       []int32
	identity  []byte
}

func newNumberer(keyTypes []types.Type, memory *budget.Budget, off shortcut.Set) *numberer {
	n := &numberer{table: keys.NewTable(keyTypes).Without(off), seen: map[string][]int32{}, memory: memory, expanders: make([]vec.Expander, len(keyTypes))}
	for k := range keyTypes {
		n.axes = append(n.axes, keys.NewTable(keyTypes[k:k+1]).Without(off))
	}
	return n
}

// number returns the partition of each cell along the dimensions that the keys vary along.
func (n *numberer) number(shape vec.Shape, cols []*vec.Vector) (ids []int32, dims vec.Dims, err error) {
	if len(cols) == 0 {
		return zeros(n.ids, 1), 0, nil
	}
	values := 0
	for _, col := range cols {
		dims, values = dims|col.Dims, values+col.Len()
	}
	cells := shape.Cells(dims)
	memorable := 2*values <= cells
	if memorable {
		if ids = n.seen[string(n.identify(shape, cols))]; ids != nil {
			return ids, dims, nil
		}
		n.seenBytes += int64(4*cells + len(n.identity) + vectorBytes)
	}
	if err := n.reserve(cells); err != nil {
		return nil, 0, err
	}
	n.cols, n.ids = n.cols[:0], vec.Resize(n.ids, cells)
	for k, col := range cols {
		n.cols = append(n.cols, n.expanders[k].Over(col, shape, dims))
	}
	ids = n.ids
	n.table.Insert(n.cols, cells, ids)
	if memorable {
		n.seen[string(n.identity)], n.ids = ids, nil
	}
	return ids, dims, nil
}

// identify returns bytes that are equal only for tiles whose keys are.
func (n *numberer) identify(shape vec.Shape, cols []*vec.Vector) []byte {
	n.identity = n.identity[:0]
	put := func(number int) { n.identity = binary.AppendUvarint(n.identity, uint64(number)) }
	for k, col := range cols {
		put(int(col.Dims))
		for d, extent := range shape {
			if col.Dims.Has(d) {
				put(extent)
			}
		}
		n.ids = vec.Resize(n.ids, col.Len())
		n.axes[k].Insert(cols[k:k+1], col.Len(), n.ids)
		for _, id := range n.ids {
			put(int(id))
		}
	}
	return n.identity
}

// reserve charges for what is held, and for so many more partitions.
func (n *numberer) reserve(more int) error {
	const counterBytes = 24
	most := n.table.Len() + more
	size := n.table.BytesFor(most) + int64(most)*counterBytes + n.seenBytes
	for _, axis := range n.axes {
		size += axis.Bytes()
	}
	return n.memory.Reserve(max(0, size-n.memory.Used()), who)
}
