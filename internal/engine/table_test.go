package engine_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// withCube returns an engine with cube(t, y, x), in which v is each cell's number.
func withCube(t *testing.T, options ravel.Options) *ravel.Engine {
	t.Helper()
	engine, values := ravel.New(options), make([]float64, 40*100*100)
	t.Cleanup(func() { _ = engine.Close() })
	for i := range values {
		values[i] = float64(i)
	}
	if err := engine.RegisterGrid("cube", ravel.Variable{Name: "v", Dims: []string{"t", "y", "x"}, Shape: []int{40, 100, 100}, Values: values}); err != nil {
		t.Fatal(err)
	}
	return engine
}

// lastRows returns the rows of a script's last statement, or else its error.
func lastRows(ctx context.Context, in scripter, sql string, args ...any) (text string) {
	for result, err := range in.Script(ctx, sql, args...) {
		var rows []string
		if err == nil {
			rows, err = golden.Rows(result)
		}
		if err != nil {
			return "error: " + err.Error()
		}
		text = strings.Join(rows, "; ")
	}
	return text
}

func TestWhatIsKept(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	const layout = "; SELECT shape FROM (DESCRIBE k) WHERE column_name = 'v'"
	for _, step := range []struct{ sql, want string }{
		{"CREATE TABLE k AS SELECT x, t % 4 AS season, max(v) AS v FROM cube GROUP BY ALL" + layout, "x: 100, season: 4"},
		{"SELECT count(*), max(k.v - c.v) FROM cube c JOIN k ON c.x = k.x AND c.t % 4 = season", "400000 | 369900"},
		{"INSERT INTO k (v, x) VALUES (0.5, 7); SELECT count(*), count(season), min(v) FROM k", "401 | 400 | 0.5"},
		{"CREATE OR REPLACE TABLE k AS FROM cube WHERE t >= 38" + layout, "t: 2, y: 100, x: 100"},
		{"SELECT v FROM k WHERE t = 39 AND y IN (2, 99) AND x = 3", "390203; 399903"},
		// Neither cells that have no row, nor those that have two, make a grid.
		{"CREATE OR REPLACE TABLE k AS SELECT t, y, min(v) AS v FROM cube WHERE v < 10050 GROUP BY ALL; SELECT count(*) FROM k", "101"},
		{"CREATE OR REPLACE TABLE k AS SELECT t, v FROM cube; SELECT count(*), count(DISTINCT v) FROM k", "400000 | 400000"},
		{"CREATE OR REPLACE TABLE k AS FROM cube ORDER BY v DESC; SELECT v FROM k LIMIT 2 OFFSET 300000", "99999; 99998"},
		{"CREATE TABLE K (a INT)", `error: table "k" already exists`},
		{"CREATE TABLE IF NOT EXISTS k (a INT); DROP TABLE k; FROM k", `error: table "k" does not exist`},
		{"DROP TABLE cube", `error: "cube" is a source`},
		{"CREATE TABLE s (n INT, d DECIMAL(4, 1), w TEXT); INSERT INTO s VALUES (2.5, 1.26, 1), ('4', NULL, 'b'); FROM s", "3 | 1.3 | 1; 4 | NULL | b"},
		{"INSERT INTO s BY NAME SELECT 1e12 AS n", "error: cannot convert"},
		{"INSERT INTO s VALUES (1)", "error: INSERT fills 3 columns"},
		{"INSERT INTO s FROM s", "2"},
		{"CREATE MACRO peers(x) AS (SELECT count(*) FROM s WHERE n = x - 1); SELECT DISTINCT peers(n) FROM s WHERE n = 4", "2"},
		{"CREATE MACRO over(edge, step := 1) AS TABLE FROM s WHERE n > edge + step; SELECT count(*) FROM over(1, step := 2)", "2"},
		{"FROM over()", "error: the macro over(edge, step) needs a value for edge"},
		{"CREATE MACRO again(x) AS again(x); SELECT again(1)", "error: in macro again: queries, views, macros and CTEs are nested"},
		{"CREATE OR REPLACE MACRO again(x) AS again(x + x); SELECT again(1)", "error: in macro again: the query is too large"},
		{"DROP MACRO again; SELECT again(1)", `error: function "again" does not exist`},
		{"SET VARIABLE top = (SELECT max(n) FROM s); SET VARIABLE few = [3, 5]; SELECT getvariable('top'), count(*) FROM s WHERE n IN getvariable('few')", "4 | 2"},
		{"RESET VARIABLE top; SELECT getvariable('top')", "NULL"},
	} {
		got := lastRows(t.Context(), engine, step.sql)
		if got != step.want && (!strings.HasPrefix(step.want, "error: ") || !strings.HasPrefix(got, step.want)) {
			t.Errorf("%s\n got %s\nwant %s", step.sql, got, step.want)
		}
	}
}

func TestListsAsParameters(t *testing.T) {
	got := lastRows(t.Context(), withCube(t, ravel.Options{}),
		"SELECT count(*) FROM cube, unnest($3) WHERE t IN $1 AND y IN ($1, 9) AND NOT x = ANY($2)", []int{1, 2}, []float64{}, []string{"a", "b"})
	if want := "1200"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATableSpillsAndOutlivesItsName(t *testing.T) {
	engine := withCube(t, ravel.Options{MemoryLimit: 16 << 20, TempDir: t.TempDir(), Threads: 2})
	for _, order := range []string{"", " ORDER BY x"} {
		made, err := engine.Query(t.Context(), "CREATE TABLE k AS SELECT *, -v AS w, v::BIGINT::TEXT AS s FROM cube"+order)
		if err != nil {
			t.Fatal(err)
		}
		if made.Release(); made.Profile().Operators[0].BytesSpilled == 0 {
			t.Errorf("%q: 9 MB stayed in a quarter of 16", order)
		}
		reading, err := engine.Query(t.Context(), "SELECT count(*) FROM k WHERE s::BIGINT = t * 10000 + y * 100 + x AND v + w = 0")
		if err != nil {
			t.Fatal(err)
		}
		lastRows(t.Context(), engine, "DROP TABLE k")
		if rows, err := golden.Rows(reading); err != nil || rows[0] != "400000" {
			t.Errorf("%q: got %v, %v", order, rows, err)
		}
		reading.Release()
	}
}

func TestOnlyTablesCannotBeSplit(t *testing.T) {
	engine := withCube(t, ravel.Options{})
	lastRows(t.Context(), engine, "CREATE TABLE k AS SELECT 1; CREATE MACRO twice(x) AS 2 * x; SET VARIABLE few = [1]")
	if _, err := engine.Split(t.Context(), 2, "FROM k"); !errors.Is(err, ravel.ErrUnsupported) {
		t.Errorf("a table: got %v", err)
	}
	tasks, err := engine.Split(t.Context(), 2, "SELECT sum(twice(v)) FROM cube WHERE t IN getvariable('few')")
	if err != nil {
		t.Fatal(err)
	}
	// An engine that has neither the macro nor the variable plans the task alike.
	if _, err := withCube(t, ravel.Options{}).RunTask(t.Context(), tasks[0].Spec, io.Discard); err != nil {
		t.Error(err)
	}
}
