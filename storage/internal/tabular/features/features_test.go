package features

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

func located(t testing.TB, files fstest.MapFS, name string) source.Location {
	resolver := source.NewResolver(source.Config{})
	t.Cleanup(resolver.Close)
	places, err := resolver.Resolve(context.Background(), name, source.Options{FS: files})
	if err != nil {
		t.Fatal(err)
	}
	return places[0]
}

// columnsOf writes each column as its name, its type and its values.
func columnsOf(p *part.Part, err error) (string, error) {
	var lines []string
	for c := 0; err == nil && c < len(p.Columns); c++ {
		line := p.Columns[c].Name + " " + p.Columns[c].Type.String()
		for block := 0; err == nil && block < len(p.Rows) && p.Columns[c].Unsupported == nil; block++ {
			var values vec.Vector
			err = p.Read(context.Background(), block, c, &values, nil)
			for i := range values.Len() {
				line += "|" + values.Value(i).String()
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"), err
}

func readGeoJSON(t testing.TB, text string) (string, error) {
	return columnsOf(openGeoJSON(context.Background(), located(t, fstest.MapFS{"a.json": {Data: []byte(text)}}, "a.json").File))
}

func readShapefile(t testing.TB, shp, dbf []byte) (string, error) {
	place := located(t, fstest.MapFS{"a.shp": {Data: shp}, "a.DBF": {Data: dbf}}, "a.shp")
	p, _, err := OpenShapefile(context.Background(), Bundle{place.File, place.Beside})
	return columnsOf(p, err)
}

const collection = `{"features": [
 {"id": 7, "properties": {"n": 1, "geom": true, "mixed": "\u00e9"}, "geometry": {"coordinates": [[[0,0,9], [4,0,9], [0,4,9]]], "type": "Polygon"}},
 {"type": "Feature", "geometry": null, "properties": {"n": 2.5, "mixed": [1]}},
 {"properties": null, "geometry": {"type": "GeometryCollection", "geometries": [{"type": "MultiPoint", "coordinates": [[1, 2]]}]}}
], "type": "FeatureCollection", "crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}}`

func TestGeoJSON(t *testing.T) {
	const want = `n DOUBLE|1.0|2.5|NULL
geom_1 BOOLEAN|true|NULL|NULL
mixed VARCHAR|é|[1]|NULL
id BIGINT|7|NULL|NULL
geom GEOMETRY|POLYGON ((0 0, 4 0, 0 4, 0 0))|NULL|GEOMETRYCOLLECTION (MULTIPOINT (1 2))`
	for text, want := range map[string]string{
		collection: want,
		byteOrderMark + strings.ReplaceAll(collection, "\n", "\r\n"):                                             want,
		`{"type": "Point", "coordinates": [1, 2]}` + "\n" + `{"geometry": {"type": "Point", "coordinates": []}}`: "geom GEOMETRY|POINT (1 2)|POINT EMPTY",
		`{"type": "FeatureCollection", "features": []}`:                                                          "geom GEOMETRY",
	} {
		if got, err := readGeoJSON(t, text); got != want || err != nil || !IsGeoJSON([]byte(text)) {
			t.Errorf("%s\ngot %s, %v", text, got, err)
		}
	}
}

func TestBadGeoJSONIsNamed(t *testing.T) {
	for text, says := range map[string]string{
		collection[:200]: "in feature 2",
		collection + "]": "goes on after its end",
		strings.Replace(collection, "OGC:1.3:CRS84", "EPSG::27700", 1):   "EPSG::27700",
		strings.Replace(collection, ", [0,4,9]", "", 1):                  "feature 1: a ring has fewer than three corners",
		strings.Replace(collection, "[[1, 2]]", "[[530000, 180000]]", 1): "feature 3: its coordinates are not a longitude",
		strings.Replace(collection, "[[1, 2]]", "[1, 2]", 1):             "feature 3: its coordinates are not those of a MultiPoint",
		strings.Replace(collection, `"Polygon"`, `"Circle"`, 1):          `"Circle"`,
	} {
		if _, err := readGeoJSON(t, text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

// sample returns the files that GDAL wrote for the golden suite.
func sample(t testing.TB) (shp, dbf []byte) {
	archive, err := zip.OpenReader("../../../../testdata/fixtures/tables/countries_shp.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	shp, shpErr := fs.ReadFile(archive, "countries.shp")
	dbf, dbfErr := fs.ReadFile(archive, "countries.dbf")
	if err := errors.Join(shpErr, dbfErr); err != nil {
		t.Fatal(err)
	}
	return shp, dbf
}

func TestShapefile(t *testing.T) {
	shp, dbf := sample(t)
	got, err := readShapefile(t, shp, dbf)
	for _, want := range []string{"country VARCHAR|Holm|Eyjar Ø|Far", "people BIGINT|4|7|3", "|POLYGON ((-161 18, ", "-161 18), (-156 28, ", "|MULTIPOLYGON ((("} {
		if !strings.Contains(got, want) || err != nil {
			t.Errorf("got %s, %v; want %q in it", got, err, want)
		}
	}
	for _, cut := range [][2][]byte{{shp[:len(shp)-9], dbf}, {shp, dbf[:len(dbf)-9]}, {shp[:100], dbf}} {
		if _, err := readShapefile(t, cut[0], cut[1]); !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("a truncated file gave %v", err)
		}
	}
	dbf[strings.Index(string(dbf), "Holm")-1] = '*'
	if got, err := readShapefile(t, shp, dbf); !strings.HasPrefix(got, "country VARCHAR|Eyjar Ø|Far\n") || !strings.Contains(got, "GEOMETRY|MULTIPOLYGON") {
		t.Errorf("with a deleted record: got %s, %v", got, err)
	}
}

func mustBeClassified(t *testing.T, err error) {
	if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrUnsupported) && !errors.Is(err, fault.ErrLimit) {
		t.Fatal(err)
	}
}

func FuzzGeoJSON(f *testing.F) {
	f.Add(collection)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := readGeoJSON(t, text)
		mustBeClassified(t, err)
	})
}

func FuzzShapefile(f *testing.F) {
	shp, dbf := sample(f)
	f.Add(shp, dbf)
	f.Fuzz(func(t *testing.T, shp, dbf []byte) {
		_, err := readShapefile(t, shp, dbf)
		mustBeClassified(t, err)
	})
}
