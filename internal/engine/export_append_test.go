package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

const (
	modelRows = "SELECT time, y, x, tas, qc, qc::VARCHAR AS label FROM d"
	laterDays = modelRows + " WHERE month(time) = 2"
)

var appendTime = ravel.ExportOptions{Append: "time"}

// firstStore writes the model's first day, in chunks that the next fills.
func firstStore(t *testing.T, engine *ravel.Engine, version int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.zarr")
	if _, err := engine.Export(t.Context(), path, ravel.ExportOptions{ZarrVersion: version, Chunks: map[string]int{"time": 2}}, modelRows+" WHERE day(time) <> 2"); err != nil {
		t.Fatal(err)
	}
	// Only a longer store has such chunks, so it is cut back by hand.
	err := filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if base := entry.Name(); err != nil || base != "zarr.json" && base != ".zarray" && base != ".zmetadata" {
			return err
		}
		text, err := os.ReadFile(name)
		short := strings.NewReplacer(`"shape": [2, 2, 3]`, `"shape": [1, 2, 3]`, `"shape": [2, 2]`, `"shape": [1, 2]`).Replace(string(text))
		if at := strings.Index(short, `"shape": [2]`); at >= 0 && filepath.Base(filepath.Dir(name)) != "y" { // time comes before y
			short = strings.Replace(short, `"shape": [2]`, `"shape": [1]`, 1)
		}
		return errors.Join(err, os.WriteFile(name, []byte(short), 0o666))
	})
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// contentOf returns all that a store shows, both through its consolidated metadata and without.
func contentOf(t *testing.T, engine *ravel.Engine, path string) []string {
	t.Helper()
	var views [2][]string
	for i, consolidated := range []string{"true", "false"} {
		if err := engine.Register(t.Context(), "s", path, ravel.WithSetting("consolidated", consolidated)); err != nil {
			t.Fatal(err)
		}
		views[i] = append(mustRows(t, engine, "SELECT time, y, x, tas, qc, label FROM s"), mustRows(t, engine, "SELECT time, time_bounds FROM s")...)
	}
	if !slices.Equal(views[0], views[1]) {
		t.Fatalf("the consolidated metadata shows %q, and the arrays' own %q", views[0], views[1])
	}
	return views[0]
}

func modelContent(t *testing.T, engine *ravel.Engine, where string) []string {
	return append(mustRows(t, engine, modelRows+where), mustRows(t, engine, "SELECT time, time_bounds FROM d"+where)...)
}

func requireTidy(t *testing.T, path string) {
	t.Helper()
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry.Type()&fs.ModeSymlink != 0 || strings.HasPrefix(entry.Name(), ".ravel") {
			t.Errorf("%s is left", name)
		}
		return nil
	})
}

// A process that is killed is one whose every later write fails, those of tidying up included.
func TestAppendIsWholeAfterAFailureAtEachWrite(t *testing.T) {
	engine, failure := model(t), errors.New("the disk is gone")
	before, after := modelContent(t, engine, " WHERE month(time) = 1"), modelContent(t, engine, "")
	for version, killed := range map[int]bool{2: true, 3: false} {
		if testing.Short() && !killed {
			continue
		}
		original, outcomes := firstStore(t, engine, version), map[bool]int{}
		for at, reached := int64(1), true; reached; at++ {
			path := filepath.Join(t.TempDir(), "a.zarr")
			if err := os.CopyFS(path, os.DirFS(original)); err != nil {
				t.Fatal(err)
			}
			var writes atomic.Int64
			_, err := engine.Export(caller.WithKnobs(t.Context(), statement.Knobs{OutputFault: func() error {
				if n := writes.Add(1); n == at || n > at && killed {
					return failure
				}
				return nil
			}}), path, appendTime, laterDays)
			reached, outcomes[err == nil] = writes.Load() >= at, outcomes[err == nil]+1
			if got := contentOf(t, engine, path); err == nil && !slices.Equal(got, after) || err != nil && (!errors.Is(err, failure) || !slices.Equal(got, before)) {
				t.Fatalf("version %d, write %d: after the error %v, the store has %q", version, at, err, got)
			}
			// The next append finds the store as a reader does.
			unfailing := caller.WithKnobs(t.Context(), statement.Knobs{OutputFault: func() error { return nil }})
			_, again := engine.Export(unfailing, path, appendTime, laterDays)
			if (again == nil) == (err == nil) || killed && !slices.Equal(contentOf(t, engine, path), after) {
				t.Fatalf("version %d, write %d: after the error %v, another append gives %v", version, at, err, again)
			}
			requireTidy(t, path)
		}
		if outcomes[false] < 20 || outcomes[true] < 5 {
			t.Errorf("version %d: failures before and after the switch were %v", version, outcomes)
		}
	}
}

