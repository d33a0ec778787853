package engine_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

func wantFault(t *testing.T, what string, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("%s: got %v, want %v with %q", what, err, kind, words)
	}
}

func TestSplitSaysWhyItCannot(t *testing.T) {
	engine := enginetest.Fixtures(t, "set", ravel.Options{})
	huge, _ := watched(t, "1000, 1000, 1000", "10, 100, 100")
	for _, c := range []struct {
		engine   *ravel.Engine
		sql, why string
	}{
		{engine, "SELECT 1", "reads no table"},
		{engine, "SHOW TABLES", "single SELECT"},
		{engine, "SELECT * FROM air; SELECT * FROM air", "single SELECT"},
		{engine, "SELECT count(air) FROM stations s LEFT JOIN air ON air.lat > s.lat", "outer join"},
		{engine, "SELECT count(air) FROM air FULL JOIN stations USING (lat, lon)", "outer join"},
		{engine, "SELECT filename, max(air) FROM air GROUP BY 1", "relative path"},
		{huge, "SELECT count(*) FROM g a JOIN g b ON a.v = b.v", "1000000000 rows of g"},
	} {
		_, err := c.engine.Split(t.Context(), 4, c.sql)
		wantFault(t, c.sql, err, ravel.ErrUnsupported, c.why)
	}
	_, err := engine.Split(t.Context(), 0, "SELECT * FROM air")
	wantFault(t, "no tasks", err, ravel.ErrQuery, "number of tasks")
	const anomaly = "SELECT max(v - m) FROM g JOIN (SELECT t % 12 k, y, x, avg(v) m FROM g GROUP BY ALL) c ON t % 12 = k AND g.y = c.y AND g.x = c.x"
	if _, err := huge.Split(t.Context(), 4, anomaly); err != nil {
		t.Errorf("a climatology is a small side: %v", err)
	}
}

func TestTasksHoldNoCredentials(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir("testdata/fixtures/classic")))
	defer server.Close()
	engine := newWorker(t)
	for _, url := range []string{server.URL + "/air.nc?sig=hush", strings.Replace(server.URL, "//", "//me:hush@", 1) + "/air.nc"} {
		if err := engine.Register(t.Context(), "private", url); err != nil {
			t.Fatal(err)
		}
		for _, table := range []string{"private", "'" + url + "'"} {
			_, err := engine.Split(t.Context(), 2, "SELECT max(air) FROM "+table)
			if wantFault(t, table, err, ravel.ErrUnsupported, "no credentials"); err != nil && strings.Contains(err.Error(), "hush") {
				t.Errorf("the secret is in %v", err)
			}
		}
	}
	tasks, err := engine.Split(t.Context(), 2, "SELECT max(air) FROM '"+server.URL+"/air.nc'")
	if err != nil || bytes.Contains(tasks[0].Spec, []byte("hush")) {
		t.Errorf("a source that the query does not use matters: %v", err)
	}
}

func TestMergeTakesEachResultOnceAndWhole(t *testing.T) {
	engine, ctx := enginetest.Fixtures(t, "zarr2", ravel.Options{}), t.Context()
	c, err := scatter(ctx, engine, engine, 2, "SELECT air FROM air WHERE lat > 20 AND lon < 206")
	other, otherErr := scatter(ctx, engine, engine, 2, "SELECT air FROM air WHERE lat > 20 AND lon < 206 AND true")
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	merge := func(results ...[]byte) error {
		var inputs []io.ReadSeeker
		for _, result := range results {
			inputs = append(inputs, bytes.NewReader(result))
		}
		_, err := c.merge(ctx, inputs...)
		return err
	}
	first, second := c.results[0], c.results[1]
	wantFault(t, "missing", merge(first), ravel.ErrQuery, "missing the result of task 1")
	wantFault(t, "repeated", merge(first, second, first), ravel.ErrQuery, "repeats the result of task 0")
	wantFault(t, "foreign", merge(first, other.results[1]), ravel.ErrQuery, "another query")
	for n := 0; n < len(second); n += 8 {
		wantFault(t, "truncated", merge(first, second[:n]), ravel.ErrCorrupt, "truncated")
	}
	second[len(second)/2] ^= 1
	wantFault(t, "changed", merge(first, second), ravel.ErrCorrupt, "damaged")

	_, err = engine.Merge(ctx, c.tasks[0].Spec)
	wantFault(t, "merging a scan", err, ravel.ErrQuery, "to RunTask")
	_, err = engine.RunTask(ctx, bytes.Replace(c.tasks[0].Spec, []byte(`"ravel":"`), []byte(`"ravel":"v0.0.1-`), 1), io.Discard)
	wantFault(t, "version", err, ravel.ErrUnsupported, "one version everywhere")
}

