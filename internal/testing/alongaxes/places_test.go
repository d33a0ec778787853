package alongaxes

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
)

// openCurved adds the table c, which has m with coordinates of two dimensions. They come again every so many columns.
func openCurved(t *testing.T, period int) *ravel.Engine {
	store := fstest.MapFS{"s/.zgroup": {Data: []byte(`{"zarr_format":2}`)}}
	write(t, store, "m", maps, value)
	store["s/m/.zattrs"].Data = []byte(`{"_ARRAY_DIMENSIONS":["t","y","x"],"coordinates":"lat lon"}`)
	for name, at := range map[string]func(y, x int) int{"lat": func(y, x int) int { return 2*y + x }, "lon": func(y, x int) int { return x - y }} {
		var cells []byte
		for i := range rows * columns {
			cells = append(cells, byte(at(i/columns, i%columns%period)))
		}
		store["s/"+name+"/0.0"] = &fstest.MapFile{Data: cells}
		store["s/"+name+"/.zattrs"] = &fstest.MapFile{Data: []byte(`{"_ARRAY_DIMENSIONS":["y","x"]}`)}
		store["s/"+name+"/.zarray"] = &fstest.MapFile{Data: fmt.Appendf(nil,
			`{"zarr_format":2,"shape":[%d,%d],"chunks":[%[1]d,%[2]d],"dtype":"|i1","order":"C","fill_value":null}`, rows, columns)}
	}
	engine := open(t, ravel.Options{AllowPaths: true})
	if err := engine.Register(t.Context(), "c", "s", ravel.WithFS(store)); err != nil {
		t.Fatal(err)
	}
	return engine
}

const highest = "(SELECT lat, lon, max(m) most FROM c GROUP BY ALL) k"

func TestCoordinatesOfTwoDimensionsKeepTheGrid(t *testing.T) {
	engine := openCurved(t, columns)
	below := func(line []float64) float64 {
		return sumWhere(line, func(float64) bool { return true }, func(step int) float64 { return slices.Max(line) - line[step] })
	}
	for sql, want := range map[string]func([]float64) float64{
		"SELECT sum(most) FROM " + highest:                                                 slices.Max[[]float64],
		"SELECT sum(most - m) FROM c JOIN " + highest + " USING (lat, lon)":                below,
		"SELECT sum(d) FROM (SELECT max(m) OVER (PARTITION BY lat, lon) - m AS d FROM c) ": below,
		`SELECT sum(most) FROM (SELECT max(five) most FROM (
			SELECT lat, lon, sum(m) OVER (PARTITION BY lat, lon ORDER BY t ROWS 4 PRECEDING) five FROM c) GROUP BY lat, lon)`: wettestFive,
	} {
		got, profile := run(t, engine, sql)
		expect(t, sql, got, overLines(want))
		if ways := strings.Join(strategies(profile), "; "); strings.Contains(ways, "hash") || strings.Contains(ways, "sort") {
			t.Errorf("%s\ntook rows: %s", sql, ways)
		}
	}
}

// Positions would cost more than they gain in these.
func TestFewPlacesAndSemiJoinsKeepTheirKeys(t *testing.T) {
	engine := openCurved(t, columns)
	for _, sql := range []string{
		"SELECT lat, lon, max(m) FROM c JOIN (VALUES (1, 2), (5, 7)) s(y, x) USING (y, x) GROUP BY ALL",
		"SELECT lat, lon, max(m) FROM (FROM c LIMIT 3) GROUP BY ALL",
		"SELECT count(m) FROM c WHERE (lat, lon) IN (SELECT lat, lon FROM c WHERE m > 21)",
	} {
		if lines, _ := run(t, engine, "EXPLAIN "+sql); regexp.MustCompile(`max\(lat\)|= #`).MatchString(fmt.Sprint(lines)) {
			t.Errorf("%s\ngoes by positions: %s", sql, lines)
		}
	}
}

func TestAGroupedCoordinateIsWrittenAsItIs(t *testing.T) {
	engine, path := openCurved(t, columns), filepath.Join(t.TempDir(), "out.zarr")
	run(t, engine, fmt.Sprintf("COPY (SELECT y, x, lat, lon, avg(m) mean FROM c GROUP BY ALL) TO '%s'", path))
	for name, want := range map[string]bool{"lat": false, "mean": true} {
		metadata, err := os.ReadFile(filepath.Join(path, name, "zarr.json"))
		if err != nil || bytes.Contains(metadata, []byte("cell_methods")) != want {
			t.Errorf("%s has the metadata %s, %v", name, metadata, err)
		}
	}
}

// An ocean model repeats its first columns after the last.
func TestCellsAtOnePlaceAreOneGroup(t *testing.T) {
	engine := openCurved(t, 18)
	sql := "SELECT count(*), max(n) FROM (SELECT count(m) n FROM c GROUP BY lat, lon)"
	got, _ := run(t, engine, sql)
	expect(t, sql, got, float64(rows*18), float64(2*steps))
	// Neither side repeats a place, but each has those of the other at other positions.
	sql = "SELECT count(a.m + b.m) FROM c a JOIN c b USING (t, lat, lon) WHERE a.x < 10 AND b.x >= 10"
	got, _ = run(t, engine, sql)
	expect(t, sql, got, float64(steps*rows*2))
}

func TestWhatAJoinIsKnownToMatchLeavesTheWrittenGridAlone(t *testing.T) {
	engine := openCurved(t, columns)
	const means = "(SELECT y yy, x xx, avg(m) mean FROM g GROUP BY ALL)"
	for sql, cells := range map[string]int{
		"SELECT t, y, x, k.lat, k.lon, most - m AS v FROM c JOIN " + highest + " USING (lat, lon)":                  steps * rows * columns,
		"SELECT t, y, xx, m - mean AS v FROM g JOIN " + means + " ON y = yy AND x = xx::FLOAT":                      steps * rows * columns,
		"SELECT t, yy, xx, m - mean AS v FROM g JOIN " + means + " ON y = yy AND x = xx::FLOAT WHERE x + y * 0 < 3": steps * rows * 3,
		"SELECT part, yy, xx, own - mean AS v FROM " + means + `
			JOIN (SELECT t // 12 part, y yy, x xx, avg(m) own FROM g WHERE x < 3 GROUP BY ALL) USING (yy, xx)`: steps / 12 * rows * 3,
	} {
		path := filepath.Join(t.TempDir(), "out.zarr")
		run(t, engine, fmt.Sprintf("COPY (%s) TO '%s'", sql, path))
		got, _ := run(t, engine, fmt.Sprintf("SELECT count(*), count(v) FROM '%s'", path))
		expect(t, sql, got, float64(cells), float64(cells))
	}
}
