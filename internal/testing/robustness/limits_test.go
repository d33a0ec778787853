package robustness

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// list joins n terms, in which # is the term's number and @ the one before.
func list(n int, term, separator string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = strings.ReplaceAll(strings.ReplaceAll(term, "#", fmt.Sprint(i+1)), "@", fmt.Sprint(i))
	}
	return strings.Join(terms, separator)
}

func nested(open, core, closing string, n int) string {
	return strings.Repeat(open, n) + core + strings.Repeat(closing, n)
}

func TestSQLPastTheLimitsIsRefused(t *testing.T) {
	if !capped(t) {
		return
	}
	e, deep := newEngine(t, ravel.Options{MemoryLimit: 64 << 20}), 40*limits.Nesting
	for name, sql := range map[string]string{
		"length":         "SELECT 1" + strings.Repeat(" ", limits.SQLBytes),
		"terms":          "SELECT 1" + strings.Repeat(",1", limits.SQLTerms),
		"parentheses":    "SELECT " + nested("(", "1", ")", deep),
		"operators":      "SELECT 1" + strings.Repeat("-1", deep),
		"calls":          "SELECT " + nested("abs(", "1", ")", deep),
		"subqueries":     nested("FROM (", "SELECT 1", ")", deep),
		"tables":         "FROM " + list(limits.Nesting+1, "range(1) t#", ","),
		"sets":           "SELECT 1" + strings.Repeat(" EXCEPT SELECT 2", limits.Nesting),
		"CTEs":           "WITH t0 AS (SELECT 1), " + list(limits.Nesting, "t# AS (FROM t@)", ",") + " FROM t1000",
		"expanded terms": "SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", limits.ExpandedTerms/500),
		"text":           "SELECT repeat('ab', 2000000000)",
	} {
		if _, err := e.rows(t.Context(), sql); !errors.Is(err, ravel.ErrLimit) {
			t.Errorf("%s: got the error %.200v", name, err)
		}
	}
}

// Written out in full, the chains would have 2^60 terms.
func TestLargeSQLWithinTheLimitsRuns(t *testing.T) {
	if !capped(t) {
		return
	}
	e, doubled := newEngine(t, ravel.Options{MemoryLimit: 64 << 20}).withSample(), fmt.Sprint(1<<60)
	for _, c := range []struct{ name, sql, want string }{
		{"guarded CASEs", "SELECT sum(CASE WHEN v > 1 THEN 0 ELSE " + nested("CASE WHEN v < 0 THEN 0 ELSE ", "v * 9223372036854775807", " END", 40) + " END) FROM range(9) t(v)", "9223372036854775807"},
		{"long window", "SELECT sum(r) FROM (SELECT dense_rank() OVER (ORDER BY i % 50000) r FROM range(150000) t(i))", fmt.Sprint(3 * 50000 * 50001 / 2)},
		{"union", "SELECT sum(n) FROM (" + list(2000, "SELECT # n", " UNION ALL ") + ")", "2001000"},
		{"join", "SELECT count(*) FROM range(9) t0(i) " + list(50, "JOIN range(9) t#(i) ON t#.i = t@.i", " "), "9"},
		{"grid join", "SELECT count(t50.v) FROM g t0 " + list(50, "JOIN g t# USING (y, x)", " "), fmt.Sprint(sampleCells)},
		{"doubling CTEs", "WITH t0 AS (SELECT v n FROM g WHERE v = 1), " + list(60, "t# AS (SELECT n + n n FROM t@)", ",") + " FROM t60 WHERE n > 0", doubled},
		{"doubling axis", "WITH t0 AS (SELECT x n FROM g WHERE x = 1), " + list(60, "t# AS (SELECT n + n n FROM t@)", ",") + " SELECT DISTINCT n FROM t60 WHERE n > 0", doubled},
		{"doubling aliases", "SELECT n60 FROM (SELECT v n0, " + list(60, "n@ + n@ AS n#", ",") + " FROM g WHERE v = 1 AND n60 > 0)", doubled},
		{"doubling floats", "SELECT max(n60)::BIGINT FROM (SELECT i / 4096 n0, " + list(60, "n@ + n@ AS n#", ",") + " FROM range(4097) t(i))", fmt.Sprint(int64(1) << 60)},
		{"doubling joins", "WITH t0 AS (SELECT 1 n), " + list(60, "t# AS (SELECT a.n + b.n n FROM t@ a, t@ b)", ",") + " FROM t60", doubled},
		{"doubling conditions", "WITH t0 AS (SELECT v = 1 p FROM g), " + list(60, "t# AS (SELECT (p AND p) OR NOT NOT p AS p FROM t@)", ",") + " SELECT count(*) FROM t60 WHERE p", "1"},
	} {
		t.Run(c.name, func(*testing.T) { e.expect(c.sql, c.want) })
	}
}

