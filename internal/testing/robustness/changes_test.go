package robustness

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/ravelsql/ravel"
)

// change is a source that gives one answer, and other files in its place that give another.
type change struct {
	name, location string
	before, after  store
	sql            string // of the table s
	old, new       string
	unlisted       bool // it needs a listing, which a web server cannot give
}

// dated returns a store whose values are one to a day.
func dated(units string, scale float64, days []int64, values ...int64) store {
	s, shape := newStore(), []int{len(values)}
	s.declare("time", []string{"time"}, shape, shape).chunk("time/0", days...).declare("v", []string{"time"}, shape, []int{1})
	s.put("time/.zattrs", object{"_ARRAY_DIMENSIONS": []string{"time"}, "units": units})
	s.put("v/.zattrs", object{"_ARRAY_DIMENSIONS": []string{"time"}, "scale_factor": scale})
	for i, value := range values {
		s.chunk(fmt.Sprint("v/", i), value)
	}
	return s
}

func (s store) under(folder string) store {
	moved := store{}
	for key, file := range s {
		moved[folder+"/"+key] = file
	}
	return moved
}

func (s store) zipped(t *testing.T) store {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(t, errors.Join(w.AddFS(s.files()), w.Close()))
	return store{}.put("f", archive.Bytes())
}

// written returns the files that a query's rows make under a name, with COPY's options.
func written(t *testing.T, name, options, sql string) store {
	engine, folder := ravel.New(ravel.Options{AllowPaths: true}), t.TempDir()
	defer engine.Close()
	result, err := engine.Query(t.Context(), fmt.Sprintf("COPY (%s) TO '%s' %s", sql, filepath.Join(folder, name), options))
	must(t, err)
	result.Release()
	return store(copyOf(t, os.DirFS(folder), "."))
}

func together(parts ...store) store {
	all := store{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

func changes(t *testing.T) []change {
	const lastDay, sum, since2000 = "SELECT max(time)::DATE, sum(v)::BIGINT FROM s", "SELECT sum(v)::BIGINT FROM s", "days since 2000-01-01"
	first := dated(since2000, 1, []int64{0, 1}, 140, 140)
	rows := func(from, to, v int) string {
		return fmt.Sprintf("SELECT x, max(%d) AS v FROM range(%d, %d) t(x) GROUP BY x", v, from, to)
	}
	all := []change{
		{"other dates", "f", first.under("f"), dated("days since 2001-01-01", 1, []int64{0, 1}, 1, 2).under("f"), lastDay, "2000-01-02 280", "2001-01-02 3", true},
		{"repacked", "f", first.under("f"), dated(since2000, 0.125, []int64{0, 1}, 1120, 1128).under("f"), sum, "280", "281", true},
		{"zipped", "f", first.zipped(t), dated(since2000, 1, []int64{0, 1, 2}, 1, 2, 3).zipped(t), lastDay, "2000-01-02 280", "2000-01-03 6", false},
		{"columns swapped", "f.parquet", written(t, "f.parquet", "", "SELECT 1 AS v, 20 AS w"), written(t, "f.parquet", "", "SELECT 30 AS w, 2 AS v"), sum, "1", "2", false},
	}
	for _, kind := range [][2]string{{"f.zarr", ""}, {"f.zarr", "(ZARR_VERSION 2)"}, {"f.nc", ""}, {"f.csv", ""}, {"f.parquet", ""}, {"f.arrow", ""}} {
		name, options := kind[0], kind[1]
		a, b := written(t, name, options, rows(0, 3, 1)), written(t, "g"+name[1:], options, rows(3, 5, 10))
		c := written(t, "h"+name[1:], options, rows(5, 6, 100))
		glob, title := "*"+name[1:], name+options
		all = append(all,
			change{title + " appended", name, a, written(t, name, options, rows(0, 5, 1)), sum, "3", "5", false},
			change{title + " joins a set", glob, together(a, b), together(a, b, c), sum, "23", "123", true},
			change{title + " leaves a set", glob, together(a, b, c), together(a, b), sum, "123", "23", true},
			change{title + " changes in a set", glob, together(a, b), together(a, written(t, "g"+name[1:], options, rows(3, 6, 20))), sum, "23", "63", true},
		)
	}
	// For these, the right answer is that of an engine which has seen only the one file.
	fixtures := store(copyOf(t, os.DirFS(filepath.Join(testdata, "fixtures")), "."))
	for _, pair := range [][2]string{{"netcdf4/air.nc", "netcdf4/noleap.nc"}, {"classic/air.nc", "netcdf4/noleap.nc"}, {"netcdf4/air.nc", "classic/noleap.nc"}} {
		const sql = "SELECT count(*) FROM s"
		counts := make([]string, 2)
		for i, name := range pair {
			fresh := newEngine(t, ravel.Options{})
			must(t, fresh.Register(t.Context(), "s", name, fixtures.option()))
			counts[i] = fresh.answer(sql)
		}
		all = append(all, change{pair[1] + " over " + pair[0], "f", store{"f": fixtures[pair[0]]}, store{"f": fixtures[pair[1]]}, sql, counts[0], counts[1], false})
	}
	return all
}

// answer returns a query's rows, or its error, as one text.
func (e *watched) answer(sql string) string {
	rows, err := e.rows(e.t.Context(), sql)
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(rows, " "), "|", " ")), " ")
}

