package engine_test

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// watchedStore is a Zarr store of one variable, v(t, y, x), whose chunks are all
// absent and so full of ones. It records which of them are asked for.
type watchedStore struct {
	files fstest.MapFS
	mu    sync.Mutex
	asked []string
}

func (s *watchedStore) Open(name string) (fs.File, error) {
	if key, ok := strings.CutPrefix(name, "s.zarr/v/c/"); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.asked = append(s.asked, key)
	}
	return s.files.Open(name)
}

func watched(t testing.TB, shape, chunks string) (*ravel.Engine, *watchedStore) {
	t.Helper()
	store := &watchedStore{files: fstest.MapFS{
		"s.zarr/zarr.json": {Data: []byte(`{"zarr_format": 3, "node_type": "group"}`)},
		"s.zarr/v/zarr.json": {Data: fmt.Appendf(nil, `{"zarr_format": 3, "node_type": "array", "data_type": "float32",
			"shape": [%s], "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [%s]}},
			"chunk_key_encoding": {"name": "default"}, "fill_value": 1, "dimension_names": ["t", "y", "x"],
			"codecs": [{"name": "bytes", "configuration": {"endian": "little"}}]}`, shape, chunks)},
	}}
	engine := ravel.New(ravel.Options{Threads: 2})
	t.Cleanup(func() { _ = engine.Close() })
	if err := engine.Register(t.Context(), "g", "s.zarr", ravel.WithFS(store)); err != nil {
		t.Fatal(err)
	}
	return engine, store
}

func TestQueriesReadOnlyTheChunksThatMatter(t *testing.T) {
	const stations = `(VALUES (5, 5), (15, 25), (25, 45), (35, 65), (45, 85), (55, 15), (65, 35), (75, 55), (85, 75), (95, 95)) AS s(y, x)`
	const stationChunks = "0/0/0 0/1/2 0/2/4 0/3/6 0/4/8 0/5/1 0/6/3 0/7/5 0/8/7 0/9/9"
	for _, c := range []struct{ sql, sum, chunks string }{
		{"SELECT SUM(v) FROM g WHERE t = 5 AND y = 31 AND x BETWEEN 8 AND 11", "4", "1/3/0 1/3/1"},
		{"SELECT SUM(v) FROM g WHERE t = 0 AND (y = 0 AND x = 0 OR y = 99 AND x = 99)", "2", "0/0/0 0/9/9"},
		{"SELECT SUM(v) FROM g WHERE t % 8 = 0 AND y + x < 10", "55", "0/0/0"},
		{"SELECT SUM(v) FROM g WHERE y < 0", "NULL", ""},
		{"SELECT COUNT(*) FROM g", "80000", ""},
		{"SELECT SUM(v) FROM g JOIN " + stations + " USING (y, x) WHERE t < 4", "40", stationChunks},
		{"SELECT SUM(v) FROM " + stations + " LEFT JOIN g ON g.y = s.y AND g.x = s.x AND t = 0", "10", stationChunks},
		{"SELECT SUM(v) FROM g WHERE t = 0 AND (y, x) IN (SELECT y, x FROM " + stations + ")", "10", stationChunks},
		{"SELECT SUM(m) FROM (SELECT y, x, MAX(v) AS m FROM g WHERE t < 4 GROUP BY ALL) JOIN " + stations + " USING (y, x)", "10", stationChunks},
		{"SELECT SUM(v) FROM g JOIN (VALUES (0, 1), (95, 97)) AS r(lo, hi) ON y BETWEEN lo AND hi AND x BETWEEN lo AND hi WHERE t = 0", "13", "0/0/0 0/9/9"},
		{"SELECT SUM(v) FROM g WHERE t = (SELECT MAX(t) FROM g) AND y = 0 AND x = 0", "1", "1/0/0"},
		{"SELECT SUM(v) FROM g WHERE t > (SELECT MAX(t) - 2 FROM g) AND y = 0 AND x = 0", "2", "1/0/0"},
		{"SELECT SUM(a.v + b.v) FROM g a JOIN g b ON b.t = a.t + 4 AND b.y = a.y AND b.x = a.x + 90 WHERE a.y = 0", "80", "0/0/0 1/0/9"},
		{"SELECT SUM(v) FROM (SELECT v FROM g LIMIT 10)", "10", "0/0/0"},
	} {
		engine, store := watched(t, "8, 100, 100", "4, 10, 10")
		if _, err := enginetest.Rows(t.Context(), engine, "EXPLAIN "+c.sql); err != nil || store.asked != nil {
			t.Fatalf("%s: planning read %v: %v", c.sql, store.asked, err)
		}
		rows, err := enginetest.Rows(t.Context(), engine, c.sql)
		if err == nil {
			err = golden.Compare(rows, []string{c.sum}, true)
		}
		slices.Sort(store.asked)
		if got := strings.Join(store.asked, " "); err != nil || got != c.chunks {
			t.Errorf("%s: %v\nread %s\nwant %s", c.sql, err, got, c.chunks)
		}
	}
}

// Any work for each chunk or each cell would keep these from ending.
func TestATrillionChunksCostNothing(t *testing.T) {
	engine, store := watched(t, "1000000, 100000, 100000", "1, 100, 100")
	for sql, want := range map[string]string{
		"SELECT COUNT(*), MAX(t), MIN(x) FROM g":                        "10000000000000000 | 999999 | 0",
		"SELECT COUNT(*) FROM g WHERE t = 1 OR y = 1":                   "109999900000",
		"SELECT MAX(n) FROM (SELECT COUNT(*) AS n FROM g GROUP BY t)":   "10000000000",
		"SELECT SUM(v) FROM g WHERE t = 77 AND y < 100 AND x >= 99900":  "10000",
		"SELECT COUNT(*) FROM (SELECT t, y, x, v FROM g LIMIT 10) AS s": "10",
	} {
		if rows, err := enginetest.Rows(t.Context(), engine, sql); err != nil || !slices.Equal(rows, []string{want}) {
			t.Errorf("%s: got %v, %v, want %s", sql, rows, err, want)
		}
	}
	if len(store.asked) > 2 {
		t.Errorf("read %d chunks", len(store.asked))
	}
}
