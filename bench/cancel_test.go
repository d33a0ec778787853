package bench

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
)

// BenchmarkCancel cancels statements over 20 million rows at eight points of their run.
// It reports the longest time from the cancellation until the result had been released.
func BenchmarkCancel(b *testing.B) {
	const points, spilling = 8, 300 << 20
	store := newRawStore(b, [3]int{2000, 100, 100}, [3]int{20, 100, 100}, "v").fill(b, "v", 100).path
	folder := filepath.ToSlash(b.TempDir())
	// $t has a distinct k in each row, and $few keeps a fifth of the rows.
	expand := strings.NewReplacer("$t", "(SELECT *, v + time * 10000 + lon * 100 + lat k FROM g)", "$few", "time < 400", "$out", folder).Replace
	openAndQuery(b, ravel.Options{AllowPaths: true}, store, expand("COPY (FROM g WHERE $few) TO '$out/in.csv'"), 1)
	for _, c := range []struct {
		name, sql string
		limit     int64
	}{
		{"scan", "SELECT sum(sin(v) * exp(k / 1e9)) FROM $t", 0},
		{"group", "SELECT max(a) FROM (SELECT avg(v) a FROM $t GROUP BY k)", 0},
		{"group-spilled", "SELECT max(a) FROM (SELECT avg(v) a FROM $t GROUP BY k)", spilling},
		{"group-dense", "SELECT max(a) FROM (SELECT avg(v) + stddev_pop(v) a FROM g GROUP BY time, lat, lon)", 0},
		{"distinct", "SELECT count(DISTINCT k) FROM $t", 0},
		{"distinct-text", "SELECT count(DISTINCT k::VARCHAR) FROM $t WHERE $few", 0},
		{"median", "SELECT median(k) FROM $t", 0},
		{"mode", "SELECT mode(k) FROM $t WHERE $few", 0},
		{"sort", "FROM $t ORDER BY v", 0},
		{"sort-spilled", "FROM $t ORDER BY v", spilling},
		{"top", "SELECT k FROM $t ORDER BY v LIMIT 4000000", 0},
		{"window", "SELECT sum(w) FROM (SELECT max(k) OVER (ORDER BY v ROWS 1000 PRECEDING) w FROM $t)", 0},
		{"window-partitions", "SELECT sum(w) FROM (SELECT lag(v) OVER (PARTITION BY k ORDER BY v) w FROM $t)", 0},
		{"window-spilled", "SELECT sum(w) FROM (SELECT rank() OVER (PARTITION BY lat, lon ORDER BY v) w FROM g)", spilling},
		{"join", "SELECT sum(b.v) FROM $t a JOIN $t b USING (k)", 0},
		{"join-aligned", "SELECT sum(a.v * b.v) FROM g a JOIN (FROM g LIMIT 19000000) b USING (time, lat, lon)", 0},
		{"join-spilled", "SELECT sum(b.v) FROM $t a FULL JOIN $t b USING (k)", spilling},
		{"read-csv", "SELECT sum(v) FROM '$out/in.csv'", 0},
		{"copy-csv", "COPY (FROM g WHERE $few) TO '$out/out.csv' (OVERWRITE true)", 0},
		{"copy-parquet", "COPY g TO '$out/out.parquet' (OVERWRITE true)", 0},
		{"copy-zarr", "COPY (FROM $t) TO '$out/out.zarr' (OVERWRITE true)", 0},
	} {
		b.Run(c.name, func(b *testing.B) {
			options := ravel.Options{MemoryLimit: c.limit, AllowPaths: true}
			whole, slowest := runUntil(b, options, store, expand(c.sql), time.Hour), time.Duration(0)
			for b.Loop() {
				for point := range time.Duration(points) {
					deadline := whole * (point + 1) / (points + 1)
					slowest = max(slowest, runUntil(b, options, store, expand(c.sql), deadline)-deadline)
				}
			}
			b.ReportMetric(whole.Seconds()*1000, "whole-ms")
			b.ReportMetric(slowest.Seconds()*1000, "stop-ms")
		})
	}
}

// runUntil returns how long a statement with a deadline took.
func runUntil(b *testing.B, options ravel.Options, store, sql string, deadline time.Duration) time.Duration {
	b.Helper()
	engine := ravel.New(options)
	defer engine.Close()
	must(b, engine.Register(b.Context(), "g", store))
	began := time.Now()
	ctx, cancel := context.WithTimeout(b.Context(), deadline)
	defer cancel()
	result, err := engine.Query(ctx, sql)
	if err == nil {
		for more := true; more; {
			more = result.Next()
		}
		result.Release()
		err = result.Err()
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		must(b, err)
	}
	return time.Since(began)
}
