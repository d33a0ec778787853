// Package source reads bytes from folders, zip files, an fs.FS, web servers and
// object stores, behind one interface that every format shares.
//
// A missing key is a fault.ErrNotFound, and nothing else is: a timeout or a
// refusal never looks like absence. Reads are counted in meter.TrafficOf(ctx).
// Everything here is safe for concurrent use.
package source

import "context"

// Store is a tree of files. Keys are slash-separated and relative to its root;
// a key that would lead outside the root is an error.
type Store interface {
	// File refers to a key, without touching it: absence shows at the first read.
	File(key string) File
	// List returns what is directly in a folder ("" is the root), sorted by name.
	// A store that cannot list returns a fault.ErrUnsupported.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Name is the store's path or URL, with no credentials in it.
	Name() string
	// Remote reports whether reads have a latency worth hiding.
	Remote() bool
}

// Entry is a file or a folder in a listing.
type Entry struct {
	Name   string
	Folder bool

	link    bool   // a symbolic link, which ** in a glob does not descend into
	version string // of an object, if the listing tells
}

// File is a sequence of bytes.
type File interface {
	// ReadAt fills dst from an offset. A file that ends first is a fault.ErrCorrupt.
	ReadAt(ctx context.Context, dst []byte, offset int64) error
	// ReadAll returns the whole file, in buf if it fits. More than limit bytes is a fault.ErrLimit.
	ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error)
	// ReadHead returns the first n bytes, or all if there are fewer, and the file's size.
	ReadHead(ctx context.Context, n int64) (head []byte, size int64, err error)
	// ReadTail is ReadHead for the last n bytes.
	ReadTail(ctx context.Context, n int64) (tail []byte, size int64, err error)
	// Size returns the file's length.
	Size(ctx context.Context) (int64, error)
	// Release gives up the file's descriptor, if it holds one. A later read opens it
	// again. Files that are not released still hold a bounded number between them.
	Release()
	// Name is the file's path or URL, with no credentials in it.
	Name() string
	// Remote reports whether reads have a latency worth hiding.
	Remote() bool
}
