package robustness

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

// Each file has several blocks, of which the first query leaves some behind as it waits for its reader.
func TestWhatTablesKeepIsWithinTheLimit(t *testing.T) {
	const rows, limit, sql = 400_000, 16 << 20, "SELECT i FROM range(400000) t(i)"
	var gzipped bytes.Buffer
	w, _ := gzip.NewWriterLevel(&gzipped, gzip.BestSpeed)
	_, err := w.Write(exported(t, "csv", sql))
	must(t, errors.Join(err, w.Close()))
	for format, data := range map[string][]byte{"gzip": gzipped.Bytes(), "Parquet": exported(t, "parquet", sql), "Arrow": exported(t, "arrow", sql)} {
		e := newEngine(t, ravel.Options{Threads: 1, MemoryLimit: limit})
		must(t, e.Register(t.Context(), "s", "f", store{}.put("f", data).option()))
		result, err := e.Query(inSmallBatches(t), "FROM s")
		must(t, err)
		result.Next()
		// A request that cannot be met takes back all that can be spared.
		before, refusal := e.memory().Used(), e.memory().Reserve(limit, "the test")
		if after := e.memory().Used(); refusal == nil || after >= before {
			t.Errorf("%s: %d bytes were held, and then %d", format, before, after)
		}
		n := result.RecordBatch().NumRows()
		for result.Next() {
			n += result.RecordBatch().NumRows()
		}
		if result.Release(); n != rows || result.Err() != nil {
			t.Errorf("%s: got %d rows and the error %v", format, n, result.Err())
		}
		e.checkClean(format)
	}
}

func TestArrowBatchBeyondMemory(t *testing.T) {
	zeros := array.NewInt64Builder(memory.NewGoAllocator())
	zeros.AppendValues(make([]int64, 1<<20), nil)
	column, e := zeros.NewArray(), newEngine(t, ravel.Options{MemoryLimit: 4 << 20})
	for _, data := range [][]byte{arrowOf(t, column, 1), arrowOf(t, column, 1, ipc.WithLZ4())} {
		must(t, e.Register(t.Context(), "s", "f", store{}.put("f", data).option()))
		if _, err := e.rows(t.Context(), "SELECT sum(i) FROM s"); !errors.Is(err, ravel.ErrMemory) {
			t.Errorf("got the error %v", err)
		}
	}
}

// Both a raw chunk and an HDF5 file are read by range, which neither a deflated entry nor this server allows.
func TestWholeCopiesAreNotInMemory(t *testing.T) {
	const size = 32 << 20
	s := newStore().declare("v", []string{"x"}, []int{size / 8}, []int{size / 8}, "compressor", nil).put("v/0", make([]byte, size))
	s["v/0"].Data[size-8] = 42
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, errors.Join(w.AddFS(s.files()), w.Close()))
	zipped := filepath.Join(t.TempDir(), "s.zip")
	must(t, os.WriteFile(zipped, archive.Bytes(), 0o600))
	padded := append(fixture(t, "secret.h5")["f"].Data, make([]byte, size)...)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(padded) }))
	defer server.Close()
	e := newEngine(t, ravel.Options{Threads: 1, MemoryLimit: size / 8, AllowPaths: true})
	for _, sql := range []string{fmt.Sprintf("SELECT v FROM '%s' WHERE x = %d", zipped, size/8-1), "SELECT secret FROM '" + server.URL + "/f.h5'"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.expect(sql, "42")
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > size/4 {
			t.Errorf("%s: %d bytes were allocated", sql, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestThreadsTakeTurnsIfOnlyOneChunkFits(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 3, MemoryLimit: 12 << 20})
	must(t, e.Register(t.Context(), "s", ".", large(2).option()))
	e.expect("SELECT sum(v) FROM s", fmt.Sprint(2*3<<20))
	e.expect("SELECT v FROM s WHERE v + x > 9 LIMIT 1", "2")
	e.checkClean("taking turns")
}
