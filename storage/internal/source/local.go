package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Local returns the store in a folder on disk, with a pool of descriptors of
// its own. Symbolic links are followed.
func Local(dir string) Store { return &localStore{dir, &pool{capacity: defaultOpenFiles}} }

type localStore struct {
	dir  string
	pool *pool
}

func (s *localStore) path(key string) string { return joinKey(s.dir, filepath.FromSlash(key)) }

func (s *localStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	path := s.path(key)
	return &pooledFile{opener: disk{}, pool: s.pool, path: path, name: path}
}

func (s *localStore) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	dir := s.path(folder)
	if dir == "" {
		dir = "."
	}
	found, err := os.ReadDir(dir)
	if err != nil {
		return nil, localError(dir, err)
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
