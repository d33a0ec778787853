package engine_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
)

type attrs = map[string]any

func variable(name, dims string, shape []int, values any, attrs attrs) ravel.Variable {
	return ravel.Variable{Name: name, Dims: strings.Fields(dims), Shape: shape, Values: values, Attrs: attrs}
}

// model registers d: three days on a projected grid of 2 by 3 cells, with all that CF attaches to one.
func model(t *testing.T) *ravel.Engine {
	engine, cube := exporter(t, ravel.Options{}), []int{3, 2, 3}
	counts := make([]int16, 18)
	for i := range counts {
		counts[i] = int16(i)
	}
	err := engine.RegisterGrid("d",
		variable("time", "time", nil, []float64{30.5, 31.5, 32.5}, attrs{"units": "days since 2000-01-01", "bounds": "time_bounds", "axis": "T"}),
		variable("time_bounds", "time nv", []int{3, 2}, []float64{30, 31, 31, 32, 32, 33}, nil),
		variable("y", "y", nil, []float64{20, 10}, attrs{"axis": "Y", "units": "km", "standard_name": "projection_y_coordinate"}),
		variable("x", "x", nil, []float64{0, 120, 240}, attrs{"axis": "X", "units": "degrees_east", "bounds": "x_bounds", "valid_max": 360}),
		variable("x_bounds", "x nv", []int{3, 2}, []float64{-60, 60, 60, 180, 180, 300}, nil),
		variable("lat", "y x", []int{2, 3}, []float64{1, 2, 3, 4, 5, 6}, attrs{"units": "degrees_north"}),
		variable("area", "y x", []int{2, 3}, []float32{10, 20, 30, 40, 50, 60}, attrs{"units": "m2"}),
		variable("height", "", []int{}, []float64{2}, attrs{"units": "m"}),
		variable("crs", "", []int{}, []int32{0}, attrs{"grid_mapping_name": "mercator", "GeoTransform": "0 1 0 0 0 1"}),
		variable("tas", "time y x", cube, counts, attrs{
			"units": "K", "standard_name": "air_temperature", "cell_methods": "time: mean", "comment": "daily means", "scale_factor": 0.5, "add_offset": 270.0,
			"_FillValue": int16(-1), "coordinates": "lat height", "grid_mapping": "crs", "cell_measures": "area: area",
		}),
		variable("qc", "time y x", cube, counts, attrs{"flag_values": []int16{0, 1}, "flag_meanings": "good bad"}),
		variable("stamp", "step", nil, []string{"2001-02-03_04", "2001-02-03_05"}, nil),
		variable("t2", "step x", []int{2, 3}, []float32{1, 2, 3, 4, 5, 6}, nil),
	)
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

// attributesOf writes a query, registers the output as out, and returns its attributes by "variable.name" or ".name".
func attributesOf(t *testing.T, engine *ravel.Engine, knobs statement.Knobs, name string, options ravel.ExportOptions, sql string) map[string]string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if _, err := engine.Export(caller.WithKnobs(t.Context(), knobs), path, options, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	if err := engine.Register(t.Context(), "out", path); err != nil {
		t.Fatal(err)
	}
	result, err := engine.Query(t.Context(), "SHOW ATTRIBUTES FROM out")
	if err != nil {
		t.Fatal(err)
	}
	defer result.Release()
	found := map[string]string{}
	for result.Next() {
		for record, row := result.RecordBatch(), 0; row < int(record.NumRows()); row++ {
			owner := strings.TrimPrefix(record.Column(0).ValueStr(row), "(null)")
			found[owner+"."+record.Column(1).ValueStr(row)] = record.Column(2).ValueStr(row)
		}
	}
	return found
}

func TestOnlyAttributesThatHoldAreWritten(t *testing.T) {
	const monthly = "SELECT date_trunc('month', time) AS t, y, x, MAX(tas) AS v FROM d GROUP BY ALL"
	engine := model(t)
	for sql, want := range map[string]string{ // an empty value is for an attribute that must be absent
		"SELECT time, y, x, tas AS v FROM d": "v.comment=daily means; v.grid_mapping=crs; v.cell_measures=area: area; time.bounds=time_bounds; " +
			"crs.GeoTransform=0 1 0 0 0 1; .Conventions=CF-1.11",
		"SELECT time, y, x, tas * 2 AS v FROM d WHERE x > 0": "v.units=; v.grid_mapping=crs; crs.GeoTransform=",
		monthly: "v.cell_methods=time: mean t: maximum; v.units=K; v.comment=; t.bounds=t_bnds; t.axis=T",
		"SELECT y, x, AVG(v) AS v FROM (" + monthly + ") GROUP BY ALL":                                                       "v.cell_methods=time: mean time: maximum time: mean",
		"SELECT time, SUM(tas * area) / SUM(area) AS v FROM d GROUP BY ALL":                                                  "v.units=K; v.cell_methods=time: mean projection_y_coordinate: x: mean; v.grid_mapping=",
		"SELECT y, x, STDDEV(tas) AS v, VARIANCE(tas) AS w, COUNT(*) AS n FROM d GROUP BY ALL":                               "v.units=K; v.standard_name=; w.units=; w.cell_methods=time: mean time: variance; n.grid_mapping=crs",
		"SELECT x, AVG(qc) AS v, MAX(qc) AS w FROM d GROUP BY ALL":                                                           "v.flag_meanings=; w.flag_meanings=good bad",
		"SELECT time, y, x, tas - 273.15 AS v, tas + lat AS w, abs(tas - tas) AS z FROM d":                                   "v.units=; w.units=; z.units=K; z.standard_name=; z.cell_methods=",
		"SELECT time, y, x, LAG(tas) OVER s AS v, AVG(tas) OVER s AS w FROM d WINDOW s AS (PARTITION BY y, x ORDER BY time)": "v.cell_methods=time: mean; w.units=K; w.cell_methods=",
		"SELECT time, y, x, CASE WHEN qc > 3 THEN tas END AS v, greatest(tas, lat) AS w FROM d":                              "v.standard_name=air_temperature; w.units=",
		"SELECT time, y, (x + 180) % 360 - 180 AS x, tas FROM d":                                                             "x.units=degrees_east; x.valid_max=; x.bounds=x_bounds",
		"SELECT y, wrap_lon(x) AS x, weighted_avg(tas, day(time)) AS v FROM d GROUP BY ALL":                                  "x.bounds=x_bounds; v.units=K; v.grid_mapping=crs",
		"SELECT time, y, x + 10 AS x, tas FROM d":                                                                            "x.units=; x.bounds=; tas.grid_mapping=",
		"SELECT floor(x / 200) * 200 + 100 AS x, AVG(tas) AS v FROM d GROUP BY ALL":                                          "x.units=degrees_east; x.bounds=x_bnds",
		"SELECT time, MAX(tas) AS v FROM d GROUP BY 1 UNION ALL SELECT time + INTERVAL 9 DAY, MIN(tas) FROM d GROUP BY 1":    "v.units=K; v.cell_methods=; time.bounds=",
	} {
		for _, knobs := range []statement.Knobs{{}, {SkipRule: func(name string) bool { return strings.Contains(name, "dense") }}} {
			found := attributesOf(t, engine, knobs, "out.nc4", ravel.ExportOptions{}, sql)
			for item := range strings.SplitSeq(want, "; ") {
				if key, value, _ := strings.Cut(item, "="); found[key] != value {
					t.Errorf("%s: %s is %q, want %q", sql, key, found[key], value)
				}
			}
		}
	}
}

func TestCompanionsFollowTheirAxes(t *testing.T) {
	engine := model(t)
	for _, c := range []struct{ sql, got, want string }{
		{"SELECT time, y, x, tas FROM d WHERE x <> 120 AND y = 10", "SELECT DISTINCT x, lat, area, height FROM out ORDER BY x", "(0.0, 4.0, 40.0, 2.0), (240.0, 6.0, 60.0, 2.0)"},
		{"SELECT x, y, AVG(tas) AS v FROM d GROUP BY ALL", "SELECT lat FROM out WHERE x = 120 ORDER BY y", "(5.0), (2.0)"},
		{"SELECT y, CASE WHEN x > 180 THEN x - 360 ELSE x END AS x, MIN(tas) AS v FROM d GROUP BY ALL", "SELECT x, x_bounds FROM out WHERE nv = 0", "(-120.0, -180.0), (0.0, -60.0), (120.0, 60.0)"},
		{"SELECT time, y, (x + 180) % 360 - 180 AS x, tas FROM d", "SELECT lat FROM out.y_x WHERE y = 20", "(3.0), (1.0), (2.0)"},
		{"SELECT time, MAX(tas) AS v FROM d WHERE day(time) = 2 GROUP BY ALL", "SELECT time_bounds::VARCHAR FROM out", "('2000-02-02 00:00:00'), ('2000-02-03 00:00:00')"},
		{"SELECT date_trunc('month', time) AS time, MAX(tas) AS v FROM d GROUP BY ALL", "SELECT month(time_bnds) FROM out", "(1), (2), (2), (3)"},
		{"SELECT time_bucket(INTERVAL 7 DAY, time) AS time, MAX(tas) AS v FROM d GROUP BY ALL", "SELECT day(time_bnds) FROM out", "(31), (7)"},
		{"SELECT strptime(stamp, '%Y-%m-%d_%H') AS time, x, t2 FROM d", "SELECT hour(time), t2::DOUBLE FROM out.time_x WHERE x = 0", "(4, 1.0), (5, 4.0)"},
	} {
		for _, name := range []string{"out.zarr", "out.nc", "out.nc4"} {
			attributesOf(t, engine, statement.Knobs{}, name, ravel.ExportOptions{}, c.sql)
			got, want := mustRows(t, engine, c.got), mustRows(t, engine, "SELECT * FROM (VALUES "+c.want+")")
			if fmt.Sprint(got[1:]) != fmt.Sprint(want[1:]) {
				t.Errorf("%s to %s: %s gives %q, want %q", c.sql, name, c.got, got, want)
			}
		}
	}
}

func TestAttributesAreSetAndHistoryHasNoSecret(t *testing.T) {
	options := ravel.ExportOptions{Attrs: attrs{"tas.units": "1", "tas.comment": nil, "tas.valid_min": "3", "title": "a, b", ".v1.2": 7}}
	found := attributesOf(t, model(t), statement.Knobs{}, "out.nc", options, "SELECT * FROM d WHERE 'https://me:hush@example.org/a?token=hush' <> ''")
	if got := fmt.Sprint(found["tas.units"], found["tas.comment"], found["tas.valid_min"], found[".title"], found[".v1.2"]); got != "13.0a, b7" && got != "13a, b7" {
		t.Errorf("got %v", found)
	}
	if history := found[".history"]; !strings.Contains(history, "SELECT * FROM d WHERE 'https://") || strings.Contains(history, "hush") {
		t.Errorf("the history is %q", history)
	}
}

func TestNetCDF4KeepsPacking(t *testing.T) {
	engine := model(t)
	for sql, packed := range map[string]bool{
		"SELECT time, y, x, tas FROM d": true, "SELECT time, y, x, tas FROM d WHERE qc <> 7": true, "SELECT time, y, x, tas + 0.1 AS tas FROM d": false,
	} {
		attributesOf(t, engine, statement.Knobs{}, "out.nc4", ravel.ExportOptions{}, sql)
		sameRows(t, engine, "SELECT time, y, x, tas FROM out WHERE tas IS NOT NULL", sql)
		if got := fmt.Sprint(mustRows(t, engine, "DESCRIBE out")); strings.Contains(got, "int16, packed") != packed {
			t.Errorf("%s is stored as %s", sql, got)
		}
	}
}

func TestOtherOrdersOfDimensions(t *testing.T) {
	values, shape := make([]float32, 70*60*50), []int{70, 60, 50}
	for i := range values {
		values[i] = float32(i)
	}
	days := make([]int32, shape[0])
	for i := range days {
		days[i] = int32(i)
	}
	engine := ravel.New(ravel.Options{Threads: 2, MemoryLimit: 4 << 20, AllowPaths: true})
	defer engine.Close()
	if err := engine.RegisterGrid("g", variable("v", "t y x", shape, values, nil), variable("t", "t", nil, days, attrs{"units": "days since 2000-01-01"})); err != nil {
		t.Fatal(err)
	}
	for _, dims := range []string{"t, y, x", "t, x, y", "y, x, t", "x, t, y"} {
		for _, target := range []string{"a.nc'", "a.zarr'", "a.nc4' (CHUNKS 't=3,y=7,x=9')"} { // the last needs a tree of several levels
			folder := t.TempDir()
			name, _, _ := strings.Cut(target, "'")
			mustRows(t, engine, fmt.Sprintf("COPY (SELECT %s, v, v::INTEGER %% 7 AS i FROM g WHERE v %% 11 > 0) TO '%s/%s", dims, folder, target))
			sameRows(t, engine, fmt.Sprintf("SELECT COUNT(v) AS n, COUNT(*) FILTER (v = (dayofyear(t) - 1) * 3000 + y * 50 + x AND i = v %% 7) AS m FROM '%s/%s'", folder, name),
				"SELECT COUNT(*) AS n, COUNT(*) AS m FROM g WHERE v % 11 > 0")
		}
	}
}