func TestAppendersNeverMix(t *testing.T) {
	engine := model(t)
	path := firstStore(t, engine, 3)
	var running sync.WaitGroup
	errs := make([]error, 4)
	for i := range errs {
		running.Go(func() {
			_, errs[i] = engine.Export(t.Context(), path, appendTime, strings.Replace(laterDays, "tas,", fmt.Sprint(i, "::DOUBLE AS tas,"), 1))
		})
	}
	running.Wait()
	winner := slices.Index(errs, nil)
	if winner < 0 || slices.ContainsFunc(slices.Delete(slices.Clone(errs), winner, winner+1), func(err error) bool { return !errors.Is(err, ravel.ErrValue) }) {
		t.Fatal(errs)
	}
	sameRows(t, engine, "SELECT DISTINCT tas FROM '"+path+"' WHERE month(time) = 2", fmt.Sprint("SELECT ", winner, "::DOUBLE AS tas"))
	requireTidy(t, path)
}

func TestAppendRefusesWhatDoesNotFit(t *testing.T) {
	engine := model(t)
	path := firstStore(t, engine, 2)
	before := contentOf(t, engine, path)
	for sql, want := range map[string]string{
		modelRows:                "already has time = 2000-01-31 12:00:00",
		laterDays + " AND x > 0": "x has 2 values from 120.0 to 240.0, and in the store 3",
		strings.Replace(laterDays, "y,", "y + 1 AS y,", 1):                          "y is 11.0 at position 0, and in the store 20.0",
		strings.Replace(laterDays, "tas,", "tas, height + 1 AS height,", 1):         "its dimensions are",
		strings.Replace(laterDays, "tas,", "", 1):                                   "the store has tas",
		strings.Replace(laterDays, "tas,", "tas, 1 AS more,", 1):                    "no such variable",
		strings.Replace(laterDays, "tas,", "area AS tas,", 1):                       `its units are "m2"`,
		strings.Replace(laterDays, "qc,", "qc * 40000 AS qc,", 1):                   "out of the range",
		strings.Replace(laterDays, "qc,", "qc / 2 AS qc,", 1):                       "is not whole",
		strings.Replace(laterDays, "qc,", "'a' AS qc,", 1):                          "values of VARCHAR",
		strings.Replace(laterDays, "time,", "time - INTERVAL 9 DAY AS time,", 1):    "would follow",
		strings.Replace(laterDays, "time,", "time + INTERVAL 1 SECOND AS time,", 1): "lies between",
		laterDays + " AND qc <> 8":                                                  "a cell is missing",
	} {
		_, err := engine.Export(t.Context(), path, appendTime, sql)
		if err == nil || !strings.Contains(err.Error(), want) || !slices.Equal(contentOf(t, engine, path), before) {
			t.Errorf("%s: got %v, want %q", sql, err, want)
		}
		requireTidy(t, path)
	}
}

func TestAppendMayReadItsStore(t *testing.T) {
	engine := model(t)
	path := firstStore(t, engine, 3)
	sql := fmt.Sprintf("COPY (SELECT x, y, time, tas, qc, qc::VARCHAR AS label FROM d WHERE time > (SELECT MAX(time) FROM '%s')) TO '%[1]s' (APPEND time)", path)
	for _, rows := range []int{12, 0} {
		sameRows(t, engine, sql, fmt.Sprint("SELECT ", rows, " AS count"))
	}
	if got, want := contentOf(t, engine, path), modelContent(t, engine, ""); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := enginetest.Rows(t.Context(), engine, strings.Replace(sql, "APPEND time", "APPEND tim", 1)); !errors.Is(err, ravel.ErrQuery) {
		t.Errorf("an unknown dimension: got %v", err)
	}
}

func TestAppendOneStepOfVariablesOfSeveralRanks(t *testing.T) {
	engine, path := exporter(t, ravel.Options{}), filepath.Join(t.TempDir(), "a.zarr")
	err := engine.RegisterGrid("g", variable("time", "time", nil, []int32{5}, nil),
		variable("deep", "time z", []int{1, 2}, []float32{1, 2}, nil), variable("flat", "time", nil, []float32{3}, nil))
	if err != nil {
		t.Fatal(err)
	}
	// The store takes its second array from another, since one query makes arrays of one shape.
	other := filepath.Join(t.TempDir(), "b.zarr")
	mustRows(t, engine, "COPY (SELECT time, z, deep FROM g) TO '"+path+"' (ZARR_VERSION 2)")
	mustRows(t, engine, "COPY (SELECT time, flat FROM g) TO '"+other+"' (ZARR_VERSION 2)")
	if err := errors.Join(os.Rename(filepath.Join(other, "flat"), filepath.Join(path, "flat")), os.Remove(filepath.Join(path, ".zmetadata"))); err != nil {
		t.Fatal(err)
	}
	mustRows(t, engine, "COPY (SELECT time + 1 AS time, z, deep * 10 AS deep, flat FROM g) TO '"+path+"' (APPEND time)")
	sameRows(t, engine, "SELECT time::BIGINT AS t, (deep + flat)::DOUBLE AS v FROM '"+path+"'", "SELECT * FROM (VALUES (5, 4.0), (5, 5.0), (6, 13.0), (6, 23.0)) r(t, v)")
}
