package archives

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
)

func (s source) warns(warnings, want string) {
	s.Helper()
	if !strings.Contains(warnings, want) || want == "" && warnings != "" {
		s.Errorf("got the warnings %q, want %q", warnings, want)
	}
}

// scans checks how many grids a query reads.
func (s source) scans(sql string, want int) {
	s.Helper()
	plan, _, err := s.run("EXPLAIN " + sql)
	if got := strings.Count(strings.Join(plan, "\n"), "Scan "); err != nil || got != want {
		s.Errorf("%s: got %d scans, %v; want %d", sql, got, err, want)
	}
}

func TestEachRowHasItsOwnFilesValues(t *testing.T) {
	f := folder{}
	for i, depths := range []int{2, 1, 2} {
		f.add(fmt.Sprint(i), floats("temp", "prof level", []float64{float64(i), 9}[:depths]...).shaped(1, depths),
			floats("lat", "prof", 30+float64(i)), ints("platform", "prof", 7))
	}
	s := f.open(t, "*")
	s.gives("SELECT lat, level, temp FROM s ORDER BY ALL", "30 | 0 | 0", "30 | 1 | 9", "31 | 0 | 1", "32 | 0 | 2", "32 | 1 | 9")
	s.gives("SELECT platform FROM s", "7", "7", "7")
	s.gives("SELECT filename, count(*) FROM s GROUP BY ALL ORDER BY ALL", "0 | 2", "1 | 1", "2 | 2")
	s.gives("SELECT prof, sum(temp) FROM s GROUP BY ALL", "0 | 21")
	s.gives("SELECT count(*) FROM s a WHERE EXISTS (SELECT 1 FROM (VALUES (30)) t(x) WHERE x = a.lat) AND temp >= 0", "2")
	s.gives("SHOW TABLES", "s.prof | file: 3, prof: 1 | lat, platform | Zarr v3, 3 files | 3", "s.prof_level | file: varies, prof: 1, level: varies | temp | Zarr v3, 3 files | 5")
}

func TestVariablesWithoutTheJoiningDimension(t *testing.T) {
	f := folder{}
	for i := range 3 {
		day := float64(i)
		f.add(fmt.Sprint(i), days(day), axis("x", 1), floats("v", "time x", day).shaped(1, 1).with("coordinates", "lat"),
			floats("mask", "x", 1), floats("drift", "x", float64(i/2)), floats("base", "", 10*day), floats("lat", "x", 50+float64(i/2)))
	}
	s := f.open(t, "*")
	s.gives("SELECT base, mask, drift, lat, v FROM s", "0 | 1 | 0 | 50 | 0", "10 | 1 | 0 | 50 | 1", "20 | 1 | 1 | 51 | 2")
	s.gives("SELECT x, mask FROM s", "1 | 1")
	s.gives("SELECT drift FROM s", "0", "0", "1")
	s.gives("SELECT filename, mask FROM s", "0 | 1", "1 | 1", "2 | 1")
	s.gives("SELECT base FROM s", "0", "10", "20")
}

func TestAVariableThatOnlyANestedQueryReads(t *testing.T) {
	f := folder{}
	for i := range 2 {
		f.add(fmt.Sprint(i), days(float64(i)), floats("u", "time", 1), floats("v", "time", float64(7+i)))
	}
	s := f.open(t, "*")
	for _, table := range []string{
		"(SELECT max::FLOAT FROM (SUMMARIZE SELECT a.v))",
		"(WITH w AS (SELECT a.v AS x) SELECT x FROM w)",
		"(VALUES (a.v))",
		"(SELECT x FROM (SELECT a.v AS c) UNPIVOT (x FOR name IN (c)))",
		"(SELECT \"1\" FROM (SELECT 1 AS k, a.v AS c) PIVOT (max(c) FOR k IN (1)))",
	} {
		s.gives("SELECT u, x FROM s a, "+table+" b(x) ORDER BY x", "1 | 7", "1 | 8")
	}
}

func TestHourlyFilesWhoseVariablesLackTime(t *testing.T) {
	s := folder{}.add("a", days(1), axis("reach", 5), floats("flow", "reach", 2)).add("b", days(0), axis("reach", 5), floats("flow", "reach", 1)).open(t, "*")
	s.gives("FROM s", "2000-01-01 00:00:00 | 5 | 1", "2000-01-02 00:00:00 | 5 | 2")
	s.gives("SELECT day(time), flow FROM s WHERE filename = 'a'", "2 | 2")
}

