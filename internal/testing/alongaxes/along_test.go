package alongaxes

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/randomsql"
	"github.com/ravelsql/ravel/stats"
)

const (
	steps, rows, columns = 120, 12, 20
	cell                 = "PARTITION BY y, x ORDER BY t"
)

var maps, series = [3]int{5, rows, columns}, [3]int{steps, 2, 4}

// value is whole, so that its sums are exact.
func value(t, y, x int) float64 { return float64((t*t + 7*y*t + 3*x) % 23) }

// write adds a compressed variable over t, y and x to a Zarr store.
func write(t *testing.T, store fstest.MapFS, name string, chunk [3]int, at func(t, y, x int) float64) {
	store["s/"+name+"/.zarray"] = &fstest.MapFile{Data: fmt.Appendf(nil,
		`{"zarr_format":2,"shape":[%d,%d,%d],"chunks":[%d,%d,%d],"dtype":"<f8","order":"C","fill_value":"NaN","compressor":{"id":"zlib"}}`,
		steps, rows, columns, chunk[0], chunk[1], chunk[2])}
	store["s/"+name+"/.zattrs"] = &fstest.MapFile{Data: []byte(`{"_ARRAY_DIMENSIONS":["t","y","x"]}`)}
	chunks := map[string][]byte{}
	for i := range steps * rows * columns {
		step, y, x := i/(rows*columns), i/columns%rows, i%columns
		key := fmt.Sprintf("s/%s/%d.%d.%d", name, step/chunk[0], y/chunk[1], x/chunk[2])
		chunks[key] = binary.LittleEndian.AppendUint64(chunks[key], math.Float64bits(at(step, y, x)))
	}
	for key, cells := range chunks {
		store[key] = &fstest.MapFile{Data: deflated(t, cells)}
	}
}

func open(t *testing.T, options ravel.Options) *ravel.Engine {
	store := fstest.MapFS{"s/.zgroup": {Data: []byte(`{"zarr_format":2}`)}}
	write(t, store, "m", maps, value)
	write(t, store, "s", series, value)
	write(t, store, "spike", maps, func(t, y, x int) float64 { return map[int]float64{3: 1e300, 40: math.Inf(1)}[t] + value(t, y, x) })
	options.Threads, options.TempDir = 2, t.TempDir()
	engine := ravel.New(options)
	t.Cleanup(func() { _ = engine.Close() })
	if err := engine.Register(t.Context(), "g", "s", ravel.WithFS(store)); err != nil {
		t.Fatal(err)
	}
	return engine
}

// run takes batches so small that the grid is large beside them.
func run(t *testing.T, engine *ravel.Engine, sql string) ([]randomsql.Row, *stats.Profile) {
	t.Helper()
	got, profile, err := randomsql.Run(caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: 64, Verify: true}), engine, sql)
	if err != nil {
		t.Fatalf("%s\n%v", sql, err)
	}
	return got, profile
}

func strategies(profile *stats.Profile) (all []string) {
	for _, operator := range profile.Operators {
		all = append(all, operator.Name+" "+operator.Strategy)
	}
	return all
}

func expect(t *testing.T, sql string, got []randomsql.Row, want ...any) {
	t.Helper()
	if len(got) != 1 || !slices.Equal(got[0], want) {
		t.Errorf("%s\ngot %v, want %v", sql, got, want)
	}
}

// overLines adds up a function of each cell's values.
func overLines(of func(line []float64) float64) (total float64) {
	for i := range rows * columns {
		var line []float64
		for step := range steps {
			line = append(line, value(step, i/columns, i%columns))
		}
		total += of(line)
	}
	return total
}

func wettestFive(line []float64) (most float64) {
	for end := range line {
		sum := 0.0
		for _, v := range line[max(0, end-4) : end+1] {
			sum += v
		}
		most = max(most, sum)
	}
	return most
}

func longestSpell(line []float64) (longest float64) {
	spell := 0.0
	for _, v := range line {
		if spell++; v >= 12 {
			spell = 0
		}
		longest = max(longest, spell)
	}
	return longest
}

