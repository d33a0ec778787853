package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
	"github.com/ravelsql/ravel/stats"
)

func exporter(t *testing.T, options ravel.Options) *ravel.Engine {
	options.AllowPaths, options.Threads = true, 3
	engine := enginetest.Fixtures(t, "netcdf4", options)
	for _, name := range []string{"air", "scene", "odd", "day360", "noleap", "forecast"} {
		if err := engine.Register(t.Context(), name, "testdata/fixtures/netcdf4/"+name+".nc"); err != nil {
			t.Fatal(err)
		}
	}
	return engine
}

func mustRows(t *testing.T, engine *ravel.Engine, sql string) []string {
	t.Helper()
	rows, err := enginetest.Rows(t.Context(), engine, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func sameRows(t *testing.T, engine *ravel.Engine, gotSQL, wantSQL string) {
	t.Helper()
	if got, want := mustRows(t, engine, gotSQL), mustRows(t, engine, wantSQL); !slices.Equal(got, want) || len(want) == 0 {
		t.Errorf("%s has %d rows, from %q\n%s has %d, from %q", gotSQL, len(got), got[:min(4, len(got))], wantSQL, len(want), want[:min(4, len(want))])
	}
}

var gridFormats = []struct{ name, options string }{
	{"v3.zarr", "FORMAT zarr"}, {"v2.zarr", "ZARR_VERSION 2"}, {"blosc.zarr", "CODEC blosc"}, {"raw.zarr", "CODEC none"}, {"classic.nc", "FORMAT netcdf"},
	{"deflated.nc4", "COMPRESSION_LEVEL 2"}, {"raw.nc", "FORMAT netcdf4, CODEC none"},
}

func TestDatasetsReadBackAsTheyWere(t *testing.T) {
	engine := exporter(t, ravel.Options{})
	for _, table := range []string{"air", "scene", "odd.lon_z", "odd.z_lon", "day360", "noleap", "forecast"} {
		for _, format := range gridFormats {
			path := filepath.Join(t.TempDir(), format.name)
			sameRows(t, engine, fmt.Sprintf("COPY %s TO '%s' (%s)", table, path, format.options), "SELECT COUNT(*) AS count FROM "+table)
			sameRows(t, engine, "SELECT * FROM '"+path+"'", "SELECT * FROM "+table)
		}
	}
}

func TestEveryTypeKeepsItsMissingCells(t *testing.T) {
	const values = `SELECT * FROM (VALUES
		(1, 'Zürich', (-128)::TINYINT, 255::UTINYINT, -9223372036854775807 - 1, 1.5::FLOAT, TIMESTAMP '2100-01-01 00:00:00.000001', INTERVAL 90 MINUTE),
		(2, '', 127::TINYINT, 0::UTINYINT, 5, NULL, TIMESTAMP '1900-01-01', INTERVAL 2 DAY),
		(3, '<NA>', 0::TINYINT, 1::UTINYINT, 0, 0::FLOAT, NULL, NULL),
		(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL)) AS t(k, a, b, c, d, e, f, g)`
	engine := exporter(t, ravel.Options{})
	for _, format := range gridFormats {
		path := filepath.Join(t.TempDir(), format.name)
		mustRows(t, engine, fmt.Sprintf("COPY (%s) TO '%s' (DIMS k, %s)", values, path, format.options))
		sameRows(t, engine, "SELECT * FROM '"+path+"'", values)
	}
}

func TestResultsBecomeGrids(t *testing.T) {
	engine := exporter(t, ravel.Options{})
	for _, c := range []struct{ sql, table, want string }{
		{"SELECT lat, MAX(air) AS v FROM air GROUP BY lat ORDER BY v", "lat", "SELECT lat, MAX(air) AS v FROM air GROUP BY lat"},
		{"SELECT -(day(time) % 2) AS d, hour(time) AS h, COUNT(*) AS v FROM air GROUP BY ALL", "d_h", "$ ORDER BY d, h"},
		{"SELECT y, MAX(a) AS v FROM (SELECT lat AS y, air + 1 AS a FROM air) GROUP BY y", "y", "$ ORDER BY y DESC"},
		{"SELECT air AS v FROM air", "time_lat_lon", "SELECT time, lat, lon, air AS v FROM air"},
		{"SELECT time, lat, lon, air AS v FROM air WHERE rh > 50", "time_lat_lon", "SELECT time, lat, lon, CASE WHEN rh > 50 THEN air END AS v FROM air"},
		{"SELECT lon, time, lat, air AS v FROM air", "lon_time_lat", "$ ORDER BY lon, time, lat DESC"},
		{"SELECT time, lat, lon, air AS v FROM air LIMIT 12", "time_lat_lon", "$"},
		{"SELECT flag AS k, COUNT(*) AS v FROM air GROUP BY flag", "k", "$ ORDER BY k"},
		{"SELECT z, MAX(w) AS v FROM odd GROUP BY z ORDER BY v", "z", "SELECT z, MAX(w) AS v FROM odd GROUP BY z"},
		{"SELECT MAX(air) AS v FROM air", "scalar", "$"},
		{
			`SELECT time, lat, lon, air - c.m AS v FROM air JOIN (SELECT hour(time) AS h, lat, lon, MAX(air) AS m FROM air GROUP BY ALL) c
				USING (lat, lon) WHERE hour(time) = c.h`, "time_lat_lon", "$ ORDER BY time, lat DESC, lon",
		},
	} {
		for _, knobs := range []statement.Knobs{{}, {BatchCells: 7}, {SkipRule: func(name string) bool { return strings.Contains(name, "dense") }}} {
			path := filepath.Join(t.TempDir(), "out.zarr")
			if _, err := engine.Export(caller.WithKnobs(t.Context(), knobs), path, ravel.ExportOptions{}, c.sql); err != nil {
				t.Fatalf("%s: %v", c.sql, err)
			}
			if err := engine.Register(t.Context(), "out", path); err != nil {
				t.Fatal(err)
			}
			sameRows(t, engine, "SELECT * FROM out."+c.table, strings.Replace(c.want, "$", c.sql, 1))
		}
	}
}

func TestResultsLargerThanMemoryInAnyOrder(t *testing.T) {
	const rows, columns = 600, 1000
	values, shuffled := make([]float64, rows*columns), make([]int32, rows*columns)
	for i := range values {
		shuffled[i] = int32(i * 7919 % len(values))
		if values[i] = float64(shuffled[i]); shuffled[i]%11 == 0 {
			values[i] = math.NaN()
		}
	}
	engine := ravel.New(ravel.Options{Threads: 2, MemoryLimit: 4 << 20, AllowPaths: true})
	defer engine.Close()
	if err := engine.RegisterGrid("g", ravel.Variable{Name: "v", Dims: []string{"i"}, Values: values}, ravel.Variable{Name: "p", Dims: []string{"i"}, Values: shuffled}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"out.zarr", "out.nc", "out.nc4"} {
		path := filepath.Join(t.TempDir(), name)
		mustRows(t, engine, "COPY (SELECT floor(p / 1000) AS y, p % 1000 AS x, v, p FROM g WHERE p % 13 > 0) TO '"+path+"' (DIMS (y, x))")
		sameRows(t, engine, "SELECT COUNT(*) AS n, COUNT(*) FILTER (v = y * 1000 + x) AS v, COUNT(*) FILTER (p = y * 1000 + x) AS p, COUNT(p) AS q FROM '"+path+"'",
			"SELECT COUNT(*) AS n, COUNT(v) FILTER (p % 13 > 0) AS v, COUNT(*) FILTER (p % 13 > 0) AS p, COUNT(*) FILTER (p % 13 > 0) AS q FROM g")
	}
}

func TestExportErrors(t *testing.T) {
	engine, folder := exporter(t, ravel.Options{}), t.TempDir()
	for _, c := range []struct{ sql, target, want string }{
		{"SELECT * FROM (VALUES (1, 'a', 5), (2, 'b', 6), (2, 'b', 7)) t(x, y, v)", "a.nc' (DIMS 'x, y')", "same cell (x = 2, y = b)"},
		{"SELECT lat, air FROM air", "a.zarr'", "same cell (lat = "},
		{"SELECT * FROM (VALUES (1), (2)) t(x)", "a.zarr'", "no axis or GROUP BY key"},
		{"SELECT * FROM air", "a.zarr' (DIMS latt)", "is not a column"},
		{"SELECT *, air FROM air", "a.zarr'", `two columns of the result are named "air"`},
		{"SELECT * FROM air", "a.zarr' (CHUNKS 'x=3')", "not a dimension"},
		{"SELECT * FROM air", "a.zarr' (CODEC gzip)", "no codec"},
		{"SELECT * FROM air", "a.csv' (DIMS lat)", "apply only to grids"},
		{"SELECT * FROM air", "a.nc' (ATTR 'aire.units=K')", "not a variable"},
		{"SELECT * FROM air", "a.nc' (ATTR 'time.units=days')", "cannot be set"},
		{"SELECT * FROM air", "a.nc' (ATTR 'air.valid_min=low')", "takes numbers"},
		{"SELECT * FROM air", "a.nc' (APPEND time)", "only to Zarr"},
		{"SELECT * FROM air", "a.zarr' (APPEND time)", "no Zarr store"},
		{"SELECT * FROM air", "a.nc4' (COMPRESSION_LEVEL 10)", "from 1 to 9"},
		{"SELECT * FROM air", "a.json' (DELIMITER ';')", "only to CSV"},
		{"SELECT * FROM air", "a.nc.gz'", "only text"},
		{"SELECT * FROM air", "a' (FORMAT csv, PARTITION_BY latt)", "not a column"},
		{"SELECT lat FROM air", "a' (FORMAT csv, PARTITION_BY lat)", "every column"},
		{"SELECT * FROM air", "a.xyz'", "which format"},
		{"SELECT * FROM air", "a.png'", "only the ravel command"},
		{"SELECT * FROM air", "a.nc' (OVERWRIT)", "overwrite"},
		{"SELECT * FROM air WHERE lat > 1000", "a.nc'", "empty"},
	} {
		_, err := enginetest.Rows(t.Context(), engine, "COPY ("+c.sql+") TO '"+folder+"/"+c.target)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s to %s: got %v, want %q", c.sql, c.target, err, c.want)
		}
	}
	closed := enginetest.Fixtures(t, "netcdf4", ravel.Options{})
	if _, err := enginetest.Rows(t.Context(), closed, "COPY (SELECT 1) TO '"+folder+"/a.csv'"); !errors.Is(err, ravel.ErrPermission) {
		t.Errorf("COPY without AllowPaths: got %v", err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
}

func TestOldOutputSurvives(t *testing.T) {
	engine, overwrite := exporter(t, ravel.Options{}), ravel.ExportOptions{Overwrite: true}
	for _, name := range []string{"a.zarr", "a.nc", "a.nc4", "a.csv", "a.parquet", "a.arrow"} {
		path := filepath.Join(t.TempDir(), name)
		if report, err := engine.Export(t.Context(), path, overwrite, "CREATE OR REPLACE VIEW v AS SELECT * FROM scene; SELECT * FROM v"); err != nil || report.Rows != 20 || report.Profile == nil {
			t.Fatal(report, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		ctx = ravel.WithHooks(ctx, stats.Hooks{PartitionEnd: func(stats.Partition) { cancel() }})
		_, cancelled := engine.Export(ctx, path, overwrite, "SELECT * FROM air")
		cancel()
		_, exists := engine.Export(t.Context(), path, ravel.ExportOptions{}, "SELECT * FROM air")
		_, failed := engine.Export(t.Context(), path, overwrite, "SELECT time, lat, lon, air::TINYINT AS v FROM air")
		_, source := engine.Export(t.Context(), path, overwrite, "SELECT * FROM '"+path+"'")
		if !errors.Is(cancelled, context.Canceled) || !errors.Is(exists, ravel.ErrPermission) || !errors.Is(failed, ravel.ErrValue) || !errors.Is(source, ravel.ErrPermission) {
			t.Errorf("%s: got %v; %v; %v; %v", name, cancelled, exists, failed, source)
		}
		sameRows(t, engine, "SELECT y, x, red FROM '"+path+"'", "SELECT y, x, red FROM scene")
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
			t.Errorf("%s: left %v", name, left)
		}
	}
}