func TestVariablesInTheirOwnFiles(t *testing.T) {
	at := func(name string, height float64, times ...float64) []array {
		return []array{days(times...), floats(name, "time", times...).with("coordinates", "height"), floats("height", "", height)}
	}
	s := folder{}.add("tas", at("tas", 2, 1, 2, 3)...).add("uas0", at("uas", 10, 0, 1)...).add("uas1", at("uas", 10, 2)...).open(t, "*")
	s.gives("SELECT day(time), tas, uas FROM s", "1 | NULL | 0", "2 | 1 | 1", "3 | 2 | 2", "4 | 3 | NULL")
	s.scans("SELECT tas, uas FROM s", 1)
	s.gives("SELECT height, count(uas) FROM s WHERE uas >= 0 GROUP BY ALL", "10 | 3")
	s.gives("SELECT DISTINCT height FROM s WHERE tas > 0", "2")
	s.fails("SELECT height, tas, uas FROM s", "height is 2.0 in tas, but 10.0 in uas")
	s.gives("SELECT filename FROM s WHERE tas = uas", "tas, uas0", "tas, uas1")
}

func TestFixedFieldsInTheirOwnFiles(t *testing.T) {
	f := folder{}
	for i, model := range []string{"a", "b", "c"} {
		f.add(model+"_tas", days(0), axis("x", 1, 2), floats("tas", "time x", 1, 2).shaped(1, 2))
		if model != "c" {
			f.add(model+"_fx", axis("x", 2, 1), floats("land", "x", float64(i), 5))
		}
	}
	f.open(t, "{model}_*").gives("SELECT model, land FROM s WHERE tas > 0", "a | 5", "a | 0", "b | 5", "b | 1", "c | NULL", "c | NULL")
	f.open(t, "*").fails("SELECT tas, land FROM s", "land is 0.0 in a_fx, but 1.0 in b_fx")
}

func TestDifferencesMatterOnlyIfTouched(t *testing.T) {
	f := folder{}
	for i, units := range [][2]string{{"K", "m/s"}, {"degC", "metres s**-1"}, {"", ""}} {
		day := float64(i)
		f.add(fmt.Sprint(i), days(day), floats("t", "time", day).with("units", units[0]), floats("u", "time", day).with("units", units[1]),
			axis("band", make([]float64, i+1)...), floats("gain", "band", make([]float64, i+1)...))
	}
	s := f.open(t, "*")
	s.gives("SELECT sum(u) FROM s", "3")
	s.fails("SELECT avg(t) FROM s", `t is in "K" in 0, but in "degC" in 1`, "filename")
	s.gives("SELECT t FROM s WHERE filename <> '0'", "1", "2")
}

func TestOverlapsAreKept(t *testing.T) {
	s := folder{}.add("a", days(1, 2), floats("v", "time", 3, 4)).add("b", days(0, 1), floats("v", "time", 1, 2)).open(t, "*")
	s.warns(s.gives("SELECT v FROM s", "1", "2", "3", "4"), "b and a overlap in time")
	s.scans("SELECT v FROM s", 1)
}

func TestEachGridSearchesItsOwnAxes(t *testing.T) {
	s := folder{}.add("a", axis("lat", 1, 3), floats("v", "lat", 1, 2)).add("b", axis("lat", 2, 2.6, 4), floats("v", "lat", 3, 4, 5)).
		add("c", axis("y", 0), floats("v", "y", 6)).open(t, "{a,b}")
	s.gives("SELECT lat, v FROM s WHERE nearest(lat, 2.7)", "3 | 2", "2.6 | 4")
	s.scans("FROM s", 2)
}

