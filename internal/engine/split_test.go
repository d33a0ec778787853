package engine_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// cluster runs tasks one after another, and keeps their results.
type cluster struct {
	worker  *ravel.Engine
	tasks   []ravel.Task
	results [][]byte
}

func newWorker(t testing.TB) *ravel.Engine {
	worker := ravel.New(ravel.Options{Threads: 2, AllowPaths: true})
	t.Cleanup(func() { _ = worker.Close() })
	return worker
}

func (c *cluster) inputsOf(task int) (inputs []io.ReadSeeker) {
	for _, input := range slices.Backward(c.tasks[task].Inputs) { // any order will do
		inputs = append(inputs, bytes.NewReader(c.results[input]))
	}
	return inputs
}

func (c *cluster) run(ctx context.Context, task int) error {
	var result bytes.Buffer
	_, err := c.worker.RunTask(ctx, c.tasks[task].Spec, &result, c.inputsOf(task)...)
	c.results[task] = result.Bytes()
	return err
}

func (c *cluster) merge(ctx context.Context, inputs ...io.ReadSeeker) ([]string, error) {
	result, err := c.worker.Merge(ctx, c.tasks[c.last()].Spec, inputs...)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	return golden.Rows(result)
}

func (c *cluster) last() int { return len(c.tasks) - 1 }

// scatter runs all the tasks but the merge.
func scatter(ctx context.Context, engine, worker *ravel.Engine, n int, query string, args ...any) (*cluster, error) {
	tasks, err := engine.Split(ctx, n, query, args...)
	c := &cluster{worker, tasks, make([][]byte, len(tasks))}
	for i := 0; err == nil && i < c.last(); i++ {
		err = c.run(ctx, i)
	}
	return c, err
}

func splitRows(ctx context.Context, engine, worker *ravel.Engine, n int, query string, args ...any) ([]string, error) {
	c, err := scatter(ctx, engine, worker, n, query, args...)
	if err != nil {
		return nil, err
	}
	return c.merge(ctx, c.inputsOf(c.last())...)
}

func isRefusal(err error) bool {
	return errors.Is(err, ravel.ErrUnsupported) && strings.Contains(err.Error(), "split into tasks")
}

func TestGoldenQueriesInTasks(t *testing.T) {
	for _, c := range []struct {
		format string
		n      int
		knobs  statement.Knobs
	}{
		{"zarr2", 1, statement.Knobs{}},
		{"zarr3", 2, statement.Knobs{BatchCells: 7}},
		{"set", 3, statement.Knobs{}},
		{"netcdf4", 5, statement.Knobs{FanIn: 2}},
		{"zarr2", 11, statement.Knobs{FanIn: 3}},
		{"zarr2", 3, statement.Knobs{SkipRule: func(string) bool { return true }}},
	} {
		t.Run(fmt.Sprint(c.format, " in ", c.n), func(t *testing.T) {
			if t.Parallel(); testing.Short() && c.n != 5 {
				t.Skip("one tree is enough for a short run")
			}
			engine, ctx := enginetest.Fixtures(t, c.format, ravel.Options{Threads: 2}), caller.WithKnobs(t.Context(), c.knobs)
			cases, refused := enginetest.Cases(t), 0
			for _, g := range cases {
				rows, err := splitRows(ctx, engine, engine, c.n, g.SQL)
				switch {
				case isRefusal(err):
					refused, err = refused+1, nil
				case g.Error != nil && err == nil:
					err = fmt.Errorf("got no error, want one that matches %v", g.Error)
				case g.Error != nil && g.Error.MatchString(strings.Split(err.Error(), "\n")[0]):
					err = nil
				case err == nil:
					err = golden.Compare(rows, g.Rows, g.Ordered)
				}
				if err != nil {
					t.Errorf("%s: %s\n%v", g.Name, g.SQL, err)
				}
			}
			if t.Logf("%d of %d were refused", refused, len(cases)); refused > len(cases)/5 {
				t.Error("too few queries can be split")
			}
		})
	}
}

