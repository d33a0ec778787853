package source

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func mapFS(files map[string][]byte) fstest.MapFS {
	fsys := fstest.MapFS{}
	for key, data := range files {
		fsys[key] = &fstest.MapFile{Data: data}
	}
	return fsys
}

// streamFS has files that can only be read in order.
type streamFS struct{ fstest.MapFS }

func (s streamFS) Open(name string) (fs.File, error) {
	file, err := s.MapFS.Open(name)
	return struct{ fs.File }{file}, err
}

func TestLocalStores(t *testing.T) {
	t.Run("disk", func(t *testing.T) { checkStore(t, resolve(t, writeTree(t, tree()), Options{}).Store, true) })
	t.Run("fs", func(t *testing.T) { checkStore(t, FS(mapFS(tree()), "fs"), true) })
	t.Run("streams", func(t *testing.T) { checkStore(t, FS(streamFS{mapFS(tree())}, "fs"), true) })
	t.Run("memory", func(t *testing.T) { checkFile(t, func() File { return Memory("m", noise(5000)) }, noise(5000)) })
}

func TestFilesThatChange(t *testing.T) {
	dir := writeTree(t, map[string][]byte{"shrinks": noise(100), "replaced": noise(100), "removed": noise(100)})
	store, buf := resolve(t, dir, Options{}).Store, make([]byte, 10)
	for name, change := range map[string]func(string) error{
		"replaced": func(path string) error { return os.WriteFile(path, noise(101), 0o600) },
		"removed":  os.Remove,
	} {
		file := store.File(name)
		check(t, file.ReadAt(t.Context(), buf, 0))
		file.Release()
		check(t, change(filepath.Join(dir, name)))
		wantError(t, file.ReadAt(t.Context(), buf, 0), fault.ErrIO, name, "changed")
	}
	file := store.File("shrinks")
	check(t, file.ReadAt(t.Context(), buf, 0))
	check(t, os.Truncate(filepath.Join(dir, "shrinks"), 55))
	wantError(t, file.ReadAt(t.Context(), buf, 50), fault.ErrCorrupt, "shrinks", "offset 50")
}

func TestEvictionSparesReads(t *testing.T) {
	files := map[string][]byte{}
	for i := range 20 {
		files[fmt.Sprint(i)] = []byte{byte(i)}
	}
	resolver := newResolver(t, Config{OpenFiles: 2})
	store := resolveWith(t, resolver, writeTree(t, files), Options{}).Store
	var readers sync.WaitGroup
	for i := range len(files) {
		file := store.File(fmt.Sprint(i))
		for range 3 {
			readers.Go(func() {
				for round := range 100 {
					var got [1]byte
					if err := file.ReadAt(t.Context(), got[:], 0); err != nil || got[0] != byte(i) {
						t.Errorf("file %d: got %d, %v", i, got[0], err)
					}
					if round%7 == 0 {
						file.Release()
					}
				}
			})
		}
	}
	readers.Wait()
	if open := resolver.pool.recent.Len(); open > 2 {
		t.Errorf("%d descriptors are open", open)
	}
	if resolver.Close(); resolver.pool.recent.Len() > 0 {
		t.Error("Close left descriptors open")
	}
}

func TestPaths(t *testing.T) {
	home := isolate(t, map[string][]byte{"a b/x": []byte("x"), "t[1].nc": []byte("literal"), "t1.nc": nil})
	t.Chdir(home)
	resolver := newResolver(t, Config{})
	for _, path := range []string{"a b", "./a b/", "~/a b", "file://" + filepath.ToSlash(home) + "/a%20b"} {
		location := resolveWith(t, resolver, path, Options{})
		if wantContent(t, location.Store.File("x"), "x"); location.Kind != KindFolder {
			t.Errorf("%s is not a folder", path)
		}
		wantError(t, readError(t, location.File), fault.ErrIO)
	}
	for path, kind := range map[string]error{"": fault.ErrNotFound, "none": fault.ErrNotFound, "ftp://u:" + secret + "@h/x": fault.ErrUnsupported} {
		_, err := resolver.Resolve(t.Context(), path, Options{})
		wantError(t, err, kind)
	}
	_, err := resolver.Resolve(t.Context(), "../t1.nc", Options{FS: os.DirFS("a b")})
	wantError(t, err, fault.ErrPermission)

	relative := resolveWith(t, resolver, "t[1].nc", Options{})
	t.Chdir("a b")
	wantContent(t, relative.File, "literal")
}

func globTree() map[string][]byte {
	files := map[string][]byte{}
	for key := range strings.FieldsSeq("t_1.nc t_2.nc t_10.nc ._t.nc u[1].nc u1.nc 2020/t.nc 2020/_SUCCESS 2020/01/t.nc 2021/t.nc s.zarr/zarr.json") {
		files[key] = []byte(key)
	}
	return files
}

func checkGlobs(t *testing.T, root string, options Options) {
	resolver := newResolver(t, Config{})
	for pattern, want := range map[string]string{
		"t_*.nc":    "t_1.nc t_10.nc t_2.nc",
		"t_?.nc":    "t_1.nc t_2.nc",
		"t_[!1].nc": "t_2.nc",
		"*t.nc":     "",
		"u[1].nc":   "u[1].nc",
		"*/t.nc":    "2020/t.nc 2021/t.nc",
		"**/t.nc":   "2020/01/t.nc 2020/t.nc 2021/t.nc",
		"2020/**":   "2020/01 2020/01/t.nc 2020/t.nc",
		"*/":        "2020 2021 s.zarr",
		"none/*":    "",
	} {
		locations, err := resolver.Resolve(t.Context(), root+pattern, options)
		if want == "" {
			wantError(t, err, fault.ErrNotFound, pattern)
			continue
		}
		var keys []string
		for _, location := range locations {
			key := strings.TrimPrefix(location.Name, root)
			if keys = append(keys, key); location.Kind != KindFolder {
				wantContent(t, location.File, key)
			}
		}
		if got := strings.Join(keys, " "); got != want {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	dir := writeTree(t, globTree())
	checkGlobs(t, filepath.ToSlash(dir)+"/", Options{})
	checkGlobs(t, "", Options{FS: mapFS(globTree())})
	t.Chdir(dir)
	checkGlobs(t, "", Options{})
}

func BenchmarkSmallChunk(b *testing.B) {
	buf := noise(4096)
	store := Local(writeTree(b, map[string][]byte{"0.0": buf}))
	b.SetBytes(int64(len(buf)))
	b.ReportAllocs()
	for b.Loop() {
		_, err := store.File("0.0").ReadAll(b.Context(), buf, 1<<20)
		check(b, err)
	}
}
