package zarr

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/source"
)

func TestArraysReadAsInZarrPython(t *testing.T) {
	var expected map[string]map[string]struct {
		Shape  []int
		SHA256 string
	}
	if err := json.Unmarshal(fixture("")["expected.json"].Data, &expected); err != nil {
		t.Fatal(err)
	}
	for store, arrays := range expected {
		group := must(openGroup(source.FS(fixture(store+"/"), store), Options{}, ""))
		if len(group.Arrays) != len(arrays) {
			t.Errorf("%s has %d arrays, want %d", store, len(group.Arrays), len(arrays))
		}
		for _, array := range group.Arrays {
			cells, err := readArray(array)
			if want := arrays[array.Name]; err != nil || !slices.Equal(array.Shape, want.Shape) || fmt.Sprintf("%x", sha256.Sum256(cells)) != want.SHA256 {
				t.Errorf("%s/%s: shape %v, error %v, cells %x", store, array.Name, array.Shape, err, cells)
			}
		}
	}
}

func TestDatasetsFromXarray(t *testing.T) {
	for _, version := range []int{2, 3} {
		for _, options := range []Options{{}, {IgnoreConsolidated: true}} {
			t.Run(fmt.Sprint(version, options), func(t *testing.T) {
				c := must(Open(t.Context(), source.FS(fixture(fmt.Sprintf("xarray_v%d/", version)), "x"), options))
				defer c.Release()
				if want := fmt.Sprint("Zarr v", version); c.Format() != want {
					t.Errorf("the format is %s, want %s", c.Format(), want)
				}
				for path, want := range map[string]string{"": "air lat lon / a", "a": "/ b", "/a/b/": "n /", "air": "air /"} {
					if group := must(c.Group(t.Context(), path)); names(group) != want || group.Bare != (path == "air") {
						t.Errorf("%q holds %s, want %s; bare is %v", path, names(group), want, group.Bare)
					}
				}
				root := must(c.Group(t.Context(), ""))
				air, want := root.Arrays[0], types.Attrs{{Name: "units", Value: "K"}}
				if version == 3 {
					want = append(want, types.Attr{Name: "_FillValue", Value: []float64{-999}})
				}
				if !reflect.DeepEqual(air.Attrs, want) || !slices.Equal(air.Dims, []string{"lat", "lon"}) ||
					air.FillMasks != (version == 2) || root.Attrs.Text("title") != "test" {
					t.Errorf("got %+v in a group with %v", air, root.Attrs)
				}
				_, err := c.Group(t.Context(), "a/c")
				wantError(t, err, fault.ErrNotFound, `"a/c"`)
			})
		}
	}
}

func TestOpenFailures(t *testing.T) {
	for _, test := range []struct {
		key, content string
		kind         error
		text         string
	}{
		{"notes.txt", "", fault.ErrNotFound, "test.zarr is not a Zarr store"},
		{"zarr.json", "<html>", fault.ErrCorrupt, "zarr.json: invalid JSON on line 1"},
		{"zarr.json", `{"zarr_format": 4}`, fault.ErrUnsupported, "zarr_format 4"},
		{".zmetadata", `{"metadata": {`, fault.ErrCorrupt, "consolidated=false"},
		{".zmetadata", `{"metadata": {"../secret/.zarray": {}}}`, fault.ErrCorrupt, "leads outside"},
		{".zmetadata", `{"metadata": {"` + strings.Repeat("a/", 100) + `.zgroup": {}}}`, fault.ErrLimit, "nested"},
	} {
		_, err := Open(t.Context(), storeOf(test.key, test.content), Options{})
		wantError(t, err, test.kind, test.text)
	}
}

func TestStaleConsolidatedMetadata(t *testing.T) {
	store := storeOf(".zgroup", "{}", ".zmetadata", `{"metadata": {".zgroup": {}}}`, "new/.zarray", arrayV2(""))
	_, err := openGroup(store, Options{}, "new")
	wantError(t, err, fault.ErrNotFound, "consolidated=false")
	if got := names(must(openGroup(store, Options{IgnoreConsolidated: true}, ""))); got != "new /" {
		t.Errorf("got %s", got)
	}
}

func TestBrokenArrayLeavesTheOthers(t *testing.T) {
	store := storeOf(".zgroup", "{}", "bad/.zarray", "{", "good/.zarray", arrayV2(""), "good/0", "\x01\x00\x02\x00", "other/notes", "")
	group := must(openGroup(store, Options{}, ""))
	if names(group) != "bad good /" || string(must(readArray(group.Arrays[1]))) != "\x01\x00\x02\x00" {
		t.Fatalf("got %s", names(group))
	}
	wantError(t, group.Arrays[0].Unsupported, fault.ErrCorrupt, ".zarray")
}

