package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutputFiles(t *testing.T) {
	const grid = "SELECT * FROM (VALUES (1, 1, 5), (1, 2, 6), (2, 1, 7)) t(y, x, v)"
	folder := t.TempDir()
	for _, c := range []struct {
		name, flags string
		status      int
		file, want  string // what the file begins with, or else a part of the error
	}{
		{"a.csv", "", succeeded, "a.csv", "y,x,v\n1,1,5\n"},
		{"a.csv", "", failed, "", "--overwrite"},
		{"a.csv", "--overwrite -f jsonl", succeeded, "a.csv", `{"y":1`},
		{"a.nc", "--dims y,x", succeeded, "a.nc", "CDF\x02"},
		{"a.zarr", "--dims y,x --zarr-version 2 --codec none --chunks y=1", succeeded, "a.zarr/v/0.0", "\x05"},
		{"a.png", "--dims y,x", succeeded, "a.png", "\x89PNG"},
		{"a.svg", "--dims v", succeeded, "a.svg", "<svg"},
		{"a.nc4", "--dims y,x --attr title=a,b --compression-level 1", succeeded, "a.nc4", "\x89HDF"},
		{"a.tsv", "--header=false", succeeded, "a.tsv", "1\t1\t5\n"},
		{"b.csv", "--delimiter ;", succeeded, "b.csv", "y;x;v\n"},
		{"parts", "-f csv --partition-by y", succeeded, "parts/y=2/data_0.csv", "x,v\n1,7\n"},
		{"a.zarr", "--dims y,x --append y", failed, "", "already has y = 1, 2"},
		{"b.nc", "--dims y", failed, "", "same cell (y = 1)"},
		{"b.nc", "--codec zstd", wrongUsage, "", "only to Zarr"},
		{"b.xyz", "", wrongUsage, "", "which format"},
	} {
		got := invoke(t, "", append(strings.Fields(c.flags), "-o", filepath.Join(folder, c.name), grid)...)
		written, _ := os.ReadFile(filepath.Join(folder, c.file))
		if got.status != c.status || got.out != "" || !strings.HasPrefix(string(written), c.want) && !strings.Contains(got.errs, c.want) {
			t.Errorf("%s %s: got %+v and %.20q, want status %d and %q", c.name, c.flags, got, written, c.status, c.want)
		}
	}
}