func TestEachChunkIsDecodedOnceInLittleMemory(t *testing.T) {
	const variableBytes = 8 * steps * rows * columns
	engine := open(t, ravel.Options{MemoryLimit: variableBytes})
	rolling := "SELECT sum(most) FROM (SELECT max(total) most FROM (SELECT y, x, sum(%s) OVER (" + cell + " ROWS 4 PRECEDING) total FROM g) GROUP BY y, x)"
	median := "SELECT sum(q) FROM (SELECT quantile_disc(%s, 0.5) q FROM g GROUP BY y, x)"
	spell := "SELECT sum(longest) FROM (SELECT max(n) longest FROM (SELECT y, x, count(*) FILTER (WHERE v < 12) n FROM (" +
		"SELECT y, x, %s v, sum((v >= 12)::INT) OVER (" + cell + ") spell FROM g) GROUP BY y, x, spell) GROUP BY y, x)"
	lowerMedian := func(line []float64) float64 { return slices.Sorted(slices.Values(line))[(steps-1)/2] }
	for _, c := range []struct {
		sql, variable, way string
		of                 func([]float64) float64
	}{
		{rolling, "m", "swept", wettestFive}, {rolling, "s", "in place", wettestFive},
		{median, "m", "transposed", lowerMedian}, {median, "s", "in place", lowerMedian},
		{spell, "m", "swept", longestSpell}, {spell, "s", "in place", longestSpell},
	} {
		sql := fmt.Sprintf(c.sql, c.variable)
		got, profile := run(t, engine, sql)
		expect(t, sql, got, overLines(c.of))
		if ways := strategies(profile); !slices.ContainsFunc(ways, func(way string) bool { return strings.HasPrefix(way, "Blocks "+c.way) }) {
			t.Errorf("%s\nran as %q, not %s", sql, ways, c.way)
		}
		if profile.BytesDecoded != variableBytes {
			t.Errorf("%s\ndecoded %d bytes of %d", sql, profile.BytesDecoded, variableBytes)
		}
	}
}

// spells returns the length of each group of a line's steps that have the same key, times the sum of their values, all added up.
func spells(line []float64, keep func(v float64) bool, key func(step int) [2]int) (total float64) {
	lengths, sums := map[[2]int]float64{}, map[[2]int]float64{}
	for step, v := range line {
		if keep(v) {
			lengths[key(step)]++
			sums[key(step)] += v
		}
	}
	for key, n := range lengths {
		total += n*sums[key] + 1
	}
	return total
}

func TestGroupsThatAreRunsCloseInASweep(t *testing.T) {
	engine := open(t, ravel.Options{})
	high := func(values []float64) (n int) {
		for _, v := range values {
			if v >= 17 {
				n++
			}
		}
		return n
	}
	soFar := func(line []float64, step int) [2]int { return [2]int{high(line[:step+1])} }
	inPeriod := func(line []float64, step int) int { return high(line[step/7*7 : step+1]) }
	const highs, byPeriod = "sum((m >= 17)::INT) OVER (", "PARTITION BY y, x, t // 7 ORDER BY t)"
	for _, c := range []struct {
		call, keys string
		areRuns    bool
		key        func(line []float64, step int) [2]int
	}{
		{highs + cell + ")", "", true, soFar},
		{highs + cell + " DESC)", "", true, func(line []float64, step int) [2]int { return [2]int{high(line[step:])} }},
		{highs + cell + " ROWS BETWEEN UNBOUNDED PRECEDING AND 7 FOLLOWING)", "", true, func(line []float64, step int) [2]int {
			return soFar(line, min(step+7, steps-1))
		}},
		{"max(CASE WHEN m >= 17 THEN t END) OVER (" + cell + ")", "", true, soFar},
		{"count_if(m >= 17) OVER (" + cell + ")", "", true, soFar},
		{highs + byPeriod, ", t // 7", true, func(line []float64, step int) [2]int { return [2]int{inPeriod(line, step), step / 7} }},
		{highs + cell + " DESC)", ", t // 7", true, func(line []float64, step int) [2]int { return [2]int{high(line[step:]), step / 7} }},
		{highs + byPeriod, "", false, func(line []float64, step int) [2]int { return [2]int{inPeriod(line, step)} }},
		{highs + cell + ")", ", t % 2", false, func(line []float64, step int) [2]int { return [2]int{high(line[:step+1]), step % 2} }},
		{highs + cell + " ROWS 2 PRECEDING)", "", false, func(line []float64, step int) [2]int { return [2]int{high(line[max(0, step-2) : step+1])} }},
		{"sum(CASE WHEN m >= 17 THEN 2 ELSE -1 END) OVER (" + cell + ")", "", false, func(line []float64, step int) [2]int {
			return [2]int{3*high(line[:step+1]) - step}
		}},
	} {
		for _, below := range []float64{23, 17, 1} {
			sql := fmt.Sprintf("SELECT sum(n * total + 1) FROM (SELECT count(*) n, sum(m) total FROM (SELECT t, y, x, m, %s spell FROM g) WHERE m < %v GROUP BY y, x, spell%s)",
				c.call, below, c.keys)
			got, profile := run(t, engine, sql)
			expect(t, sql, got, overLines(func(line []float64) float64 {
				return spells(line, func(v float64) bool { return v < below }, func(step int) [2]int { return c.key(line, step) })
			}))
			if ways := strategies(profile); slices.Contains(ways, "Aggregate runs, swept") != c.areRuns {
				t.Errorf("%s\nran as %q", sql, ways)
			}
		}
	}
}

