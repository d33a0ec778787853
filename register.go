package ravel

import (
	"context"
	"io/fs"

	"github.com/ravelsql/ravel/internal/base/fault"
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
// recognised by content. Only metadata is read. The files of a glob are opened by the queries that need them.
// Each statement sees the source as it is then, or fails if it changes meanwhile; see docs/changes.md.
func (e *Engine) Register(ctx context.Context, name, source string, options ...SourceOption) (err error) {
	defer publish(&err, "")
	defer fault.Contain(&err)
	config := sourceConfig{settings: map[string]string{}, renames: map[string]string{}}
	for _, option := range options {
		option(&config)
	}
	return e.core.Register(ctx, name, source, config.fsys, config.settings, config.renames)
}

// Unregister forgets a source or a view, if there is one of that name. Running queries go on.
func (e *Engine) Unregister(name string) { e.core.Unregister(name) }
