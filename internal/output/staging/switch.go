package staging

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Each array has its own document, and no system renames several files at once. So the work folder holds
//
//	keys      the documents' keys, with a NUL between them
//	old/N     the Nth document as it was
//	new/N     and as it will be
//	current   a link to old
//
// Each document is replaced with a link to current/N, which changes nothing for a reader. One rename
// then points current at new, and the links are made files again. The store is whole after every step.
//
// Where there are no links, new is renamed to current, and the documents are replaced in order,
// with the consolidated ones last. The next revision finishes whatever a process leaves undone.
const (
	keysName    = "keys"
	oldName     = "old"
	newName     = "new"
	currentName = "current"
	nextName    = "next" // what is about to be renamed
)

func (r *Revision) version(name string, n int) string {
	return filepath.Join(r.work, name, strconv.Itoa(n))
}

// draft writes both versions of the documents, and last their keys.
func (r *Revision) draft(documents []Document) error {
	keys := make([]string, len(documents))
	for n, d := range documents {
		keys[n] = d.Key
		old, err := os.ReadFile(r.path(d.Key))
		if err != nil {
			return err
		}
		for name, text := range map[string][]byte{oldName: old, newName: d.Text} {
			if err := r.steps(func() error { return os.MkdirAll(filepath.Join(r.work, name), 0o777) }); err != nil {
				return err
			}
			if err := r.install(r.version(name, n), text, r.path(d.Key)); err != nil {
				return err
			}
		}
	}
	return r.install(filepath.Join(r.work, keysName), []byte(strings.Join(keys, "\x00")), "")
}

// install replaces a file whole, with one that has the permissions of a model if that exists.
func (r *Revision) install(path string, text []byte, model string) error {
	return r.replace(path, func(next string) error {
		return r.change(next, os.O_CREATE|os.O_EXCL, func(file *os.File) error {
			if info, err := os.Stat(model); err == nil {
				_ = file.Chmod(info.Mode().Perm()) // not every file system has permissions
			}
			if _, err := file.Write(text); err != nil {
				return err
			}
			return r.flush(file)
		})
	})
}

// link replaces a file with a link. It is relative, so that the store can be moved.
func (r *Revision) link(path, to string) error {
	relative, err := filepath.Rel(filepath.Dir(path), to)
	if err != nil {
		return err
	}
	return r.replace(path, func(next string) error { return r.steps(func() error { return os.Symlink(relative, next) }) })
}

func (r *Revision) replace(path string, create func(next string) error) error {
	next := filepath.Join(r.work, nextName)
	if err := ignoreAbsence(os.Remove(next)); err != nil {
		return err
	}
	if err := create(next); err != nil {
		return err
	}
	defer r.flushFolder(filepath.Dir(path))
	return r.steps(func() error { return os.Rename(next, path) })
}

func (r *Revision) switchOver(documents []Document) (err error) {
	current := filepath.Join(r.work, currentName)
	if r.links {
		err = r.link(current, filepath.Join(r.work, oldName))
	}
	if !r.links || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, fs.ErrPermission) {
		return r.switchInSteps(current)
	}
	for n := 0; err == nil && n < len(documents); n++ {
		err = r.link(r.path(documents[n].Key), r.version(currentName, n))
	}
	if err != nil {
		return err
	}
	return r.link(current, filepath.Join(r.work, newName))
}

func (r *Revision) switchInSteps(current string) error {
	if err := r.steps(func() error { return os.Rename(filepath.Join(r.work, newName), current) }); err != nil {
		return err
	}
	r.flushFolder(r.work)
	if err := r.settle(); err != nil {
		return fault.New(fault.ErrIO, "the new rows are in %s, but not all its metadata shows them yet; the next append will finish that: %w", r.target.Path, err)
	}
	return nil
}

// settle makes each document a file of the current version. It leaves alone one that another program has replaced since.
func (r *Revision) settle() error {
	keys, err := os.ReadFile(filepath.Join(r.work, keysName))
	if err != nil {
		return ignoreAbsence(err)
	}
	for n, key := range strings.Split(string(keys), "\x00") {
		if !filepath.IsLocal(key) || !r.awaitsSwitch(r.path(key), n) {
			continue
		}
		text, err := os.ReadFile(r.version(currentName, n))
		if err != nil {
			return err
		}
		if err := r.install(r.path(key), text, r.path(key)); err != nil {
			return err
		}
	}
	return r.steps(func() error { return os.Remove(filepath.Join(r.work, keysName)) })
}

func (r *Revision) awaitsSwitch(path string, n int) bool {
	if current, err := os.Lstat(filepath.Join(r.work, currentName)); err != nil || !current.IsDir() {
		to, _ := os.Readlink(path)
		return filepath.Join(filepath.Dir(path), to) == r.version(currentName, n)
	}
	text, err := os.ReadFile(path)
	old, _ := os.ReadFile(r.version(oldName, n))
	return err == nil && bytes.Equal(text, old)
}
