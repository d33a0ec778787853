package storage

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// fuzzFiles replaces one file of a store at a time. The stores are in memory, and may refer to nothing else.
func fuzzFiles(f *testing.F, stores fstest.MapFS, prefixes ...string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(stores)), func(name string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	for i, name := range names {
		data := stores[name].Data
		f.Add(uint8(i), data)
		f.Add(uint8(i), data[:len(data)*3/4])
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		name, changed := names[int(which)%len(names)], maps.Clone(stores)
		changed[name] = &fstest.MapFile{Data: data}
		store, _, _ := strings.Cut(name, "/")
		for _, options := range []optionMap{nil, {"list": "history"}} {
			if _, err := readN(t, store, changed, options); errors.Is(err, fault.ErrInternal) {
				t.Fatal(err)
			}
		}
	})
}

func FuzzKerchunk(f *testing.F) {
	stores := referenceStores(f)
	stores["json1"] = &fstest.MapFile{Data: referringTo("raw.bin")}
	stores["json2"] = &fstest.MapFile{Data: genOf("n/{{i}}", "{{ '%d' | format(i * 8) }}", `"i": {"stop": 2}`)}
	fuzzFiles(f, stores, "json", "parquet/")
}

func FuzzIcechunk(f *testing.F) {
	const header = 39 // which ends with the compression
	stores := referenceStores(f)
	decoder, err := zstd.NewReader(nil)
	must(f, err)
	for _, file := range stores {
		if data := file.Data; strings.HasPrefix(string(data), "ICE") {
			file.Data, err = decoder.DecodeAll(data[header:], append(slices.Clone(data[:header-1]), 0))
			must(f, err)
		}
	}
	fuzzFiles(f, stores, "v1/", "v2/", "virtual/")
}