// overwrite writes over a folder's files as cp does, and removes the others.
func overwrite(t *testing.T, folder string, files store) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		if _, err := fs.Stat(files.files(), entry.Name()); err != nil {
			must(t, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	for name, file := range files {
		path := filepath.Join(folder, name)
		if old, _ := os.ReadFile(path); !bytes.Equal(old, file.Data) {
			must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, file.Data, 0o666)))
		}
	}
}

func TestNextStatementSeesTheNewVersion(t *testing.T) {
	for _, c := range changes(t) {
		for _, where := range []string{"on disk", "in memory"} {
			t.Run(c.name+" "+where, func(t *testing.T) {
				e, folder, files := newEngine(t, ravel.Options{}), t.TempDir(), fstest.MapFS{}
				put := func(s store) { overwrite(t, folder, s) }
				location, options := filepath.Join(folder, c.location), []ravel.SourceOption(nil)
				if where == "in memory" { // where files have no dates
					location, options, put = c.location, []ravel.SourceOption{ravel.WithFS(files)}, func(s store) { clear(files); maps.Copy(files, s) }
				}
				put(c.before)
				must(t, e.Register(t.Context(), "s", location, options...))
				e.expect("CREATE VIEW w AS " + c.sql)
				if got := e.answer(c.sql); got != c.old {
					t.Fatalf("at first got %s, want %s", got, c.old)
				}
				put(c.after)
				if got, viewed := e.answer(c.sql), e.answer("FROM w"); got != c.new || viewed != c.new {
					t.Errorf("got %s, and %s through a view; want %s", got, viewed, c.new)
				}
				put(store{})
				if _, err := e.rows(t.Context(), c.sql); !errors.Is(err, ravel.ErrNotFound) {
					t.Errorf("once it has gone, got %v", err)
				}
				put(c.before)
				if got := e.answer(c.sql); got != c.old {
					t.Errorf("once it is back, got %s, want %s", got, c.old)
				}
			})
		}
	}
}

func TestChunksThatChangeWithoutTheMetadata(t *testing.T) {
	e, folder := newEngine(t, ravel.Options{}), t.TempDir()
	overwrite(t, folder, dated("days since 2000-01-01", 1, []int64{0, 1}, 1, 2))
	must(t, e.Register(t.Context(), "s", folder))
	t.Chdir(t.TempDir())
	const sql = "SELECT max(time)::DATE, sum(v)::BIGINT FROM s"
	before := e.answer(sql)
	overwrite(t, folder, dated("days since 2000-01-01", 1, []int64{5, 6}, 3, 4))
	if after := e.answer(sql); before != "2000-01-02 3" || after != "2000-01-07 7" {
		t.Errorf("got %s, then %s", before, after)
	}
}

