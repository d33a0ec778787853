package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Local returns the store in a folder on disk, with a pool of descriptors of
// its own. Symbolic links are followed.
func Local(dir string) Store {
	return &localStore{anchorOf(dir, ""), dir, &pool{capacity: defaultOpenFiles}}
}

type localStore struct {
	anchor, dir string
	pool        *pool
}

// anchorOf returns what makes a path absolute when put before it. Without that,
// a program that changed its working folder would find every chunk absent.
func anchorOf(path, dir string) string {
	if filepath.VolumeName(path) != "" || path != "" && os.IsPathSeparator(path[0]) {
		return ""
	}
	if dir != "" {
		return dir
	}
	return WorkingFolder()
}

// WorkingFolder returns the process's, with a final separator, or "" if it has none.
func WorkingFolder() string {
	working, err := os.Getwd()
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(working, string(filepath.Separator)) + string(filepath.Separator)
}

// path returns where a key is, and its name in messages.
func (s *localStore) path(key string) (path, name string) {
	name = joinKey(s.dir, key)
	return s.anchor + name, name
}

func (s *localStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	path, name := s.path(key)
	return &pooledFile{opener: disk{}, pool: s.pool, path: path, name: name}
}

func (s *localStore) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	dir, name := s.path(folder)
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, localError(name, err)
	}
	count(ctx, 0)
	return entriesOf(found, func(name string) (fs.FileInfo, error) { return os.Stat(joinKey(dir, name)) }), nil
}

func (s *localStore) Name() string { return s.dir }
func (s *localStore) Remote() bool { return false }

// entriesOf converts a folder's content, using stat to see where links lead.
func entriesOf(found []fs.DirEntry, stat func(name string) (fs.FileInfo, error)) []Entry {
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{Name: entry.Name(), Folder: entry.IsDir()}
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := stat(entry.Name())
			entries[i].Folder, entries[i].link = err == nil && target.IsDir(), true
		}
	}
	return entries
}

// disk opens files of the operating system.
type disk struct{}

func (disk) open(path string) (descriptor, identity, error) {
	d, id, err := openRegular(path)
	if err != nil && isAbsence(err) {
		err = explainAbsence(path, err)
	}
	return d, id, err
}

// explainAbsence tells a missing file from a link to content that was never
// fetched, as git-annex leaves them, which must not pass for an absent chunk.
func explainAbsence(path string, absence error) error {
	if target, err := os.Readlink(path); err == nil {
		return errors.New("it is a link to " + target + ", which is missing")
	}
	return absence
}

func isAbsence(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
