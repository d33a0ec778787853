package netcdf

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

func openAmong(ctx context.Context, name string, data []byte, headers *Headers) (format.Container, error) {
	sample := must(format.NewSample(ctx, source.Memory(name, data)))
	return open(ctx, sample, hdf5.Options{BlockSize: format.HeadBytes(sample.File), Cache: cache.Private(), IgnoreChecksums: true}, headers)
}

func TestFilesThatShareHeadersReadAsNetCDF4AndH5py(t *testing.T) {
	headers := NewHeaders(cache.Private())
	for _, name := range slices.Repeat([]string{"netcdf4.nc", "indexes_latest.h5", "crowded_latest.h5", "shared.h5"}, 2) {
		var got strings.Builder
		if err := describeGroup(t.Context(), &got, must(openAmong(t.Context(), name, fixture(name), headers)), "/"); err != nil {
			t.Fatal(err)
		}
		if got.String() != description(name) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, &got, description(name))
		}
	}
}

func TestAnyChangedByteKeepsAHeaderFromBeingShared(t *testing.T) {
	metadata := func(data []byte, headers *Headers) string {
		container, err := openAmong(t.Context(), "a.nc", data, headers)
		if err != nil {
			return err.Error()
		}
		group, err := container.Group(t.Context(), "")
		if err != nil {
			return err.Error()
		}
		text := fmt.Sprint(group.Warnings)
		for _, a := range group.Arrays {
			text += fmt.Sprintln(a.Name, a.Dims, a.Shape, a.ChunkShape, a.Element, string(a.Fill), a.Codecs, a.Attrs, a.Unsupported)
		}
		return text
	}
	random, original, headers := rand.New(rand.NewPCG(1, 2)), fixture("netcdf4.nc"), NewHeaders(cache.Private())
	unchanged, differed := metadata(original, headers), 0
	for range 500 {
		at, data := random.IntN(len(original)), slices.Clone(original)
		data[at]++
		want := metadata(data, nil)
		if got := metadata(data, headers); got != want {
			t.Fatalf("with byte %d changed, got\n%s\nwant\n%s", at, got, want)
		}
		if want != unchanged {
			differed++
		}
	}
	if differed == 0 {
		t.Error("no change was in the metadata")
	}
}
