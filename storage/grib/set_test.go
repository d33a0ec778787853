package grib_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
)

// apart puts each message of a fixture in a file of its own.
func apart(t *testing.T, name string) fstest.MapFS {
	files := fstest.MapFS{}
	for rest := fixture(t, name+".grib"); len(rest) > 0; {
		length := binary.BigEndian.Uint64(rest[8:])
		files[fmt.Sprintf("f%02d.grib", len(files))], rest = &fstest.MapFile{Data: rest[:length]}, rest[length:]
	}
	return files
}

func TestTheFilesOfAGlobAreNamedTogether(t *testing.T) {
	for _, name := range []string{"level_types", "statistics", "layers", "periods"} {
		dataset := must(open(t, "*.grib", apart(t, name), nil))
		for _, f := range expected(t, name) {
			if find(dataset, f.Name) == nil {
				t.Errorf("%s has no %s", name, f.Name)
			}
		}
	}
}

func TestAGlobOfFieldsIsOneDataset(t *testing.T) {
	var dims []string
	for _, dim := range find(must(open(t, "*.grib", apart(t, "ensemble"), nil)), "t").Dims {
		dims = append(dims, dim.Name)
	}
	if slices.Sort(dims); !slices.Equal(dims, []string{"isobaricInhPa", "latitude", "longitude", "number", "step", "time"}) {
		t.Errorf("the dimensions are %v", dims)
	}
}

// rowsOf returns the values of t and u that are on one row, and where they are.
func rowsOf(t *testing.T, location string, files fstest.MapFS) string {
	engine := ravel.New(ravel.Options{})
	defer func() { must(0, engine.Close()) }()
	must(0, engine.Register(t.Context(), "s", location, ravel.WithFS(files)))
	result := must(engine.Query(t.Context(), "SELECT string_agg(concat_ws(' ', number, isobaricInhPa, 't', t, 'u', u), ', ' ORDER BY number, isobaricInhPa) "+
		"FROM s WHERE latitude = 52 AND longitude = 2 AND coalesce(t, u) IS NOT NULL"))
	defer result.Release()
	if !result.Next() {
		t.Fatal(result.Err())
	}
	return result.RecordBatch().Column(0).ValueStr(0)
}

// The one file is as ecCodes decodes it, by another test.
func TestAFieldOfAGlobStaysAtItsOwnLevelAndMember(t *testing.T) {
	messages := apart(t, "ecmwf") // t and then u, each at two levels for two members
	names := slices.Sorted(maps.Keys(messages))
	for chosen := range 1 << len(names) {
		if chosen&15 == 0 || chosen>>4 == 0 || chosen%3 != 0 {
			continue
		}
		files := fstest.MapFS{}
		for i, name := range names {
			// The last gives each file one level of t, and the other of u.
			for _, to := range []string{"all", fmt.Sprint("variable", i/4), name, fmt.Sprint("levels", (i/2+i/4)%2)} {
				if chosen>>i&1 == 1 {
					files[to] = &fstest.MapFile{Data: slices.Concat(cmp.Or(files[to], new(fstest.MapFile)).Data, messages[name].Data)}
				}
			}
		}
		for _, glob := range []string{"variable*", "f*", "levels*"} {
			if got, want := rowsOf(t, glob, files), rowsOf(t, "all", files); got != want {
				t.Errorf("messages %08b as %s:\n got %s\nwant %s", chosen, glob, got, want)
			}
		}
	}
}

func TestAFieldOfTheSurfaceGoesWithTheLevelsOfEveryFile(t *testing.T) {
	levels, files := apart(t, "ecmwf"), fstest.MapFS{}
	surface := slices.Clone(levels["f04.grib"].Data) // u, whose type of level is the 23rd octet of section 4
	at := 16
	for surface[at+4] != 4 {
		at += int(binary.BigEndian.Uint32(surface[at:]))
	}
	surface[at+22] = 1
	files["lower"], files["upper"] = &fstest.MapFile{Data: slices.Concat(levels["f02.grib"].Data, surface)}, levels["f00.grib"]
	files["all"] = &fstest.MapFile{Data: slices.Concat(files["lower"].Data, files["upper"].Data)}
	if got, want := rowsOf(t, "*er", files), rowsOf(t, "all", files); got != want || strings.Count(got, "u 2") != 2 {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPatternPassesOverIndexes(t *testing.T) {
	files := fstest.MapFS{"a.grib2": {Data: fixture(t, "ecmwf.grib")}}
	want := rowsOf(t, "a.grib2", files)
	for _, name := range []string{"a.grib2.idx", "a.grib2.923a8.idx", "a.index"} {
		files[name] = &fstest.MapFile{Data: []byte("1:0:d=2007032312:TMP:500 mb:anl:\n")}
	}
	if got := rowsOf(t, "a*", files); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAGzippedFileIsTheFileInside(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(fixture(t, "png.grib")))
	must(0, w.Close())
	dataset := must(openBytes(t, packed.Bytes()))
	for _, f := range expected(t, "png") {
		f.check(t, dataset)
	}
}
