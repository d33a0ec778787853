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

// pin writes down each repository's snapshot, so that a commit while the tasks run changes nothing.
// It comes after planning, which is when a set opens its members.
func pin(spec *task.Spec, sources map[string]*grid.Dataset) error {
	for key, dataset := range sources {
		switch ids := snapshotsOf(dataset); {
		case len(ids) > 1:
			return fault.New(fault.ErrUnsupported, "the query cannot be split into tasks: %s is several Icechunk repositories; name each by itself", dataset.Source)
		case len(ids) == 1:
			spec.Snapshots[key] = ids[0]
		}
	}
	return nil
}

func snapshotsOf(dataset *grid.Dataset) []string {
	if dataset.Snapshots == nil {
		return nil
	}
	return dataset.Snapshots()
}

// pinnedSource is sourceOfTask at a snapshot, unless that is "".
func (x *execution) pinnedSource(name string, recipe *grid.Recipe, own *grid.Dataset, snapshot string) (*grid.Dataset, error) {
	if snapshot == "" {
		return x.sourceOfTask(name, recipe, own)
	}
	registered := own != nil && reflect.DeepEqual(own.Recipe, recipe)
	if registered {
		latest, err := x.latest(x.ctx, own)
		if err != nil || slices.Contains(snapshotsOf(latest), snapshot) {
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
