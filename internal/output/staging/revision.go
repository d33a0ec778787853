package staging

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// workName is the folder, within the one that is revised, where a revision grows.
const workName = ".ravel-append"

// Revision changes a Zarr store in place. It adds or replaces chunks, in ways that do not show
// until its documents change, and then changes all the documents at once. There is one at a time.
type Revision struct {
	// Root is the outermost store, and Group the path of the target within it.
	Root, Group string

	target Target
	work   string
	lock   *os.File
	links  bool // the file system may have symbolic links

	mu     sync.Mutex
	staged map[string]string // the path that holds each key's new bytes
}

// Revise begins a revision of the target, once no other is under way. The caller closes it.
func (t Target) Revise(ctx context.Context) (_ *Revision, err error) {
	defer func() { err = t.failure(err) }()
	path, err := t.resolve()
	if err != nil {
		return nil, err
	}
	if !isZarrStore(path) {
		return nil, fault.New(fault.ErrNotFound, "there is no Zarr store at %s to append to; write its first rows without appending", t.Path)
	}
	r := &Revision{Root: path, target: t, links: runtime.GOOS != "windows", staged: map[string]string{}}
	// The groups above may hold copies of the target's metadata.
	for above := filepath.Dir(r.Root); above != r.Root && isZarrStore(above); above = filepath.Dir(above) {
		r.Root, r.Group = above, filepath.ToSlash(filepath.Join(filepath.Base(r.Root), r.Group))
	}
	r.work = filepath.Join(r.Root, workName)
	if r.lock, err = awaitLock(ctx, filepath.Join(r.work, lockName)); err != nil {
		return nil, err
	}
	if err := r.clear(); err != nil { // of what a killed process left
		_ = r.lock.Close()
		return nil, err
	}
	return r, nil
}

// WriteAt writes a part of the new bytes of a chunk's file. It is safe for concurrent use.
func (r *Revision) WriteAt(key string, data []byte, offset int64) error {
	r.mu.Lock()
	if r.staged[key] == "" {
		r.staged[key] = filepath.Join(r.work, "chunk"+strconv.Itoa(len(r.staged)))
	}
	path := r.staged[key]
	r.mu.Unlock()
	return r.target.failure(r.change(path, os.O_CREATE, func(file *os.File) error {
		_, err := file.WriteAt(data, offset)
		return err
	}))
}

// Document is the new text of a file of metadata.
type Document = struct {
	Key  string
	Text []byte
}

// Commit puts the chunks in their places, and then switches the documents. After an error, readers find the old rows.
func (r *Revision) Commit(ctx context.Context, documents []Document) (err error) {
	defer func() { err = r.target.failure(err) }()
	for _, d := range documents {
		folder := filepath.Dir(r.path(d.Key))
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && resolved != folder {
			return r.target.refuse(folder + " is a link to " + resolved + ", which another store may share")
		}
	}
	if err := r.target.confirmed(nil); err != nil {
		return err
	}
	if err := r.placeChunks(ctx); err != nil {
		return err
	}
	if err := r.draft(documents); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.switchOver(documents)
}

// placeChunks flushes each chunk before it takes the place of one that may hold old rows.
func (r *Revision) placeChunks(ctx context.Context) error {
	folders := map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(r.staged)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		path := r.path(key)
		if err := r.change(r.staged[key], 0, r.flush); err != nil {
			return err
		}
		err := r.steps(func() error { return os.MkdirAll(filepath.Dir(path), 0o777) }, func() error { return os.Rename(r.staged[key], path) })
		if err != nil {
			return err
		}
		for folder := filepath.Dir(path); len(folder) > len(r.Root); folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		r.flushFolder(folder)
	}
	return nil
}

// Close tidies up, and lets the next revision begin. If it fails, the store is whole all the same.
func (r *Revision) Close() error {
	err := r.clear()
	unlock(r.lock)
	_ = os.Remove(r.work) // the next revision may be in it already
	return r.target.failure(err)
}

// clear makes the store independent of the work folder, and then empties that.
func (r *Revision) clear() error {
	if err := r.settle(); err != nil {
		return err
	}
	entries, err := os.ReadDir(r.work)
	for _, entry := range entries {
		if err == nil && entry.Name() != lockName {
			err = r.steps(func() error { return os.RemoveAll(filepath.Join(r.work, entry.Name())) })
		}
	}
	return err
}

func (r *Revision) path(key string) string { return filepath.Join(r.Root, filepath.FromSlash(key)) }

// steps makes changes to the disk in turn. Every change goes through it, so that a test can fail each.
func (r *Revision) steps(changes ...func() error) error {
	for _, change := range changes {
		if r.target.Fault != nil {
			if err := r.target.Fault(); err != nil {
				return err
			}
		}
		if err := change(); err != nil {
			return err
		}
	}
	return nil
}

func (r *Revision) change(path string, flags int, use func(*os.File) error) error {
	return r.steps(func() error {
		file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o666)
		if err != nil {
			return err
		}
		return closeAfter(file, use)
	})
}

// flush is left out of tests of faults, which make thousands of revisions and cannot cut the power.
func (r *Revision) flush(file *os.File) error {
	if r.target.Fault != nil {
		return nil
	}
	return file.Sync()
}

// flushFolder keeps renames in order across a loss of power, on the systems that can.
func (r *Revision) flushFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = closeAfter(folder, r.flush)
	}
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
