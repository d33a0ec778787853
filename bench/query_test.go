package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
)

// BenchmarkQuery runs each operator over 320 MB of float32 in 8 chunks.
func BenchmarkQuery(b *testing.B) {
	const step = 500 * 500 * 4 // the bytes of one time
	store := newRawStore(b, [3]int{320, 500, 500}, [3]int{40, 500, 500}, "v").fill(b, "v", 8)
	for _, c := range []struct {
		name, sql   string
		times, rows int64
	}{
		{"FullScan", "SELECT AVG(v) FROM g", 320, 1},
		{"PrunedScan", "SELECT AVG(v) FROM g WHERE time < 40", 40, 1},
		{"GroupByCell", "SELECT lat, lon, AVG(v) FROM g GROUP BY lat, lon", 320, 250_000},
		{"HashAggregate", "SELECT FLOOR(v * 100), COUNT(*) FROM g WHERE v < 0.99 GROUP BY 1", 320, 99},
		{"Filter", "SELECT COUNT(*) FROM g WHERE v > 0.5", 320, 1},
		{"Project", "SELECT SUM((v - 1) / (v + 1) * COS(RADIANS(lat))) FROM g", 320, 1},
		{"TopN", "SELECT * FROM g ORDER BY v DESC LIMIT 10", 320, 10},
		{"StreamOut", "SELECT * FROM g WHERE time < 40", 40, 10_000_000},
		{"LookupJoin", "SELECT AVG(a.v - b.v) FROM g a JOIN g b ON b.time = a.time + 1 AND b.lat = a.lat AND b.lon = a.lon", 638, 1},
		{"AlignedJoin", "SELECT AVG(v - m) FROM g JOIN (SELECT lat, lon, AVG(v) AS m FROM g GROUP BY ALL) USING (lat, lon)", 640, 1},
		{"BoxJoin", "SELECT i, AVG(v) FROM g JOIN range(0, 500, 100) AS r(i) ON lat >= i AND lat < i + 100 AND lon >= i GROUP BY i", 192, 5},
		{"HashJoin", "SELECT SUM(i) FROM g JOIN range(100000) AS r(i) ON CAST(v * 1e6 AS BIGINT) = i WHERE time < 40", 40, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(c.times * step)
			b.ReportAllocs()
			for b.Loop() {
				openAndQuery(b, ravel.Options{}, store.path, c.sql, c.rows)
			}
		})
	}
}

// BenchmarkOpen opens a store of 188 variables, shaped like the GOES-16 archive, and asks a small question.
func BenchmarkOpen(b *testing.B) {
	variables := make([]string, 188)
	for i := range variables {
		variables[i] = fmt.Sprint("v", i)
	}
	for _, times := range []int{2, 174, 1737, 102_988} {
		store := newRawStore(b, [3]int{times, 5424, 5424}, [3]int{1, 226, 226}, variables...).fill(b, "v0", 2)
		for _, c := range []struct {
			name, sql string
			rows      int64
		}{
			{"tile", "SELECT AVG(v0) FROM g WHERE time = 1 AND lat < 226 AND lon < 226", 1},
			{"count", "SELECT COUNT(*) FROM g", 1},
			{"limit", "SELECT * FROM g LIMIT 10", 10},
		} {
			b.Run(fmt.Sprintf("chunks=%d/%s", times*24*24, c.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					openAndQuery(b, ravel.Options{}, store.path, c.sql, c.rows)
				}
			})
		}
	}
}

// BenchmarkRemoteScan reads 400 small chunks from a server that delays every reply by 50 ms.
// One request at a time would take 20 s; the target is 1 s.
func BenchmarkRemoteScan(b *testing.B) {
	store := newRawStore(b, [3]int{400, 32, 32}, [3]int{1, 32, 32}, "v").fill(b, "v", 400)
	files := http.FileServer(http.Dir(store.path))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(50 * time.Millisecond)
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	for b.Loop() {
		openAndQuery(b, ravel.Options{}, server.URL+"/", "SELECT time, AVG(v) FROM g GROUP BY time", 400)
	}
}

// BenchmarkOpenFileSet reports the time for each file, which should not grow with their number.
func BenchmarkOpenFileSet(b *testing.B) {
	for _, files := range []int{100, 300, 1000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) {
			folder, engine := b.TempDir(), ravel.New(ravel.Options{AllowPaths: true})
			defer engine.Close()
			for i := range files {
				result, err := engine.Query(b.Context(), fmt.Sprintf(
					"COPY (SELECT time, x, random() AS v FROM range(%d, %d) AS t(time), range(100) AS s(x)) TO '%s' (DIMS (time, x))",
					10*i, 10*i+10, filepath.Join(folder, fmt.Sprint(i, ".nc"))))
				must(b, err)
				for result.Next() {
				}
				must(b, result.Err())
				result.Release()
			}
			for b.Loop() {
				openAndQuery(b, ravel.Options{}, filepath.Join(folder, "*.nc"), "SELECT DISTINCT time FROM g", int64(10*files))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*files), "ns/file")
		})
	}
}
