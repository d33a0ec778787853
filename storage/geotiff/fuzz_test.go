package geotiff_test

import (
	"archive/zip"
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/geotiff"
	"github.com/ravelsql/ravel/storage/internal/assemble"
	"github.com/ravelsql/ravel/storage/internal/chunks"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/settings"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// smallFiles returns the fixtures that are quick to read.
func smallFiles(tb testing.TB) (files [][]byte) {
	archive, err := zip.OpenReader("testdata/fixtures.zip")
	must(tb, err)
	defer archive.Close()
	for _, file := range archive.File {
		if strings.HasSuffix(file.Name, ".tif") && file.UncompressedSize64 < 8<<10 {
			data, err := fs.ReadFile(archive, file.Name)
			must(tb, err)
			files = append(files, data)
		}
	}
	return files
}

// lone is a file with none beside it.
type lone struct{ source.File }

func (lone) Remote() bool { return true }

// readCorners reads the first and the last cells of some variables. Any error will do, but an internal one.
func readCorners(t *testing.T, data []byte) {
	check := func(err error) bool {
		if errors.Is(err, fault.ErrInternal) {
			t.Fatal(err)
		}
		return err == nil
	}
	memory, given := budget.New(32<<20), settings.Default()
	given.Cache = cache.New(memory).NewOwner()
	defer given.Cache.Close()
	sample, err := format.NewSample(t.Context(), lone{source.Memory("fuzz.tif", data)})
	must(t, err)
	container, err := geotiff.Open(t.Context(), sample, nil, given)
	if !check(err) {
		return
	}
	draft, err := assemble.Read(t.Context(), container, "", chunks.Origin{Name: "fuzz.tif"}, given.Decoding)
	if !check(err) {
		return
	}
	session := chunks.NewSession(memory)
	defer session.Close()
	for _, v := range draft.Variables[:min(len(draft.Variables), 7)] {
		var box grid.Box
		for _, dim := range v.Dims {
			box = append(box, slices.Compact(grid.Ranges{{Hi: 1}, {Lo: dim.Len - 1, Hi: dim.Len}}))
		}
		reader := session.NewReader(v, grid.Once, nil)
		check(reader.Read(t.Context(), box, new(vec.Vector)))
		reader.Close()
	}
}

func FuzzFile(f *testing.F) {
	for _, data := range smallFiles(f) {
		f.Add(data)
	}
	f.Fuzz(readCorners)
}

func TestDamagedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, data := range smallFiles(t) {
		for range 25 {
			damaged := slices.Clone(data)
			for range 1 + random.IntN(3) {
				reach := []int{min(len(data), 300), len(data)}[random.IntN(2)] // the directory, or anywhere
				damaged[random.IntN(reach)] = []byte{0, 1, 2, 255, byte(random.Uint32())}[random.IntN(5)]
			}
			readCorners(t, damaged)
		}
	}
}
