package ravel

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/catalog"
)

// A SourceOption changes how a source is opened.
type SourceOption func(*sourceConfig)

type sourceConfig struct {
	fsys     fs.FS
	settings map[string]string
	renames  map[string]string
}

// WithFS takes the source as a path or a glob in a file system of the program's own.
func WithFS(fsys fs.FS) SourceOption {
	return func(c *sourceConfig) { c.fsys = fsys }
}

// WithSetting sets one of the options in docs/formats.md, docs/remote.md and
// docs/tables.md, as in WithSetting("decode_times", "false").
func WithSetting(name, value string) SourceOption {
	return func(c *sourceConfig) { c.settings[name] = value }
}

// WithTableName renames one of the dataset's tables, as in WithTableName("time_lat_lon", "surface").
func WithTableName(table, name string) SourceOption {
	return func(c *sourceConfig) { c.renames[table] = name }
}

// Register opens a source under a name, replacing whatever had that name. The
// source is a path, a glob or a URL, and may end in #group. Its format is
// recognised by content. Only metadata is read, and for a glob, the coordinates.
func (e *Engine) Register(ctx context.Context, name, source string, options ...SourceOption) (err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	config := sourceConfig{settings: map[string]string{}, renames: map[string]string{}}
	for _, option := range options {
		option(&config)
	}
	ctx, releaseAxes := budget.WithAxes(ctx, e.memory)
	defer releaseAxes()
	dataset, err := e.opener.Open(ctx, source, config.fsys, config.settings)
	if err == nil {
		err = renameTables(dataset, config.renames)
	}
	if err != nil {
		return err
	}
	if config.fsys == nil {
		dataset.Recipe = newRecipe(source, config.settings, config.renames)
	}
	return e.addDataset(name, dataset)
}

func renameTables(dataset *grid.Dataset, renames map[string]string) error {
	var before, after []string
	for _, table := range dataset.Tables {
		before = append(before, table.Name)
		if name, ok := renames[table.Name]; ok {
			table.Name = name
		}
		if table.Name == "" || slices.Contains(after, table.Name) {
			return fault.New(fault.ErrQuery, "cannot name a table of %s %q: names must differ and not be empty", dataset.Source, table.Name)
		}
		after = append(after, table.Name)
	}
	for table := range renames {
		if !slices.Contains(before, table) {
			return fault.New(fault.ErrQuery, "%s has no table %q%s", dataset.Source, table, suggest.HintOrList(table, "tables", before))
		}
	}
	return nil
}

func (e *Engine) addDataset(name string, dataset *grid.Dataset) error {
	if name == "" {
		return fault.New(fault.ErrQuery, "a source needs a name")
	}
	return e.changeNames(func(names *catalog.Scope) error {
		forget(names, name)
		names.Datasets[name] = dataset
		return nil
	})
}

// Unregister forgets a source or a view, if there is one of that name. Running queries go on.
func (e *Engine) Unregister(name string) {
	_ = e.changeNames(func(names *catalog.Scope) error { // fails only once the engine is closed
		forget(names, name)
		return nil
	})
}

func forget(names *catalog.Scope, name string) {
	if dataset := names.Datasets[name]; dataset != nil && dataset.Release != nil {
		dataset.Release()
	}
	delete(names.Datasets, name)
	delete(names.Views, name)
}

// changeNames edits a copy of the names, and keeps it unless the edit fails.
func (e *Engine) changeNames(edit func(*catalog.Scope) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.life.Err() != nil {
		return errClosed
	}
	names := catalog.Scope{Datasets: maps.Clone(e.names.Datasets), Views: maps.Clone(e.names.Views), Functions: maps.Clone(e.names.Functions)}
	if err := edit(&names); err != nil {
		return err
	}
	e.names = names
	return nil
}
