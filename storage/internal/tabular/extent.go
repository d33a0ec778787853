package tabular

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// extent is a part's extent of a block, in the type of the whole column.
func (c *column) extent(i int) grid.Extent {
	from, index := c.parts[c.blocks[i].part], c.indexes[c.blocks[i].part]
	own := from.Columns[index].Type
	if own.Kind == types.Null {
		return grid.Extent{OnlyNulls: true}
	}
	extent := from.Extent(c.blocks[i].number, index)
	if ends := extent.Ends; ends != nil && own.Layout() == c.Type.Layout() {
		ends.Type = c.Type
	} else if ends != nil {
		extent.Ends = new(vec.Vector)
		chunks.Widen(extent.Ends, ends, types.Of(types.Float64))
	}
	return extent
}
