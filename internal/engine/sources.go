package engine

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/storage"
)

// Register opens a source, in fsys unless that is nil, and gives it a name.
func (e *Engine) Register(ctx context.Context, name, source string, fsys fs.FS, settings, renames map[string]string) error {
	if e.host.Life.Err() != nil {
		return errClosed
	}
	ctx, state := e.host.Begin(ctx, new(meter.Query), caller.Of(ctx).Knobs)
	defer state.Close()
	dataset, err := e.opener.OpenFor(ctx, state.Session, source, fsys, settings)
	if err == nil {
		err = renameTables(dataset, renames)
	}
	if err != nil {
		return err
	}
	if fsys == nil {
		dataset.Recipe = newRecipe(source, settings, renames)
	}
	return e.AddDataset(name, dataset)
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

// AddDataset gives a dataset a name, in place of whatever had it.
func (e *Engine) AddDataset(name string, dataset *grid.Dataset) error {
	if name == "" {
		return fault.New(fault.ErrQuery, "a source needs a name")
	}
	return e.names.change(func(names catalog.Namespace) error {
		forget(names, name)
		names.Datasets[name] = dataset
		return nil
	})
}

// Unregister forgets a source or a view.
func (e *Engine) Unregister(name string) {
	_ = e.names.change(func(names catalog.Namespace) error { // fails only once the engine is closed
		forget(names, name)
		return nil
	})
}

// open opens a quoted source, once however often the statement names it.
func (x *execution) open(ctx context.Context, source string, options []ast.Option) (_ *grid.Dataset, err error) {
	if !x.options.AllowPaths {
		return nil, fault.New(fault.ErrPermission, "SQL may not name paths here: register %s, or set Options.AllowPaths", storage.Redact(source))
	}
	settings := settingsOf(options)
	key := fmt.Sprintf("%q%q", source, settings)
	if x.opened[key] == nil {
		defer x.meter.Opening(storage.Redact(source))()
		dataset, err := x.opener.OpenFor(ctx, x.state.Session, source, nil, settings)
		if err != nil {
			return nil, err
		}
		x.opened[key], x.paths = dataset, append(x.paths, dataset.Paths...)
	}
	return x.opened[key], nil
}

func settingsOf(options []ast.Option) map[string]string {
	settings := map[string]string{}
	for _, option := range options {
		settings[option.Name] = strings.Join(option.Values, ",")
	}
	return settings
}
