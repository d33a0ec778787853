package source

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// zipTailBytes covers the end record with the longest comment, and the whole
// directory of a small archive.
const zipTailBytes = 128 << 10

// Unzip returns the store in a zip archive. If all of the archive is in one
// folder, that folder is the root. Of entries with one name the last counts,
// since zarr-python overwrites a key by appending it again.
func (l Location) Unzip(ctx context.Context) (Store, error) {
	file := l.File
	tail, size, err := file.ReadTail(ctx, zipTailBytes)
	if err != nil {
		return nil, err
	}
	directory := &zipDirectory{file: file, start: size - int64(len(tail)), tail: tail}
	directory.fetch = func(dst []byte, offset int64) error { return file.ReadAt(ctx, dst, offset) }
	archive, err := zip.NewReader(directory, size)
	if directory.err != nil {
		return nil, directory.err
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fault.New(fault.ErrCorrupt, "%s is truncated or is not a zip file: %w", file.Name(), err)
	}
	*directory = zipDirectory{}
	store := &zipStore{archive: file, size: size, inflated: l.copies, identity: new(byte)}
	store.index(archive.File)
	return store, nil
}

type zipStore struct {
	archive  File
	size     int64
	entries  []*zipEntry // sorted by key
	inflated *wholeCache
	identity *byte // stands for the store in that cache, which outlives it
}

func (s *zipStore) index(headers []*zip.File) {
	for _, header := range slices.Backward(headers) {
		name := strings.ReplaceAll(header.Name, `\`, "/")
		if contained(name) && cleanKey(name) != "" && !strings.HasSuffix(name, "/") && !isFinderLitter(name) {
			s.entries = append(s.entries, &zipEntry{store: s, key: cleanKey(name), header: header})
		}
	}
	slices.SortStableFunc(s.entries, func(a, b *zipEntry) int { return strings.Compare(a.key, b.key) })
	s.entries = slices.CompactFunc(s.entries, func(a, b *zipEntry) bool { return a.key == b.key })
	for len(s.entries) > 0 {
		top, _, nested := strings.Cut(s.entries[0].key, "/")
		if !nested || !strings.HasPrefix(s.entries[len(s.entries)-1].key, top+"/") {
			break
		}
		for _, entry := range s.entries {
			entry.key = entry.key[len(top)+1:]
		}
	}
}

// isFinderLitter recognises what macOS adds beside the folder that it compresses.
func isFinderLitter(name string) bool {
	return strings.HasPrefix(name, "__MACOSX/") || name == ".DS_Store"
}

func (s *zipStore) search(key string) (int, bool) {
	return slices.BinarySearchFunc(s.entries, key, func(e *zipEntry, key string) int { return cmp.Compare(e.key, key) })
}

func (s *zipStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	if i, found := s.search(cleanKey(key)); found {
		return s.entries[i]
	}
	name := joinKey(s.Name(), key)
	return failedFile{name, notFound(name)}
}

func (s *zipStore) List(_ context.Context, folder string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	prefix := folderPrefix(cleanKey(folder))
	var entries []Entry
	for i, _ := s.search(prefix); i < len(s.entries) && strings.HasPrefix(s.entries[i].key, prefix); {
		name, _, nested := strings.Cut(s.entries[i].key[len(prefix):], "/")
		entries = append(entries, Entry{Name: name, Folder: nested})
		if i++; nested {
			i, _ = s.search(prefix + name + string('/'+1)) // past all that is in the folder
		}
	}
	if len(entries) == 0 && prefix != "" {
		return nil, notFound(joinKey(s.Name(), prefix))
	}
	return sortEntries(entries), nil
}

func (s *zipStore) Name() string { return s.archive.Name() }
func (s *zipStore) Remote() bool { return s.archive.Remote() }

// zipDirectory is the archive as package zip sees it. That package reads the
// directory in small pieces and without a context, so it is given the file's
// tail from memory, extended by one read if the directory starts earlier.
//
// Once emptied, it answers every read with a headerOffset. That is how we learn
// where an entry's local header is, which package zip does not export.
type zipDirectory struct {
	file  File
	fetch func(dst []byte, offset int64) error
	start int64
	tail  []byte
	err   error
}

type headerOffset int64

func (headerOffset) Error() string { return "the zip directory is closed" }

func (d *zipDirectory) ReadAt(dst []byte, offset int64) (int, error) {
	if d.file == nil {
		return 0, headerOffset(offset)
	}
	if offset < 0 || offset > d.start+int64(len(d.tail)-len(dst)) {
		return 0, zip.ErrFormat
	}
	if missing := d.start - offset; missing > 0 && d.err == nil {
		d.err = d.extend(missing)
	}
	if d.err != nil {
		return 0, d.err
	}
	return copy(dst, d.tail[offset-d.start:]), nil
}

func (d *zipDirectory) extend(missing int64) error {
	if missing > limits.MetadataBytes-int64(len(d.tail)) {
		return tooLarge("the zip directory of "+d.file.Name(), limits.MetadataBytes)
	}
	longer := make([]byte, missing+int64(len(d.tail)))
	copy(longer[missing:], d.tail)
	d.start, d.tail = d.start-missing, longer
	return d.fetch(longer[:missing], d.start)
}