func TestSmallFilesThatDeclareHugeSizes(t *testing.T) {
	if !capped(t) {
		return
	}
	x, hugeNetCDF, softLinks := []string{"x"}, fixture(t, "huge.nc"), fixture(t, "soft_links.h5")
	vector := func(length, chunk int, overrides ...any) store {
		return newStore().declare("v", x, []int{length}, []int{chunk}, overrides...)
	}
	withAxis := func(length, chunk int) store {
		return vector(length, min(length, 1024)).declare("x", x, []int{length}, []int{chunk}).chunk("x/0", 1)
	}
	manyAxes, ones := vector(1<<24, 1024), slices.Repeat([]int{1}, limits.Rank+1)
	manyAxes.put("v/.zattrs", object{"_ARRAY_DIMENSIONS": x, "coordinates": list(40, "c#", " ")})
	for i := range 40 {
		manyAxes.declare(fmt.Sprint("c", i+1), x, []int{1 << 24}, []int{1 << 24})
	}
	for _, c := range []struct {
		name, location string
		store          store
		sql            string
		want           any // a kind of error, or a row
	}{
		{"rank", ".", newStore().declare("v", strings.Fields(list(len(ones), "d#", " ")), ones, ones), "SELECT v FROM s", ravel.ErrLimit},
		{"chunk", ".", vector(1<<40, 1<<40).chunk("v/0", 1), "SELECT v FROM s", ravel.ErrLimit},
		{"chunk beyond memory", ".", vector(8, 1<<27).chunk("v/0", 1), "SELECT v FROM s", ravel.ErrMemory},
		{"chunk that inflates", ".", vector(8, 8).chunk("v/0", make([]int64, 1<<22)...), "SELECT v FROM s", ravel.ErrCorrupt},
		{"number of chunks", ".", newStore().declare("v", []string{"y", "x"}, []int{1 << 62, 1 << 62}, []int{1, 1}), "SELECT v FROM s", ravel.ErrLimit},
		{"codecs", ".", vector(8, 8, "filters", slices.Repeat([]object{{"id": "zlib"}}, limits.Codecs+1)), "SELECT v FROM s", ravel.ErrLimit},
		{"levels of shards", ".", sharded(8, 8, limits.Codecs+1), "FROM s", ravel.ErrLimit},
		{"shard index", ".", sharded(1<<25, 1, 1), "FROM s", ravel.ErrLimit},
		{"text cell", ".", vector(8, 1, "dtype", "|S2000000000"), "SELECT v FROM s", ravel.ErrUnsupported},
		{"nested metadata", ".", vector(8, 8).put("v/.zattrs", []byte(nested(`{"a":`, "1", "}", 1<<16))), "SELECT v FROM s", ravel.ErrLimit},
		{"group depth", ".#" + strings.Repeat("g/", limits.GroupDepth) + "g", vector(8, 8), "FROM s", ravel.ErrLimit},
		{"glob depth", "**/f.csv", store{}.put(strings.Repeat("g/", limits.GroupDepth+1)+"f.csv", []byte("1\n")), "FROM s", ravel.ErrLimit},
		{"soft links at the limit", "f#link16", softLinks, "SELECT value FROM s", "7"},
		{"soft links", "f#link17", softLinks, "FROM s", ravel.ErrNotFound},
		{"axis", ".", withAxis(limits.AxisLength+1, 1<<16), "SELECT v FROM s WHERE x = 1", ravel.ErrLimit},
		{"axis beyond memory", ".", withAxis(limits.AxisLength, 1<<16), "SELECT v FROM s WHERE x = 1", ravel.ErrMemory},
		{"axis left unread", ".", withAxis(limits.AxisLength, 1<<16), "SELECT count(*) FROM s", fmt.Sprint(limits.AxisLength)},
		{"chunk of an axis", ".", withAxis(8, 1<<27), "SELECT x FROM s", ravel.ErrMemory},
		{"many axes", ".", manyAxes, "FROM s LIMIT 1", ravel.ErrMemory},
		{"index, one cell", ".", vector(1<<62, 1024), "SELECT x, v FROM s WHERE x = 4000000000000000000", "4000000000000000000 | 0"},
		{"index, ranges", ".", vector(1<<62, 1024), "SELECT count(v) FROM s WHERE x < 3 OR x BETWEEN 10 AND 19 OR x > 4611686018427387901", "15"},
		{"index, first cell", ".", vector(1<<62, 1), "SELECT x, v FROM s LIMIT 1", "0 | 0"},
		{"index, count", ".", vector(1<<62, 1024), "SELECT count(*) FROM s", fmt.Sprint(1 << 62)},
		{"index, scattered", ".", vector(1<<32, 1024), "SELECT x, v FROM s WHERE x % 2 = 1 LIMIT 1", "1 | 0"},
		{"index, nearest", ".", vector(1<<62, 1024), "SELECT v FROM s WHERE nearest(x, 3)", ravel.ErrLimit},
		{"index, groups", ".", vector(1<<24, 1024), "SELECT count(*) FROM (SELECT x, sum(v) FROM s WHERE v > 0 GROUP BY x)", "0"},
		{"classic header", "f", store{}.put("f", classicFile(1<<31-1)), "FROM s", ravel.ErrCorrupt},
		{"classic header of zeros", "f", store{}.put("f", append(classicFile(1<<10), make([]byte, 1<<14)...)), "FROM s", ravel.ErrCorrupt},
		{"NetCDF-4 axis", "f", hugeNetCDF, "SELECT v FROM s WHERE x = 1", ravel.ErrMemory},
		{"NetCDF-4 shape", "f", hugeNetCDF, "SELECT v FROM s WHERE y = 1000000000 LIMIT 1", "NULL"},
		{"Parquet blocks", "f", store{}.put("f", parquetDeclaring(t, 1<<50)), "FROM s", ravel.ErrLimit},
		{"Arrow blocks", "f", store{}.put("f", arrowOf(t, array.NewNull(1<<31-1), 33)), "FROM s", ravel.ErrLimit},
		{"CSV row", "f.csv", store{}.put("f.csv", []byte("a\n"+strings.Repeat("b", limits.TextBytes+2)+"\n")), "FROM s", ravel.ErrLimit},
		{"CSV columns", "f.csv", store{}.put("f.csv", []byte(strings.Repeat("1,", limits.TableColumns)+"1\n")), "FROM s", ravel.ErrLimit},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := newEngine(t, ravel.Options{MemoryLimit: 64 << 20})
			var got []string
			err := e.Register(t.Context(), "s", c.location, c.store.option())
			if err == nil {
				got, err = e.rows(t.Context(), c.sql)
			}
			if kind, fails := c.want.(error); fails && !errors.Is(err, kind) || !fails && (err != nil || len(got) != 1 || got[0] != c.want) {
				t.Errorf("got %.100q and the error %.300v, want %v", got, err, c.want)
			}
		})
	}
}

