package staging

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"
)

func smallStore(t *testing.T) string {
	root := filepath.Join(t.TempDir(), "a.zarr")
	files := fstest.MapFS{"zarr.json": {Data: []byte("old")}, "g/zarr.json": {Data: []byte("old")}, "g/v/zarr.json": {Data: []byte("old")}}
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	return root
}

func textsOf(root string) (texts string) {
	for _, key := range []string{"g/v/zarr.json", "zarr.json"} {
		text, _ := os.ReadFile(filepath.Join(root, key))
		texts += string(text)
	}
	return texts
}

// revise changes both documents, in a process that dies at a write. It reports whether that came.
func revise(t *testing.T, root string, links bool, dieAt int) (died bool) {
	writes := 0
	r, err := Target{Path: filepath.Join(root, "g"), Fault: func() error {
		if writes++; writes >= dieAt {
			return errors.ErrUnsupported
		}
		return nil
	}}.Revise(t.Context())
	if err != nil || r.Group != "g" {
		t.Fatal(r, err)
	}
	r.links = r.links && links
	_ = r.Commit(t.Context(), []Document{{"g/v/zarr.json", []byte("new")}, {"zarr.json", []byte("new")}})
	_ = r.Close()
	return writes >= dieAt
}

func tidy(t *testing.T, root string) {
	r, err := Target{Path: root}.Revise(t.Context())
	if err == nil {
		err = r.Close()
	}
	if _, left := os.Stat(filepath.Join(root, workName)); err != nil || left == nil {
		t.Fatal(err, left)
	}
}

func TestWithoutLinksTheOutermostDocumentChangesLast(t *testing.T) {
	for at, died := 1, true; died; at++ {
		root := smallStore(t)
		died = revise(t, root, false, at)
		cut := textsOf(root)
		tidy(t, root)
		if whole := textsOf(root); cut == "oldnew" || whole != "newnew" && (whole != "oldold" || cut != whole || !died) {
			t.Errorf("write %d: the documents are %s, and then %s", at, cut, whole)
		}
	}
}

func TestTidyingKeepsWhatAnotherProgramWroteSince(t *testing.T) {
	for _, links := range []bool{true, false} {
		for at, died := 1, true; died; at++ {
			root := smallStore(t)
			died = revise(t, root, links, at)
			path := filepath.Join(root, "zarr.json")
			if err := errors.Join(os.Remove(path), os.WriteFile(path, []byte("own"), 0o666)); err != nil {
				t.Fatal(err)
			}
			if tidy(t, root); textsOf(root)[3:] != "own" {
				t.Errorf("write %d: the documents are %s", at, textsOf(root))
			}
		}
	}
}

func TestWaitingForARevisionCanBeCancelled(t *testing.T) {
	target := Target{Path: smallStore(t)}
	first, err := target.Revise(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if _, err := target.Revise(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