func TestRelativeSourceIsFollowedFromItsOwnFolder(t *testing.T) {
	e, folder := newEngine(t, ravel.Options{}), t.TempDir()
	overwrite(t, folder, store{}.put("a.csv", []byte("v\n1\n")))
	t.Chdir(folder)
	must(t, e.Register(t.Context(), "s", "*.csv", ravel.WithTableName("rows", "mine")))
	t.Chdir(t.TempDir())
	overwrite(t, folder, store{}.put("a.csv", []byte("v\n1\n")).put("b.csv", []byte("v\n2\n")))
	if got, listed := e.answer("SELECT sum(v), max(filename) FROM s.mine"), e.answer("SHOW TABLES"); got != "3 b.csv" || !strings.HasSuffix(listed, " 2") {
		t.Errorf("got %s from the tables %s", got, listed)
	}
}

// large returns a store with several partitions, in which every cell is value.
func large(value int64) store {
	const chunks, width = 3, 1 << 20
	s := newStore().declare("v", []string{"y", "x"}, []int{chunks, width}, []int{1, width}).chunk("v/0.0", slices.Repeat([]int64{value}, width)...)
	for y := range chunks {
		s[fmt.Sprintf("v/%d.0", y)] = s["v/0.0"]
	}
	return s
}

func isChanged(err error) bool {
	return errors.Is(err, ravel.ErrIO) && strings.Contains(err.Error(), "changed while it was being read")
}

// during returns an engine whose function f does something at its first call.
func during(t *testing.T, do func()) *watched {
	once := sync.OnceFunc(do)
	return newEngine(t, ravel.Options{Threads: 1, AllowPaths: true}).withFunction(func(context.Context, int64) error {
		once()
		return nil
	})
}

func TestStatementFailsIfItsSourceChangesUnderIt(t *testing.T) {
	ones, twos := large(1), large(2)
	lessChunks := maps.Clone(ones)
	delete(lessChunks, "v/2.0")
	table := func(format string, v int) store {
		return store{}.put("f", exported(t, format, fmt.Sprintf("SELECT x, max(x * %d) AS v FROM range(140000) t(x) GROUP BY x", v)))
	}
	cases := map[string][2]store{
		"deleted": {ones.under("f"), {}}, "being deleted": {ones.under("f"), lessChunks.under("f")}, "chunks rewritten": {ones.under("f"), twos.under("f")},
	}
	for _, format := range []string{"netcdf", "csv", "parquet", "arrow"} {
		cases[format] = [2]store{table(format, 1), table(format, 2)}
	}
	for name, versions := range cases {
		for _, sql := range []string{"SELECT sum(f(v)) FROM s", "COPY (SELECT sum(f(v)) FROM 'SOURCE') TO 'OUT'"} {
			t.Run(name+" "+sql[:4], func(t *testing.T) {
				folder, out := t.TempDir(), filepath.Join(t.TempDir(), "out.csv")
				overwrite(t, folder, versions[0])
				e := during(t, func() {
					time.Sleep(25 * time.Millisecond) // past the lag of the clock that dates files
					if overwrite(t, folder, versions[1]); name == "being deleted" {
						must(t, os.Remove(filepath.Join(folder, "f/v/2.0")))
					}
				})
				must(t, e.Register(t.Context(), "s", filepath.Join(folder, "f")))
				rows, err := e.rows(t.Context(), strings.NewReplacer("SOURCE", filepath.Join(folder, "f"), "OUT", out).Replace(sql))
				if _, missing := os.Stat(out); !isChanged(err) || len(rows) > 0 || missing == nil {
					t.Errorf("got %q and the error %v; of the output, %v", rows, err, missing)
				}
			})
		}
	}
}

// site is a web server whose files can be replaced, and which counts the requests for each.
type site struct {
	*httptest.Server
	mu       sync.Mutex
	files    fstest.MapFS
	requests map[string]int
}

func newSite(t *testing.T, files store) *site {
	s := &site{requests: map[string]int{}}
	s.put(files, time.Now().Add(-time.Hour))
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		file := s.files[r.URL.Path[1:]]
		s.requests[r.URL.Path[1:]]++
		s.mu.Unlock()
		if file == nil {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, "", file.ModTime, bytes.NewReader(file.Data))
	}))
	s.Config.SetKeepAlivesEnabled(false) // whose goroutines would look like a leak
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *site) put(files store, date time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = fstest.MapFS{}
	for name, file := range files {
		s.files[name] = &fstest.MapFile{Data: file.Data, ModTime: date}
	}
}

// taken returns the requests since the last call.
func (s *site) taken() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.requests
	s.requests = map[string]int{}
	return taken
}

