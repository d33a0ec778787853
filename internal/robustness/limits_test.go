package robustness

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/limits"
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
		"length":      "SELECT 1" + strings.Repeat(" ", limits.SQLBytes),
		"terms":       "SELECT 1" + strings.Repeat(",1", limits.SQLTerms),
		"parentheses": "SELECT " + nested("(", "1", ")", deep),
		"operators":   "SELECT 1" + strings.Repeat("-1", deep),
		"calls":       "SELECT " + nested("abs(", "1", ")", deep),
		"subqueries":  nested("FROM (", "SELECT 1", ")", deep),
		"tables":      "FROM " + list(limits.Nesting+1, "range(1) t#", ","),
		"sets":        "SELECT 1" + strings.Repeat(" EXCEPT SELECT 2", limits.Nesting),
		"CTEs":        "WITH t0 AS (SELECT 1), " + list(limits.Nesting, "t# AS (FROM t@)", ",") + " FROM t1000",
		"text":        "SELECT repeat('ab', 2000000000)",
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
		{"doubling joins", "WITH t0 AS (SELECT 1 n), " + list(60, "t# AS (SELECT a.n + b.n n FROM t@ a, t@ b)", ",") + " FROM t60", doubled},
		{"doubling conditions", "WITH t0 AS (SELECT v = 1 p FROM g), " + list(60, "t# AS (SELECT (p AND p) OR NOT NOT p AS p FROM t@)", ",") + " SELECT count(*) FROM t60 WHERE p", "1"},
	} {
		t.Run(c.name, func(*testing.T) { e.expect(c.sql, c.want) })
	}
}

// classicFile is a CDF-1 header that has one list of dimensions, and ends after its count.
func classicFile(dimensions uint32) []byte {
	header, _ := binary.Append([]byte("CDF\x01"), binary.BigEndian, []uint32{0, 10, dimensions})
	return header
}

func TestSmallFilesThatDeclareHugeSizes(t *testing.T) {
	if !capped(t) {
		return
	}
	x, hugeNetCDF := []string{"x"}, store{}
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
	data, err := os.ReadFile("testdata/huge.nc")
	must(t, err)
	hugeNetCDF.put("f", data)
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
		{"text cell", ".", vector(8, 1, "dtype", "|S2000000000"), "SELECT v FROM s", ravel.ErrUnsupported},
		{"nested metadata", ".", vector(8, 8).put("v/.zattrs", []byte(nested(`{"a":`, "1", "}", 1<<16))), "SELECT v FROM s", ravel.ErrLimit},
		{"group depth", ".#" + strings.Repeat("g/", limits.GroupDepth) + "g", vector(8, 8), "FROM s", ravel.ErrLimit},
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
		{"NetCDF-4 axis", "f", hugeNetCDF, "SELECT v FROM s WHERE x = 1", ravel.ErrMemory},
		{"NetCDF-4 shape", "f", hugeNetCDF, "SELECT v FROM s WHERE y = 1000000000 LIMIT 1", "NULL"},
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

func TestHugeMetadataIsNotRead(t *testing.T) {
	if !capped(t) {
		return
	}
	path := filepath.Join(t.TempDir(), "zarr.json")
	must(t, os.WriteFile(path, nil, 0o600))
	must(t, os.Truncate(path, limits.MetadataBytes+1))
	if err := newEngine(t, ravel.Options{}).Register(t.Context(), "s", filepath.Dir(path)); !errors.Is(err, ravel.ErrLimit) {
		t.Errorf("got the error %v", err)
	}
}