func TestTilesWithAGapAreSearchedAsOne(t *testing.T) {
	tile := func(lat, lon, step, value float64) []array {
		return []array{axis("lat", lat, lat+step), axis("lon", lon, lon+step), floats("v", "lat lon", value, value+1, value+2, value+3).shaped(2, 2)}
	}
	s := folder{}.add("a", tile(0, 0, 1, 10)...).add("b", tile(2, 2, 1, 20)...).add("finer", tile(0.25, 0.25, 0.5, 30)...).open(t, "*")
	s.gives("SELECT v FROM s WHERE nearest(lat, lon, 0.9, 0.1)", "12", "32")
	s.gives("SELECT v FROM s WHERE nearest(lat, lon, 2.1, 2.9)", "21", "33")
	s.fails("SELECT v FROM s JOIN (VALUES (1, 2), (3, 4)) p(a, b) ON nearest(lat, lon, a, b)", "3 different grids")

	years := folder{}.add("2020", tile(0, 0, 1, 10)...).add("2021", tile(2, 2, 1, 20)...).open(t, "{year}")
	years.gives("SELECT year, v FROM s WHERE nearest(lat, lon, 0.9, 0.1)", "2020 | 12", "2021 | 20")
}

func TestCellsDoNotStretchOverAGap(t *testing.T) {
	tile := func(lon float64) []array {
		return []array{axis("lat", -1, 1), axis("lon", lon, lon+2), floats("v", "lat lon", 1, 2, 3, 4).shaped(2, 2)}
	}
	s := folder{}.add("a", tile(1)...).add("b", tile(5)...).add("c", tile(21)...).open(t, "*")
	s.scans("FROM s", 2)
	// 6371 km squared, times 2 degrees in radians, times the sine of 2 degrees.
	s.gives("SELECT round(cell_area(lat, lon) / 1e9), count(*) FROM s GROUP BY ALL", "49 | 12")
}

func TestVariablesShareRowsAfterAFileThatHasThemAll(t *testing.T) {
	s := folder{}.add("a", days(0), floats("u", "time", 1), floats("v", "time", 2)).
		add("b", days(1, 2), floats("u", "time", 3, 5)).add("c", days(1), floats("v", "time", 4)).open(t, "*")
	s.gives("SELECT day(time), u, v FROM s", "1 | 1 | 2", "2 | 3 | 4", "3 | 5 | NULL")
}

func TestVariableOnOtherDimensionsInSomeFiles(t *testing.T) {
	s := folder{}.add("a", axis("lat", 1, 3), floats("v", "lat", 1, 2)).add("b", floats("v", "j", 6)).open(t, "{model}")
	s.gives("SELECT model, lat, v FROM s", "a | 1 | 1", "a | 3 | 2", "b | NULL | 6")
}

func TestEachFileKeepsItsCalendar(t *testing.T) {
	f := folder{}
	for _, name := range []string{"360_day", "noleap", "standard"} {
		f.add(name, days(58, 59, 60).with("calendar", name), floats("v", "time", 1, 2, 3))
	}
	s := f.open(t, "{model}")
	s.gives("SELECT model, v, dayofyear(time), time + INTERVAL 1 DAY FROM s WHERE time = '2000-03-01' ORDER BY 1",
		"360_day | 3 | 61 | 2000-03-02 00:00:00", "noleap | 2 | 60 | 2000-03-02 00:00:00", "standard | 3 | 61 | 2000-03-02 00:00:00")
	s.gives("SELECT time, count(*) FROM s WHERE time BETWEEN '2000-02-29' AND '2000-02-30' GROUP BY time ORDER BY time", "2000-02-29 00:00:00 | 2", "2000-02-30 00:00:00 | 1")
	s.gives("SELECT date_trunc('month', time), count(*) FROM s WHERE time IN ('2000-03-01', '2000-03-02') AND time IS NOT NULL GROUP BY ALL", "2000-03-01 00:00:00 | 4")
	s.fails("SELECT max(time) - min(time) FROM s", "different calendars")
	s.fails("SELECT avg(time) FROM s", "different calendars")
	s.gives("SELECT dayofyear(max(time)) FROM s WHERE model = 'noleap'", "61")
}

