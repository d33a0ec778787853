package storage

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

// addStore writes a Zarr array of int64s along x, with one cell in each chunk.
func addStore(fsys fstest.MapFS, store, array string, values ...int) {
	fsys[store+"/zarr.json"] = &fstest.MapFile{Data: []byte(`{"zarr_format": 3, "node_type": "group"}`)}
	fsys[store+"/"+array+"/zarr.json"] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"zarr_format": 3, "node_type": "array", "shape": [%d],
		"data_type": "int64", "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1]}}, "chunk_key_encoding": {"name": "default"},
		"fill_value": 0, "codecs": [{"name": "bytes", "configuration": {"endian": "little"}}], "dimension_names": ["x"]}`, len(values))}
	for i, v := range values {
		fsys[fmt.Sprintf("%s/%s/c/%d", store, array, i)] = &fstest.MapFile{Data: binary.LittleEndian.AppendUint64(nil, uint64(v))}
	}
}

func TestFilesThatAreSomethingElse(t *testing.T) {
	for content, want := range map[string]string{
		"\x0e\x03\x13\x01":                         "is an HDF4 file",
		"\n<!DOCTYPE html><title>Sign in":          "is an HTML page",
		"<?xml version=\"1.0\"?><Error>":           "is an XML document",
		"version https://git-lfs.github.com/spec/": "is a Git LFS pointer",
		"": "is empty",
	} {
		_, err := open(t, "data.nc", fstest.MapFS{"data.nc": {Data: []byte(content)}}, nil)
		if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), "data.nc "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFolderOfFilesSuggestsAGlob(t *testing.T) {
	if _, err := open(t, "runs", fstest.MapFS{"runs/a.nc": {}}, nil); err == nil || !strings.Contains(err.Error(), "runs/*.nc") {
		t.Errorf("got %v", err)
	}
}

func TestFormatIsRecognisedByContent(t *testing.T) {
	fsys := fstest.MapFS{}
	addStore(fsys, "store.nc", "v", 1, 2)
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	store, err := fs.Sub(fsys, "store.nc")
	must(t, errors.Join(err, writer.AddFS(store), writer.Close()))
	classic, err := os.ReadFile(filepath.Join(fixtures(t), "members", "b.nc"))
	must(t, err)
	fsys["zipped"], fsys["file.zarr"] = &fstest.MapFile{Data: archive.Bytes()}, &fstest.MapFile{Data: classic}
	server := httptest.NewServer(http.FileServerFS(fsys))
	defer server.Close()

	for name, want := range map[string]int64{"store.nc": 2, "zipped": 2, "file.zarr": 9} {
		for location, in := range map[string]fs.FS{name: fsys, server.URL + "/" + name + "?token=secret": nil} {
			dataset, err := open(t, location, in, map[string]string{"arrays": "v"})
			must(t, err)
			got, _ := readWhole(t, variable(t, dataset, "v"), grid.Once)
			if !reflect.DeepEqual(plain(got), []any{int64(1), want}) || dataset.Remote != (in == nil) || strings.Contains(dataset.Source, "secret") {
				t.Errorf("%s: got %v from %+v", location, plain(got), dataset)
			}
		}
	}
	if _, err := open(t, server.URL+"/gone.nc", nil, nil); !errors.Is(err, fault.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	if _, err := open(t, server.URL+"/gone", nil, nil); err == nil || !strings.Contains(err.Error(), "nor is there a file by that name") {
		t.Errorf("got %v", err)
	}
}

func TestPathWithAHash(t *testing.T) {
	fsys, folder := fstest.MapFS{}, t.TempDir()
	addStore(fsys, "run#1", "v", 5)
	must(t, os.CopyFS(folder, fsys))
	store := filepath.Join(folder, "run#1")
	for location, column := range map[string]string{store: "v", store + "#v": "value"} {
		dataset, err := open(t, location, nil, nil)
		must(t, err)
		if variable(t, dataset, column); !slices.Equal(dataset.Paths, []string{store}) {
			t.Errorf("got the paths %q", dataset.Paths)
		}
	}
}

func TestRedact(t *testing.T) {
	for location, want := range map[string]string{
		"data/a#b?.zarr#c":                    "data/a#b?.zarr#c",
		"https://me:pw@host/a.zarr?sig=1#b/c": "https://host/a.zarr#b/c",
		"https://me:p#w@host/a.zarr":          "https://host/a.zarr",
	} {
		if got := Redact(location); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOneBadVariableOrChunkSparesTheRest(t *testing.T) {
	fsys := fstest.MapFS{}
	for _, name := range []string{"good", "torn", "exotic"} {
		addStore(fsys, "s", name, 1, 2)
	}
	fsys["s/torn/c/1"].Data = []byte{1}
	fsys["s/exotic/zarr.json"].Data = bytes.Replace(fsys["s/exotic/zarr.json"].Data, []byte(`}}]`), []byte(`}}, {"name": "squeeze"}]`), 1)
	dataset, err := open(t, "s", fsys, nil)
	must(t, err)
	readWhole(t, variable(t, dataset, "good"), grid.Once)
	session := chunks.NewSession(budget.Unlimited())
	defer session.Close()
	for name, want := range map[string]string{"torn": "s: variable torn, chunk torn/c/1", "exotic": "squeeze"} {
		v := variable(t, dataset, name)
		if err := session.NewReader(v, grid.Once, nil).Read(t.Context(), wholeBox(v), new(vec.Vector)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOpeningReadsNoChunk(t *testing.T) {
	fsys := fstest.MapFS{}
	addStore(fsys, "s", "x", 1)
	fsys["s/x/c/0"].Data = nil
	dataset, err := open(t, "s", fsys, nil)
	must(t, err)
	if _, err := chunks.NewSession(budget.Unlimited()).Axis(t.Context(), variable(t, dataset, "x")); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkOpenSet(b *testing.B) {
	for _, files := range []int{100, 1000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			fsys, folder := fstest.MapFS{}, b.TempDir()
			for i := range files {
				addStore(fsys, fmt.Sprintf("%d.zarr", i), "x", i)
				addStore(fsys, fmt.Sprintf("%d.zarr", i), "v", i)
			}
			must(b, os.CopyFS(folder, fsys))
			b.ReportAllocs()
			for b.Loop() {
				_, err := open(b, folder+"/*.zarr", nil, nil)
				must(b, err)
			}
		})
	}
}

// BenchmarkSlowServer reads 400 chunks from a server that takes 50 ms for each reply.
func BenchmarkSlowServer(b *testing.B) {
	fsys := fstest.MapFS{}
	addStore(fsys, "s.zarr", "v", make([]int, 400)...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(50 * time.Millisecond)
		http.FileServerFS(fsys).ServeHTTP(w, r)
	}))
	defer server.Close()
	dataset, err := open(b, server.URL+"/s.zarr", nil, map[string]string{"arrays": "v"})
	must(b, err)
	b.ReportAllocs()
	for b.Loop() {
		readWhole(b, variable(b, dataset, "v"), grid.Once)
	}
}
