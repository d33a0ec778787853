package alongaxes

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/randomsql"
)

// Each of these is a function of a cell's value, in SQL and in Go. NaN is NULL.
var measures = []struct {
	sql string
	of  func(v float64) float64
}{
	{"m", func(v float64) float64 { return v }},
	{"(m - 11)::FLOAT", func(v float64) float64 { return v - 11 }},
	{"1 + m / 1125899906842624", func(v float64) float64 { return 1 + v/(1<<50) }}, // differ in their last bits
	{"CASE WHEN m < 15 THEN (m - 7) * 0 ELSE m - 18 END", func(v float64) float64 { return map[bool]float64{false: v - 18}[v < 15] }},
	{"CASE WHEN m > 19 THEN 'inf'::DOUBLE WHEN m > 3 THEN -m * 1e300 END", func(v float64) float64 {
		switch {
		case v > 19:
			return math.Inf(1)
		case v > 3:
			return -v * 1e300
		}
		return math.NaN()
	}},
}

func TestRanksByValue(t *testing.T) {
	engine := open(t, ravel.Options{})
	for _, measure := range measures {
		sql := fmt.Sprintf("SELECT sum(r * t) FROM (SELECT t, rank() OVER (PARTITION BY y, x ORDER BY %s DESC) r FROM g WHERE m <> 9)", measure.sql)
		got, profile := run(t, engine, sql)
		expect(t, sql, got, overLines(func(line []float64) (total float64) {
			for step, v := range line {
				rank := 1
				for _, other := range line {
					if a, b := measure.of(other), measure.of(v); other != 9 && (a > b || !math.IsNaN(a) && math.IsNaN(b)) {
						rank++
					}
				}
				if v != 9 {
					total += float64(rank * step)
				}
			}
			return total
		}))
		if ways := strategies(profile); !slices.Contains(ways, "Window grid, sorted") {
			t.Errorf("%s\nran as %q", sql, ways)
		}
	}
}

// quantilesOf returns both kinds of quantile of a measure's sorted values.
func quantilesOf(sorted []float64, fraction float64, measure string) (discrete, continuous float64) {
	whole, part := math.Modf(fraction * float64(len(sorted)-1))
	between := sorted[int(whole)]
	if next := sorted[min(int(whole)+1, len(sorted)-1)]; part > 0 && next != between {
		between += float64((next - between) * part)
	}
	if strings.HasSuffix(measure, "FLOAT") {
		between = float64(float32(between))
	}
	return sorted[max(int(math.Ceil(fraction*float64(len(sorted))))-1, 0)], between
}

func TestAPercentileOfALongSeriesKeepsItsTail(t *testing.T) {
	engine, ctx := open(t, ravel.Options{}), caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: 200})
	for _, measure := range measures {
		for i, fraction := range []float64{0, 0.0625, 0.125, 0.875, 0.96875, 1} {
			// A call that is DISTINCT has the groups hashed.
			sql := fmt.Sprintf("SELECT y, x, quantile_disc(v, %v::DOUBLE), quantile_cont(v, %[1]v::DOUBLE), count(%s t) "+
				"FROM (SELECT t, y, x, s, %s v FROM (SELECT t, y, x, s, s m FROM g)) WHERE s <> 9 GROUP BY y, x ORDER BY y, x",
				fraction, []string{"", "DISTINCT"}[i%2], measure.sql)
			got, _, err := randomsql.Run(ctx, engine, sql)
			explained, _, _ := randomsql.Run(ctx, engine, "EXPLAIN "+sql)
			if err != nil || len(got) != rows*columns || !strings.Contains(fmt.Sprint(explained), "from its tail") {
				t.Fatalf("%s\ngave %d rows and %v, by %v", sql, len(got), err, explained)
			}
			for cell, row := range got {
				var sorted []float64
				for step := range steps {
					if v := value(step, cell/columns, cell%columns); v != 9 && !math.IsNaN(measure.of(v)) {
						sorted = append(sorted, measure.of(v))
					}
				}
				slices.Sort(sorted)
				discrete, continuous := quantilesOf(sorted, fraction, measure.sql)
				expect(t, sql, []randomsql.Row{row[2:4]}, discrete, continuous)
			}
		}
	}
}

func TestOneQuantileOfEverythingReadsTwice(t *testing.T) {
	engine := open(t, ravel.Options{})
	for _, measure := range measures {
		var sorted []float64
		overLines(func(line []float64) float64 {
			for _, v := range line {
				if v != 9 && !math.IsNaN(measure.of(v)) {
					sorted = append(sorted, measure.of(v))
				}
			}
			return 0
		})
		slices.Sort(sorted)
		// The last fraction lies half way between two values that differ.
		step := slices.IndexFunc(sorted, func(v float64) bool { return v != sorted[0] })
		for _, fraction := range []float64{0, 0.25, 0.5, 0.875, 1, (float64(step) - 0.5) / float64(len(sorted)-1)} {
			sql := fmt.Sprintf("SELECT quantile_disc(v, %v::DOUBLE), quantile_cont(v, %[1]v::DOUBLE) FILTER (WHERE m <> 9), median(v) FILTER (WHERE m < 0) "+
				"FROM (SELECT m, %s v FROM g WHERE m <> 9)", fraction, measure.sql)
			got, profile := run(t, engine, sql)
			discrete, continuous := quantilesOf(sorted, fraction, measure.sql)
			expect(t, sql, got, discrete, continuous, nil)
			if ways := strategies(profile); !slices.Contains(ways, "Join nested loop") {
				t.Errorf("%s\nran as %q", sql, ways)
			}
		}
	}
}

func TestQuantilesOfLargeGroupsReadTwice(t *testing.T) {
	engine := open(t, ravel.Options{})
	for key, groupOf := range map[string]func(step, x int) int{
		"t // 40": func(step, _ int) int { return step / 40 }, "x % 3": func(_, x int) int { return x % 3 },
	} {
		// Each group has values of another size, and the last has none.
		sql := fmt.Sprintf("SELECT quantile_cont((m * m + t) * (1 + 99 * (%s)), 0.375) FILTER (WHERE %[1]s < 2) FROM g WHERE m <> 9 GROUP BY %[1]s ORDER BY %[1]s", key)
		var groups [3][]float64
		for i := range steps * rows * columns {
			step, y, x := i/(rows*columns), i/columns%rows, i%columns
			if v, group := value(step, y, x), groupOf(step, x); v != 9 {
				groups[group] = append(groups[group], (v*v+float64(step))*float64(1+99*group))
			}
		}
		got, profile := run(t, engine, sql)
		if ways := strings.Join(strategies(profile), "; "); len(got) != len(groups) || !strings.Contains(ways, "Join") {
			t.Fatalf("%s\ngave %v, and ran as %s", sql, got, ways)
		}
		for group, values := range groups[:2] {
			_, want := quantilesOf(slices.Sorted(slices.Values(values)), 0.375, "")
			expect(t, sql, got[group:group+1], want)
		}
		expect(t, sql, got[2:], nil)
	}
}