func TestRemoteSourcesAreLookedAtAfterAFewSeconds(t *testing.T) {
	cases := slices.DeleteFunc(changes(t), func(c change) bool { return c.unlisted })
	e, before, after := newEngine(t, ravel.Options{AllowPaths: true}), large(1).under("same"), large(1).under("same")
	for i, c := range cases {
		maps.Copy(before, c.before.under(fmt.Sprint(i)))
		maps.Copy(after, c.after.under(fmt.Sprint(i)))
	}
	server, still := newSite(t, before), newSite(t, before)
	check := func(want func(change) string) {
		for i, c := range cases {
			for _, table := range []string{fmt.Sprint("s", i), fmt.Sprintf("'%s/%d/%s'", server.URL, i, c.location)} {
				if got := e.answer(strings.Replace(c.sql, "FROM s", "FROM "+table, 1)); got != want(c) {
					t.Errorf("%s, as %s: got %s, want %s", c.name, table, got, want(c))
				}
			}
		}
	}
	for i, c := range cases {
		must(t, e.Register(t.Context(), fmt.Sprint("s", i), fmt.Sprintf("%s/%d/%s", server.URL, i, c.location)))
	}
	must(t, e.Register(t.Context(), "same", still.URL+"/same", ravel.WithSetting("arrays", "v")))
	e.expect("SELECT sum(v) FROM same", "3145728")
	check(func(c change) string { return c.old })
	server.put(after, time.Now())
	time.Sleep(3 * time.Second)
	check(func(c change) string { return c.new })

	still.taken()
	e.expect("SELECT sum(v) FROM same", "3145728")
	if got, want := still.taken(), (map[string]int{"same/.zgroup": 1, "same/v/.zarray": 1, "same/v/.zattrs": 1}); !maps.Equal(got, want) {
		t.Errorf("looking at a store took the requests %v, want %v", got, want)
	}
}

// These come within the seconds for which a look holds.
func TestRemoteStatementNeverMixesVersions(t *testing.T) {
	const units = "days since 2000-01-01"
	for name, after := range map[string]store{"repacked": dated(units, 0.125, []int64{0, 1}, 1120, 1128).under("f"), "deleted": {}} {
		t.Run(name, func(t *testing.T) {
			server := newSite(t, dated(units, 1, []int64{0, 1}, 140, 140).under("f"))
			e := newEngine(t, ravel.Options{})
			must(t, e.Register(t.Context(), "s", server.URL+"/f", ravel.WithSetting("arrays", "v")))
			server.put(after, time.Now())
			const sql = "SELECT sum(v)::BIGINT FROM s"
			rows, err := e.rows(t.Context(), sql)
			if isChanged(err) {
				rows, err = e.rows(t.Context(), sql)
			}
			if name == "deleted" && !errors.Is(err, ravel.ErrNotFound) || name != "deleted" && !slices.Equal(rows, []string{"281"}) {
				t.Errorf("got %q and the error %v", rows, err)
			}
		})
	}
}

func TestRemoteFileBehindReferencesNeverMixesVersions(t *testing.T) {
	version := func(value byte) store {
		return store{"cells": {Data: bytes.Repeat([]byte{value}, 4)}, "refs.json": {Data: []byte(`{".zgroup": {"zarr_format": 2},
			"v/.zattrs": {"_ARRAY_DIMENSIONS": ["x"]}, "v/0": ["cells", 0, 2], "v/1": ["cells", 2, 2],
			"v/.zarray": {"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "|i1", "order": "C", "fill_value": null}}`)}}
	}
	server, e := newSite(t, version(1)), newEngine(t, ravel.Options{})
	must(t, e.Register(t.Context(), "s", server.URL+"/refs.json"))
	e.expect("SELECT sum(v) FROM s WHERE x < 2", "2")
	server.mu.Lock()
	server.files["cells"] = &fstest.MapFile{Data: version(2)["cells"].Data, ModTime: time.Now()}
	server.mu.Unlock()
	if rows, err := e.rows(t.Context(), "SELECT sum(v) FROM s"); !isChanged(err) {
		t.Errorf("got %q and the error %v", rows, err)
	}
	e.expect("SELECT sum(v) FROM s", "8")
}
