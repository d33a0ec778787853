package engine_test

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// shardedAir returns the files of a Zarr v3 store whose shards each hold 2 x 2 x 2 chunks of 9 x 3 x 4 cells.
func shardedAir(t *testing.T) fstest.MapFS {
	t.Helper()
	archive, err := zip.OpenReader("testdata/fixtures/zarr3/air.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	files := fstest.MapFS{}
	for _, file := range archive.File {
		if data, err := fs.ReadFile(archive, file.Name); err == nil { // a folder fails
			files["air.zarr/"+file.Name] = &fstest.MapFile{Data: data}
		}
	}
	return files
}

func serve(t *testing.T, files fs.FS, before func(key string, r *http.Request)) *ravel.Engine {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		before(strings.TrimPrefix(r.URL.Path, "/air.zarr/"), r)
		http.FileServerFS(files).ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	engine := ravel.New(ravel.Options{})
	t.Cleanup(func() { _ = engine.Close() })
	if err := engine.Register(t.Context(), "air", server.URL+"/air.zarr"); err != nil {
		t.Fatal(err)
	}
	return engine
}

// The point is at positions 1, 4, 5: the fourth chunk of the first shard.
const onePoint = "SELECT air FROM air WHERE time = '2019-11-10 12:00:00' AND lat = 19.1 AND lon = 212.5"

func TestOnePointOfAShardOverHTTP(t *testing.T) {
	var mu sync.Mutex
	var requests []string
	files := shardedAir(t)
	engine := serve(t, files, func(key string, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(key, "/c/") {
			requests = append(requests, strings.TrimSpace(key+" "+r.Header.Get("Range")))
		}
	})
	if rows, err := enginetest.Rows(t.Context(), engine, onePoint); err != nil || len(rows) != 1 {
		t.Fatal(rows, err)
	}
	// By the specification, a shard ends with an offset and a length for each chunk, and a checksum.
	const indexBytes = 8*16 + 4
	shard := files["air.zarr/air/c/0/0/0"].Data
	entry := shard[len(shard)-indexBytes+3*16:]
	offset, length := binary.LittleEndian.Uint64(entry), binary.LittleEndian.Uint64(entry[8:])
	want := []string{
		fmt.Sprint("air/c/0/0/0 bytes=-", indexBytes), fmt.Sprintf("air/c/0/0/0 bytes=%d-%d", offset, offset+length-1),
		"lat/c/0", "lon/c/0", "time/c/0",
	}
	if slices.Sort(requests); !slices.Equal(requests, want) {
		t.Errorf("got the requests %q, want %q", requests, want)
	}
}

// together holds back the replies for some keys, until count of them have been asked for.
func together(t *testing.T, count int, holds func(key string) bool) func(string, *http.Request) {
	t.Helper()
	var waiting atomic.Int64
	all := make(chan struct{})
	return func(key string, _ *http.Request) {
		if !holds(key) {
			return
		}
		if waiting.Add(1) == int64(count) {
			close(all)
		}
		select {
		case <-all:
		case <-time.After(20 * time.Second):
			t.Errorf("%s was fetched with fewer than %d", key, count)
		}
	}
}

func TestRemoteAxesAreFetchedSideBySide(t *testing.T) {
	engine := serve(t, shardedAir(t), together(t, 3, func(key string) bool {
		return slices.Contains([]string{"time/c/0", "lat/c/0", "lon/c/0"}, key)
	}))
	if _, err := enginetest.Rows(t.Context(), engine, onePoint); err != nil {
		t.Fatal(err)
	}
}

func TestRemoteChunksAreFetchedSideBySide(t *testing.T) {
	// Each chunk is a partition. All are absent, and so hold the fill value.
	files := fstest.MapFS{"air.zarr/zarr.json": {Data: []byte(`{"zarr_format": 3, "node_type": "array", "shape": [24, 1048576],
		"data_type": "uint8", "fill_value": 7, "dimension_names": ["t", "x"], "codecs": [{"name": "bytes"}],
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [1, 1048576]}}, "chunk_key_encoding": {"name": "default"}}`)}}
	for _, sql := range []string{
		"SELECT value FROM air WHERE x = 5",
		"SELECT max(value) FROM air WHERE x = 5 GROUP BY t",
		"SELECT b.value FROM (SELECT t, x FROM air WHERE x = 5) a JOIN air b ON b.t = 23 - a.t AND b.x = a.x + 1",
	} {
		engine := serve(t, files, together(t, 24, func(key string) bool { return strings.HasPrefix(key, "c/") }))
		if rows, err := enginetest.Rows(t.Context(), engine, sql); err != nil || len(rows) != 24 {
			t.Errorf("%s: got %v, %v", sql, rows, err)
		}
	}
}

func TestDamagedChunkIsNamed(t *testing.T) {
	files := shardedAir(t)
	files["air.zarr/air/c/1/0/0"].Data = []byte("not a shard")
	engine := serve(t, files, func(string, *http.Request) {})
	_, err := enginetest.Rows(t.Context(), engine, "SELECT AVG(air) FROM air")
	var where *ravel.Error
	if !errors.Is(err, ravel.ErrCorrupt) || !errors.As(err, &where) ||
		!strings.HasSuffix(where.Source, "/air.zarr") || where.Variable != "air" || !strings.Contains(where.Chunk, "c/1/0/0") {
		t.Errorf("got %v", err)
	}
	if _, err := enginetest.Rows(t.Context(), engine, "SELECT AVG(rh) FROM air"); err != nil {
		t.Errorf("another variable gave %v", err)
	}
}