// The files are sparse: a start and an end, with a hole between.
func TestHugeFilesAreNotRead(t *testing.T) {
	if !capped(t) {
		return
	}
	const size = limits.MetadataBytes + 1
	vector := newStore().declare("v", []string{"x"}, []int{8}, []int{8})
	for name, c := range map[string]struct {
		beside        store
		key, location string
		size          int64
		start, end    []byte
	}{
		"document":       {nil, "zarr.json", "", size, nil, nil},
		"classic header": {nil, "f", "f", 4 * size, classicFile(size/8 + 1), nil},
		"zip directory":  {nil, "f", "f", 2 * size, []byte("PK\x03\x04"), zipEnd(size, size)},
		"stored chunk":   {vector, "v/0", "", limits.ChunkBytes + 1, nil, nil},
	} {
		folder := t.TempDir()
		must(t, os.CopyFS(folder, c.beside.files()))
		file, err := os.Create(filepath.Join(folder, c.key))
		must(t, err)
		_, startErr := file.Write(c.start)
		_, endErr := file.WriteAt(c.end, c.size)
		must(t, errors.Join(startErr, endErr, file.Truncate(c.size+int64(len(c.end))), file.Close()))
		e := newEngine(t, ravel.Options{AllowPaths: true})
		if _, err := e.rows(t.Context(), "FROM '"+filepath.Join(folder, c.location)+"'"); !errors.Is(err, ravel.ErrLimit) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

// The server ignores Range, and announces one byte more than a download or a listing may have.
func TestHugeRepliesAreNotRead(t *testing.T) {
	if !capped(t) {
		return
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size := limits.DownloadBytes
		if r.URL.Query().Has("prefix") {
			size = limits.MetadataBytes
		}
		w.Header().Set("Content-Length", fmt.Sprint(size+1))
	}))
	defer server.Close()
	e := newEngine(t, ravel.Options{AllowPaths: true})
	for sql, words := range map[string]string{
		"FROM '" + server.URL + "/f.nc'": "cannot send ranges",
		"FROM read_netcdf('s3://bucket/*.nc', anonymous = true, endpoint = '" + server.URL + "')": fmt.Sprint(limits.MetadataBytes),
	} {
		if _, err := e.rows(t.Context(), sql); !errors.Is(err, ravel.ErrLimit) || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got the error %v", sql, err)
		}
	}
}

