package zarr

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture returns a copy of a folder of stores.zip.
func fixture(folder string) fstest.MapFS {
	archive := must(zip.OpenReader("testdata/stores.zip"))
	defer func() { _ = archive.Close() }()
	files := fstest.MapFS{}
	for _, file := range archive.File {
		if name, ok := strings.CutPrefix(file.Name, folder); ok {
			files[name] = &fstest.MapFile{Data: must(fs.ReadFile(archive, file.Name))}
		}
	}
	return files
}

// storeOf makes a store from keys and their contents, in turn.
func storeOf(pairs ...string) source.Store {
	files := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		files[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return source.FS(files, "test.zarr")
}

func openGroup(store source.Store, options Options, path string) (*format.Group, error) {
	c, err := Open(context.Background(), store, options)
	if err != nil {
		return nil, err
	}
	return c.Group(context.Background(), path)
}

func openArray(store source.Store, path string) *format.Array {
	return must(openGroup(store, Options{}, path)).Arrays[0]
}

func names(group *format.Group) string {
	var all []string
	for _, array := range group.Arrays {
		all = append(all, array.Name)
	}
	return strings.Join(append(append(all, "/"), group.Groups...), " ")
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want %q with %q", err, kind, text)
	}
}

func product(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// readChunk returns a chunk's cells, with a NUL after each one of variable length.
func readChunk(ctx context.Context, array *format.Array, index []int) ([]string, error) {
	chunk, err := array.Chunks.Locate(ctx, index)
	stored := make([]byte, max(chunk.Length, 0))
	switch {
	case err != nil || chunk.Absent:
	case chunk.Length == format.WholeFile:
		stored, err = chunk.File.ReadAll(ctx, nil, 1<<30)
	default:
		err = chunk.File.ReadAt(ctx, stored, chunk.Offset)
	}
	n, size := product(array.ChunkShape), array.Element.Size
	if chunk.Absent || errors.Is(err, fault.ErrNotFound) {
		fill := string(array.Fill)
		if size == 0 || fill == "" {
			fill += strings.Repeat("\x00", max(size, 1))
		}
		return slices.Repeat([]string{fill}, n), nil
	}
	if err != nil {
		return nil, err
	}
	cursor, err := chunk.Decoder.Open(ctx, codec.Bytes(stored), nil)
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	if size == 0 {
		cells, err := cursor.Strings(0, n)
		for i := range cells {
			cells[i] += "\x00"
		}
		return cells, err
	}
	var cells []string
	data, err := cursor.Cells(0, n, make([]byte, n*size))
	for cell := range slices.Chunk(data, size) {
		cells = append(cells, string(cell))
	}
	return cells, err
}

// readArray joins all the cells in C order, finding each by itself.
func readArray(array *format.Array) ([]byte, error) {
	if array.Unsupported != nil {
		return nil, array.Unsupported
	}
	var all []byte
	chunks, index := map[int][]string{}, make([]int, len(array.Shape))
	for cell := range product(array.Shape) {
		rest, within, stride, id := cell, 0, 1, 0
		for dim, length := range slices.Backward(array.Shape) {
			index[dim] = rest % length / array.ChunkShape[dim]
			within += rest % length % array.ChunkShape[dim] * stride
			rest, stride, id = rest/length, stride*array.ChunkShape[dim], id*length+index[dim]
		}
		if chunks[id] == nil {
			var err error
			if chunks[id], err = readChunk(context.Background(), array, index); err != nil {
				return nil, err
			}
		}
		all = append(all, chunks[id][within]...)
	}
	return all, nil
}

// remoteStore stands in for a web server. It cannot list, and it records its reads.
type remoteStore struct {
	source.Store
	before  func(ctx context.Context, key string) error // may delay or fail a read
	forbids bool                                        // an absent key is refused

	mu           sync.Mutex
	reads, bytes int
}

func (s *remoteStore) Remote() bool { return true }

func (s *remoteStore) List(context.Context, string) ([]source.Entry, error) {
	return nil, fault.New(fault.ErrUnsupported, "cannot list")
}

func (s *remoteStore) File(key string) source.File { return &remoteFile{s.Store.File(key), s, key} }

type remoteFile struct {
	source.File
	store *remoteStore
	key   string
}

func (f *remoteFile) request(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	if f.store.before != nil {
		if err := f.store.before(ctx, f.key); err != nil {
			return nil, err
		}
	}
	data, err := read()
	f.store.mu.Lock()
	defer f.store.mu.Unlock()
	f.store.reads++
	f.store.bytes += len(data)
	if f.store.forbids && errors.Is(err, fault.ErrNotFound) {
		err = fault.New(fault.ErrPermission, "403 for %s", f.key)
	}
	return data, err
}

func (f *remoteFile) ReadAll(ctx context.Context, buf []byte, limit int64) ([]byte, error) {
	return f.request(ctx, func() ([]byte, error) { return f.File.ReadAll(ctx, buf, limit) })
}

func (f *remoteFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	_, err := f.request(ctx, func() ([]byte, error) { return dst, f.File.ReadAt(ctx, dst, offset) })
	return err
}

func (f *remoteFile) ReadTail(ctx context.Context, n int64) (tail []byte, size int64, err error) {
	tail, err = f.request(ctx, func() (data []byte, err error) {
		data, size, err = f.File.ReadTail(ctx, n)
		return data, err
	})
	return tail, size, err
}
