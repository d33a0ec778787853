package zarr

import (
	"encoding/hex"
	"errors"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// arrayV2 is the metadata of two int16, with some keys overridden.
func arrayV2(overrides string) string {
	return strings.TrimSuffix(`{"zarr_format": 2, "shape": [2], "chunks": [2], "dtype": "<i2", "order": "C",`+overrides, ",") + "}"
}

func arrayV3(overrides string) string {
	return strings.TrimSuffix(`{"zarr_format": 3, "node_type": "array", "shape": [2], "data_type": "int16", "codecs": ["bytes"],
		"chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [2]}}, "chunk_key_encoding": "default",`+overrides, ",") + "}"
}

func TestFillSpellings(t *testing.T) {
	for _, test := range [][3]string{
		{"<f4", `NaN`, "0000c07f"}, {"<f4", `"NaN"`, "0000c07f"}, {"<f4", `"0x7fc00001"`, "0100c07f"},
		{"<f4", `"-Infinity"`, "000080ff"}, {"<f4", `Infinity`, "0000807f"}, {"<f4", `"AACAPw=="`, "0000803f"},
		{">f4", `"P4AAAA=="`, "0000803f"}, {"<f4", `"AAAAAAAA8D8="`, "0000803f"}, {"<f8", `"NaN"`, "000000000000f87f"},
		{"<f2", `65504`, "ff7b"}, {"<f2", `1e9`, "007c"}, {"<f2", `6e-8`, "0100"}, {"<f2", `-0.0`, "0080"},
		{">i2", `-2`, "feff"}, {"<i2", `-2.0`, "feff"}, {"<i2", `"7"`, "0700"}, {"|i1", `255`, "ff"}, {"<i2", `null`, "0000"},
		{"<i8", `9007199254740993`, "0100000000002000"}, {"<u8", `18446744073709551615`, "ffffffffffffffff"},
		{"|b1", `true`, "01"}, {"|b1", `0`, "00"}, {"<M8[s]", `"NaT"`, "0000000000000080"},
		{"|S3", `"YWI="`, "616200"}, {"|S3", `[1, 2]`, "010200"}, {"|S3", `0`, ""}, {">U2", `"é"`, "e900000000000000"},
	} {
		array := openArray(storeOf(".zarray", arrayV2(`"dtype": "`+test[0]+`", "fill_value": `+test[1])), "")
		if got := hex.EncodeToString(array.Fill); got != test[2] || array.Unsupported != nil || array.FillMasks {
			t.Errorf("%v: got %s, masks %v, error %v", test, got, array.FillMasks, array.Unsupported)
		}
	}
}

func TestTimeTypes(t *testing.T) {
	for dtype, want := range map[string]format.Element{
		`"<M8[ns]"`: {Class: format.Datetime, Size: 8, Tick: time.Nanosecond},
		`">m8[2W]"`: {Class: format.Timedelta, Size: 8, Tick: 14 * 24 * time.Hour},
		`"<M8[Y]"`:  {Class: format.Datetime, Size: 8, TickMonths: 12},
		`{"name": "numpy.timedelta64", "configuration": {"unit": "μs", "scale_factor": 10}}`: {
			Class: format.Timedelta, Size: 8, Tick: 10 * time.Microsecond,
		},
	} {
		if got := openArray(storeOf(".zarray", arrayV2(`"dtype": `+dtype)), "").Element; got != want {
			t.Errorf("%s: got %+v, want %+v", dtype, got, want)
		}
	}
}

func TestAttributes(t *testing.T) {
	got := openArray(storeOf("zarr.json", arrayV3(`"attributes": {"z": 9007199254740993, "u": [1, 18446744073709551615],
		"f": 1.0, "mixed": [1, -Infinity], "names": ["a", "\u00e9"], "flag": true, "more": {"a": [1, "b", null]}}`)), "").Attrs
	want := types.Attrs{
		{Name: "z", Value: []int64{9007199254740993}},
		{Name: "u", Value: []uint64{1, math.MaxUint64}},
		{Name: "f", Value: []float64{1}},
		{Name: "mixed", Value: []float64{1, math.Inf(-1)}},
		{Name: "names", Value: []string{"a", "é"}},
		{Name: "flag", Value: true},
		{Name: "more", Value: map[string]any{"a": []any{int64(1), "b", nil}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestDimensionNames(t *testing.T) {
	for overrides, want := range map[string][]string{
		`"dimension_names": ["x"]`:                   {"x"},
		`"attributes": {"_ARRAY_DIMENSIONS": ["y"]}`: {"y"},
		`"dimension_names": [null]`:                  nil,
		`"dimension_names": ["x", "y"]`:              nil,
	} {
		group := must(openGroup(storeOf("zarr.json", arrayV3(overrides)), Options{}, ""))
		if got := group.Arrays[0].Dims; !reflect.DeepEqual(got, want) || (len(group.Warnings) > 0) != strings.Contains(overrides, ",") {
			t.Errorf("%s: got %q with the warnings %q", overrides, got, group.Warnings)
		}
	}
}

func TestUnreadableArraysSayWhy(t *testing.T) {
	shard := func(config string) string {
		return arrayV3(`"codecs": [{"name": "sharding_indexed", "configuration":
			{"chunk_shape": [1], "codecs": ["bytes"], "index_codecs": ["bytes"], ` + config + `}}]`)
	}
	for kind, tests := range map[error]map[string]string{
		fault.ErrUnsupported: {
			arrayV2(`"dtype": "<c8"`):                              "<c8",
			arrayV2(`"dtype": "<M8[ps]"`):                          "ps",
			arrayV2(`"dtype": [["a", "<i2"]]`):                     `[["a", "<i2"]]`,
			arrayV2(`"dtype": "|O"`):                               "vlen-utf8",
			arrayV2(`"dtype": "|O", "filters": [{"id":"pickle"}]`): "pickle",
			arrayV2(`"compressor": {"id": "zfpy"}`):                "zfpy",
			arrayV3(`"codecs": ["bytes", "numcodecs.pcodec"]`):     "numcodecs.pcodec",
			arrayV3(`"codecs": ["packbits"]`):                      "packbits",
			arrayV3(`"chunk_grid": {"name": "rectilinear"}`):       "rectilinear",
			arrayV3(`"chunk_key_encoding": "hashed"`):              "hashed",
			arrayV3(`"storage_transformers": [{"name": "pack"}]`):  "pack",
			arrayV3(`"twist": {"must_understand": true}`):          "twist",
		},
		fault.ErrCorrupt: {
			arrayV2(`"shape": [-1]`):        "shape",
			arrayV2(`"chunks": [0]`):        "chunk shape",
			arrayV2(`"chunks": [1, 1]`):     "do not fit",
			arrayV2(`"fill_value": 1e6`):    "fill_value",
			arrayV2(`"fill_value": 0.5`):    "fill_value",
			arrayV3(`"codecs": ["zstd"]`):   "codecs",
			shard(`"chunk_shape": [3]`):     "do not divide",
			shard(`"index_location": "up"`): "index_location",

			shard(`"index_codecs": ["bytes", "gzip"]`):                                             "fixed size",
			arrayV3(`"codecs": [{"name": "transpose", "configuration": {"order": [1]}}, "bytes"]`): "order",
		},
		fault.ErrLimit: {
			arrayV2(`"shape": [1, 1], "chunks": [2000000000, 2000000000]`): "limit",
			arrayV2(`"shape": [` + strings.Repeat("1,", 40) + `1]`):        "41 dimensions",
		},
	} {
		for meta, text := range tests {
			key := ".zarray"
			if strings.Contains(meta, "node_type") {
				key = "zarr.json"
			}
			wantError(t, openArray(storeOf(key, meta), "").Unsupported, kind, text)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	files, documents := fixture(""), []string{v3Key, v2ArrayKey, v2ConsolidatedKey}
	for name, file := range files {
		if which := slices.Index(documents, path.Base(name)); which >= 0 {
			var chunk []byte
			for _, key := range []string{"0.0", "c/0/0"} {
				if stored := files[path.Join(path.Dir(name), key)]; stored != nil {
					chunk = stored.Data
				}
			}
			f.Add(uint8(which), string(file.Data), string(chunk))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, meta, chunk string) {
		key := documents[int(which)%len(documents)]
		group, err := openGroup(storeOf(key, meta, "0.0", chunk, "c/0/0", chunk), Options{}, "")
		if err == nil && len(group.Arrays) > 0 && isSmall(group.Arrays[0]) {
			_, err = readChunk(t.Context(), group.Arrays[0], make([]int, len(group.Arrays[0].Shape)))
		}
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
	})
}

func isSmall(array *format.Array) bool {
	return array.Unsupported == nil && product(array.ChunkShape)*max(array.Element.Size, 1) < 1<<16
}
