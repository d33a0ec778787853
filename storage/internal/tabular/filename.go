package tabular

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// addFilename adds the hidden column that tells which file a row is from, unless the files have one of their own.
func addFilename(dataset *grid.Dataset, parts []*part.Part) {
	const name = "filename"
	if slices.ContainsFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == name }) {
		return
	}
	var names []string // of each block's file
	for _, one := range parts {
		names = append(names, slices.Repeat([]string{one.Name}, len(one.Rows))...)
	}
	like, text := dataset.Variables[0], types.Of(types.String)
	dataset.Variables = append(dataset.Variables, &grid.Variable{
		Name: name, Hidden: true, Type: text, Dims: like.Dims, Chunks: like.Chunks,
		Cells: &chunks.Known{Values: vec.From(text, names...), Chunks: like.Chunks},
	})
}
