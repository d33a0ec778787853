package alongaxes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
)

func firstLargest(line []float64) float64 { return float64(slices.Index(line, slices.Max(line))) }

// sumWhere adds up a function of the steps that pass a test.
func sumWhere(line []float64, test func(v float64) bool, of func(step int) float64) (total float64) {
	for step, v := range line {
		if test(v) {
			total += of(step)
		}
	}
	return total
}

func allLargest(line []float64) float64 {
	return sumWhere(line, func(v float64) bool { return v == slices.Max(line) }, func(step int) float64 { return float64(step) })
}

// overSpells adds up a function of the lengths of the runs of steps below 9.
func overSpells(line []float64, of func(days float64) float64) (total float64) {
	days := 0.0
	for _, v := range line {
		if days++; v >= 9 {
			total, days = total+of(days-1), 0
		}
	}
	return total + of(days)
}

// Each is a way in which people write an analysis, whose plan must have one text and lack another.
func TestUsualFormsKeepTheGrid(t *testing.T) {
	const extremes = "(SELECT y, x, max(m) most FROM g GROUP BY ALL) k"
	const spells = "(SELECT t, y, x, m, count(*) FILTER (WHERE m >= 9) OVER (" + cell + ") spell FROM g) WHERE m < 9"
	engine := open(t, ravel.Options{})
	for _, c := range []struct {
		sql, has, lacks string
		want            func(line []float64) float64
	}{
		{"SELECT sum(t) FROM (SELECT DISTINCT ON (y, x) t FROM g ORDER BY y, x, m DESC, t)", "max(m)", "lane by lane", firstLargest},
		{"SELECT sum(t) FROM (SELECT t FROM g QUALIFY rank() OVER (PARTITION BY y, x ORDER BY m DESC) = 1)", "max(m)", "sorted", allLargest},
		{"SELECT sum(t) FROM g JOIN " + extremes + " ON g.y = k.y AND g.x = k.x AND m = most", "aligned", "hash", allLargest},
		{"SELECT sum(t) FROM g WHERE (y, x, m) IN (FROM " + extremes + ")", "aligned", "hash", allLargest},
		{
			"SELECT sum(n) FROM (SELECT m, row_number() OVER (PARTITION BY y, x, m < 9 ORDER BY t) n FROM g) WHERE m < 9", "folded", "lane by lane",
			func(line []float64) float64 {
				n := sumWhere(line, func(v float64) bool { return v < 9 }, func(int) float64 { return 1 })
				return n * (n + 1) / 2
			},
		},
		{
			"SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY y, x, spell) n FROM " + spells + ")", "split", "lane by lane",
			func(line []float64) float64 {
				return overSpells(line, func(days float64) float64 { return days * days })
			},
		},
		{
			"SELECT sum(n) FROM (SELECT row_number() OVER (PARTITION BY y, x, spell ORDER BY t) n FROM " + spells + ")", "split", "lane by lane",
			func(line []float64) float64 {
				return overSpells(line, func(days float64) float64 { return days * (days + 1) / 2 })
			},
		},
		{ // no two lanes share a value of the key
			"SELECT sum(n) FROM (SELECT count(*) OVER (PARTITION BY y, x, spell + 1000 * (1000 * y + x)) n FROM " + spells + ")", "split", "lane by lane",
			func(line []float64) float64 {
				return overSpells(line, func(days float64) float64 { return days * days })
			},
		},
		{
			"SELECT sum(d) FROM (SELECT lag(most - m) OVER (" + cell + ") d FROM g JOIN " + extremes + " USING (y, x))", "swept", "transposed",
			func(line []float64) float64 {
				return sumWhere(line[:steps-1], func(float64) bool { return true }, func(step int) float64 { return slices.Max(line) - line[step] })
			},
		},
		{
			"SELECT sum(q) FROM (SELECT quantile_disc(most - m, 1) q FROM g JOIN " + extremes + " USING (y, x) GROUP BY y, x)", "Project", "hash",
			func(line []float64) float64 { return slices.Max(line) - slices.Min(line) },
		},
		{
			"SELECT sum(m) FROM g, range(2) a(lead), (VALUES (10), (50)) b(at) WHERE t = at + lead", "aligned", "nested loop] inner on",
			func(line []float64) float64 { return line[10] + line[11] + line[50] + line[51] },
		},
	} {
		got, _ := run(t, engine, c.sql)
		expect(t, c.sql, got, overLines(c.want))
		lines, _ := run(t, engine, "EXPLAIN "+c.sql)
		if plan := fmt.Sprint(lines); !strings.Contains(plan, c.has) || strings.Contains(plan, c.lacks) {
			t.Errorf("%s\nshould have %q and lack %q: %s", c.sql, c.has, c.lacks, plan)
		}
	}
}
