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

func TestAGlobOfFieldsIsOneDataset(t *testing.T) {
	files := fstest.MapFS{}
	for rest := fixture(t, "ensemble.grib"); len(rest) > 0; {
		length := binary.BigEndian.Uint64(rest[8:])
		files[fmt.Sprintf("f%02d.grib", len(files))], rest = &fstest.MapFile{Data: rest[:length]}, rest[length:]
	}
	var dims []string
	for _, dim := range find(must(open(t, "*.grib", files, nil)), "t").Dims {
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
