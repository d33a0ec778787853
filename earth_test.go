package ravel_test

import (
	"archive/zip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// unzippedShapefile returns a folder that holds countries.shp and the files beside it.
func unzippedShapefile(t *testing.T) string {
	archive, err := zip.OpenReader("testdata/fixtures/tables/countries_shp.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	folder := t.TempDir()
	if err := os.CopyFS(folder, archive); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestShapefileFindsTheFilesBesideIt(t *testing.T) {
	folder := unzippedShapefile(t)
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	engine := ravel.New(ravel.Options{AllowPaths: true})
	defer engine.Close()
	ask := func(source string) ([]string, error) {
		return enginetest.Rows(t.Context(), engine, fmt.Sprintf("SELECT country FROM '%s' WHERE ST_Contains(geom, ST_Point(-155, 30))", source))
	}
	for _, source := range []string{filepath.Join(folder, "countries.shp"), filepath.Join(folder, "*.shp"), server.URL + "/countries.shp"} {
		if rows, err := ask(source); err != nil || !slices.Equal(rows, []string{"Eyjar Ø"}) {
			t.Errorf("%s: got %q, %v", source, rows, err)
		}
	}
	if err := os.WriteFile(filepath.Join(folder, "countries.prj"), []byte(`PROJCS["OSGB_1936_British_National_Grid",GEOGCS[]]`), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := ask(filepath.Join(folder, "countries.shp")); !errors.Is(err, ravel.ErrUnsupported) || !strings.Contains(err.Error(), "British_National_Grid") {
		t.Errorf("a projected shapefile gave %v", err)
	}
}

func TestPlacesPruneAndWarn(t *testing.T) {
	engine := enginetest.Fixtures(t, "zarr2", ravel.Options{})
	// air has 4 chunks of time, each in 2 by 2. The others' chunks are 2 long on each axis, but 3 on lat and 4 on lon.
	for _, c := range []struct {
		sql, warning string
		chunks       int64
	}{
		{"SELECT AVG(air) FROM air WHERE lon BETWEEN -161 AND -156", "lon_between", 0},
		{"SELECT AVG(air) FROM air WHERE lon > -10 AND lat = 30", "", 8},
		{"SELECT AVG(air) FROM air WHERE nearest(lat, 30) AND nearest(lon, -159)", "", 4},
		{"SELECT AVG(air) FROM air WHERE nearest(lat, 30) AND nearest(lon, 151)", "far outside lon", 4},
		{"SELECT AVG(tos), MAX(nav_lat) FROM ocean WHERE nav_lat < 19 AND nav_lon < -160", "", 1},
		{"SELECT AVG(tos) FROM ocean WHERE nav_lon > 200", "lon_between", 0},
		{"SELECT AVG(height) FROM goes WHERE longitude BETWEEN 200 AND 210", "lon_between", 0},
		{"SELECT AVG(height) FROM goes WHERE nearest(latitude, longitude, 20, -150)", "", 1},
		{"SELECT AVG(air) FROM air JOIN countries ON ST_Contains(geom, ST_Point(lon, lat)) WHERE country = 'Far'", "", 0},
		{"SELECT AVG(air) FROM air WHERE ST_Contains('POLYGON ((-161 41, -156 41, -161 29))', ST_Point(lon, lat))", "", 4},
		{"SELECT AVG(air) FROM regrid(air, observed) WHERE time < '2019-12-01' AND lat = 34 AND lon = -154", "", 1},
		{"SELECT AVG(air) FROM interpolate(air, (SELECT 'a' AS id, 31 AS lat, 201 AS lon UNION ALL SELECT 'b', 20, 211)) WHERE id = 'b'", "", 4},
	} {
		result, err := engine.Query(t.Context(), c.sql)
		if err != nil {
			t.Fatal(err)
		}
		for result.Next() {
		}
		result.Release()
		warnings := strings.Join(result.Warnings(), "\n")
		if read := result.Profile().ChunksRead; result.Err() != nil || read != c.chunks || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: read %d chunks, want %d; warned %q, want %q; %v", c.sql, read, c.chunks, warnings, c.warning, result.Err())
		}
	}
}