func TestStatementsPastTheLimitsAreRefused(t *testing.T) {
	if !capped(t) {
		return
	}
	// Rows without columns take no memory until the window is computed, so only their number can refuse them.
	e, rows := newEngine(t, ravel.Options{MemoryLimit: 1 << 50}), newStore().declare("v", []string{"x"}, []int{1<<31 - 1}, []int{1 << 20})
	must(t, e.Register(t.Context(), "s", ".", rows.option()))
	if _, err := e.rows(t.Context(), "SELECT ntile(2) OVER () FROM s"); !errors.Is(err, ravel.ErrLimit) {
		t.Errorf("a window: got the error %v", err)
	}
	if _, err := e.Split(t.Context(), limits.Tasks+1, "FROM s"); !errors.Is(err, ravel.ErrLimit) {
		t.Errorf("tasks: got the error %v", err)
	}
	const step = 100 // levels in each view
	_, err := e.rows(t.Context(), "CREATE VIEW v0 AS SELECT 1")
	for i := 0; i <= limits.Nesting/step && err == nil; i++ {
		_, err = e.rows(t.Context(), fmt.Sprintf("CREATE VIEW v%d AS %s", i+1, nested("FROM (", fmt.Sprint("FROM v", i), ")", step)))
	}
	if !errors.Is(err, ravel.ErrLimit) {
		t.Errorf("views: got the error %.200v", err)
	}
}
