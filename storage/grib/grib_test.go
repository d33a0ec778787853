package grib_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixtures(tb testing.TB) fs.FS {
	archive := must(zip.OpenReader("testdata/fixtures.zip"))
	tb.Cleanup(func() { _ = archive.Close() })
	return archive
}

func fixture(tb testing.TB, name string) []byte { return must(fs.ReadFile(fixtures(tb), name)) }

func open(tb testing.TB, location string, fsys fs.FS, options map[string]string) (*grid.Dataset, error) {
	opener := storage.NewOpenerIn(cache.New(budget.New(budget.Default())), "")
	tb.Cleanup(opener.Close)
	return opener.Open(tb.Context(), location, fsys, options) //nolint:staticcheck // it opens a source outside a statement
}

func openBytes(tb testing.TB, data []byte) (*grid.Dataset, error) {
	return open(tb, "f.grib", fstest.MapFS{"f.grib": {Data: data}}, nil)
}

func find(dataset *grid.Dataset, name string) *grid.Variable {
	if i := slices.IndexFunc(dataset.Variables, func(v *grid.Variable) bool { return v.Name == name }); i >= 0 {
		return dataset.Variables[i]
	}
	return nil
}

// read returns a variable at some positions and along all its other dimensions. Times are in seconds.
func read(tb testing.TB, v *grid.Variable, at map[*grid.Dim]int) ([]float64, error) {
	box := make(grid.Box, len(v.Dims))
	for d, dim := range v.Dims {
		box[d] = grid.Ranges{{Hi: dim.Len}}
		if i, fixed := at[dim]; fixed {
			box[d] = grid.Ranges{{Lo: i, Hi: i + 1}}
		}
	}
	session, values := chunks.NewSession(budget.Unlimited()), new(vec.Vector)
	defer session.Close()
	reader := session.NewReader(v, grid.Once, nil)
	defer reader.Close()
	if err := reader.Read(tb.Context(), box, values); err != nil {
		return nil, err
	}
	numbers := make([]float64, values.Len())
	for i := range numbers {
		switch value := values.Value(i); {
		case value.Null:
			numbers[i] = math.NaN()
		case value.Type.IsFloat():
			numbers[i] = value.Float
		case value.Type.IsNumeric():
			numbers[i] = float64(value.Int)
		default:
			numbers[i] = float64(value.Int) / 1e6
		}
	}
	return numbers, nil
}

// field is what ecCodes decodes.
type field struct {
	Name                string
	At                  map[string]float64
	Values              []*float64
	Latitude, Longitude []float64
}

func expected(t *testing.T, name string) (fields []field) {
	must(0, json.Unmarshal(fixture(t, name+".json"), &fields))
	return fields
}

func (f field) check(t *testing.T, dataset *grid.Dataset) {
	t.Helper()
	v, at := find(dataset, f.Name), map[*grid.Dim]int{}
	if v == nil {
		t.Fatalf("no variable %s; the last is %s", f.Name, dataset.Variables[len(dataset.Variables)-1].Name)
	}
	var plane []*grid.Dim
	for _, dim := range v.Dims {
		if want, placed := f.At[dim.Name]; !placed {
			plane = append(plane, dim)
		} else if at[dim] = slices.Index(must(read(t, dim.Column, nil)), want); at[dim] < 0 {
			t.Fatalf("%s lacks %v", dim.Name, want)
		}
	}
	if valid := must(read(t, find(dataset, "valid_time"), at)); len(valid) != 1 || valid[0] != f.At["valid_time"] {
		t.Errorf("%s is valid at %v, want %v", f.Name, valid, f.At["valid_time"])
	}
	values := must(read(t, v, at))
	if len(values) != len(f.Values) {
		t.Fatalf("%s has %d values, want %d", f.Name, len(values), len(f.Values))
	}
	for i, want := range f.Values {
		if math.IsNaN(values[i]) != (want == nil) || want != nil && math.Abs(values[i]-*want) > 2e-7*math.Abs(*want) {
			t.Fatalf("%s at %v: value %d is %v, want %s", f.Name, f.At, i, values[i], must(json.Marshal(want)))
		}
	}
	suffix := strings.TrimLeft(plane[0].Name, "abcdefghijklmnopqrstuvwxyz")
	for name, want := range map[string][]float64{"latitude": f.Latitude, "longitude": f.Longitude} {
		places := must(read(t, find(dataset, name+suffix), nil))
		for i := range want {
			place := places[i%len(places)]
			if name == "latitude" {
				place = places[i/(len(want)/len(places))]
			}
			if !(math.Abs(math.Remainder(place-want[i], 360)) < 1e-3) {
				t.Fatalf("the %s of point %d is %v, want %v", name, i, place, want[i])
			}
		}
	}
}

