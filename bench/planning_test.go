package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// BenchmarkPlanning plans very wide queries at two sizes, to show how the time grows.
func BenchmarkPlanning(b *testing.B) {
	list := func(n int, separator string, item func(i int) string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = item(i)
		}
		return strings.Join(items, separator)
	}
	numbered := func(n int, separator, format string) string {
		return list(n, separator, func(i int) string { return fmt.Sprintf(format, i+1, i) })
	}
	for name, query := range map[string]func(n int) string{
		"aggregates": func(n int) string { return "SELECT " + numbered(10*n, ", ", "sum(range + %d - %d)") + " FROM range(9)" },
		"windows": func(n int) string {
			return "SELECT " + numbered(10*n, ", ", "sum(range + %d - %d) OVER ()") + " FROM range(9)"
		},
		"joins": func(n int) string {
			return "SELECT count(*) FROM range(9) t0(a), " + numbered(n-1, ", ", "range(9) t%[1]d(a)") + " WHERE " + numbered(n-1, " AND ", "t%d.a = t%d.a")
		},
		"outer joins": func(n int) string {
			return "SELECT count(*) FROM range(9) t0(a) " + numbered(n-1, " ", "LEFT JOIN range(9) t%[1]d(a) ON t0.a = t%[1]d.a")
		},
	} {
		for _, n := range []int{100, 1000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				engine, sql := ravel.New(ravel.Options{}), "EXPLAIN "+query(n)
				for b.Loop() {
					if _, err := enginetest.Rows(b.Context(), engine, sql); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