func TestColumnsFromPaths(t *testing.T) {
	f := folder{}
	for i, name := range []string{"year=2019/tas_A_x_01", "year=2019/tas_B_y_02", "year=2020/tas_A_x_01", "year=2020/tas_B_y_02"} {
		f.add(name, floats("v", "x", float64(i)))
	}
	s := f.open(t, "*/tas_{model}_*_{run}")
	s.gives("FROM s WHERE year > 2019 ORDER BY v", "2020 | A | 01 | 0 | 2", "2020 | B | 02 | 0 | 3")
	f.open(t, "*/tas_{model}_*").scans("FROM s", 1)
	f.open(t, "year={2020,2019}/tas_A*").gives("SELECT year, v FROM s", "2019 | 0", "2020 | 2")
	f.open(t, "*/tas_{v}_*").fails("FROM s", "give {v} in the path another name")
	folder{}.add("a/a_1", floats("v", "x", 1)).add("a/b_1", floats("v", "x", 2)).open(t, "{m}/{m}_1").gives("SELECT m, v FROM s", "a | 1")
	// The file's own column wins over a folder's, and a condition is on that.
	folder{}.add("x=1/a", axis("x", 2), floats("v", "x", 1)).add("x=2/a", axis("x", 3), floats("v", "x", 2)).open(t, "*/a").gives("SELECT v FROM s WHERE x = 2", "1")
}

func TestConcatDim(t *testing.T) {
	f := folder{}.add("a", floats("v", "x", 1, 2)).add("b", floats("v", "x", 3))
	f.open(t, "*", ravel.WithSetting("concat_dim", "member")).gives("FROM s", "0 | 0 | 1", "0 | 1 | 2", "1 | 0 | 3")
	f.open(t, "*", ravel.WithSetting("concat_dim", "member")).gives("SELECT member FROM s WHERE filename = 'b'", "1")
	f.open(t, "*", ravel.WithSetting("concat_dim", "x")).gives("FROM s WHERE filename = 'b'", "2 | 3")
	for name, start := range map[string]string{"a": "2001", "b": "2000"} {
		f.putJSON(name+"/zarr.json", object{"zarr_format": 3, "node_type": "group", "attributes": object{"start": start}})
	}
	f.open(t, "*", ravel.WithSetting("concat_dim", "start")).gives("SELECT start, v FROM s ORDER BY v", "2001 | 1", "2001 | 2", "2000 | 3")
}

func TestFilesOpenOnlyWhenNeeded(t *testing.T) {
	f := folder{}
	for i := range 20 {
		f.add(fmt.Sprint("run_", i), days(float64(i)), floats("v", "time", float64(i)))
	}
	f["run_0/zarr.json"].Data, f["run_12/zarr.json"].Data = nil, nil
	s := f.open(t, "run_{run}")
	s.gives("SELECT v FROM s WHERE run IN (3, 4) AND v > 3", "4")
	s.gives("SELECT a.v FROM s a JOIN s b ON a.v + 1 = b.v WHERE a.run = 3 AND b.filename LIKE '%_4'", "3")
	s.gives("SELECT v FROM s WHERE run > 50")
	s.gives("SELECT v FROM s WHERE run > 0 LIMIT 3", "1", "2", "3")
	s.fails("SELECT sum(v) FROM s WHERE run > 0 LIMIT 3", "run_12")
	s.fails("SELECT 1 FROM (VALUES (1)) t(x) LEFT JOIN s ON x = v WHERE run IS NULL", "run_0")
}

func TestLimitSeesWhatAllFilesWouldGive(t *testing.T) {
	fields, reversed := folder{}, folder{}
	for i := range 20 {
		fields.add(fmt.Sprintf("%d_%d", i/10, i%10), days(float64(i%10)), floats(fmt.Sprint("band", i/10), "time", float64(i)))
		reversed.add(fmt.Sprint(i), days(float64(20-i)), floats("v", "time", float64(i)))
	}
	fields.open(t, "*").gives("FROM s LIMIT 1", "2000-01-01 00:00:00 | 0 | 10")
	reversed.open(t, "*").gives("SELECT v FROM s LIMIT 1", "19")
}

func TestRenamedTableOfASet(t *testing.T) {
	f := folder{}.add("a", days(0), floats("v", "time", 1)).add("b", days(1), floats("v", "time", 2))
	f.open(t, "*", ravel.WithTableName("time", "daily")).gives("SELECT v FROM s.daily", "1", "2")
}