func TestFieldsAreAsEcCodesDecodesThem(t *testing.T) {
	for _, file := range must(fs.Glob(fixtures(t), "*.json")) {
		name := strings.TrimSuffix(file, ".json")
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := recover(); cause != nil {
					t.Fatal(cause)
				}
			}()
			dataset, fields := must(openBytes(t, fixture(t, name+".grib"))), expected(t, name)
			present := 0
			for _, f := range fields {
				f.check(t, dataset)
				present += len(slices.DeleteFunc(f.Values, func(value *float64) bool { return value == nil }))
			}
			for _, v := range dataset.Variables {
				if v.Role == grid.Data && len(v.Dims) > 0 {
					present -= len(slices.DeleteFunc(must(read(t, v, nil)), math.IsNaN))
				}
			}
			if present != 0 || len(dataset.Warnings) > 0 {
				t.Errorf("%d values are not in the file; warnings: %v", -present, dataset.Warnings)
			}
		})
	}
}

func TestDimensionsAreWhatVaries(t *testing.T) {
	for name, want := range map[string]string{
		"ensemble": "number_time_step_isobaricInhPa_latitude_longitude", "near_ground": "latitude_longitude",
		"soil": "latitude_longitude", "layers": "latitude_longitude", "reduced2": "values", "periods": "step_latitude_longitude",
	} {
		if tables := must(openBytes(t, fixture(t, name+".grib"))).Tables; len(tables) != 1 || tables[0].Name != want {
			t.Errorf("%s has %d tables, the first %s; want only %s", name, len(tables), tables[0].Name, want)
		}
	}
}

func TestWhatCannotBeReadIsListedWithTheReason(t *testing.T) {
	dataset := must(openBytes(t, fixture(t, "refused.grib")))
	must(read(t, find(dataset, "t"), nil))
	for name, want := range map[string]string{"t_grid2": "spherical harmonics", "u": "template 4.1000", "v": "second-order"} {
		if _, err := read(t, find(dataset, name), nil); !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", name, err, want)
		}
	}
}

func TestDamageNamesTheOffset(t *testing.T) {
	for _, name := range []string{"long_step1.grib", "by_columns.grib"} {
		one := fixture(t, name)
		damaged := [][]byte{
			slices.Concat(one, bytes.Repeat([]byte("rubbish"), 9), one),
			slices.Concat(one, []byte("XRIB"), one[4:], one),
			slices.Concat(one, one[:len(one)-9], one),
		}
		for _, n := range []int{1, 4, 7, 8, 15, 16, 40, 200, len(one) - 1} {
			damaged = append(damaged, slices.Concat(one, one[:n]))
		}
		for i, data := range damaged {
			_, err := openBytes(t, data)
			if !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), "f.grib") || !strings.Contains(err.Error(), fmt.Sprint("offset ", len(one))) {
				t.Errorf("%s, damage %d: %v", name, i, err)
			}
		}
		for zeros, warnings := range map[int]int{119: 0, 4096 - len(one): 0, 2 * len(one): 1} {
			if padded := must(openBytes(t, slices.Concat(one, make([]byte, zeros), one))); len(padded.Warnings) != warnings {
				t.Errorf("%s with %d zeros: warnings %v", name, zeros, padded.Warnings)
			}
		}
		framed := must(openBytes(t, slices.Concat([]byte{0, 0, 1, 0x90}, one, []byte{0, 0, 1, 0x90}))) // as Fortran writes a record
		if len(framed.Warnings) != 2 || !strings.Contains(framed.Warnings[1], fmt.Sprint("offset ", 4+len(one))) || find(framed, "t") == nil {
			t.Errorf("%s in a record: warnings %v", name, framed.Warnings)
		}
	}
}
