package engine

import (
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage"
)

// AddVariables gives a name to a dataset of the program's variables.
func (e *Engine) AddVariables(name string, variables []grid.Slice, attrs types.Attrs, renames map[string]string) error {
	var rename func(*grid.Dataset) error
	if len(renames) > 0 {
		rename = func(dataset *grid.Dataset) error { return renameTables(dataset, renames) }
	}
	dataset, err := storage.FromMemory(name, variables, attrs, rename)
	if err != nil {
		return err
	}
	return e.AddDataset(name, dataset)
}
