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
func addFilename(dataset *grid.Dataset, set *part.Set) {
	const name = "filename"
	if !slices.ContainsFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == name }) {
		AddFileColumn(dataset, set, &grid.Variable{Name: name, Hidden: true, Type: types.Of(types.String)}, types.TextValue)
	}
}

// AddFileColumn gives the table of a set a column that has one value in each file.
func AddFileColumn(dataset *grid.Dataset, set *part.Set, v *grid.Variable, valueIn func(file string) types.Value) {
	like := dataset.Variables[0]
	values, block := vec.New(v.Type, like.Chunks[0].Count()), 0
	for _, one := range set.Parts {
		for value, end := valueIn(one.Name), block+len(one.Rows); block < end; block++ {
			values.Set(block, value)
		}
	}
	v.Role, v.Dims, v.Chunks, v.Cells = grid.Data, like.Dims, like.Chunks, &chunks.Known{Values: values, Chunks: like.Chunks}
	if dataset.Variables = append(dataset.Variables, v); !v.Hidden {
		dataset.Tables[0].Columns = append(dataset.Tables[0].Columns, v)
	}
}
