package source

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestOnlyAnAnswerAboutTheKeyIsAbsence(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch folder, name := path.Split(r.URL.Path); {
		case r.URL.Path == "/page":
			reply(w, http.StatusOK, "<html>Sign in</html>")
		case r.URL.Path == "/closed", name == "denied":
			refuse(w, http.StatusForbidden, "AccessDenied")
		case folder != "/root/v/":
			http.NotFound(w, r)
		case name == "mirrored":
			http.Redirect(w, r, "/mirror/v/mirrored", http.StatusFound)
		case name == "Nameless":
			w.Header().Set("X-Amz-Error-Code", "NoSuchBucket")
			reply(w, http.StatusNotFound, "<html>Not found</html>")
		case name == "latin":
			reply(w, http.StatusNotFound, `<?xml version="1.0" encoding="ISO-8859-1"?><Error><Code>NoSuchBucket</Code></Error>`)
		case name == "expired":
			reply(w, http.StatusForbidden, "<Error><Code>AccessDenied</Code><Message>Request has expired</Message></Error>")
		case name == "cut":
			w.Header().Set("Content-Length", "100")
			reply(w, http.StatusNotFound, "<Error><Code>NoSuchB")
		case name[0] == 'N':
			refuse(w, http.StatusNotFound, name)
		default:
			http.Redirect(w, r, "/"+name+"?next="+secret, http.StatusFound)
		}
	})
	store := resolve(t, address+"/root", Options{ForbiddenIsAbsent: true}).Store
	for name, kind := range map[string]error{
		"NoSuchKey": fault.ErrNotFound, "mirrored": fault.ErrNotFound, "denied": fault.ErrNotFound,
		"NoSuchAccessPoint": fault.ErrIO, "NoSuchVersion": fault.ErrIO, "cut": fault.ErrIO, "Nameless": fault.ErrIO, "latin": fault.ErrIO,
		"login": fault.ErrPermission, "page": fault.ErrPermission, "closed": fault.ErrPermission, "expired": fault.ErrPermission,
	} {
		wantError(t, readError(t, store.File("v/"+name)), kind, name)
		wantError(t, store.File("v/"+name).ReadAt(t.Context(), make([]byte, 2), 1), kind, name)
	}
	lapsed := resolve(t, address+"/root?Expires=1000", Options{ForbiddenIsAbsent: true}).Store
	wantError(t, readError(t, lapsed.File("v/denied")), fault.ErrPermission, "expired")
}

func TestAPageInFrontOfABucketIsNotAbsence(t *testing.T) {
	isolate(t, nil)
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status := map[bool]int{false: http.StatusNotFound, true: http.StatusForbidden}[path.Base(r.URL.Path) == "limited"]
		reply(w, status, map[string]string{
			"gateway": "<html>No route to the backend</html>", "json": `{"message": "no such bucket"}`, "limited": "<html>Rate limit</html>", "plain": "Not Found\n",
		}[path.Base(r.URL.Path)])
	})
	store := resolve(t, "s3://bucket/root", Options{Endpoint: endpoint, Anonymous: true, ForbiddenIsAbsent: true}).Store
	for name, kind := range map[string]error{
		"gateway": fault.ErrIO, "json": fault.ErrIO, "limited": fault.ErrPermission, "plain": fault.ErrNotFound, "empty": fault.ErrNotFound,
	} {
		wantError(t, readChunk(t, store, name), kind, name)
	}
	// A web server that stands in for a bucket says so of absent metadata too.
	wantError(t, readError(t, store.File("gateway")), fault.ErrNotFound)
	wantError(t, readChunk(t, store, "gateway"), fault.ErrNotFound)
}

func readChunk(t *testing.T, store Store, key string) error {
	chunk := store.File(key)
	HoldsChunks(chunk)
	return readError(t, chunk)
}

func TestAChunkThatIsSentToAnotherFolderIsAbsentOnlyOnAMirror(t *testing.T) {
	store := resolve(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/root/"):
			http.Redirect(w, r, "/other"+r.URL.Path, http.StatusFound)
		case path.Base(r.URL.Path) == "there":
			reply(w, http.StatusOK, "data")
		default:
			http.NotFound(w, r)
		}
	})+"/root", Options{}).Store
	wantError(t, readChunk(t, store, "0.0"), fault.ErrPermission, "redirects to")
	wantContent(t, store.File("there"), "data")
	wantError(t, readChunk(t, store, "0.0"), fault.ErrNotFound)
}

func TestListsOfContentEncodings(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(noise(5000))
	check(t, writer.Close())
	open := func(labels ...string) func() File {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header()["Content-Encoding"] = labels
			send(w, r, packed.Bytes())
		})
		return func() File { return resolve(t, address, Options{}).File }
	}
	checkFile(t, open("gzip,aws-chunked"), noise(5000))
	checkFile(t, open("aws-chunked", "GZIP"), noise(5000))
	checkFile(t, open("aws-chunked"), packed.Bytes())
	wantError(t, readError(t, open("gzip, br")()), fault.ErrUnsupported, "gzip, br")
}

// inProcess has a handler answer a store's requests with no network, as a fake clock needs.
func inProcess(store Store, handler http.HandlerFunc) {
	store.(*remoteStore).transport = roundTripFunc(func(r *http.Request) (*http.Response, error) {
		recorded := httptest.NewRecorder()
		handler(recorded, r)
		response := recorded.Result()
		response.Request = r
		return response, nil
	})
}

func TestThrottlingIsOutlasted(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
		synctest.Test(t, func(t *testing.T) {
			const readers = 64
			store := resolveWith(t, newResolver(t, Config{Backoff: defaultBackoff}), "http://127.0.0.1/root", Options{}).Store
			began := time.Now()
			var active, crowded atomic.Int32
			inProcess(store, func(w http.ResponseWriter, r *http.Request) {
				since := time.Since(began)
				if active.Add(1) > 2 && since > 5*time.Second && since < 30*time.Second {
					crowded.Add(1)
				}
				time.Sleep(200 * time.Millisecond)
				if active.Add(-1); since < 30*time.Second || r.URL.Path == "/root/never" {
					refuse(w, status, map[int]string{http.StatusServiceUnavailable: "SlowDown"}[status])
					return
				}
				reply(w, http.StatusOK, "data")
			})
			var reading sync.WaitGroup
			for range readers {
				reading.Go(func() {
					if got, err := read(t, store.File("x")); string(got) != "data" {
						t.Errorf("got %q, %v", got, err)
					}
				})
			}
			if reading.Wait(); crowded.Load() > 0 {
				t.Errorf("%d requests were sent while two others were in flight", crowded.Load())
			}
			began = time.Now()
			wantError(t, readError(t, store.File("never")), fault.ErrIO, "attempts")
			if waited := time.Since(began); waited < time.Minute || waited > 3*time.Minute {
				t.Errorf("gave up after %v", waited)
			}
		})
	}
}
