//go:build unix

package source

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestLinksAndSpecialFiles(t *testing.T) {
	outside, dir := writeTree(t, map[string][]byte{"x": []byte("x")}), t.TempDir()
	for name, target := range map[string]string{"file": outside + "/x", "folder": outside, "dangling": "unfetched", "loop": "."} {
		check(t, os.Symlink(target, dir+"/"+name))
	}
	check(t, syscall.Mkfifo(dir+"/pipe", 0o600))
	for _, store := range []Store{Local(dir), FS(os.DirFS(dir), "fs")} {
		wantContent(t, store.File("file"), "x")
		wantContent(t, store.File("folder/x"), "x")
		wantListing(t, store, "", "dangling file folder/ loop/ pipe")
		wantError(t, readError(t, store.File("pipe")), fault.ErrIO, "not a regular file")
		_, err := store.List(t.Context(), "pipe")
		wantError(t, err, fault.ErrNotFound)
	}
	wantError(t, readError(t, Local(dir).File("dangling")), fault.ErrIO, "unfetched")
	wantContent(t, resolve(t, dir+"/**/file", Options{}).File, "x")
}

func TestManyFilesUnderALowLimit(t *testing.T) {
	const files = 5000
	dir := writeTree(t, map[string][]byte{"0.nc": {1}})
	for i := 1; i < files; i++ {
		check(t, os.Link(dir+"/0.nc", fmt.Sprintf("%s/%d.nc", dir, i)))
	}
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 256, Max: limit.Max}))
	defer func() { check(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }()

	locations, err := newResolver(t, Config{}).Resolve(t.Context(), dir+"/*.nc", Options{})
	if len(locations) != files {
		t.Fatalf("got %d files, %v", len(locations), err)
	}
	for _, location := range append(locations, locations...) {
		check(t, location.File.ReadAt(t.Context(), make([]byte, 1), 0))
	}
}