func TestASharedResultThatChangesIsAnError(t *testing.T) {
	engine, ctx := enginetest.Fixtures(t, "zarr2", ravel.Options{}), t.Context()
	c, err := scatter(ctx, engine, engine, 2, "SELECT count(*) FROM air WHERE rh > (SELECT random())")
	if err = errors.Join(err, c.run(ctx, 0), c.run(ctx, 2)); err != nil {
		t.Fatal(err)
	}
	_, err = c.merge(ctx, c.inputsOf(c.last())...)
	wantFault(t, "a second random()", err, ravel.ErrIO, "task 0 ran twice")
}

func TestAWorkerChecksWhatItSees(t *testing.T) {
	const metadata = `{"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|u1", "compressor": null, "filters": null, "order": "C", "fill_value": null}`
	original := map[string]string{
		".zgroup":   `{"zarr_format": 2}`,
		"x/.zarray": metadata, "x/.zattrs": `{"_ARRAY_DIMENSIONS": ["x"]}`, "x/0": "\x01\x02", "x/1": "\x03\x04",
		"v/.zarray": metadata, "v/.zattrs": `{"_ARRAY_DIMENSIONS": ["x"], "scale_factor": 2}`, "v/0": "ab", "v/1": "cd",
	}
	dir, engine := t.TempDir(), ravel.New(ravel.Options{})
	defer engine.Close()
	write := func(name, text string) {
		path := filepath.Join(dir, "s.zarr", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range original {
		write(name, text)
	}
	t.Chdir(dir)
	if err := engine.Register(t.Context(), "g", "s.zarr"); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	c, err := scatter(t.Context(), engine, newWorker(t), 2, "SELECT sum(v) FROM g WHERE x > 0")
	if err != nil {
		t.Fatalf("a relative path does not reach a worker: %v", err)
	}
	for name, text := range map[string]string{
		"x/1":       "\x03\x05",
		"v/.zattrs": strings.Replace(original["v/.zattrs"], "2", "3", 1),
		"v/.zarray": strings.Replace(metadata, "[2]", "[1]", 1),
	} {
		write(name, text)
		wantFault(t, name, c.run(t.Context(), 0), ravel.ErrIO, "other metadata or axes in "+dir)
		write(name, original[name])
	}
	c.worker = ravel.New(ravel.Options{})
	defer c.worker.Close()
	wantFault(t, "paths are off", c.run(t.Context(), 0), ravel.ErrPermission, "AllowPaths")
}

func TestASourceInMemoryMustBeOnTheWorker(t *testing.T) {
	engine, worker := newWorker(t), newWorker(t)
	values := ravel.Variable{Name: "v", Dims: []string{"i"}, Values: []int64{1, 2, 3}}
	if err := engine.RegisterGrid("few", values); err != nil {
		t.Fatal(err)
	}
	_, err := splitRows(t.Context(), engine, worker, 2, "SELECT sum(v) FROM few")
	wantFault(t, "absent", err, ravel.ErrNotFound, "few is in the memory")
	if err := worker.RegisterGrid("few", values); err != nil {
		t.Fatal(err)
	}
	if rows, err := splitRows(t.Context(), engine, worker, 2, "SELECT sum(v) FROM few"); err != nil || rows[0] != "6" {
		t.Errorf("got %v, %v", rows, err)
	}
}
