// Package scratch puts data aside in temporary files: blocks of bytes, and the one
// encoding of vectors and batches that goes in them. Only the process that wrote a file reads it.
package scratch

import (
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/tempfile"
)

// Disk is where a statement's files go, and who hears of them.
type Disk struct {
	Dir    string
	Chores *chore.List
	// Written counts the bytes that reach the files.
	Written *atomic.Int64
	// Fault is nil outside tests; see statement.Knobs.
	Fault func() error
}

// File is a temporary file of blocks. It is made at the first write, and is safe for concurrent use.
type File struct {
	disk Disk
	mu   sync.Mutex
	file *tempfile.File
	size int64
}

// Ref is where a block is. The zero Ref is the empty block.
type Ref struct{ At, Len int64 }

// NewFile returns an empty file, which the caller closes.
func NewFile(disk Disk) *File { return &File{disk: disk} }

// Put appends a block.
func (f *File) Put(block []byte) (Ref, error) {
	ref, err := f.allot(int64(len(block)))
	if err != nil {
		return Ref{}, failure("create", err)
	}
	return ref, f.WriteAt(block, ref.At)
}

// Allot appends a block of zeros, for WriteAt to fill.
func (f *File) Allot(n int64) (Ref, error) {
	ref, err := f.allot(n)
	if err != nil {
		return Ref{}, failure("create", err)
	}
	return ref, f.WriteAt([]byte{0}, ref.At+n-1)
}

// WriteAt fills a part of a block.
func (f *File) WriteAt(part []byte, at int64) error {
	err := f.disk.Chores.Err()
	if err != nil {
		return err
	}
	if f.disk.Fault != nil {
		err = f.disk.Fault()
	}
	if err == nil {
		_, err = f.file.WriteAt(part, at)
		f.disk.Written.Add(int64(len(part)))
	}
	return failure("write", err)
}

func (f *File) allot(n int64) (_ Ref, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		if f.file, err = tempfile.Create(f.disk.Dir); err != nil {
			return Ref{}, err
		}
	}
	f.size += n
	return Ref{f.size - n, n}, nil
}

// Write is Put for a file that is read from end to end.
func (f *File) Write(block []byte) (int, error) {
	ref, err := f.Put(block)
	return int(ref.Len), err
}

// Get returns a block, in buf if that is large enough.
func (f *File) Get(ref Ref, buf []byte) ([]byte, error) {
	buf = vec.Resize(buf, int(ref.Len))
	_, err := f.ReadAt(buf, ref.At)
	return buf, err
}

// ReadAt fills dst with bytes that have been written.
func (f *File) ReadAt(dst []byte, at int64) (int, error) {
	if err := f.disk.Chores.Err(); err != nil || len(dst) == 0 {
		return 0, err
	}
	n, err := f.file.ReadAt(dst, at)
	return n, failure("read", err)
}

// Size returns the bytes written.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

func (f *File) truncate(size int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if size < f.size && f.file.Truncate(size) == nil {
		f.size = size
	}
}

// Close removes the file. It may be called again.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil {
		f.file.Remove(f.disk.Chores)
	}
}

func failure(verb string, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.ErrIO, "cannot %s a temporary file for data beyond the memory limit: %w", verb, err)
}
