//go:build unix

package bench

import (
	"context"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
)

// BenchmarkCancel cancels a window over one partition of 8 million rows at eight points
// of its run, and reports the most CPU time that it then took to stop.
func BenchmarkCancel(b *testing.B) {
	const points = 8
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	must(b, engine.Register(b.Context(), "g", newRawStore(b, [3]int{800, 100, 100}, [3]int{20, 100, 100}, "v").fill(b, "v", 40).path))
	// run cancels once so much has been spent, and returns the time before that and after.
	run := func(sql string, spent time.Duration) (before, after time.Duration) {
		ctx, cancel := context.WithCancel(b.Context())
		defer cancel()
		began, ended := processTime(b), make(chan struct{})
		result, err := engine.Query(ctx, sql)
		must(b, err)
		go func() {
			defer close(ended)
			defer result.Release()
			for more := true; more; {
				more = result.Next()
			}
		}()
		for {
			select {
			case <-ended:
				if ctx.Err() == nil {
					return processTime(b) - began, 0
				}
				return before, processTime(b) - began - before
			case <-time.After(2 * time.Millisecond):
				if now := processTime(b); now-began > spent && ctx.Err() == nil {
					before = now - began
					cancel()
				}
			}
		}
	}
	for name, call := range map[string]string{"rank": "rank() OVER (ORDER BY v)", "frame": "max(v) OVER (ORDER BY v ROWS 1000 PRECEDING)"} {
		b.Run(name, func(b *testing.B) {
			sql := "SELECT sum(w) FROM (SELECT " + call + " w FROM g)"
			whole, slowest := run(sql, time.Hour)
			for b.Loop() {
				for point := range time.Duration(points) {
					_, stopping := run(sql, whole*(point+1)/(points+1))
					slowest = max(slowest, stopping)
				}
			}
			b.ReportMetric(whole.Seconds()*1000, "whole-cpu-ms")
			b.ReportMetric(slowest.Seconds()*1000, "stop-cpu-ms")
		})
	}
}