func TestTablesTakeColumnsFromPaths(t *testing.T) {
	f := folder{"t/day=2020-01-01/a.csv": {Data: []byte("v\n1\n")}, "t/day=__HIVE_DEFAULT_PARTITION__/b.csv": {Data: []byte("v\n2\n")}, "t/day=2020-01-03/c.csv": {}}
	f["t/day=2020-01-03/c.csv"].Data = []byte("<html>")
	s := f.open(t, "t/**/{part}.csv")
	s.gives("FROM s WHERE part < 'c'", "1 | 2020-01-01 | a", "2 | NULL | b")
	s.fails("FROM s", "c.csv is an HTML page")
}

func TestPackedFiles(t *testing.T) {
	const fixtures = "../../../testdata/fixtures/set"
	f, plain := folder{}, folder{}
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	entries, _ := os.ReadDir(fixtures)
	for _, entry := range entries {
		data, err := os.ReadFile(fixtures + "/" + entry.Name())
		if err != nil {
			t.Fatal(err)
		}
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write(data) // to memory
		_ = writer.Close()
		member, _ := archive.Create("download/" + entry.Name())
		_, _ = member.Write(data)
		plain[entry.Name()], f[entry.Name()+".gz"], f["cut"] = &fstest.MapFile{Data: data}, &fstest.MapFile{Data: packed.Bytes()}, &fstest.MapFile{Data: packed.Bytes()[:packed.Len()-9]}
	}
	_, _ = archive.Create("download/README.txt")
	_ = archive.Close()
	f["all.zip"] = &fstest.MapFile{Data: zipped.Bytes()}
	const sql = "SELECT count(*), min(time), max(air) FROM s"
	want, _, err := plain.open(t, "*.nc").run(sql)
	if err != nil {
		t.Fatal(err)
	}
	f.open(t, "*.gz").gives(sql, want...)
	f.open(t, "all.zip").gives(sql, want...)
	f.open(t, "{cut,all.zip}").fails(sql, "cut is a damaged or incomplete gzip file")
}

func TestEachGridHasItsOwnCellAreas(t *testing.T) {
	globe := func(lats ...float64) []array {
		return []array{axis("lat", lats...), axis("lon", 90, 270), floats("v", "lat lon", make([]float64, 2*len(lats))...).shaped(len(lats), 2)}
	}
	f := folder{}.add("a", globe(-45, 45)...).add("b", globe(-60, 0, 60)...)
	f.open(t, "{model}").gives("SELECT model, round(sum(cell_area(lat, lon)) / 1e12) FROM s GROUP BY ALL ORDER BY ALL", "a | 510", "b | 510")
	f.open(t, "{model}").fails("FROM regrid(s, 90)", "2 different grids")
	f.add("a2", globe(-45, 45)...).open(t, "a*", ravel.WithSetting("concat_dim", "run")).gives("SELECT count(*) FROM regrid(s, 90)", "16")
}

func TestEachTileHasItsOwnProjection(t *testing.T) {
	tile := func(day, meridian float64) []array {
		crs := ints("crs", "", 0).with("grid_mapping_name", "transverse_mercator").with("longitude_of_central_meridian", meridian).
			with("latitude_of_projection_origin", 0).with("scale_factor_at_central_meridian", 1)
		return []array{days(day), axis("y", 0).with("units", "m"), axis("x", 0).with("units", "m"), crs, floats("v", "time y x", day).shaped(1, 1, 1).with("grid_mapping", "crs")}
	}
	f := folder{}.add("a", tile(0, 9)...).add("b", tile(1, 9)...).add("c", tile(2, 15)...)
	f.open(t, "{a,b}").gives("SELECT round(longitude), v FROM s WHERE latitude < 1", "9 | 0", "9 | 1")
	f.open(t, "*").gives("SELECT round(longitude), v FROM s WHERE latitude < 1", "9 | 0", "9 | 1", "15 | 2")
	apart := tile(2, 15)
	apart[1], apart[2] = axis("y", 5).with("units", "m"), axis("x", 5).with("units", "m")
	f.add("d", apart...).open(t, "{a,d}").gives("SELECT round(longitude), v FROM s", "9 | 0", "15 | 2")
	apart[3].name, apart[4] = "utm", floats("v", "time y x", 2).shaped(1, 1, 1).with("grid_mapping", "utm")
	f.add("e", apart...).open(t, "{a,e}").gives("SELECT round(longitude), v FROM s", "9 | 0", "15 | 2")
}
