package geotiff_test

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/enginetest"
)

// cases is how the files of testdata/generate.py should read.
type cases struct {
	Images []struct {
		Name, Source, Error string
		Overview, Bands     int
		Tolerance           float64
	}
	Systems []struct {
		Name, Source, Error string
		Latitude, Longitude float64
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// fixtures unpacks the files into a folder, which becomes the working one.
func fixtures(t *testing.T) (all cases) {
	t.Helper()
	archive, err := zip.OpenReader("testdata/fixtures.zip")
	must(t, err)
	folder := t.TempDir()
	must(t, errors.Join(os.CopyFS(folder, archive), archive.Close()))
	t.Chdir(folder)
	must(t, json.Unmarshal(read(t, "cases.json"), &all))
	return all
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return data
}

func newEngine(t *testing.T) *ravel.Engine {
	engine := ravel.New(ravel.Options{AllowPaths: true})
	t.Cleanup(func() { must(t, engine.Close()) })
	return engine
}

// columns returns a result of doubles, one column after another, with NaN for NULL.
func columns(t *testing.T, engine *ravel.Engine, sql string) ([]float64, error) {
	result, err := engine.Query(t.Context(), sql)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	all := make([][]float64, result.Schema().NumFields())
	for result.Next() {
		for c, column := range result.RecordBatch().Columns() {
			for i, value := range column.(*array.Float64).Values() {
				if column.IsNull(i) {
					value = math.NaN()
				}
				all[c] = append(all[c], value)
			}
		}
	}
	return slices.Concat(all...), result.Err()
}

func requireRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if !errors.Is(err, ravel.ErrUnsupported) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a refusal that names %s", err, words)
	}
}

func TestPixelsAreGDALs(t *testing.T) {
	all, engine := fixtures(t), newEngine(t)
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	for _, c := range all.Images {
		for where, root := range map[string]string{"disk": "", "server": server.URL + "/"} {
			if root != "" && (strings.HasSuffix(c.Name, "_beside") || c.Name == "world_file") {
				continue
			}
			t.Run(c.Name+"/"+where, func(t *testing.T) {
				list := "y::DOUBLE, x::DOUBLE"
				for band := range c.Bands {
					list += fmt.Sprintf(", band_%d::DOUBLE", band+1)
				}
				got, err := columns(t, engine, fmt.Sprintf("SELECT %s FROM read('%s', overview = %d) ORDER BY 1, 2", list, root+c.Source, c.Overview))
				if c.Error != "" {
					requireRefusal(t, err, c.Error)
					return
				}
				must(t, err)
				rows := read(t, c.Name+".rows")
				if len(got) != len(rows)/8 {
					t.Fatalf("got %d values, want %d", len(got), len(rows)/8)
				}
				for i, value := range got {
					want := math.Float64frombits(binary.LittleEndian.Uint64(rows[8*i:]))
					if math.IsNaN(value) != math.IsNaN(want) || math.Abs(value-want) > c.Tolerance+1e-15*math.Abs(want) {
						n := len(got) / (c.Bands + 2)
						t.Fatalf("column %d of row %d is %v, want %v", i/n, i%n, value, want)
					}
				}
			})
		}
	}
}

func TestPlacesArePROJs(t *testing.T) {
	all, engine := fixtures(t), newEngine(t)
	for _, c := range all.Systems {
		got, err := columns(t, engine, fmt.Sprintf("SELECT latitude, longitude FROM '%s'", c.Source))
		if c.Error != "" {
			requireRefusal(t, err, c.Error)
		} else if err != nil || !(math.Abs(got[0]-c.Latitude) < 1e-7 && math.Abs(got[1]-c.Longitude) < 1e-7) {
			t.Errorf("%s: got %v, %v; want %v, %v", c.Name, got, err, c.Latitude, c.Longitude)
		}
	}
}