func TestARunMayOverflowWhileItIsOpen(t *testing.T) {
	const sql = "SELECT count(*) FILTER (WHERE total = 0) FROM (SELECT sum(CASE WHEN t < 60 THEN 1 ELSE -1 END * (1::BIGINT << 62)) total FROM (" +
		"SELECT t, y, x, count(*) FILTER (WHERE x = 0 OR m < 0) OVER (" + cell + ") spell FROM g) GROUP BY y, x, spell)"
	got, profile := run(t, open(t, ravel.Options{}), sql)
	expect(t, sql, got, float64(rows*(columns-1)))
	if ways := strategies(profile); !slices.Contains(ways, "Aggregate runs, swept") {
		t.Errorf("ran as %q", ways)
	}
}

func TestAPartitionThatComesAgainIsNotSwept(t *testing.T) {
	const sql = "SELECT sum(total) FROM (SELECT sum(m) OVER (PARTITION BY x, (t + y) % 2 ORDER BY t) total FROM g WHERE y = 1)"
	want := 0.0
	for i := range steps * columns {
		for step := i / columns; step >= 0; step -= 2 {
			want += value(step, 1, i%columns)
		}
	}
	got, _ := run(t, open(t, ravel.Options{}), sql)
	expect(t, sql, got, want)
}

func TestLongSeriesAreNotAllHeldForAQuantile(t *testing.T) {
	const sql = "SELECT sum(q) FROM (SELECT quantile_disc(s, 0.5) q FROM g GROUP BY y, x)"
	// With batches so small, the usual block has one of a chunk's eight series.
	got, profile, err := randomsql.Run(caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: 4}), open(t, ravel.Options{}), sql)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, sql, got, overLines(func(line []float64) float64 { return slices.Sorted(slices.Values(line))[(steps-1)/2] }))
	if ways := strategies(profile); !slices.Contains(ways, "Blocks in place") {
		t.Errorf("ran as %q", ways)
	}
}

func TestCrossedChunksAreDecodedOnce(t *testing.T) {
	const sql = "SELECT count(*) FILTER (WHERE m = s) FROM g"
	got, profile := run(t, open(t, ravel.Options{MemoryLimit: 8 * steps * rows * columns}), sql)
	expect(t, sql, got, float64(steps*rows*columns))
	if want := int64(2 * 8 * steps * rows * columns); profile.BytesDecoded != want {
		t.Errorf("decoded %d bytes of %d", profile.BytesDecoded, want)
	}
}

func TestAValueDoesNotOutlastItsFrame(t *testing.T) {
	const frame = " OVER (" + cell + " ROWS 4 PRECEDING)"
	sql := "SELECT count(*) FILTER (WHERE a <> b), count(*) FILTER (WHERE isinf(a)) FROM (SELECT sum(spike)" + frame + " a, sum(m)" + frame + " b FROM g)"
	got, _ := run(t, open(t, ravel.Options{}), sql)
	expect(t, sql, got, float64(10*rows*columns), float64(5*rows*columns))
}

func TestSumsOfLargeIntegersAreExact(t *testing.T) {
	engine := open(t, ravel.Options{})
	const total = "SELECT sum(m::BIGINT * %d + 1) OVER (" + cell + " ROWS 2 PRECEDING) large, sum(m::BIGINT) OVER (" + cell + " ROWS 2 PRECEDING) small, t FROM g"
	sql := fmt.Sprintf("SELECT count(*) FROM ("+total+") WHERE large <> small * %[1]d + least(t + 1, 3)", int64(-1)<<56)
	got, _ := run(t, engine, sql)
	expect(t, sql, got, 0.0)
	if _, _, err := randomsql.Run(t.Context(), engine, fmt.Sprintf(total, int64(1)<<58)); !errors.Is(err, ravel.ErrValue) {
		t.Errorf("an overflow gave %v", err)
	}
}

