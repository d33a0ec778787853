package robustness

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"path"
	"testing/fstest"

	"github.com/ravelsql/ravel"
)

type object = map[string]any

// store is a Zarr v2 group in memory.
type store fstest.MapFS

func newStore() store { return store{}.put(".zgroup", object{"zarr_format": 2}) }

// put stores bytes as they are, and anything else as JSON.
func (s store) put(key string, content any) store {
	data, raw := content.([]byte)
	if !raw {
		data, _ = json.Marshal(content) // maps of plain values
	}
	s[key] = &fstest.MapFile{Data: data}
	return s
}

// declare adds an array of zlib-compressed int64s with no chunks, then overrides fields of its metadata.
func (s store) declare(name string, dims []string, shape, chunks []int, overrides ...any) store {
	meta := object{
		"zarr_format": 2, "dtype": "<i8", "shape": shape, "chunks": chunks, "order": "C",
		"fill_value": nil, "filters": nil, "compressor": object{"id": "zlib"},
	}
	for i := 0; i < len(overrides); i += 2 {
		meta[overrides[i].(string)] = overrides[i+1]
	}
	return s.put(path.Join(name, ".zarray"), meta).put(path.Join(name, ".zattrs"), object{"_ARRAY_DIMENSIONS": dims})
}

func (s store) chunk(key string, values ...int64) store {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = w.Write(data)
	_ = w.Close()
	return s.put(key, packed.Bytes())
}

func (s store) files() fstest.MapFS        { return fstest.MapFS(s) }
func (s store) option() ravel.SourceOption { return ravel.WithFS(s.files()) }

// The sample is the table g: in the cell (y, x), which is number n, v is scramble(n).
const (
	sampleRows, sampleColumns = 64, 256
	sampleCells               = sampleRows * sampleColumns
)

// scramble is a permutation of the cells' numbers.
func scramble(n int) int64 { return int64(n * 7919 % sampleCells) }

func (e *watched) withSample() *watched {
	const step = 4
	s := newStore().declare("v", []string{"y", "x"}, []int{sampleRows, sampleColumns}, []int{step, sampleColumns})
	values := make([]int64, step*sampleColumns)
	for c := range sampleRows / step {
		for i := range values {
			values[i] = scramble(c*len(values) + i)
		}
		s.chunk(fmt.Sprintf("v/%d.0", c), values...)
	}
	must(e.t, e.Register(e.t.Context(), "g", ".", s.option()))
	return e
}

// workload is a query of the sample that has one row, which follows from v being a permutation.
type workload struct {
	name, sql, want string
	spills          bool // under tightLimit
}

const tightLimit = 320 << 10

func workloads() []workload {
	all := fmt.Sprint(sampleCells, " | ", sampleCells*(sampleCells-1)/2)
	return []workload{
		{"scan", "SELECT count(*), sum(v) FROM g", all, false},
		{"group", "SELECT sum(n), sum(v) FROM (SELECT v, count(*) n FROM g GROUP BY v)", all, true},
		{"distinct", "SELECT count(DISTINCT v), sum(v) FROM g", all, true},
		{"sort", "SELECT count(*), sum(v) FROM (SELECT v FROM (SELECT v FROM g ORDER BY v OFFSET 0) LIMIT 1000000)", all, true},
		{"join", "SELECT count(*), sum(b.v) FROM g a FULL JOIN g b ON a.v = b.y * 256 + b.x", all, true},
		{"lookup", "SELECT count(*), sum(b.v) FROM g a JOIN g b ON a.x = b.x AND 63 - a.y = b.y", all, false},
		{"window", "SELECT sum(n), sum(v) FROM (SELECT v, row_number() OVER (PARTITION BY v ORDER BY x) n FROM g)", all, true},
		{"shared", "WITH s AS (SELECT v, x, y FROM g LIMIT 1000000) SELECT (SELECT count(x + y) FROM s), (SELECT sum(v) FROM s)", all, true},
	}
}

// streams are queries of the sample with many rows.
func streams() []string {
	return []string{
		"SELECT * FROM g",
		"SELECT v, count(*) FROM g GROUP BY v",
		"SELECT * FROM g ORDER BY v",
		"SELECT a.v, b.v FROM g a FULL JOIN g b ON a.v = b.v + 7",
		"SELECT v, sum(v) OVER (PARTITION BY x ORDER BY v) FROM g",
		"SELECT v FROM g UNION ALL SELECT max(v) FROM g UNION ALL SELECT a.v FROM g a JOIN g b USING (v)",
		"WITH s AS (SELECT v, count(*) n FROM g GROUP BY v) SELECT x FROM g UNION ALL SELECT v FROM s UNION ALL SELECT n FROM s",
		"SELECT * FROM (SELECT v FROM g LIMIT 9000 OFFSET 100) a, (SELECT x FROM g LIMIT 2) b",
	}
}
