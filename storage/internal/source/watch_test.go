package source

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"
)

func watchOf(t *testing.T, location string, options Options) (*Watch, []Location) {
	t.Helper()
	resolver := newResolver(t, Config{})
	resolve := func(ctx context.Context) ([]Location, error) { return resolver.Resolve(ctx, location, options) }
	locations, err := resolve(t.Context())
	check(t, err)
	return NewWatch(location, locations, resolve), locations
}

// wantCurrent asks a watch, as if its last look were some time ago.
func wantCurrent(t *testing.T, w *Watch, ago time.Duration, want bool, wantRequests int64) {
	t.Helper()
	ctx, traffic := metered(t)
	w.looked = time.Now().Add(-ago)
	current, _, err := w.IsCurrent(ctx)
	if check(t, err); current != want || traffic.Requests.Load() != wantRequests {
		t.Errorf("current is %v after %d requests, want %v after %d", current, traffic.Requests.Load(), want, wantRequests)
	}
}

func TestListingVouchesForABucketsGlob(t *testing.T) {
	isolate(t, nil)
	for change, content := range map[string]string{"PUT a.nc": "A", "PUT ab.nc": "new", "DELETE a.nc": ""} {
		options := fakeS3(t, map[string][]byte{"a.nc": []byte("a"), "aa.nc": []byte("b")})
		w, locations := watchOf(t, "s3://bucket/a*.nc", options)
		wantContent(t, locations[0].File, "a")
		wantContent(t, locations[1].File, "b")
		wantCurrent(t, w, recheck, true, 1)

		method, key, _ := strings.Cut(change, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, options.Endpoint+"/bucket/"+key, strings.NewReader(content))
		check(t, err)
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		check(t, response.Body.Close())
		wantCurrent(t, w, 0, true, 0)
		pages := int64(1)
		if key == "ab.nc" {
			pages = 2
		}
		wantCurrent(t, w, recheck, false, pages)
	}
}

func TestRemoteChunksAreTrustedOnlyForAWhile(t *testing.T) {
	isolate(t, nil)
	w, locations := watchOf(t, "s3://bucket/s", fakeS3(t, map[string][]byte{"s/zarr.json": []byte("{}"), "s/c/0": []byte("0")}))
	wantContent(t, locations[0].Store.File("zarr.json"), "{}")
	w.opened = w.opened.Add(-trust)
	wantCurrent(t, w, recheck, true, 1)
	chunk := locations[0].Store.File("c/0")
	HoldsChunks(chunk)
	wantContent(t, chunk, "0")
	wantCurrent(t, w, recheck, false, 0)
}
