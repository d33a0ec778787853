package tabular_test

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage"
	"github.com/ravelsql/ravel/storage/internal/chunks"
)

func openIn(files fs.FS, location string, settings map[string]string) (*grid.Dataset, error) {
	request := storage.Request{Location: location, FS: files, Settings: settings}
	live := storage.NewOpenerIn(cache.New(budget.Unlimited()), "").Follow(request, nil)
	use, err := live.Use(context.Background())
	if err != nil {
		return nil, err
	}
	if set := use.Dataset().Set; set != nil {
		return set.Open(context.Background(), chunks.NewSession(budget.Unlimited()), grid.Need{})
	}
	return use.Dataset(), nil
}

// open opens files named f0, f1 and so on, with options such as "skip=1&header=false".
func open(options string, contents ...string) (*grid.Dataset, error) {
	given, files := map[string]string{}, fstest.MapFS{}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(option, "=")
		given[name] = value
	}
	for i, content := range contents {
		files[fmt.Sprint("f", i)] = &fstest.MapFile{Data: []byte(content)}
	}
	return openIn(files, "f*", given)
}

func mustOpen(t testing.TB, contents ...string) *grid.Dataset {
	t.Helper()
	dataset, err := open("", contents...)
	if err != nil {
		t.Fatal(err)
	}
	return dataset
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	archive, err := zip.OpenReader("testdata/tables.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	content, err := fs.ReadFile(archive, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func readBlock(v *grid.Variable, i int, dst *vec.Vector) error {
	session := chunks.NewSession(budget.Unlimited())
	defer session.Close()
	if err := session.NewReader(v, grid.Once, nil).Read(context.Background(), grid.Box{{v.Chunks[0].Chunk(i)}}, dst); err != nil {
		return err
	}
	if rows := v.Chunks[0].Chunk(i).Len(); dst.Len() != rows || dst.Type != v.Type {
		return fmt.Errorf("block %d of %s is %d %s, not %d %s", i, v.Name, dst.Len(), dst.Type, rows, v.Type)
	}
	return nil
}

// render writes a column as "name TYPE: value|value", or with the reason that it cannot be read.
func render(v *grid.Variable) (string, error) {
	if v.Unsupported != nil {
		return v.Name + " ! " + v.Unsupported.Error(), nil
	}
	var values []string
	var block vec.Vector
	for i := range v.Chunks[0].Count() {
		if err := readBlock(v, i, &block); err != nil {
			return "", err
		}
		for row := range block.Len() {
			values = append(values, block.Value(row).String())
		}
	}
	return fmt.Sprintf("%s %s: %s", v.Name, v.Type, strings.Join(values, "|")), nil
}

func renderAll(dataset *grid.Dataset) (string, error) {
	var columns []string
	for _, v := range dataset.Tables[0].Columns {
		column, err := render(v)
		if err != nil {
			return "", err
		}
		columns = append(columns, column)
	}
	return strings.Join(columns, "; "), nil
}

func expect(t *testing.T, dataset *grid.Dataset, want string) {
	t.Helper()
	if got, err := renderAll(dataset); err != nil || got != want {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}
