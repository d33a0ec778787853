package robustness

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/output/rowfile"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

const (
	testdata = "../../../testdata"
	airQuery = "SELECT time, lat, lon, air, rh FROM air WHERE lon > 200"
)

var errInjected = errors.New("injected fault")

// faultyFS calls before ahead of each operation, and fails the operation if that does.
type faultyFS struct {
	files  fs.FS
	before func() error
	open   atomic.Int64
}

func (f *faultyFS) Open(name string) (fs.File, error) {
	if err := f.before(); err != nil {
		return nil, err
	}
	file, err := f.files.Open(name)
	if err != nil {
		return nil, err
	}
	f.open.Add(1)
	return &faultyFile{file, f}, nil
}

func (f *faultyFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := f.before(); err != nil {
		return nil, err
	}
	return fs.ReadDir(f.files, name)
}

type faultyFile struct {
	fs.File
	in *faultyFS
}

// ReadAt fails halfway, as a disk may.
func (f *faultyFile) ReadAt(dst []byte, offset int64) (int, error) {
	if err := f.in.before(); err != nil {
		n, _ := f.File.(io.ReaderAt).ReadAt(dst[:len(dst)/2], offset)
		return n, err
	}
	return f.File.(io.ReaderAt).ReadAt(dst, offset)
}

func (f *faultyFile) Close() error {
	f.in.open.Add(-1)
	return errors.Join(f.File.Close(), f.in.before())
}

// airSource is the golden suite's table air, in one format.
type airSource struct {
	name, location string
	files          fstest.MapFS
}

func airSources(t *testing.T) (sources []airSource, want []string) {
	t.Helper()
	fixtures := os.DirFS(filepath.Join(testdata, "fixtures"))
	for _, location := range []string{"zarr2/air.zip", "netcdf4/air.nc", "classic/air.nc", "set/air_*.nc"} {
		sources = append(sources, airSource{location, location, copyOf(t, fixtures, filepath.Dir(location))})
	}
	for name, archive := range map[string]string{"Zarr": "zarr2/air.zip", "sharded Zarr": "zarr3/air.zip"} {
		unzipped, err := zip.OpenReader(filepath.Join(testdata, "fixtures", archive))
		must(t, err)
		sources = append(sources, airSource{name, ".", copyOf(t, unzipped, ".")})
		must(t, unzipped.Close())
	}
	engine := ravel.New(ravel.Options{})
	defer engine.Close()
	must(t, engine.Register(t.Context(), "air", golden.Sources(testdata, "classic")["air"]))
	for _, format := range []rowfile.Format{rowfile.CSV, rowfile.Parquet} {
		result, err := engine.Query(t.Context(), "SELECT * FROM air")
		must(t, err)
		var file bytes.Buffer
		writer, err := rowfile.New(&file, format, result.Schema(), rowfile.Options{})
		must(t, err)
		must(t, rowfile.Copy(writer, result))
		result.Release()
		sources = append(sources, airSource{string(format), "air", fstest.MapFS{"air": {Data: file.Bytes()}}})
	}
	result, err := engine.Query(t.Context(), airQuery)
	must(t, err)
	defer result.Release()
	want, err = golden.Rows(result)
	must(t, err)
	return sources, want
}

func copyOf(t *testing.T, from fs.FS, root string) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	must(t, fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = new(fstest.MapFile)
			files[name].Data, err = fs.ReadFile(from, name)
		}
		return err
	}))
	return files
}

// eachFault opens and queries each source again and again, with a fault at its first operation, then its second, and so on.
func eachFault(t *testing.T, inject func() error, acceptable func(error) bool) {
	sources, right := airSources(t)
	for _, source := range sources {
		t.Run(source.name, func(t *testing.T) {
			e := newEngine(t, ravel.Options{Threads: 2})
			var left atomic.Int64 // operations until the fault
			files := &faultyFS{files: source.files, before: func() error {
				if left.Add(-1) == 0 {
					return inject()
				}
				return nil
			}}
			must(t, e.Register(t.Context(), "air", source.location, ravel.WithFS(files)))
			want, err := e.rows(t.Context(), airQuery)
			must(t, errors.Join(err, golden.Compare(want, right, false)))
			e.Unregister("air")
			for at, reached := 1, true; reached; at += effort(1, 5) {
				left.Store(int64(at))
				var got []string
				opening := e.Register(t.Context(), "air", source.location, ravel.WithFS(files))
				if err = opening; err == nil {
					got, err = e.rows(t.Context(), airQuery)
				}
				if err != nil && !acceptable(err) {
					t.Errorf("a fault at operation %d gave: %v", at, err)
				}
				if len(got) > len(want) || !slices.Equal(got, want[:len(got)]) || err == nil && len(got) < len(want) {
					t.Fatalf("a fault at operation %d gave %d wrong rows, and the error %v", at, len(got), err)
				}
				if reached = left.Load() <= 0; opening == nil && err != nil {
					e.expect(airQuery, want...) // the failure is not remembered
				}
				e.Unregister("air")
				e.checkClean("a fault")
				if open := files.open.Swap(0); open != 0 {
					t.Errorf("a fault at operation %d left %d files open; the error was %v", at, open, err)
				}
				if !reached {
					t.Logf("%d operations", at-1)
				}
			}
		})
	}
}

func TestFailureAtEachRead(t *testing.T) {
	eachFault(t, func() error { return errInjected }, func(err error) bool {
		return errors.Is(err, errInjected) && errors.Is(err, ravel.ErrIO)
	})
}

func TestPanicAtEachRead(t *testing.T) {
	eachFault(t, func() error { panic(errInjected) }, func(err error) bool {
		return errors.As(err, new(*ravel.Error)) && strings.Contains(err.Error(), errInjected.Error())
	})
}

func TestFilesThatShrinkDuringAScan(t *testing.T) {
	sources, want := airSources(t)
	for _, source := range sources {
		t.Run(source.name, func(t *testing.T) {
			e, failures := newEngine(t, ravel.Options{Threads: 1}), 0
			for _, at := range []int64{1, 2, 3, 9} {
				folder := t.TempDir()
				must(t, os.CopyFS(folder, source.files))
				var left atomic.Int64
				files := &faultyFS{files: os.DirFS(folder), before: func() (err error) {
					if left.Add(-1) == 0 {
						for name, file := range source.files {
							err = errors.Join(err, os.Truncate(filepath.Join(folder, name), int64(len(file.Data)/3)))
						}
					}
					return err
				}}
				must(t, e.Register(t.Context(), "air", source.location, ravel.WithFS(files)))
				left.Store(at)
				got, err := e.rows(t.Context(), airQuery)
				switch {
				case err == nil:
					must(t, golden.Compare(got, want, false))
				case errors.Is(err, ravel.ErrCorrupt), errors.Is(err, ravel.ErrIO):
					failures++
				default:
					t.Errorf("shrinking at operation %d gave: %v", at, err)
				}
			}
			t.Logf("%d of 4 scans failed", failures)
		})
	}
}
