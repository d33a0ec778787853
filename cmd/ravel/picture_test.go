package main

import (
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func draw(t *testing.T, name, flags, sql string) (path string, got outcome) {
	path = filepath.Join(t.TempDir(), name)
	args := append(strings.Fields(flags), "-o", path)
	for _, source := range []string{"netcdf4/air.nc", "netcdf4/ocean.nc", "netcdf4/goes.nc", "netcdf4/levels.nc", "tables/stations.csv", "tables/countries.geojson"} {
		args = append(args, filepath.Join("../../testdata/fixtures", source))
	}
	return path, invoke(t, "", append(args, sql)...)
}

func TestPicturesSayWhatTheyShow(t *testing.T) {
	for _, c := range []struct {
		flags, sql string
		status     int
		says       string // texts of the picture or of the error, between bars
	}{
		{"--title Warmth", "SELECT lat, lon, AVG(air) FROM air GROUP BY ALL", succeeded, ">Warmth<|>155°W<|>30°N<"},
		{"", "SELECT nav_lat, nav_lon, tos FROM ocean WHERE month = 1", succeeded, ">160°W<|>30°N<"},
		{"", "SELECT y, x, height FROM goes", succeeded, ">180°<|>latitude<"},
		{"", "SELECT lat, lon, height FROM stations", succeeded, ">30°N<|>height<"},
		{"", "SELECT year(time) AS year, name, AVG(air) FROM air JOIN stations USING (lat, lon) GROUP BY ALL", succeeded, ">Kōbe<|>twin<|>2020<"},
		{"--series lon --range 250,300", "SELECT time, lon, AVG(air) FROM air GROUP BY ALL", succeeded, ">lon 202.5<|>250<|>300<"},
		{"--log-y", "SELECT level, 10 ^ (level / 250) AS p FROM levels GROUP BY level", succeeded, ">100<|>1000<|>10000<"},
		{"--log-y", "SELECT geom, people FROM countries", failed, "--log-y needs"},
		{"--series place", "SELECT time, air FROM air", failed, "--series place"},
		{"--cmap jet", "SELECT 1", wrongUsage, "viridis"},
		{"--range 5", "SELECT 1", wrongUsage, "two numbers"},
	} {
		path, got := draw(t, "a.svg", c.flags, c.sql)
		picture, _ := os.ReadFile(path)
		for text := range strings.SplitSeq(c.says, "|") {
			if got.status != c.status || !strings.Contains(string(picture)+got.errs, text) {
				t.Errorf("%s %s: got %+v, want status %d and %q", c.flags, c.sql, got, c.status, text)
			}
		}
	}
}

func TestPolygonsAreFilledInTheirPlaces(t *testing.T) {
	path, got := draw(t, "a.png", "--cmap greys --range 0,1", `SELECT ST_MakeEnvelope(170, -60, 190, -50) AS geom, 1 AS v
		UNION ALL SELECT ST_MakeEnvelope(-170, -60, -150, -50), 0.5`)
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(got, err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	size := picture.Bounds().Size()
	for tenths, want := range map[int]uint8{3: 0, 7: 0x95} {
		if grey := color.GrayModel.Convert(picture.At(size.X*tenths/10, size.Y/2)).(color.Gray).Y; grey > want+2 || grey+2 < want {
			t.Errorf("at %d tenths: got the grey %#x, want %#x", tenths, grey, want)
		}
	}
}
