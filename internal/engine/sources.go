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
	ctx, state := e.host.Begin(ctx, new(meter.Query), caller.Of(ctx).Knobs, caller.Of(ctx).MemoryLimit)
	defer state.Close()
	var recipe *grid.Recipe
	if fsys == nil {
		recipe = newRecipe(source, settings, renames)
	}
	live := e.opener.Follow(storage.Request{Location: source, FS: fsys, Settings: settings}, func(dataset *grid.Dataset) error {
		dataset.Recipe = recipe
		return renameTables(dataset, renames)
	})
	use, err := live.Use(ctx)
	if err != nil {
		return err
	}
	if err = checkRenames(ctx, state.Session, use.Dataset()); err == nil {
		err = e.AddDataset(name, use.Dataset())
	}
	if err != nil {
		live.Close()
	}
	return use.End(ctx, err)
}

// checkRenames opens a set whose tables are renamed, since only its files can tell whether it has them.
func checkRenames(ctx context.Context, session grid.Session, dataset *grid.Dataset) error {
	if len(dataset.Renames) == 0 {
		return nil
	}
	outline, err := dataset.Set.Open(ctx, session, grid.Need{})
	if err != nil {
		return err
	}
	return renameTables(outline, dataset.Renames)
}

func renameTables(dataset *grid.Dataset, renames map[string]string) error {
	if dataset.Set != nil {
		dataset.Renames = renames
		return nil
	}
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

// open opens quoted sources as one, once however often the statement names them.
func (x *execution) open(ctx context.Context, sources []string, options []ast.Option) (_ *grid.Dataset, err error) {
	source := sources[0]
	switch {
	case x.rules.NoPaths:
		return nil, fault.New(fault.ErrPermission, "SQL may not name paths in this session; SHOW TABLES lists what it can read")
	case !x.options.AllowPaths:
		return nil, fault.New(fault.ErrPermission, "SQL may not name paths here: register %s, or set Options.AllowPaths", storage.Redact(source))
	}
	settings := settingsOf(options)
	key := quotedKey(sources, settings)
	if x.uses[key] == nil {
		defer x.meter.Opening(storage.Redact(source))()
		use, err := x.opener.Quote(ctx, storage.Request{Location: source, More: sources[1:], Settings: settings})
		if err != nil {
			return nil, err
		}
		x.uses[key], x.paths = use, append(x.paths, use.Dataset().Paths...)
	}
	return x.uses[key].Dataset(), nil
}

func quotedKey(sources []string, settings map[string]string) string {
	return fmt.Sprintf("%q%q", sources, settings)
}

// latest returns a registered dataset as it is now, and the same however often the statement names it.
func (x *execution) latest(ctx context.Context, registered *grid.Dataset) (*grid.Dataset, error) {
	live := registered.Live
	if live == nil {
		return registered, nil
	}
	if x.uses[live] == nil {
		defer x.meter.Opening(registered.Source)()
		use, err := live.Use(ctx)
		if err != nil {
			return nil, err
		}
		x.uses[live] = use
	}
	return x.uses[live].Dataset(), nil
}

// confirm fails if a source has changed under what the statement has read so far.
func (x *execution) confirm() error {
	for _, use := range x.uses {
		if err := use.Confirm(x.ctx); err != nil {
			return err
		}
	}
	return nil
}

func settingsOf(options []ast.Option) map[string]string {
	settings := map[string]string{}
	for _, option := range options {
		settings[option.Name] = strings.Join(option.Values, ",")
	}
	return settings
}
