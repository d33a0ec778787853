package source

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// While one copy is written another is too, so their parts alternate in the pack.
func TestCopiesThatShareAPack(t *testing.T) {
	cache, data := newWholeCache(t.TempDir()), noise(100)
	defer cache.close()
	ignore := func(*whole) error { return nil }
	check(t, cache.use(t.Context(), "outer", func(outer io.Writer) (string, error) {
		return "", cache.use(t.Context(), "inner", func(inner io.Writer) (_ string, err error) {
			for part := range slices.Chunk(data, 7) {
				_, err = io.MultiWriter(outer, inner).Write(part)
			}
			return "", err
		}, ignore)
	}, ignore))
	for _, key := range []string{"outer", "inner"} {
		check(t, cache.use(t.Context(), key, nil, func(w *whole) error {
			for offset := range len(data) + 2 {
				got := make([]byte, 15)
				n, err := w.readUpTo(got, int64(offset))
				if want := data[min(offset, len(data)):min(offset+len(got), len(data))]; err != nil || !bytes.Equal(got[:n], want) {
					t.Errorf("%s at %d: got %x, %v; want %x", key, offset, got[:n], err, want)
				}
			}
			return nil
		}))
	}
}

func TestACopyOutlivesItsEvictionWhileItIsRead(t *testing.T) {
	cache := newWholeCache(t.TempDir())
	load := func(w io.Writer) (string, error) {
		_, err := io.WriteString(w, "x")
		return "", err
	}
	var used *pack
	check(t, cache.use(t.Context(), 1, load, func(w *whole) error {
		used = w.pack
		cache.close()
		_, err := w.readUpTo(make([]byte, 1), 0)
		return err
	}))
	if _, err := used.Stat(); err == nil || len(cache.entries) > 0 {
		t.Errorf("the pack is still open, or %d entries are left", len(cache.entries))
	}
}

func TestFailedCopyIsForgotten(t *testing.T) {
	cache := newWholeCache(t.TempDir())
	err := cache.use(t.Context(), 1, func(io.Writer) (string, error) { return "", context.Canceled }, nil)
	if !errors.Is(err, context.Canceled) || len(cache.entries) > 0 || cache.filling != nil {
		t.Errorf("got the error %v, %d entries and the pack %v", err, len(cache.entries), cache.filling)
	}
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { sendWhole(w, r, noise(100)) })
	file := resolveWith(t, newResolver(t, Config{TempDir: filepath.Join(t.TempDir(), "absent")}), address, Options{}).File
	wantError(t, file.ReadAt(t.Context(), make([]byte, 1), 5), fault.ErrIO, "temporary copy")
}

func TestBodyOfUnknownLengthStopsAtTheLimit(t *testing.T) {
	endless := readerFunc(func(p []byte) (int, error) { return len(p), nil })
	response := &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: io.NopCloser(endless)}
	wantError(t, copyBody(io.Discard, "f", response, 1<<20), fault.ErrLimit)
}
