package netcdf

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fixtures() fs.FS {
	archive := must(os.ReadFile("testdata/fixtures.zip"))
	return must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))
}

func fixture(name string) []byte           { return must(fs.ReadFile(fixtures(), name)) }
func fixtureNames(pattern string) []string { return must(fs.Glob(fixtures(), pattern)) }

// description returns what netCDF4 and h5py read in a fixture.
func description(name string) string {
	return string(fixture(strings.TrimSuffix(name, path.Ext(name)) + ".txt"))
}

func openFixture(ctx context.Context, name string) format.Container {
	return must(Open(ctx, source.Memory(name, fixture(name))))
}

func arrayAt(ctx context.Context, container format.Container, path string) *format.Array {
	return must(container.Group(ctx, path)).Arrays[0]
}

// remote pretends that a file is far away.
type remote struct{ source.File }

func (remote) Remote() bool { return true }

func TestReadsAsNetCDF4AndH5py(t *testing.T) {
	for _, name := range append(fixtureNames("*.nc"), fixtureNames("*.h5")...) {
		if name == "odd.h5" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			local := source.Memory(name, fixture(name))
			for _, file := range []source.File{local, remote{local}} {
				got, err := describe(t.Context(), file)
				if err != nil {
					t.Fatal(err)
				}
				if want := description(name); got != want {
					t.Fatalf("got\n%s\nwant\n%s", got, want)
				}
			}
		})
	}
}

func TestPaths(t *testing.T) {
	ctx := t.Context()
	for name, array := range map[string]string{"cdf1.nc": "scalar", "netcdf4.nc": "/outer/inner/longest/"} {
		container := openFixture(ctx, name)
		if group := must(container.Group(ctx, array)); !group.Bare || len(group.Arrays) != 1 || group.Arrays[0].Name != path.Base(array) {
			t.Errorf("%s#%s is %+v", name, array, group)
		}
		for _, missing := range []string{"no", "no/such", array + "/below", "t", ".."} {
			if _, err := container.Group(ctx, missing); !errors.Is(err, fault.ErrNotFound) {
				t.Errorf("%s#%s: %v", name, missing, err)
			}
		}
		if _, err := container.Group(ctx, strings.Repeat("a/", 100)); !errors.Is(err, fault.ErrLimit) {
			t.Errorf("a deep path in %s: %v", name, err)
		}
	}
}

func TestOtherFormatsAreUnsupported(t *testing.T) {
	for _, content := range []string{"", "CDF", "CDF\x03....", "GRIB", strings.Repeat("<html>", 10_000)} {
		if _, err := Open(t.Context(), source.Memory("other", []byte(content))); !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("%.10q: %v", content, err)
		}
	}
}

func TestUserBlockAddedLater(t *testing.T) {
	const name = "netcdf4.nc"
	got := must(describe(t.Context(), source.Memory(name, append(make([]byte, 32<<10), fixture(name)...))))
	if got != description(name) {
		t.Errorf("got\n%s", got)
	}
}

func TestStreamedFileCountsItsRecords(t *testing.T) {
	for name, countSize := range map[string]int{"cdf1.nc": 4, "cdf2_one_record.nc": 4, "cdf5.nc": 8} {
		data := fixture(name)
		copy(data[4:], bytes.Repeat([]byte{0xff}, countSize))
		if got := must(describe(t.Context(), source.Memory(name, data))); got != description(name) {
			t.Errorf("%s is\n%s", name, got)
		}
	}
}

func TestRefusalsNameTheFeature(t *testing.T) {
	ctx := t.Context()
	container := openFixture(ctx, "odd.h5")
	for name, feature := range map[string]string{
		"compound": "(compound)", "ragged": "variable-length", "null": "null dataspace",
		"zfp": "ZFP", "outside": "external files", "virtual": "virtual datasets",
	} {
		err := arrayAt(ctx, container, name).Unsupported
		if !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), feature) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := container.Group(ctx, "external"); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("external link: %v", err)
	}
	warnings := strings.Join(must(container.Group(ctx, "")).Warnings, "\n")
	for _, want := range []string{"external link", "leads nowhere", "cycle", "attribute pair"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("no %q in the warnings:\n%s", want, warnings)
		}
	}
	if child := must(container.Group(ctx, "child")); len(child.Groups) != 0 || len(child.Warnings) != 1 {
		t.Errorf("a link back to the root gives groups %q and warnings %q", child.Groups, child.Warnings)
	}
}

func TestOddButReadable(t *testing.T) {
	ctx := t.Context()
	container := openFixture(ctx, "odd.h5")
	for name, want := range map[string]string{
		"good": "\x00\x01\x02", "committed": "ba", "terminated": "a\x00\x00\x00full", "lz4": strings.Repeat("a", 36) + "tail",
		"wide": "\x01\x80\xff\x7f", "corner": "abc.." + "def.." + "ghi.." + ".....",
	} {
		if got := strings.Join(must(readArray(ctx, arrayAt(ctx, container, name))), ""); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	for name, want := range map[string]types.Attrs{
		"good":      {{Name: "half", Value: []float32{1.5, -2, 0x1p-24}}, {Name: "units", Value: "m"}},
		"committed": {{Name: "step", Value: []int16{5}}},
	} {
		if got := arrayAt(ctx, container, name).Attrs; !reflect.DeepEqual(got, want) {
			t.Errorf("%s has attributes %v, want %v", name, got, want)
		}
	}
	if got := arrayAt(ctx, container, "child/shadowed").Dims; !slices.Equal(got, []string{"/x"}) {
		t.Errorf("a dimension that the group shadows is named %q", got)
	}
}
