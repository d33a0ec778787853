package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// zipOf takes names and contents in turn.
func zipOf(t testing.TB, method uint16, entries ...string) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for i := 0; i < len(entries); i += 2 {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: entries[i], Method: method})
		check(t, err)
		_, err = entry.Write([]byte(entries[i+1]))
		check(t, err)
	}
	check(t, writer.Close())
	return archive.Bytes()
}

func unzip(t *testing.T, archive []byte) (Store, error) {
	copies := newWholeCache("")
	t.Cleanup(copies.close)
	return Location{File: Memory("s.zip", archive), copies: copies}.Unzip(t.Context())
}

func openZip(t *testing.T, archive []byte) Store {
	store, err := unzip(t, archive)
	check(t, err)
	return store
}

func TestZip(t *testing.T) {
	for method, top := range map[uint16]string{zip.Store: "", zip.Deflate: "data/s.zarr/"} {
		entries := []string{top + "a/", "", top + "a/0", "stale", "../out", "x", "/abs", "x", "__MACOSX/._s", "x"}
		for key, data := range tree() {
			entries = append(entries, top+key, string(data))
		}
		checkStore(t, openZip(t, zipOf(t, method, entries...)), true)
	}
}

func TestRemoteZipRequests(t *testing.T) {
	var entries []string
	for i := range 5000 {
		entries = append(entries, fmt.Sprint(i), fmt.Sprint("chunk ", i))
	}
	archive := zipOf(t, zip.Store, entries...)
	ctx, traffic := metered(t)
	store, err := resolve(t, serve(t, func(w http.ResponseWriter, r *http.Request) { send(w, r, archive) }), Options{}).Unzip(ctx)
	check(t, err)
	got, err := store.File("77").ReadAll(ctx, nil, 100)
	if string(got) != "chunk 77" || traffic.Requests.Load() != 3 {
		t.Errorf("got %q, %v in %d requests; want the tail, the directory and the entry", got, err, traffic.Requests.Load())
	}
}

func TestDamagedZip(t *testing.T) {
	for name, c := range map[string]struct {
		header zip.FileHeader
		data   string
		kind   error
	}{
		"checksum":      {zip.FileHeader{UncompressedSize64: 1, CRC32: 1}, "x", fault.ErrCorrupt},
		"impossible":    {zip.FileHeader{Method: zip.Deflate, UncompressedSize64: 1 << 40}, "x", fault.ErrCorrupt},
		"inflates past": {zip.FileHeader{Method: zip.Deflate, UncompressedSize64: 1}, "\x01\x02\x00\xfd\xffxy", fault.ErrCorrupt},
		"method 14":     {zip.FileHeader{Method: 14}, "x", fault.ErrUnsupported},
		"encrypted":     {zip.FileHeader{Flags: 1}, "x", fault.ErrUnsupported},
	} {
		var archive bytes.Buffer
		writer := zip.NewWriter(&archive)
		c.header.Name, c.header.CompressedSize64 = "key", uint64(len(c.data))
		entry, err := writer.CreateRaw(&c.header)
		check(t, err)
		_, err = entry.Write([]byte(c.data))
		check(t, errors.Join(err, writer.Close()))
		wantError(t, readError(t, openZip(t, archive.Bytes()).File("key")), c.kind, "s.zip/key", name)
	}
	_, err := unzip(t, zipOf(t, zip.Store, "a", "b")[:50])
	wantError(t, err, fault.ErrCorrupt, "s.zip")
}

func FuzzZip(f *testing.F) {
	f.Add(zipOf(f, zip.Store, "a/b", "stored", "c", ""))
	f.Add(zipOf(f, zip.Deflate, "top/a", "deflated"))
	f.Fuzz(func(t *testing.T, archive []byte) {
		store, err := unzip(t, archive)
		if err != nil {
			return
		}
		entries, err := store.List(t.Context(), "")
		check(t, err)
		for _, entry := range entries {
			_, _, err := store.File(entry.Name).ReadTail(t.Context(), 4)
			if !entry.Folder && errors.Is(err, fault.ErrNotFound) {
				t.Errorf("%q is listed but absent", entry.Name)
			}
		}
	})
}