func TestConsolidatedOpenIsOneRoundTrip(t *testing.T) {
	const probes = 5
	for _, folder := range []string{"xarray_v2/", "xarray_v3/"} {
		for _, forbids := range []bool{false, true} {
			// No reply comes until all the requests are in flight.
			var inFlight sync.WaitGroup
			inFlight.Add(probes)
			store := &remoteStore{Store: source.FS(fixture(folder), "x"), forbids: forbids, before: func(context.Context, string) error {
				inFlight.Done()
				inFlight.Wait()
				return nil
			}}
			if got := names(must(openGroup(store, Options{}, ""))); got != "air lat lon / a" || store.reads != probes {
				t.Errorf("%s: got %s in %d reads", folder, got, store.reads)
			}
		}
	}
}

func TestFailuresAreNotAbsence(t *testing.T) {
	_, err := Open(t.Context(), &remoteStore{Store: storeOf(), forbids: true}, Options{})
	wantError(t, err, fault.ErrPermission, "403")
	_, err = Open(t.Context(), &remoteStore{Store: storeOf(".zarray", arrayV2("")), forbids: true}, Options{})
	wantError(t, err, fault.ErrPermission, "403")
	for _, failing := range []string{".zgroup", ".zattrs", "air/.zarray", "air/.zattrs", "lat/.zarray"} {
		store := &remoteStore{Store: source.FS(fixture("xarray_v2/"), "x"), before: func(_ context.Context, key string) error {
			if key == failing {
				return fault.New(fault.ErrIO, "503 for %s", key)
			}
			return nil
		}}
		_, err := openGroup(store, Options{IgnoreConsolidated: true, Arrays: []string{"air"}}, "")
		wantError(t, err, fault.ErrIO, failing)
	}
}

func TestStoreThatCannotList(t *testing.T) {
	for _, folder := range []string{"xarray_v2/", "xarray_v3/"} {
		store := &remoteStore{Store: source.FS(fixture(folder), "x")}
		_, err := openGroup(store, Options{IgnoreConsolidated: true}, "")
		wantError(t, err, fault.ErrUnsupported, "arrays=a,b")
		_, err = openGroup(store, Options{IgnoreConsolidated: true, Arrays: []string{"air", "wind"}}, "")
		wantError(t, err, fault.ErrNotFound, `"wind"`)
		if got := names(must(openGroup(store, Options{IgnoreConsolidated: true, Arrays: []string{"air"}}, ""))); got != "air lat lon /" {
			t.Errorf("%s: got %s, want the array with its coordinates", folder, got)
		}
	}
}

func TestNCZarr(t *testing.T) {
	store := &remoteStore{Store: storeOf(
		".zgroup", `{"_NCZARR_GROUP": {"vars": ["new", "old", "scalar"]}}`,
		"old/.zarray", arrayV2(`"_NCZARR_ARRAY": {"dimrefs": ["/g/x"]}`),
		"new/.zarray", arrayV2(""),
		"new/.zattrs", `{"_nczarr_array": {"dimension_references": ["/x"]}, "_nczarr_attr": {}}`,
		"scalar/.zarray", arrayV2(`"shape": [1], "chunks": [1], "_nczarr_array": {"dimrefs": [], "storage": "scalar"}`),
		"scalar/0", "\x07\x00",
	)}
	arrays := must(openGroup(store, Options{}, "")).Arrays
	for _, array := range arrays[:2] {
		if !slices.Equal(array.Dims, []string{"x"}) || len(array.Attrs) > 0 || !array.NetCDF {
			t.Errorf("got %+v", array)
		}
	}
	if scalar := arrays[2]; len(scalar.Shape) > 0 || string(must(readArray(scalar))) != "\x07\x00" {
		t.Errorf("got %+v", scalar)
	}
}

func BenchmarkOpenConsolidated(b *testing.B) {
	array := string(fixture("xarray_v3/")["air/zarr.json"].Data)
	for _, n := range []int{188, 1000, 10000} {
		members := make([]string, n)
		for i := range members {
			members[i] = fmt.Sprintf(`"v%d": %s`, i, array)
		}
		doc := `{"zarr_format": 3, "node_type": "group", "consolidated_metadata": {"metadata": {` + strings.Join(members, ",") + "}}}"
		store := storeOf("zarr.json", doc)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(doc)))
			b.ReportAllocs()
			for b.Loop() {
				must(openGroup(store, Options{}, ""))
			}
		})
	}
}