func TestSets(t *testing.T) {
	fixtures(t)
	engine := newEngine(t)
	for sql, want := range map[string]string{
		"SELECT COUNT(*), COUNT(DISTINCT x), SUM(band_1) FROM 'scene_red_*.tif'":                         "40 | 10 | 240",
		"SELECT band, SUM(band_1) FROM 'scene_{band}_*.tif' GROUP BY band ORDER BY band":                 "nir | 320\nred | 240",
		"SELECT AVG(n.band_1 - r.band_1) FROM 'scene_red_*.tif' r JOIN 'scene_nir_*.tif' n USING (y, x)": "2",
		"SELECT ROUND(longitude) FROM 'zone_*.tif' WHERE band_1 = 1 ORDER BY 1":                          "15\n21",
		"SELECT DISTINCT ROUND(longitude) FROM '{scene_red_0,zone_34}.tif' ORDER BY 1":                   "15\n21",
		"SELECT COUNT(band_1) FROM '{mask,alpha}.tif'":                                                   "1139",
	} {
		if rows, err := enginetest.Rows(t.Context(), engine, sql); err != nil || strings.Join(rows, "\n") != want {
			t.Errorf("%s: got %q, %v; want %q", sql, rows, err, want)
		}
	}
}

func TestAWrittenSetHasACoordinateSystemOnlyIfItsFilesShareOne(t *testing.T) {
	fixtures(t)
	engine := newEngine(t)
	for set, want := range map[string]string{"{scene_red_1,zone_33}.tif": "15", "{scene_red_1,zone_34}.tif": "", "zone_{zone}.tif": ""} {
		path := filepath.Join(t.TempDir(), "set.zarr")
		_, err := enginetest.Rows(t.Context(), engine, "COPY (SELECT * FROM '"+set+"') TO '"+path+"'")
		must(t, err)
		rows, err := enginetest.Rows(t.Context(), engine, "SELECT DISTINCT ROUND(longitude) FROM '"+path+"'")
		if strings.Join(rows, " ") != want || want == "" && (err == nil || !strings.Contains(err.Error(), `"longitude" does not exist`)) {
			t.Errorf("%s: got %q, %v; want %q", set, rows, err, want)
		}
	}
}

func TestQueries(t *testing.T) {
	fixtures(t)
	engine := newEngine(t)
	for sql, want := range map[string]string{
		"SELECT * FROM 'zone_33.tif'":                                                      "4.999995e+06 | 500005 | 1",
		"SELECT typeof(band_1), COUNT(band_1) FROM 'mask.tif' GROUP BY 1":                  "UTINYINT | 570",
		"SELECT COUNT(band_1) FROM read('mask.tif', mask = false)":                         "665",
		"SELECT COUNT(band_1) FROM read('nodata_values.tif', mask = false)":                "665",
		"SELECT typeof(MAX(band_1)) FROM read('scaled.tif', scale = false)":                "USMALLINT",
		"SELECT COUNT(*) FROM 'lerc.tif'":                                                  "665",
		"SELECT COUNT(value) FROM 'mask.tif#band_2'":                                       "570",
		"SELECT y, x FROM 'south_up.tif' WHERE nearest(y, x, 11.1, 350.2) AND band_1 >= 0": "11.125 | -9.75",
	} {
		if rows, err := enginetest.Rows(t.Context(), engine, sql); err != nil || strings.Join(rows, "\n") != want {
			t.Errorf("%s: got %q, %v; want %q", sql, rows, err, want)
		}
	}
	for sql, want := range map[string]string{
		"SELECT band_1 FROM read('levels.tif', overview = 3)":     "has 2 overviews",
		"SELECT band_1 FROM read('levels.tif', overview = 'few')": "a whole number",
		"SELECT band_1 FROM 'pages.tif#image_3'":                  "no group or variable",
	} {
		if _, err := enginetest.Rows(t.Context(), engine, sql); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", sql, err, want)
		}
	}
}

// A download that stopped anywhere is an error that names the file, and never fewer or other pixels.
func TestFilesThatAreCutShort(t *testing.T) {
	fixtures(t)
	engine := newEngine(t)
	for _, name := range []string{"mask", "uint16", "lzw_planes", "jpeg_ycbcr"} {
		whole := read(t, name+".tif")
		for length := 4; length < len(whole); length += 1 + len(whole)/23 {
			cut := filepath.Join(t.TempDir(), "cut.tif")
			must(t, os.WriteFile(cut, whole[:length], 0o644))
			_, err := enginetest.Rows(t.Context(), engine, fmt.Sprintf("SELECT * FROM '%s'", cut))
			if !errors.Is(err, ravel.ErrCorrupt) || !strings.Contains(err.Error(), "cut.tif") || !strings.Contains(err.Error(), "offset") {
				t.Errorf("%d bytes of %s gave %v", length, name, err)
			}
		}
	}
}
