//go:build unix

package bench

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
)

// scaled is a job of some size: a store, a query of it, and the rows to expect.
type scaled struct {
	store, sql string
	rows       int
}

// BenchmarkScaling runs each job beside a tenth of it, from opening the store to the
// last row. The ratio of their CPU times is about 10 where the cost is linear.
func BenchmarkScaling(b *testing.B) {
	wide := func(sql string, rows func(n int) int) func(*testing.B, int) scaled {
		return func(b *testing.B, n int) scaled { return scaled{wideStore(b, n), sql, rows(n)} }
	}
	long := func(sql string, rows func(n int) int) func(*testing.B, int) scaled {
		return func(b *testing.B, n int) scaled {
			return scaled{newRawStore(b, [3]int{n, 1, 1}, [3]int{100_000, 1, 1}, "v").fill(b, "v", n/100_000).path, sql, rows(n)}
		}
	}
	listed := func(form, term, separator string) func(*testing.B, int) scaled {
		return func(b *testing.B, n int) scaled {
			store := newRawStore(b, [3]int{2000, 50, 1}, [3]int{200, 50, 1}, "v").fill(b, "v", 10)
			return scaled{store.path, fmt.Sprintf(form, repeat(n, term, separator)), 1}
		}
	}
	one, each := func(int) int { return 1 }, func(n int) int { return n }
	const where = "SELECT sum(v) FROM g WHERE %s"
	for _, c := range []struct {
		name string
		size int
		job  func(*testing.B, int) scaled
	}{
		{"variables/open", 10_000, wide("SELECT 1", one)},
		{"variables/describe", 10_000, wide("DESCRIBE g", func(n int) int { return n + 3 })},
		{"variables/star", 10_000, wide("SELECT * FROM g", one)},
		{"axis/filter", 10_000_000, long("SELECT sum(v) FROM g WHERE time % 1000 < 500", one)},
		{"axis/scattered", 10_000_000, long("SELECT sum(v) FROM g WHERE time % 2 = 0", one)},
		{"axis/buckets", 10_000_000, long("SELECT floor(time / 100), sum(v) FROM g GROUP BY 1", func(n int) int { return n / 100 })},
		{"axis/groups", 10_000_000, long("SELECT time, sum(v) FROM g GROUP BY 1", each)},
		{"in/axis", 100_000, listed("SELECT sum(v) FROM g WHERE time IN (%s)", "#1", ",")},
		{"in/variable", 100_000, listed("SELECT sum(v) FROM g WHERE v IN (%s)", "0.#", ",")},
		{"or/axis", 10_000, listed(where, "time = #1", " OR ")},
		{"or/ranges", 10_000, listed(where, "time BETWEEN #1 AND #4", " OR ")},
		{"or/two_axes", 10_000, listed(where, "time = # AND lat = # % 50", " OR ")},
		{"or/variable", 10_000, listed(where, "v = 0.#", " OR ")},
		{"or/variable_ranges", 10_000, listed(where, "v BETWEEN 0.#1 AND 0.#2", " OR ")},
		{"union", 1000, listed("SELECT count(*) FROM (%s)", "SELECT v FROM g WHERE time = #", " UNION ALL ")},
		{"join", 50, listed("SELECT count(*) FROM g %s", "JOIN g t# USING (time, lat, lon)", " ")},
		{"ctes", 900, listed("WITH t0 AS (SELECT v FROM g), %s, t AS (SELECT 1) SELECT sum(v) FROM tN", "t# AS (SELECT v + v v FROM t@)", ",")},
		{"aliases", 900, listed("SELECT sum(vN) FROM (SELECT v v0, %s FROM g)", "v@ + v@ v#", ",")},
	} {
		b.Run(c.name, func(b *testing.B) {
			sizes := [2]int{c.size / 10, c.size}
			jobs, least := [2]scaled{c.job(b, sizes[0]), c.job(b, sizes[1])}, [2]time.Duration{}
			for i := range jobs { // N is the last term's number
				jobs[i].sql = strings.NewReplacer("tN", fmt.Sprint("t", sizes[i]), "vN", fmt.Sprint("v", sizes[i])).Replace(jobs[i].sql)
			}
			for b.Loop() {
				least = [2]time.Duration{jobs[0].leastTime(b, 10), jobs[1].leastTime(b, 1)}
			}
			b.ReportMetric(least[0].Seconds()*1000, "tenth-cpu-ms")
			b.ReportMetric(least[1].Seconds()*1000, "full-cpu-ms")
			b.ReportMetric(float64(least[1])/float64(least[0]), "ratio")
		})
	}
}

// leastTime is the least CPU time of three tries, since noise only ever adds to it. A try is
// the mean of some runs: a small job alone could end before it has paid for its garbage.
func (s scaled) leastTime(b *testing.B, runs int) time.Duration {
	b.Helper()
	var spent [3]time.Duration
	for i := range spent {
		runtime.GC()
		began := processTime(b)
		for range runs {
			openAndQuery(b, ravel.Options{}, s.store, s.sql, int64(s.rows))
		}
		spent[i] = (processTime(b) - began) / time.Duration(runs)
	}
	return slices.Min(spent[:])
}

// repeat joins n terms, in which # is the term's number and @ the one before.
func repeat(n int, term, separator string) string {
	terms := make([]string, n)
	for i := range terms {
		terms[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(term)
	}
	return strings.Join(terms, separator)
}

func wideStore(b *testing.B, variables int) string {
	b.Helper()
	return newRawStore(b, [3]int{1, 1, 1}, [3]int{1, 1, 1}, strings.Fields(repeat(variables, "v#", " "))...).path
}

func processTime(b *testing.B) time.Duration {
	b.Helper()
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
