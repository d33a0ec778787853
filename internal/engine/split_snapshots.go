package engine

import (
	"reflect"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/engine/task"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/storage"
)

// pin writes down a repository's snapshot, so that a commit while the tasks run changes nothing.
func pin(spec *task.Spec, key string, dataset *grid.Dataset) error {
	if len(dataset.Snapshots) > 1 {
		return fault.New(fault.ErrUnsupported, "the query cannot be split into tasks: %s is several Icechunk repositories; name each by itself", dataset.Source)
	}
	for _, id := range dataset.Snapshots {
		spec.Snapshots[key] = id
	}
	return nil
}

// pinnedSource is sourceOfTask at a snapshot, unless that is "".
func (x *execution) pinnedSource(name string, recipe *grid.Recipe, own *grid.Dataset, snapshot string) (*grid.Dataset, error) {
	if snapshot == "" {
		return x.sourceOfTask(name, recipe, own)
	}
	registered := own != nil && reflect.DeepEqual(own.Recipe, recipe)
	if registered {
		latest, err := x.latest(x.ctx, own)
		if err != nil || slices.Contains(latest.Snapshots, snapshot) {
			return latest, err
		}
		if recipe == nil {
			return nil, x.otherMetadata()
		}
	}
	if recipe != nil {
		recipe = new(*recipe)
		recipe.Settings = storage.AtSnapshot(recipe.Settings, snapshot)
	}
	if registered { // so the program has allowed its path
		return x.reopen(recipe)
	}
	return x.sourceOfTask(name, recipe, nil)
}

// pinnedOptions returns those of a quoted source at a snapshot, unless that is "".
func pinnedOptions(options []ast.Option, snapshot string) (pinned []ast.Option) {
	if snapshot == "" {
		return options
	}
	for name, value := range storage.AtSnapshot(settingsOf(options), snapshot) {
		pinned = append(pinned, ast.Option{Name: name, Values: []string{value}})
	}
	return pinned
}
