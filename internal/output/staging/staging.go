// Package staging writes files and folders so that nothing is lost. Output grows
// under a temporary name beside its target, and takes the target's place only
// when it is whole.
package staging

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/chore"
)

// Target is where output goes, and what it may replace.
type Target struct {
	Path      string
	Overwrite bool
	// Partitioned is set for a folder of partitions, which may replace another.
	Partitioned bool
	// Sources are the files and folders that are read while the output is written.
	Sources []string
	// Confirm, if set, can refuse an output that is complete, before it takes its place.
	Confirm func() error
	// Fault, for tests, is called before each change that a Revision makes, which fails if it does.
	Fault  func() error
	Chores *chore.List
}

// WriteFile makes the target a file with what fill writes. A pipe or a terminal has
// nothing to lose, and is written to directly.
func (t Target) WriteFile(ctx context.Context, fill func(*os.File) error) error {
	open := func(path string, flags int) error {
		file, err := os.OpenFile(path, flags, 0o666)
		if err != nil {
			return err
		}
		return closeAfter(file, fill)
	}
	if info, err := os.Stat(t.Path); err == nil && info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) != 0 {
		return t.failure(t.confirmed(open(t.Path, os.O_WRONLY)))
	}
	return t.failure(t.stage(ctx, func(temp string) error { return open(temp, os.O_RDWR|os.O_CREATE|os.O_EXCL) }))
}

// WriteFolder makes the target a folder with what fill puts in the empty one that it is given.
func (t Target) WriteFolder(ctx context.Context, fill func(folder string) error) error {
	return t.failure(t.stage(ctx, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return fill(temp)
	}))
}

func (t Target) stage(ctx context.Context, create func(temp string) error) error {
	path, err := t.resolve()
	if err == nil {
		_, err = t.check(path)
	}
	if err != nil {
		return err
	}
	temp := temporaryName(path)
	// After an exchange, this is the old output.
	remove := func() { _ = os.RemoveAll(temp) }
	defer remove()
	if err := t.confirmed(create(temp)); err != nil {
		return err
	}
	// Much time may have passed.
	old, err := t.check(path)
	if err == nil && old != nil {
		if err = t.Chores.Await(func() error { return prepareToReplace(ctx, temp, old) }); err != nil {
			t.Chores.Then(remove) // Windows cannot remove a file that is still being flushed
		}
	}
	switch {
	case err != nil:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case old == nil:
		return renameNew(temp, path)
	case old.IsDir() || isFolder(temp):
		return exchange(temp, path)
	default:
		return os.Rename(temp, path)
	}
}

func (t Target) confirmed(err error) error {
	if err != nil || t.Confirm == nil {
		return err
	}
	return t.Confirm()
}

// temporaryName is hidden, and has no extension that a glob would match.
func temporaryName(path string) string {
	return filepath.Join(filepath.Dir(path), ".ravel-"+strings.ToLower(rand.Text()[:12])+".partial")
}

// prepareToReplace gives the new output the old one's permissions, and flushes it
// to disk: a crash soon after the rename must not leave neither.
func prepareToReplace(ctx context.Context, temp string, old fs.FileInfo) error {
	err := filepath.WalkDir(temp, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return closeAfter(file, (*os.File).Sync)
	})
	if err != nil || old.Mode()&fs.ModeSymlink != 0 || old.IsDir() != isFolder(temp) {
		return err
	}
	return os.Chmod(temp, old.Mode().Perm())
}

func closeAfter(file *os.File, use func(*os.File) error) (err error) {
	defer func() {
		if closeErr := file.Close(); err == nil {
			err = closeErr
		}
	}()
	return use(file)
}

// exchangeInSteps swaps two paths where the system cannot do so at once.
func exchangeInSteps(temp, path string) error {
	aside := temporaryName(path)
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	if err := os.Rename(temp, path); err != nil {
		if os.Rename(aside, path) != nil {
			return fault.New(fault.ErrIO, "cannot replace %s, whose old contents are now in %s: %w", path, aside, err)
		}
		return err
	}
	return os.Rename(aside, temp)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// failure words an error that comes straight from the system, in terms of the
// target rather than of a temporary name. It leaves any other alone.
func (t Target) failure(err error) error {
	switch err.(type) { //nolint:errorlint // one that is wrapped is worded already
	case *fs.PathError, *os.LinkError:
		kind := fault.ErrIO
		if errors.Is(err, fs.ErrPermission) {
			kind = fault.ErrPermission
		}
		return fault.New(kind, "cannot write %s: %w", t.Path, errors.Unwrap(err))
	default:
		return err
	}
}
