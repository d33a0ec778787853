package main

import (
	"maps"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

type files = map[string]string

// module writes the release of a small module, with some files changed.
func module(t *testing.T, changed files) string {
	t.Helper()
	const plan = `import "example.com/m/internal/plan"; `
	sources := files{
		"internal/plan/p.go": "package plan; type Node struct{}",
		"m.go":               "package m; type Options struct{ Threads int }; func Open(string) {}",
		"exec/e.go":          "package exec; " + plan + "func Run(*plan.Node) {}",
		"storage/s.go":       "package storage; func NewOpener(string) {}",
		"parser/p.go":        "package parser; " + plan + "func Parse(string) *plan.Node { return nil }",
		"stats/s.go":         "package stats; " + plan + "func Of(*plan.Node) {}",
	}
	maps.Copy(sources, changed)
	tree := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\ngo 1.26\n")}}
	for name, source := range sources {
		if source != "" {
			tree[name] = &fstest.MapFile{Data: []byte(source)}
		}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAPI(t *testing.T) {
	released := module(t, nil)
	for _, c := range []struct {
		changed files
		want    string // in the error, if there is one
	}{
		{files{"more.go": "package m; func More() {}"}, ""},
		{files{"exec/e.go": "package exec; func Run(int) {}"}, ""},
		{files{
			"internal/sql/plan/p.go": "package plan; type Node struct{}",
			"parser/p.go":            `package parser; import "example.com/m/internal/sql/plan"; func Parse(string) *plan.Node { return nil }`,
		}, ""},
		{files{"m.go": "package m; type Options struct{}; func Open(string) {}"}, "Options.Threads: removed"},
		{files{"m.go": "package m; type Options struct{ Threads int }; func Open([]byte) {}"}, "Open: changed"},
		{files{"storage/s.go": "package storage; func NewOpener(string, int) {}"}, "NewOpener: changed"},
		{files{"stats/s.go": "package stats; func Of(int) {}"}, "Of: changed"},
		{files{"parser/p.go": ""}, "Parse: removed"},
	} {
		err := checkAPI(released, module(t, c.changed))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.changed, err, c.want)
		}
	}
}

func TestTypes(t *testing.T) {
	dir := module(t, files{"m_windows.go": "package m; func f() { Open(1) }", "tag.go": "//go:build noasm\npackage m; var _ = missing"})
	for target, compiles := range map[string]bool{"linux/arm64": true, "windows/amd64": false, "linux/amd64/noasm": false} {
		if err := checkTypes(dir, []string{target}); (err == nil) != compiles {
			t.Errorf("%s: got %v", target, err)
		}
	}
}
