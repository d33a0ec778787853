package source

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"io/fs"
	"sync"
)

// FS returns the store in a file system, under a name for messages.
func FS(fsys fs.FS, name string) Store {
	return &fsStore{fsys, name, &pool{capacity: defaultOpenFiles}}
}

type fsStore struct {
	fsys fs.FS
	name string
	pool *pool
}

func fsPath(key string) string { return cmp.Or(cleanKey(key), ".") }

func (s *fsStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	return &pooledFile{opener: s, pool: s.pool, path: fsPath(key), name: joinKey(s.name, key)}
}

func (s *fsStore) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	name := joinKey(s.name, folder)
	if info, err := fs.Stat(s.fsys, fsPath(folder)); err == nil && !info.IsDir() {
		return nil, notFound(name + "/")
	}
	found, err := fs.ReadDir(s.fsys, fsPath(folder))
	if err != nil {
		return nil, localError(name, err)
	}
	count(ctx, 0)
	return entriesOf(found, func(name string) (fs.FileInfo, error) {
		return fs.Stat(s.fsys, fsPath(joinKey(folder, name)))
	}), nil
}

func (s *fsStore) Name() string { return s.name }
func (s *fsStore) Remote() bool { return false }

func (s *fsStore) open(path string) (descriptor, identity, error) {
	// Where it is possible, look first: opening a FIFO would block.
	if statter, ok := s.fsys.(fs.StatFS); ok {
		if _, err := identify(statter.Stat(path)); err != nil {
			return nil, identity{}, err
		}
	}
	file, err := s.fsys.Open(path)
	if err != nil {
		return nil, identity{}, err
	}
	kept := false
	defer func() {
		if !kept {
			discard(file)
		}
	}()
	id, err := identify(file.Stat())
	if kept = err == nil; !kept {
		return nil, identity{}, err
	}
	if d, ok := file.(descriptor); ok {
		return d, id, nil
	}
	return &streamFile{fsys: s.fsys, path: path, file: file}, id, nil
}

func identify(info fs.FileInfo, err error) (identity, error) {
	if err != nil {
		return identity{}, err
	}
	return describe(info), checkRegular(info.Mode())
}

func describe(info fs.FileInfo) identity {
	id := identity{size: max(0, info.Size())}
	if !info.ModTime().IsZero() {
		id.modified = info.ModTime().UnixNano()
	}
	return id
}

// stat tells the versions of a file that has no date, as in a program's memory, by its start.
func (s *fsStore) stat(path string) (identity, error) {
	const sampled = 256 << 10
	info, err := fs.Stat(s.fsys, path)
	if err != nil {
		return identity{}, err
	}
	id := describe(info)
	if !id.undated() || !info.Mode().IsRegular() {
		return id, nil
	}
	file, err := s.fsys.Open(path)
	if err != nil {
		return id, err
	}
	defer discard(file)
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, io.LimitReader(file, min(id.size, sampled)))
	id.digest = sum.Sum32()
	return id, err
}

// streamFile reads by offset from an fs.File that has no ReadAt.
type streamFile struct {
	fsys     fs.FS
	path     string
	mu       sync.Mutex
	file     fs.File
	position int64
}

func (f *streamFile) ReadAt(dst []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.moveTo(offset); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(f.file, dst)
	f.position += int64(n)
	return n, err
}

func (f *streamFile) moveTo(offset int64) (err error) {
	if seeker, ok := f.file.(io.Seeker); ok {
		f.position, err = seeker.Seek(offset, io.SeekStart)
		return err
	}
	if offset < f.position {
		file, err := f.fsys.Open(f.path)
		if err != nil {
			return err
		}
		discard(f.file)
		f.file, f.position = file, 0
	}
	skipped, err := io.CopyN(io.Discard, f.file, offset-f.position)
	f.position += skipped
	return err
}

func (f *streamFile) Close() error { return f.file.Close() }
