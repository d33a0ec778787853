package grib_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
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
