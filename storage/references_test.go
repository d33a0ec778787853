package storage

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

type optionMap = map[string]string

// referenceStores returns what internal/references/testdata/generate.py wrote, with its raw.bin.
func referenceStores(tb testing.TB) fstest.MapFS {
	archive, err := zip.OpenReader("internal/references/testdata/stores.zip")
	must(tb, err)
	stores := fstest.MapFS{"raw.bin": {}}
	for _, file := range archive.File {
		if !file.FileInfo().IsDir() {
			data, err := fs.ReadFile(archive, file.Name)
			must(tb, err)
			stores[file.Name] = &fstest.MapFile{Data: data}
		}
	}
	for i := range uint32(2400) {
		stores["raw.bin"].Data = binary.LittleEndian.AppendUint32(stores["raw.bin"].Data, i)
	}
	must(tb, archive.Close())
	return stores
}

func referenceFolder(t *testing.T) string {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(folder, referenceStores(t)))
	return filepath.ToSlash(folder)
}

// readN reads the array n, or some of its first dimension.
func readN(tb testing.TB, location string, fsys fs.FS, options optionMap, within ...grid.Range) ([]any, error) {
	dataset, err := open(tb, location, fsys, options)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == "n" && len(v.Dims) > 0 })
	if i < 0 {
		return nil, fault.ErrNotFound
	}
	box, values := wholeBox(dataset.Variables[i]), new(vec.Vector)
	if within != nil {
		box[0] = within
	}
	if box.Cells() <= 0 || box.Cells() > 1<<12 {
		return nil, fault.ErrLimit
	}
	session := chunks.NewSession(budget.New(64 << 20))
	defer session.Close()
	reader := session.NewReader(dataset.Variables[i], grid.Once, nil)
	defer reader.Close()
	if err := reader.Read(tb.Context(), box, values); err != nil {
		return nil, err
	}
	return plain(values), nil
}

func wantCounting(t *testing.T, from, to int64) func([]any, error) {
	return func(got []any, err error) {
		t.Helper()
		var want []any
		for i := from; i < to; i++ {
			want = append(want, i)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %d to %d", got, err, from, to-1)
		}
	}
}

func wantFault(t *testing.T, kind error, words string) func([]any, error) {
	return func(got []any, err error) {
		t.Helper()
		if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, %v; want %v with %q", got, err, kind, words)
		}
	}
}

// kerchunkOf returns references to an array n of two chunks, with other sections before them.
func kerchunkOf(sections, refs string) []byte {
	return []byte(`{"version": 1, ` + sections + `"refs": {".zgroup": {"zarr_format": 2}, "n/.zattrs": "{\"_ARRAY_DIMENSIONS\": [\"x\"]}",
		"n/.zarray": {"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "<i4", "order": "C", "fill_value": null}` + refs + `}}`)
}

func referringTo(location string) []byte {
	return kerchunkOf("", fmt.Sprintf(`, "n/0": [%q, 0, 8], "n/1": [%[1]q, 8, 8]`, location))
}

func genOf(key, offset, dimensions string) []byte {
	return kerchunkOf(fmt.Sprintf(`"templates": {"u": "raw", "f": "{{a}}.bin", "loop": "{{loop()}}"},
		"gen": [{"key": %q, "url": "{{f(a=u)}}", "offset": %q, "length": "8", "dimensions": {%s}}], `, key, offset, dimensions), "")
}

