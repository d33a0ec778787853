package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// opener opens regular files by path: on disk, or in an fs.FS.
type opener interface {
	open(path string) (descriptor, identity, error)
	stat(path string) (identity, error)
}

// pooledFile is a file whose descriptor comes and goes with its place in a pool.
type pooledFile struct {
	watched
	opener     opener
	pool       *pool
	path, name string
	slot       slot
}

func (f *pooledFile) open(ctx context.Context) (_ descriptor, err error) {
	defer fault.Contain(&err)
	seen := f.pool.hasSeen(&f.slot)
	d, id, err := f.opener.open(f.path)
	if err != nil {
		switch err = localError(f.name, err); {
		case !errors.Is(err, fault.ErrNotFound):
			return nil, err
		case seen:
			return nil, Changed(f.name) // a file that vanished under a reader is not an absent key
		}
		return nil, cmp.Or(f.saw(ctx, absent), err)
	}
	if !seen {
		err = f.saw(ctx, id)
	}
	if err == nil && !f.pool.recognise(&f.slot, id) {
		err = Changed(f.name)
	}
	if err != nil {
		discard(d)
		return nil, err
	}
	return d, nil
}

func (f *pooledFile) borrow(ctx context.Context) (descriptor, error) {
	if d := f.pool.borrow(&f.slot); d != nil {
		return d, nil
	}
	d, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	return f.pool.adopt(&f.slot, d), nil
}

func (f *pooledFile) fill(ctx context.Context, d descriptor, dst []byte, offset int64) (err error) {
	defer fault.Contain(&err) // as an error, a panic in a program's own file closes what was opened
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := checkRange(f.name, offset, len(dst), f.slot.identity.size); err != nil || len(dst) == 0 {
		return err
	}
	n, err := d.ReadAt(dst, offset)
	count(ctx, n)
	f.touch()
	switch {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return truncated(f.name, offset, len(dst))
	}
	return fault.New(fault.ErrIO, "cannot read %s at offset %d: %w", f.name, offset, err)
}

func (f *pooledFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	d, err := f.borrow(ctx)
	if err != nil {
		return err
	}
	defer f.pool.giveBack(&f.slot)
	return f.fill(ctx, d, dst, offset)
}

// ReadAll leaves no descriptor in the pool: whoever has the whole file is done with it.
func (f *pooledFile) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	d, err := f.open(ctx)
	if err != nil {
		return nil, err
	}
	defer discard(d)
	if f.slot.identity.size > limit {
		return nil, tooLarge(f.name, limit)
	}
	buf = sized(buf, f.slot.identity.size)
	if err := f.fill(ctx, d, buf, 0); err != nil {
		return nil, err
	}
	return buf, nil
}

func (f *pooledFile) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, head, n)
}

func (f *pooledFile) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	return readEnd(ctx, f, tail, n)
}

func (f *pooledFile) Size(ctx context.Context) (int64, error) {
	if !f.pool.hasSeen(&f.slot) {
		if _, err := f.borrow(ctx); err != nil {
			return 0, err
		}
		f.pool.giveBack(&f.slot)
	}
	return f.slot.identity.size, nil
}

func (f *pooledFile) Release()     { f.pool.release(&f.slot) }
func (f *pooledFile) Name() string { return f.name }
func (f *pooledFile) Remote() bool { return false }

// localError classifies a failure to open or list.
func localError(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	switch {
	case isAbsence(err):
		return notFound(name)
	case errors.Is(err, fs.ErrPermission):
		return fault.New(fault.ErrPermission, "cannot open %s: %w", name, err)
	}
	return fault.New(fault.ErrIO, "cannot open %s: %w", name, err)
}

// checkRegular refuses what cannot be read by offset, and might block for ever.
func checkRegular(mode fs.FileMode) error {
	switch {
	case mode.IsRegular():
		return nil
	case mode.IsDir():
		return errors.New("it is a folder, not a file")
	}
	return errors.New("it is a pipe, a socket or a device, not a regular file")
}
