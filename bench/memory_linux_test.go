package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/bench/internal/procfs"
)

// BenchmarkMemoryLimit runs the command on 20 million distinct keys under a limit of
// 128 MB, checks the answer, and reports the peak resident memory.
func BenchmarkMemoryLimit(b *testing.B) {
	const n = 20_000_000
	command := filepath.Join(b.TempDir(), "ravel")
	must(b, exec.CommandContext(b.Context(), "go", "build", "-o", command, "../cmd/ravel").Run())
	// k is a permutation of i, the cells' numbers.
	keys := fmt.Sprintf("WITH t AS (SELECT i, i * 7919 %% %d k FROM (SELECT (time * 10000 + lat * 100 + lon)::BIGINT i FROM g)) ", n)
	store := newRawStore(b, [3]int{n / 10_000, 100, 100}, [3]int{20, 100, 100}, "v")
	for _, c := range []struct{ name, sql, want string }{
		{"group", "SELECT sum(n), sum(k) FROM (SELECT k, count(*) n FROM t GROUP BY k)", fmt.Sprint(n, ",", n*(n-1)/2)},
		{"join", "SELECT count(*), sum(b.i) FROM t a JOIN t b ON a.k = b.i", fmt.Sprint(n, ",", n*(n-1)/2)},
		{"sort", fmt.Sprintf("SELECT k, i * 7919 %% %d FROM t ORDER BY k OFFSET %d", n, n-1), fmt.Sprint(n-1, ",", n-1)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				run := exec.CommandContext(b.Context(), command, "--memory-limit", "128MB", "-f", "csv", "-t", "g="+store.path, keys+c.sql)
				var output strings.Builder
				run.Stdout, run.Stderr = &output, &output
				must(b, run.Start())
				peak := procfs.Watch(run.Process.Pid) // the child's maximum RSS would include this process's
				err := run.Wait()
				b.ReportMetric(float64(peak())/1e6, "peak-rss-MB")
				if err != nil || !strings.HasSuffix(output.String(), "\n"+c.want+"\n") {
					b.Fatalf("got %q and the error %v, want %s", &output, err, c.want)
				}
				b.ReportMetric((run.ProcessState.UserTime() + run.ProcessState.SystemTime()).Seconds(), "cpu-s")
			}
		})
	}
}
