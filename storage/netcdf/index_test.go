package netcdf

import (
	"context"
	"slices"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// requests counts the reads that some work makes.
func requests(ctx context.Context, work func(context.Context)) int64 {
	var traffic meter.Traffic
	work(meter.WithTraffic(ctx, &traffic))
	return traffic.Requests.Load()
}

// uncached reads every structure with a request of its own.
var uncached = hdf5.Options{BlockSize: 1}

func TestPointLookupTouchesFewNodes(t *testing.T) {
	for _, c := range []struct {
		file, array string
		index       []int
		reads       int64
	}{
		{"deep_earliest.h5", "tree", []int{21, 17}, 2 * 4}, // two reads at each level
		{"deep_latest.h5", "tree", []int{41, 17}, 4},       // the header and three levels
		{"deep_latest.h5", "fixed", []int{3072}, 3},        // the header, the data block and a page
		{"deep_latest.h5", "growing", []int{135_200}, 5},   // those, the index block and a secondary block
	} {
		ctx := t.Context()
		array := arrayAt(ctx, must(openWith(ctx, source.Memory(c.file, fixture(c.file)), uncached)), c.array)
		locate := func(ctx context.Context) {
			if must(array.Chunks.Locate(ctx, c.index)).Absent {
				t.Errorf("%s#%s: chunk %v is absent", c.file, c.array, c.index)
			}
		}
		// Fewer reads than this would mean that opening had read part of the index.
		if first, again := requests(ctx, locate), requests(ctx, locate); first != c.reads || again != 0 {
			t.Errorf("%s#%s: %d reads and then %d, want %d and then none", c.file, c.array, first, again, c.reads)
		}
	}
}

func TestSmallRemoteFileOpensInOneRequest(t *testing.T) {
	for _, name := range []string{"cdf5.nc", "netcdf4.nc", "crowded_latest.h5"} {
		n := requests(t.Context(), func(ctx context.Context) {
			must(must(Open(ctx, remote{source.Memory(name, fixture(name))})).Group(ctx, ""))
		})
		if n != 1 {
			t.Errorf("%s takes %d requests", name, n)
		}
	}
}

func TestConcurrentLookupsSurviveRelease(t *testing.T) {
	ctx := t.Context()
	for _, name := range []string{"deep_earliest.h5", "deep_latest.h5"} {
		container := openFixture(ctx, name)
		array := arrayAt(ctx, container, "tree")
		var want []string
		for i := range product(array.Shape) {
			want = append(want, string([]byte{byte(i * 7 % 101)}))
		}
		var workers errgroup.Group
		for range 8 {
			workers.Go(func() error {
				got, err := readArray(ctx, array)
				if container.Release(); err == nil && !slices.Equal(got, want) {
					t.Errorf("%s: wrong cells", name)
				}
				return err
			})
		}
		if err := workers.Wait(); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, name := range []string{"cdf5.nc", "netcdf4.nc", "crowded_latest.h5"} {
		b.Run(name, func(b *testing.B) {
			data := fixture(name)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				must(must(Open(b.Context(), source.Memory(name, data))).Group(b.Context(), ""))
			}
		})
	}
}

func BenchmarkLocate(b *testing.B) {
	for name, c := range map[string]struct {
		file, array string
		index       []int
	}{
		"btree1": {"deep_earliest.h5", "tree", []int{21, 17}}, "btree2": {"deep_latest.h5", "tree", []int{41, 17}},
		"fixed": {"deep_latest.h5", "fixed", []int{3072}}, "extensible": {"deep_latest.h5", "growing", []int{135_200}},
	} {
		b.Run(name, func(b *testing.B) {
			array := arrayAt(b.Context(), openFixture(b.Context(), c.file), c.array)
			b.ReportAllocs()
			for b.Loop() {
				must(array.Chunks.Locate(b.Context(), c.index))
			}
		})
	}
}

func BenchmarkFilters(b *testing.B) {
	for _, name := range []string{"szip_int8", "szip_uint16", "szip_float32", "lzf", "offset_float32"} {
		b.Run(name, func(b *testing.B) {
			ctx := b.Context()
			array := arrayAt(ctx, openFixture(ctx, "filters.h5"), name)
			b.SetBytes(int64(product(array.ChunkShape) * array.Element.Size))
			b.ReportAllocs()
			for index := make([]int, len(array.Shape)); b.Loop(); {
				must(openChunk(ctx, array, index)).Close()
			}
		})
	}
}