func TestKerchunk(t *testing.T) {
	stores := referenceStores(t)
	stores["two.bin"] = &fstest.MapFile{Data: stores["raw.bin"].Data[:8]}
	read := func(document []byte) ([]any, error) {
		stores["refs"] = &fstest.MapFile{Data: document}
		return readN(t, "refs", stores, nil)
	}
	const two = `"i": {"stop": 2}`
	counts := wantCounting(t, 0, 4)
	counts(read(referringTo("raw.bin")))
	counts(read(kerchunkOf("", `, "n/0": ["two.bin"], "n/1": "base64:AgAAAAMAAAA="`)))
	counts(read(genOf("n/{{i}}", "{{ (i + 1) * 8 - 8 }}", two)))
	counts(read(genOf("{{v}}/{{ -i // 2 + 2 }}", "{{ '%03d' | format(12 - i * 4) }}", `"v": ["m", "n"], "i": {"start": 3, "stop": 0, "step": -2}`)))
	wantFault(t, fault.ErrIO, "none.bin, which does not exist")(read(referringTo("none.bin")))
	wantFault(t, fault.ErrIO, "does not exist")(read(kerchunkOf("", `, "n/0": ["none.bin"]`)))
	wantFault(t, fault.ErrCorrupt, "neither")(read(kerchunkOf("", `, "n/0": ["raw.bin", 0, -1]`)))
	wantFault(t, fault.ErrLimit, "gen")(read(genOf("n/{{i}}", "0", `"i": {"stop": 100000}, "j": {"stop": 100000}`)))
	wantFault(t, fault.ErrUnsupported, "u.upper")(read(genOf("n/{{i}}", "{{u.upper()}}", two)))
	wantFault(t, fault.ErrUnsupported, "statement")(read(genOf("n/{{i}}", "{% for x in u %}", two)))
	wantFault(t, fault.ErrCorrupt, "loop")(read(genOf("n/{{i}}", "{{loop()}}", two)))
	wantFault(t, fault.ErrCorrupt, "zero")(read(genOf("n/{{i}}", "{{1 // 0}}", two)))

	wantCounting(t, 0, 8)(readN(t, "parquet", stores, nil))
	stores["parquet/n/refs.1.parq"].Data = []byte("damaged")
	wantCounting(t, 0, 4)(readN(t, "parquet", stores, nil, grid.Range{Hi: 1}))
	wantFault(t, fault.ErrCorrupt, "refs.1.parq")(readN(t, "parquet", stores, nil))
	wantFault(t, fault.ErrUnsupported, "s3a:// locations")(read(referringTo("s3a://bucket/raw.bin")))
}

func TestReferencesStayInTheirFolder(t *testing.T) {
	root := referenceFolder(t)
	must(t, os.Mkdir(root+"/r", 0o700))
	ways := []string{root + "/raw.bin", "file://" + root + "/r/%2E%2E/raw.bin", "../raw.bin"}
	if os.Symlink(root+"/raw.bin", root+"/r/link") == nil {
		ways = append(ways, "link")
	}
	for _, way := range ways {
		must(t, os.WriteFile(root+"/r/refs", referringTo(way), 0o600))
		refused := wantFault(t, fault.ErrPermission, "`allow_references="+root+"/`")
		refused(readN(t, root+"/r/refs", nil, nil))
		refused(readN(t, root+"/r/refs", nil, optionMap{"allow_references": root + "/ra"}))
		wantCounting(t, 0, 4)(readN(t, root+"/r/refs", nil, optionMap{"allow_references": root + "/v1," + root}))
	}
}

func TestRemoteReferences(t *testing.T) {
	stores := referenceStores(t)
	stores["in/raw.bin"] = stores["raw.bin"]
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.URL.RawQuery != "" {
			t.Error("a secret went to another host")
		}
		http.FileServerFS(stores).ServeHTTP(w, r)
	}))
	defer other.Close()
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer t" || r.URL.RawQuery != "sig=s":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/in/moved":
			http.Redirect(w, r, other.URL+"/raw.bin", http.StatusFound)
		default:
			http.FileServerFS(stores).ServeHTTP(w, r)
		}
	}))
	defer home.Close()
	for i, location := range []string{"raw.bin", "moved", other.URL + "/raw.bin", home.URL + "/in/%2e%2e/raw.bin", "/raw.bin"} {
		stores[fmt.Sprintf("in/%d.json", i)] = &fstest.MapFile{Data: referringTo(location)}
	}
	read := func(i int, allowed string) ([]any, error) {
		return readN(t, fmt.Sprintf("%s/in/%d.json?sig=s", home.URL, i), nil, optionMap{"token": "t", "allow_references": home.URL + "/none," + allowed})
	}
	wantCounting(t, 0, 4)(read(0, home.URL+"/none"))
	for _, i := range []int{1, 2} {
		wantFault(t, fault.ErrPermission, "allow_references="+other.URL+"/`")(read(i, other.URL[:len(other.URL)-1]))
		wantCounting(t, 0, 4)(read(i, other.URL))
	}
	wantFault(t, fault.ErrPermission, "a file that redirects to "+other.URL)(read(1, home.URL+"/none"))
	wantFault(t, fault.ErrPermission, `".."`)(read(3, other.URL))
	wantFault(t, fault.ErrPermission, "allow_references=/`")(read(4, other.URL))
}

