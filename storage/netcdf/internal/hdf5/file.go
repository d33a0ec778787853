// Package hdf5 reads the metadata of HDF5 files, and finds the bytes of their chunks.
//
// It follows the HDF5 File Format Specification, version 3.0, whose sections the
// comments cite. In their diagrams a number is a size in bytes, O is the size of an
// address and L that of a length. Numbers are little-endian.
//
// Nothing here opens another file, whatever a link or a layout says.
package hdf5

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Address is a position relative to the superblock.
type Address uint64

// undefined is the address of something that was never written.
const undefined Address = math.MaxUint64

const (
	signature      = "\x89HDF\r\n\x1a\n"
	firstUserBlock = 512
	// superblockBytes is enough for the fields that are read, in any version.
	superblockBytes = 80
)

// The room in the cache. A remote file has its own. The local files of a set share
// theirs, since their metadata is cheap to read again, and there may be thousands.
const (
	cachedBlocks    = 32
	cachedNodeBytes = 8 << 20
	cachedHeapBytes = 16 << 20

	localBlocks    = 128
	localNodeBytes = 2 << 20
)

// inFile is a key of a space that files can share.
type inFile[K comparable] struct {
	file *File
	key  K
}

// File is an open HDF5 file. It is safe for concurrent use.
type File struct {
	// Root is the address of the root group.
	Root Address

	source      source.File
	options     Options
	size, base  int64
	addressSize int
	lengthSize  int
	sharedHeaps []sharedHeap

	blocks      *cache.Space[inFile[int64], []byte]
	nodes       *cache.Space[inFile[nodeKey], []byte]
	collections *cache.Space[Address, *collection]
}

// Options say how to read a file.
type Options struct {
	// BlockSize is the unit in which metadata is read and cached.
	BlockSize int64
	// Cache keeps blocks, and the structures that are used often.
	Cache *cache.Owner
	// IgnoreChecksums lets a fuzzer reach the code behind them.
	IgnoreChecksums bool
}

// Open reads the superblock of a file of some size, given its first block.
// It returns nil and no error if the file is not HDF5.
func Open(ctx context.Context, src source.File, head []byte, size int64, options Options) (*File, error) {
	base, err := Find(ctx, src, head, size)
	if base < 0 {
		return nil, err
	}
	f := &File{
		source: src, options: options, size: size, base: base,
		collections: cache.NewSpace[Address, *collection](options.Cache, cache.Room{Bytes: cachedHeapBytes}),
	}
	if src.Remote() {
		f.blocks = cache.NewSpace[inFile[int64], []byte](options.Cache, cache.Room{Entries: cachedBlocks})
		f.nodes = cache.NewSpace[inFile[nodeKey], []byte](options.Cache, cache.Room{Bytes: cachedNodeBytes})
	} else {
		f.blocks = cache.SpaceOf[inFile[int64], []byte](options.Cache, cache.Room{Entries: localBlocks})
		f.nodes = cache.SpaceOf[inFile[nodeKey], []byte](options.Cache, cache.Room{Bytes: localNodeBytes})
	}
	if int64(len(head)) == min(size, options.BlockSize) {
		f.blocks.Put(inFile[int64]{f, 0}, head, int64(len(head)))
	}
	if err := f.Reader(ctx).superblock(); err != nil {
		return nil, err
	}
	return f, nil
}

// Find returns the offset of a file's superblock, or -1. A user block of 512, 1024, 2048... bytes may come first.
func Find(ctx context.Context, src source.File, head []byte, size int64) (int64, error) {
	var probe [len(signature)]byte
	for base := int64(0); base <= size-int64(len(probe)); base = max(firstUserBlock, 2*base) {
		if base+int64(len(probe)) <= int64(len(head)) {
			copy(probe[:], head[base:])
		} else if err := src.ReadAt(ctx, probe[:], base); err != nil {
			return -1, err
		}
		if bytes.Equal(probe[:], []byte(signature)) {
			return base, nil
		}
	}
	return -1, nil
}

// EmptyCaches frees what can be read again.
func (f *File) EmptyCaches() {
	f.blocks.Drop(func(k inFile[int64]) bool { return k.file == f }, 0)
	f.nodes.Drop(func(k inFile[nodeKey]) bool { return k.file == f }, 0)
	f.collections.Clear()
}

// superblock reads section II.A. Versions 0 and 1 are
//
//	signature 8 | version 1 | other versions 4 | O 1 | L 1 | tuning 9, or 13 in version 1
//	base O | free space O | end of file O | driver O | root's name L | root O
//
// and versions 2 and 3 are
//
//	signature 8 | version 1 | O 1 | L 1 | flags 1
//	base O | extension O | end of file O | root O | checksum 4
func (r *Reader) superblock() error {
	f := r.file
	s := r.read("superblock", 0, uint64(min(superblockBytes, f.size-f.base)))
	s.skip(len(signature))
	version := s.version(0, 3)
	if version < 2 {
		s.skip(4)
	}
	f.addressSize, f.lengthSize = s.int(1), s.int(1)
	for _, size := range [...]int{f.addressSize, f.lengthSize} {
		if size != 2 && size != 4 && size != 8 {
			s.unsupported("addresses or lengths of %d bytes", size)
		}
	}
	s.skip([...]int{9, 13, 1, 1}[version])
	base, extension, end := s.address(), s.address(), s.address()
	if version < 2 {
		if extension = undefined; s.address() != undefined {
			s.unsupported(splitFile)
		}
		s.length()
	}
	f.Root = s.address()
	if version >= 2 {
		s.checksum()
	}
	// The stored base is stale if a user block was added later, so only the difference counts.
	if end < base || uint64(end-base) > uint64(f.size-f.base) {
		s.corrupt("the file is truncated: it ends at offset %d instead of %d", f.size, uint64(end-base)+uint64(f.base))
	}
	if s.err != nil || extension == undefined {
		return s.err
	}
	return r.superblockExtension(extension)
}

const splitFile = "files that are split into several parts"

// superblockExtension reads section II.C: an object header with messages about the whole file.
func (r *Reader) superblockExtension(address Address) error {
	object, err := r.Object(address)
	if err != nil {
		return err
	}
	for _, m := range object.messages {
		body := r.body(&m)
		switch m.kind {
		case sharedTableMessage:
			r.sharedTable(&body)
		case driverMessage:
			body.unsupported(splitFile)
		case cacheImageMessage:
			body.unsupported("metadata cache images")
		}
		if body.err != nil {
			return body.err
		}
	}
	return nil
}

// holds reports whether a range is inside the file.
func (f *File) holds(address Address, size uint64) bool {
	room := uint64(f.size - f.base)
	return uint64(address) <= room && size <= room-uint64(address)
}

// errorAt makes an error that names the file, a structure and its offset.
func (f *File) errorAt(kind error, what string, address Address, problem string, args ...any) error {
	return fault.New(kind, "%s: HDF5 %s at offset %d: %s",
		f.source.Name(), what, uint64(f.base)+uint64(address), fmt.Sprintf(problem, args...))
}