// The golden suite checks the answers of one process, so here they can stand as the expected ones.
func TestTasksKeepOrderAndExactValues(t *testing.T) {
	engine, worker := enginetest.Fixtures(t, "zarr2", ravel.Options{AllowPaths: true}), newWorker(t)
	for result, err := range engine.Script(t.Context(), `CREATE VIEW warm(t, v) AS SELECT time, air FROM air WHERE air > 280;
		CREATE VIEW warmer AS SELECT * FROM warm WHERE v > 282; CREATE VIEW unused AS SELECT 1`) {
		if err != nil || result.Next() {
			t.Fatal(err)
		}
	}
	ctx := caller.WithKnobs(t.Context(), statement.Knobs{FanIn: 2})
	args := []any{math.Inf(1), nil, uint64(math.MaxUint64), time.Hour, time.Unix(1e9, 0), sql.Named("who", "é")}
	for _, query := range []string{
		"SELECT * FROM air WHERE lat > 20 OR lon < 206",
		"SELECT time, lat FROM air WHERE lat > 20 OR month(time) = 2",
		"SELECT time, lat, lon FROM air WHERE lat > 20",
		"SELECT air FROM air LIMIT 30 OFFSET 500",
		"SELECT time, lat, lon FROM air WHERE air > 0 ORDER BY lat LIMIT 300",
		"SELECT first(air), last(air), arg_max(time, land), mode(round(air)), median(air) FROM air",
		"SELECT string_agg(air::INT::VARCHAR, ''), string_agg(DISTINCT air::INT::VARCHAR) FROM air",
		"SELECT min(air::INT % 100), min((air / 4)::TINYINT), bool_and(air > 0) FROM air",
		"SELECT first(v), count(*) FROM (SELECT air v FROM air UNION ALL SELECT rh FROM air)",
		"SELECT s.lat, s.lon, count(*), min(air) FROM stations s LEFT JOIN air ON air.lat = s.lat AND air.lon = s.lon AND rh > 0.5 GROUP BY ALL ORDER BY 1, 2",
		"SELECT * FROM day360",
		"SELECT min(time), max(time), median(time), count(DISTINCT time) FROM noleap WHERE tas > 0",
		"SELECT max(t), count(*) FROM WARMER",
		"SELECT max(air) FROM 'testdata/fixtures/set/air_*.nc'",
		"SELECT max(time) FROM read('testdata/fixtures/zarr2/air.zip', decode_times = false)",
		"SELECT count(DISTINCT now()), count(DISTINCT (SELECT random())) FROM air WHERE air > 0",
		"SELECT count(*), $2, $3, $4, $5, $who FROM air WHERE air < $1",
		"WITH s AS (SELECT lat, sum(air / 7) s FROM air GROUP BY 1) SELECT count(*) FROM s JOIN s t USING (s)",
	} {
		args := args
		if !strings.Contains(query, "$") {
			args = nil
		}
		want, err := enginetest.Rows(ctx, engine, query, args...)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := splitRows(ctx, engine, worker, 7, query, args...); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v", query, err, golden.Compare(got, want, true))
		}
	}
}

func TestTasksShareOutTheSurvivingChunks(t *testing.T) {
	engine, store := watched(t, "8, 100, 100", "4, 10, 10")
	const query = "SELECT SUM(v) FROM g WHERE y + x < 25 OR t = 7 AND x = 99" // 6 + 6 + 10 chunks
	tasks, err := engine.Split(t.Context(), 4, query)
	if err != nil || len(tasks) != 5 || store.asked != nil {
		t.Fatalf("got %d tasks and %v, having read %v", len(tasks), err, store.asked)
	}
	for _, task := range tasks[:4] {
		before := len(store.asked)
		if _, err := engine.RunTask(t.Context(), task.Spec, io.Discard); err != nil {
			t.Fatal(err)
		}
		if read := len(store.asked) - before; read != 5 && read != 6 {
			t.Errorf("a task read %d of the 22 chunks", read)
		}
	}
	if slices.Sort(store.asked); len(store.asked) != 22 || len(slices.Compact(store.asked)) != 22 {
		t.Errorf("the tasks read %v", store.asked)
	}
}

func TestAxesAloneAreSplitOnlyIfTheyAreWork(t *testing.T) {
	engine, _ := watched(t, "10000, 1000, 1000", "10, 100, 100")
	for query, want := range map[string]int{"SELECT count(*), max(t) FROM g": 2, "SELECT max(t * y) FROM g": 5} {
		if tasks, err := engine.Split(t.Context(), 4, query); err != nil || len(tasks) != want {
			t.Errorf("%s: got %d tasks and %v, want %d", query, len(tasks), err, want)
		}
	}
	rows, err := splitRows(t.Context(), engine, engine, 3, "SELECT count(*), sum(t * y) FROM g WHERE t < 5000 AND x < 2")
	if want := fmt.Sprint(5000*1000*2, " | ", int64(2*(4999*5000/2)*(999*1000/2))); err != nil || rows[0] != want {
		t.Errorf("got %v and %v, want %s", rows, err, want)
	}
}

func TestATaskDoesNotGrowWithTheChunks(t *testing.T) {
	engine, store := watched(t, "745000, 721, 1440", "1, 91, 144")
	tasks, err := engine.Split(t.Context(), 10_000, "SELECT y, AVG(v) FROM g WHERE t % 3 = 0 GROUP BY y")
	if err != nil || store.asked != nil {
		t.Fatal(err, store.asked)
	}
	leaves := 0
	for _, task := range tasks {
		if len(task.Spec) > 400 || len(task.Inputs) > 8 {
			t.Fatalf("%s reads %v", task.Spec, task.Inputs)
		}
		if len(task.Inputs) == 0 {
			leaves++
		}
	}
	if leaves != 10_000 {
		t.Errorf("%d tasks scan", leaves)
	}
}

// The store has 745,000 × 8 × 10, or 59.6 million, chunks.
func BenchmarkSplit(b *testing.B) {
	engine, _ := watched(b, "745000, 721, 1440", "1, 91, 144")
	for name, where := range map[string]string{"all": "true", "scattered": "t % 3 = 0 AND (y < 100 OR x > 1000)"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := engine.Split(b.Context(), 10_000, "SELECT y, AVG(v) FROM g WHERE "+where+" GROUP BY y"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
