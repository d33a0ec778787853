package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Target is the file that a reference names, and how it was then.
type Target struct {
	// Location is a URL, or a path. A relative one starts from the folder that holds the source.
	Location string
	// Own makes Location a key in the source itself.
	Own bool
	// ETag is the file's, unless it is "".
	ETag string
	// Written is the latest that the file may be dated, in seconds since 1970, unless it is 0.
	Written int64
}

// File returns a reference's file, without touching it. It is never absent: if it is missing, reads fail with a fault.ErrIO.
func (r *References) File(target Target) File { return &referredFile{references: r, target: target} }

type referredFile struct {
	references *References
	target     Target

	mu   sync.Mutex
	file File // once it has been allowed
}

func (f *referredFile) open(ctx context.Context) (file File, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		return f.file, nil
	}
	if f.target.Own {
		file = f.references.source.File(f.target.Location)
	} else if file, err = f.references.open(f.target.Location); err != nil {
		return nil, err
	}
	if w, ok := file.(watchable); ok {
		*w.watching() = watched{place: f.references.place, chunks: true}
	}
	switch file := file.(type) {
	case *remoteFile:
		file.recorded = f.target
	case *pooledFile:
		if err := file.checkRecord(ctx, f.target); err != nil {
			file.Release()
			return nil, err
		}
	}
	f.file = file
	return file, nil
}

// with reads from the file, and keeps its absence from passing for that of a chunk.
func (f *referredFile) with(ctx context.Context, read func(File) error) error {
	file, err := f.open(ctx)
	if err == nil {
		err = read(file)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return missingTarget(f.references.source, f.Name())
	}
	return err
}

func missingTarget(source Store, name string) error {
	return fault.New(fault.ErrIO, "%s refers to %s, which does not exist", source.Name(), name)
}

func (f *referredFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	return f.with(ctx, func(file File) error { return file.ReadAt(ctx, dst, offset) })
}

func (f *referredFile) ReadAll(ctx context.Context, buf []byte, limit int64) (data []byte, err error) {
	err = f.with(ctx, func(file File) (err error) {
		data, err = file.ReadAll(ctx, buf, limit)
		return err
	})
	return data, err
}

func (f *referredFile) Size(ctx context.Context) (size int64, err error) {
	err = f.with(ctx, func(file File) (err error) {
		size, err = file.Size(ctx)
		return err
	})
	return size, err
}

func (f *referredFile) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, head, n)
}

func (f *referredFile) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, tail, n)
}

// Release leaves a file that is being opened to the pool, since the cache calls it under its lock.
func (f *referredFile) Release() {
	if f.mu.TryLock() {
		defer f.mu.Unlock()
		if f.file != nil {
			f.file.Release()
		}
	}
}

func (f *referredFile) Name() string { return Redact(f.target.Location) }
func (f *referredFile) Remote() bool {
	return isRemoteURL(f.target.Location) || f.references.source.Remote()
}

// check fails unless a file's ETag and date, which are "" and 0 if not known, are as the reference has them.
func (t Target) check(etag string, written int64) error {
	switch name := Redact(t.Location); {
	case t.ETag != "" && etag == "", t.Written != 0 && written == 0:
		return fault.New(fault.ErrIO, "cannot tell whether %s has been replaced: its reference has an ETag or a date, but it comes with none", name)
	case t.ETag != "" && bareETag(t.ETag) != bareETag(etag), t.Written != 0 && written > t.Written:
		return fault.New(fault.ErrIO, "%s has been modified or replaced since the reference to it was written", name)
	}
	return nil
}

func bareETag(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }

func (f *remoteFile) checkRecord(response *http.Response) error {
	if f.recorded.ETag == "" && f.recorded.Written == 0 {
		return nil
	}
	return f.recorded.check(response.Header.Get("ETag"), secondsIn(response, "Last-Modified"))
}

// checkRecord takes a local file's ETag to be what Icechunk's object_store makes of it.
func (f *pooledFile) checkRecord(ctx context.Context, recorded Target) error {
	if recorded.ETag == "" && recorded.Written == 0 {
		return nil
	}
	if _, err := f.Size(ctx); err != nil {
		return err
	}
	id := f.slot.identity
	return recorded.check(fmt.Sprintf("%x-%x-%x", id.inode, id.modified/1e3, id.size), id.modified/1e9)
}

// Section returns a range of a file as a file.
func Section(file File, offset, length int64) File { return &section{file, offset, length} }

type section struct {
	File
	offset, length int64
}

func (s *section) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	if err := checkRange(s.Name(), offset, len(dst), s.length); err != nil {
		return err
	}
	return s.File.ReadAt(ctx, dst, s.offset+offset)
}

func (s *section) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	return readAll(ctx, s, buf, limit)
}

func (s *section) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, s, head, n)
}

func (s *section) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, s, tail, n)
}

func (s *section) Size(context.Context) (int64, error) { return s.length, nil }

// Document is Memory for bytes that have been counted once, as a part of another file.
func Document(name string, data []byte) File { return &document{memoryFile{name, data}} }

type document struct{ memoryFile }

func (d *document) ReadAll(_ context.Context, buf []byte, limit int64) ([]byte, error) {
	if int64(len(d.data)) > limit {
		return nil, tooLarge(d.name, limit)
	}
	return append(buf[:0], d.data...), nil
}

// Absent returns a file that does not exist.
func Absent(name string) File { return failedFile{name, notFound(name)} }
