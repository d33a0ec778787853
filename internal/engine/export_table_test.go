package engine_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ravelsql/ravel"
)

const places = "SELECT * FROM (VALUES ('a/b c', 1, 10), (NULL, 1, 20), ('NULL', 2, 30), ('a/b c', 1, 5), ('a/b c', 2, 40)) t(k, n, v)"

func TestExportToAWriter(t *testing.T) {
	engine := exporter(t, ravel.Options{})
	var out bytes.Buffer
	report, err := engine.ExportTo(t.Context(), &out, ravel.ExportOptions{Format: "csv", Delimiter: ";", NoHeader: true, Codec: "gzip"}, places+" WHERE v > $1", 25)
	if err != nil || report.Rows != 2 {
		t.Fatal(report, err)
	}
	unzipped, err := gzip.NewReader(&out)
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(unzipped); err != nil || string(text) != "NULL;2;30\na/b c;2;40\n" {
		t.Errorf("got %q, %v", text, err)
	}
	for _, format := range []string{"", "zarr", "netcdf4"} {
		if _, err := engine.ExportTo(t.Context(), io.Discard, ravel.ExportOptions{Format: format}, places); !errors.Is(err, ravel.ErrQuery) {
			t.Errorf("the format %q: got %v", format, err)
		}
	}
	reader, writer := io.Pipe()
	_ = reader.Close()
	if _, err := engine.ExportTo(t.Context(), writer, ravel.ExportOptions{Format: "parquet"}, places); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a closed pipe: got %v", err)
	}
}

func TestPartitions(t *testing.T) {
	engine, folder := exporter(t, ravel.Options{}), filepath.Join(t.TempDir(), "parts")
	options := ravel.ExportOptions{Format: "csv", PartitionBy: []string{"k", "n"}, Overwrite: true}
	for _, sql := range []string{"SELECT 'old' AS k, 1 AS n, 2 AS v", places} {
		if _, err := engine.Export(t.Context(), folder, options, sql); err != nil {
			t.Fatal(err)
		}
	}
	got := map[string]string{}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error {
		if text, _ := os.ReadFile(filepath.Join(folder, name)); !entry.IsDir() {
			got[strings.TrimSuffix(name, "/data_0.csv")] = string(text)
		}
		return nil
	})
	want := map[string]string{
		"k=a%2Fb%20c/n=1": "v\n10\n5\n", "k=a%2Fb%20c/n=2": "v\n40\n", "k=%4EULL/n=2": "v\n30\n", "k=__HIVE_DEFAULT_PARTITION__/n=1": "v\n20\n",
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if err := os.WriteFile(filepath.Join(folder, "notes.txt"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := engine.Export(t.Context(), folder, options, places); !errors.Is(err, ravel.ErrPermission) {
		t.Errorf("over a folder with another file: got %v", err)
	}
}
