package staging

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// scene makes the working folder one with stores, plain folders and links.
func scene(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"old.nc", "old.zarr/.zgroup", "papers/thesis", "in.nc", "in.zarr/zarr.json", "in.zarr/v/zarr.json", "lent.zarr/zarr.json"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte("old"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for link, to := range map[string]string{"alias.nc": "in.nc", "door": "in.zarr/v", "latest.nc": "old.nc", "in.zarr/w": "../lent.zarr"} {
		if err := os.Symlink(to, link); err != nil {
			t.Skip("no symbolic links here")
		}
	}
}

func contents() map[string]string {
	all := map[string]string{}
	_ = filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		all[filepath.ToSlash(path)] = string(data)
		return nil
	})
	return all
}

// write writes "new", to a store if the name ends in .zarr, and then calls end.
func write(ctx context.Context, target Target, end func() error) error {
	if strings.HasSuffix(target.Path, ".zarr") {
		return target.WriteFolder(ctx, func(folder string) error {
			_ = os.WriteFile(filepath.Join(folder, "zarr.json"), []byte("new"), 0o666)
			return end()
		})
	}
	return target.WriteFile(ctx, func(file *os.File) error {
		_, _ = file.WriteString("new")
		return end()
	})
}

func succeed() error { return nil }

func TestGuards(t *testing.T) {
	scene(t)
	before := contents()
	for _, c := range []struct{ path, source, want string }{
		{"papers", "", "not a Zarr store"},
		{".", "", "not a Zarr store"},
		{"in.nc", "in.nc", "the query reads it"},
		{"alias.nc", "in.nc", "the query reads it"},
		{"in.nc", "alias.nc", "the query reads it"},
		{"in.zarr/new.zarr", "in.zarr", "inside"},
		{"door/new.nc", "in.zarr", "inside"},
		{"door/../new.nc", "in.zarr", "inside"},
		{"in.zarr", "in.zarr/v", "holds data"},
		{"in.zarr", "door", "holds data"},
		{"lent.zarr", "in.zarr", "holds data"},
		{"absent/new.nc", "", "does not exist"},
		{"s3://bucket/new.zarr", "", "URL"},
	} {
		err := write(t.Context(), Target{Path: c.path, Overwrite: true, Sources: []string{c.source}}, succeed)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, reading %s: got %v, want %q", c.path, c.source, err, c.want)
		}
	}
	if after := contents(); !maps.Equal(before, after) {
		t.Errorf("got %v, want %v", after, before)
	}
}

func TestFailuresChangeNothing(t *testing.T) {
	scene(t)
	before := contents()
	for _, path := range []string{"old.nc", "old.zarr"} {
		target := Target{Path: path, Overwrite: true}
		full := write(t.Context(), target, func() error { return &fs.PathError{Op: "write", Path: "temporary", Err: syscall.ENOSPC} })
		ctx, cancel := context.WithCancel(t.Context())
		cancelled := write(ctx, target, func() error { cancel(); return nil })
		exists := write(t.Context(), Target{Path: path}, succeed)
		if !errors.Is(full, fault.ErrIO) || !strings.Contains(full.Error(), path) || !errors.Is(cancelled, context.Canceled) || !errors.Is(exists, fault.ErrPermission) {
			t.Errorf("%s: got %v; %v; %v", path, full, cancelled, exists)
		}
	}
	if after := contents(); !maps.Equal(before, after) {
		t.Errorf("got %v, want %v", after, before)
	}
	if err := write(t.Context(), Target{Path: "late.nc"}, func() error { return os.WriteFile("late.nc", nil, 0o666) }); !errors.Is(err, fault.ErrPermission) {
		t.Errorf("a file that appeared meanwhile: got %v", err)
	}
}

func TestReplacing(t *testing.T) {
	scene(t)
	want := contents()
	for _, path := range []string{"latest.nc", "old.zarr"} {
		if err := write(t.Context(), Target{Path: path, Overwrite: true}, succeed); err != nil {
			t.Fatal(err)
		}
	}
	delete(want, "old.zarr/.zgroup")
	want["latest.nc"], want["old.nc"], want["old.zarr/zarr.json"] = "new", "new", "new"
	if got := contents(); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