func TestAWindowOverEverythingHoldsNoRows(t *testing.T) {
	const cells = steps * rows * columns
	engine := open(t, ravel.Options{MemoryLimit: 4 * cells})
	sum := overLines(func(line []float64) (sum float64) {
		for _, v := range line {
			sum += v
		}
		return sum
	})
	const sql = "SELECT max(d) FROM (SELECT m - sum(m) OVER () d FROM g)"
	got, _ := run(t, engine, sql)
	expect(t, sql, got, 22-sum)
	const numbered = "SELECT count(*), max(n), sum(n) FROM (SELECT m, row_number() OVER () n FROM g) WHERE m >= 0"
	got, _ = run(t, engine, numbered)
	expect(t, numbered, got, float64(cells), float64(cells), float64(cells*(cells+1)/2))
}

func TestLongPartitionsThatShareChunksAreJoinedBack(t *testing.T) {
	const sql = "SELECT sum(abs(d)) FROM (SELECT m - max(m) OVER (PARTITION BY y, x, t % 2) d FROM g)"
	got, profile, err := randomsql.Run(caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: 16, Verify: true}), open(t, ravel.Options{}), sql)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, sql, got, overLines(func(line []float64) (total float64) {
		var most [2]float64
		for step, v := range line {
			most[step%2], total = max(most[step%2], v), total-v
		}
		return total + steps/2*(most[0]+most[1])
	}))
	if ways := strategies(profile); slices.ContainsFunc(ways, func(way string) bool { return strings.HasPrefix(way, "Window") }) {
		t.Errorf("it ran as %q", ways)
	}
}

func TestQuestionsAboutAxesWalkFewCells(t *testing.T) {
	engine := open(t, ravel.Options{})
	for sql, want := range map[string]float64{
		"SELECT t FROM g ORDER BY t DESC LIMIT 1":                                    steps - 1,
		"SELECT m FROM g ORDER BY t DESC, y, x DESC LIMIT 1":                         value(steps-1, 0, columns-1),
		"SELECT count(*) FROM g WHERE t IN (SELECT t * 50 FROM g WHERE t % 100 = 1)": rows * columns,
	} {
		got, profile := run(t, engine, sql)
		expect(t, sql, got, want)
		for _, operator := range profile.Operators {
			if operator.RowsOut > rows*columns {
				t.Errorf("%s\n%s gave %d rows", sql, operator.Name, operator.RowsOut)
			}
		}
	}
}

func TestExplainSaysWhyAWindowTakesRows(t *testing.T) {
	engine := open(t, ravel.Options{})
	for from, want := range map[string]string{
		"g":                                   "Window [grid, picked]",
		"(SELECT * FROM g LIMIT 500)":         "by rows, as its input is not a grid",
		"g, (VALUES (1), (2)) v(n)":           "by rows, as a join below it repeats or adds rows",
		"(FROM g WHERE t = x AND x = y)":      "by rows, as few of the cells around its rows are selected",
		"(SELECT DISTINCT y, x, t, m FROM g)": "by rows, as an aggregate below it has keys that are not axes",
	} {
		lines, _ := run(t, engine, "EXPLAIN SELECT lag(m) OVER ("+cell+") FROM "+from)
		if text := fmt.Sprint(lines); !strings.Contains(text, want) {
			t.Errorf("over %s: %s lacks %q", from, text, want)
		}
	}
}

func TestTasksSendOnlyResults(t *testing.T) {
	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	store := t.TempDir() + "/g.zarr"
	copyOut(t, open(t, ravel.Options{AllowPaths: true}), store)
	for _, sql := range []string{
		"SELECT y, x, quantile_cont(m, 0.9) FROM '%s' GROUP BY y, x",
		"SELECT y, x, max(total) FROM (SELECT y, x, sum(m) OVER (" + cell + " ROWS 4 PRECEDING) total FROM '%s') GROUP BY y, x",
	} {
		tasks, err := engine.Split(t.Context(), 4, fmt.Sprintf(sql, store))
		if err != nil || len(tasks) < 3 {
			t.Fatalf("%d tasks: %v", len(tasks), err)
		}
		var sent bytes.Buffer
		for _, task := range tasks[:len(tasks)-1] {
			if _, err := engine.RunTask(t.Context(), task.Spec, &sent); err != nil {
				t.Fatal(err)
			}
		}
		if values := 8 * steps * rows * columns; sent.Len() > values/10 {
			t.Errorf("%s\nsent %d bytes of a variable of %d", sql, sent.Len(), values)
		}
	}
}

func copyOut(t *testing.T, engine *ravel.Engine, path string) {
	if _, _, err := randomsql.Run(t.Context(), engine, "COPY (SELECT t, y, x, m FROM g) TO '"+path+"'"); err != nil {
		t.Fatal(err)
	}
}

func deflated(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	w := zlib.NewWriter(&out)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}
