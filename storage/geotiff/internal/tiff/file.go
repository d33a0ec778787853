// Package tiff reads the structure of TIFF and BigTIFF files, and finds and decodes the blocks of their images.
//
//	TIFF     | II or MM | 42 | offset of the first directory (4) |
//	BigTIFF  | II or MM | 43 | 8 | 0 | offset of the first directory (8) |
//
//	directory  | number of entries (2, or 8) | entries | offset of the next directory, or 0 |
//	entry      | tag (2) | type (2) | count (4, or 8) | the values if they fit, or else their offset |
package tiff

import (
	"context"
	"encoding/binary"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// pageCacheBytes is the room for the metadata of all of a source's files.
const pageCacheBytes = 32 << 20

type pageKey struct {
	file   *File
	number int64
}

// File is an open TIFF file. It is safe for concurrent use.
type File struct {
	// Directories are in file order, and there is at least one.
	Directories []*Directory

	source source.File
	size   int64
	order  binary.ByteOrder
	word   int64 // the bytes of an offset

	// Metadata is read in pages, so that the index of a large image costs only the part that a query needs.
	pageBytes int64
	pages     *cache.Space[pageKey, []byte]
	blocks    *blockCache
}

// Open reads a file's directories, but none of the values that they point to.
func Open(ctx context.Context, sample *format.Sample, owner *cache.Owner) (*File, error) {
	f := &File{
		source: sample.File, size: sample.Size, order: binary.LittleEndian, word: 4, pageBytes: format.HeadBytes(sample.File),
		pages:  cache.SpaceOf[pageKey, []byte](owner, cache.Room{Bytes: pageCacheBytes}),
		blocks: cache.SpaceOf[blockKey, []byte](owner, cache.Room{Bytes: blockCacheBytes}),
	}
	if sample.Starts("MM") {
		f.order = binary.BigEndian
	}
	if sample.Starts("II+\x00\x08\x00", "MM\x00+\x00\x08") {
		f.word = 8
	} else if !sample.Starts("II*\x00", "MM\x00*") {
		return nil, f.Damaged("it does not have the header of a TIFF file at offset 0")
	}
	if int64(len(sample.Head)) == min(f.pageBytes, f.size) {
		f.pages.Put(pageKey{f, 0}, sample.Head, int64(cap(sample.Head)))
	}
	first, err := f.read(ctx, f.word, f.word)
	if err != nil {
		return nil, err
	}
	if err := f.readDirectories(ctx, f.offset(first)); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) readDirectories(ctx context.Context, at int64) error {
	seen, entries := map[int64]bool{}, 0
	for at != 0 {
		if seen[at] {
			return f.Damaged("its directories run in a circle at offset %d", at)
		}
		if len(seen) == limits.TIFFImages || entries*entryMemory > limits.MetadataBytes {
			return fault.New(fault.ErrLimit, "%s is over the limit of %d images, or of %d bytes in their directories", f.Name(), limits.TIFFImages, limits.MetadataBytes)
		}
		seen[at] = true
		d, next, err := f.readDirectory(ctx, at)
		if err != nil {
			return err
		}
		f.Directories, entries, at = append(f.Directories, d), entries+len(d.entries), next
	}
	if f.Directories == nil {
		return f.Damaged("it has no image")
	}
	return ctx.Err()
}

// Name is the file's path or URL.
func (f *File) Name() string { return f.source.Name() }

// Big reports whether it is a BigTIFF.
func (f *File) Big() bool { return f.word == 8 }

// Release gives up the file's descriptor until the next read.
func (f *File) Release() { f.source.Release() }

// Damaged returns a fault.ErrCorrupt that names the file.
func (f *File) Damaged(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "%s is truncated or damaged: "+format, append([]any{f.Name()}, args...)...)
}

// holds checks that a range is in the file.
func (f *File) holds(offset, n int64) error {
	if offset < 0 || n < 0 || offset > f.size-n {
		return f.Damaged("it does not have %d bytes at offset %d", uint64(n), uint64(offset))
	}
	return nil
}

// read returns bytes of metadata, which must not be changed.
func (f *File) read(ctx context.Context, offset, n int64) (data []byte, err error) {
	if err := f.holds(offset, n); err != nil {
		return nil, err
	}
	if n > limits.MetadataBytes {
		return nil, fault.New(fault.ErrLimit, "%s has a tag of %d bytes, which is over the limit of %d", f.Name(), n, limits.MetadataBytes)
	}
	for end := offset + n; offset < end; {
		page, err := f.page(ctx, offset/f.pageBytes)
		if err != nil {
			return nil, err
		}
		part := page[offset%f.pageBytes:]
		if part = part[:min(int64(len(part)), end-offset)]; int64(len(part)) == n {
			return part, nil
		}
		data, offset = append(data, part...), offset+int64(len(part))
	}
	return data, nil
}

func (f *File) page(ctx context.Context, number int64) ([]byte, error) {
	return f.pages.Get(ctx, pageKey{f, number}, func(h *cache.Handle[[]byte]) error {
		start := number * f.pageBytes
		h.Value = make([]byte, min(f.pageBytes, f.size-start))
		h.Keep(int64(len(h.Value)))
		return f.source.ReadAt(ctx, h.Value, start)
	})
}

// unsigned decodes a number of 1, 2, 4 or 8 bytes.
func (f *File) unsigned(data []byte) uint64 {
	switch len(data) {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(f.order.Uint16(data))
	case 4:
		return uint64(f.order.Uint32(data))
	default:
		return f.order.Uint64(data)
	}
}

// offset is unsigned for an offset or a count. One that overflows is negative, which holds refuses.
func (f *File) offset(data []byte) int64 { return int64(f.unsigned(data)) }
