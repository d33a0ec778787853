package tabular

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// filenames is the grid.Blocks of the column that tells which file a row is from.
type filenames struct {
	names []string // of each block's file
	edges grid.Edges
}

// addFilename adds that column, hidden, unless the files have one of their own.
func addFilename(dataset *grid.Dataset, parts []*part.Part) {
	const name = "filename"
	if slices.ContainsFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == name }) {
		return
	}
	like := dataset.Variables[0]
	cells := &filenames{edges: like.Chunks[0]}
	for _, one := range parts {
		for range one.Rows {
			cells.names = append(cells.names, one.Name)
		}
	}
	dataset.Variables = append(dataset.Variables, &grid.Variable{
		Name: name, Hidden: true, Type: types.Of(types.String), Dims: like.Dims, Chunks: like.Chunks, Cells: cells,
	})
}

// ReadBlock implements grid.Blocks.
func (f *filenames) ReadBlock(_ context.Context, i int, dst *vec.Vector, _ *meter.Clock) error {
	dst.Fill(types.TextValue(f.names[i]), f.edges.Chunk(i).Len())
	return nil
}