func TestIcechunkVersions(t *testing.T) {
	root := referenceFolder(t)
	for _, repository := range []string{root + "/v1", root + "/v2"} {
		listed := func(what, column string) []any {
			dataset, err := open(t, repository, nil, optionMap{"list": what})
			must(t, err)
			values, _ := readWhole(t, variable(t, dataset, column), grid.Once)
			return plain(values)
		}
		got := fmt.Sprint(listed("branches", "name"), listed("tags", "name"), listed("history", "message"))
		if got != "[fix main] [v1] [Many Four Repository initialized]" {
			t.Errorf("%s: got %s", repository, got)
		}
		wantCounting(t, 0, 400)(readN(t, repository, nil, nil))
		wantCounting(t, 100, 104)(readN(t, repository, nil, optionMap{"branch": "fix"}))
		wantCounting(t, 0, 4)(readN(t, repository, nil, optionMap{"tag": "v1"}))
		wantCounting(t, 0, 4)(readN(t, repository, nil, AtSnapshot(optionMap{"Branch": "fix"}, listed("history", "snapshot")[1].(string))))
		wantFault(t, fault.ErrQuery, `no tag "gone"`)(readN(t, repository, nil, optionMap{"tag": "gone"}))
		wantFault(t, fault.ErrQuery, "only one")(readN(t, repository, nil, optionMap{"tag": "v1", "branch": "fix"}))
		must(t, os.RemoveAll(repository+"/chunks"))
		wantFault(t, fault.ErrIO, "does not exist")(readN(t, repository, nil, nil))
	}
	wantFault(t, fault.ErrQuery, "not an Icechunk")(readN(t, root+"/parquet", nil, optionMap{"tag": "v1"}))
}

func TestVirtualChunks(t *testing.T) {
	stores := referenceStores(t)
	var mu sync.Mutex
	requests, etag, written := map[string]int{}, `"first"`, time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		key := strings.TrimPrefix(r.URL.Path, "/bucket/")
		if stores[key] == nil {
			http.NotFound(w, r)
			return
		}
		folder, _, _ := strings.Cut(strings.TrimPrefix(key, "virtual/"), "/")
		requests[folder]++
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", written, strings.NewReader(string(stores[key].Data)))
	}))
	defer server.Close()
	read := func(from, to int) ([]any, error) {
		return readN(t, "s3://bucket/virtual", nil, optionMap{"endpoint": server.URL, "anonymous": "true"}, grid.Range{Lo: from, Hi: to})
	}
	wantCounting(t, 1300, 1400)(read(1300, 1400))
	if got := fmt.Sprint(requests); got != "map[manifests:1 raw.bin:1 repo:1 snapshots:1]" {
		t.Errorf("the requests were %s", got)
	}
	wantCounting(t, 0, 2400)(read(0, 2400))
	mu.Lock()
	etag, written = `"second"`, written.Add(time.Second)
	mu.Unlock()
	wantFault(t, fault.ErrIO, "replaced")(read(2398, 2399))
	wantFault(t, fault.ErrIO, "replaced")(read(2399, 2400))
}
