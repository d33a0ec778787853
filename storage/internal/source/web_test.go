package source

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func isSuffix(r *http.Request) bool { return strings.HasPrefix(r.Header.Get("Range"), "bytes=-") }

func sendWhole(w http.ResponseWriter, r *http.Request, data []byte) {
	r.Header.Del("Range")
	send(w, r, data)
}

// withSecrets adds a password and a token to a server's URL.
func withSecrets(address string) string {
	return strings.Replace(address, "://", "://user:"+secret+"@", 1) + "/root?sig=" + secret
}

func TestKindsOfWebServer(t *testing.T) {
	files := tree()
	for name, answer := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"ranges":        send,
		"ignores Range": sendWhole,
		"ignores suffixes": func(w http.ResponseWriter, r *http.Request, data []byte) {
			if isSuffix(r) {
				r.Header.Del("Range")
			}
			send(w, r, data)
		},
		"refuses suffixes": func(w http.ResponseWriter, r *http.Request, data []byte) {
			if isSuffix(r) {
				refuse(w, http.StatusBadRequest, "InvalidHeaderValue")
			} else {
				send(w, r, data)
			}
		},
		"takes a suffix for a prefix": func(w http.ResponseWriter, r *http.Request, data []byte) {
			r.Header.Set("Range", strings.Replace(r.Header.Get("Range"), "=-", "=0-", 1))
			send(w, r, data)
		},
		"refuses all ranges": func(w http.ResponseWriter, r *http.Request, data []byte) {
			if r.Header.Get("Range") != "" {
				w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
			} else {
				send(w, r, data)
			}
		},
		"sends parts with 200": func(w http.ResponseWriter, r *http.Request, data []byte) {
			recorded := httptest.NewRecorder()
			send(recorded, r, data)
			maps.Copy(w.Header(), recorded.Header())
			if recorded.Code == http.StatusPartialContent {
				recorded.Code = http.StatusOK
			}
			reply(w, recorded.Code, recorded.Body.String())
		},
		"caps ranges": func(w http.ResponseWriter, r *http.Request, data []byte) {
			var first, last int
			if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil && first >= 0 {
				r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, min(last, first+30_000)))
			}
			send(w, r, data)
		},
		"stores gzip": func(w http.ResponseWriter, r *http.Request, data []byte) {
			var packed strings.Builder
			writer := gzip.NewWriter(&packed)
			_, _ = writer.Write(data)
			_ = writer.Close()
			w.Header().Set("Content-Encoding", "gzip")
			send(w, r, []byte(packed.String()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			address := serve(t, func(w http.ResponseWriter, r *http.Request) {
				data, found := files[strings.TrimPrefix(r.URL.Path, "/root/")]
				switch _, password, _ := r.BasicAuth(); {
				case password != secret || r.URL.RawQuery != "sig="+secret:
					w.WriteHeader(http.StatusUnauthorized)
				case !found:
					http.NotFound(w, r)
				default:
					answer(w, r, data)
				}
			})
			location := resolve(t, withSecrets(address), Options{})
			if location.Name != address+"/root" || location.Kind != KindUnknown {
				t.Errorf("got %q of kind %d", location.Name, location.Kind)
			}
			checkStore(t, location.Store, false)
			checkFile(t, func() File { return resolve(t, withSecrets(address), Options{}).Store.File("big") }, files["big"])
		})
	}
}

func TestIgnoredRangeDownloadsOnce(t *testing.T) {
	data := noise(200_000)
	store := resolve(t, serve(t, func(w http.ResponseWriter, r *http.Request) { sendWhole(w, r, data) }), Options{}).Store
	ctx, traffic := metered(t)
	for offset := range int64(20) {
		check(t, store.File("x").ReadAt(ctx, make([]byte, 10), offset))
	}
	if traffic.Requests.Load() != 1 || traffic.Bytes.Load() != int64(len(data)) {
		t.Errorf("%d requests for %d bytes", traffic.Requests.Load(), traffic.Bytes.Load())
	}
}

func TestRetries(t *testing.T) {
	partial := func(w http.ResponseWriter) {
		w.Header().Set("Content-Range", "bytes 2-5/8")
		w.Header().Set("Content-Length", "4")
		reply(w, http.StatusPartialContent, "ab")
		_ = http.NewResponseController(w).Flush()
	}
	for cause, misbehave := range map[string]http.HandlerFunc{
		"503":                func(w http.ResponseWriter, _ *http.Request) { refuse(w, 503, "SlowDown") },
		"429":                func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(429) },
		"RequestTimeout":     func(w http.ResponseWriter, _ *http.Request) { refuse(w, 400, "RequestTimeout") },
		"EOF":                func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut short":          func(w http.ResponseWriter, _ *http.Request) { partial(w) },
		"timeout":            func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"stopped responding": func(w http.ResponseWriter, r *http.Request) { partial(w); <-r.Context().Done() },
		"Content-Range":      func(w http.ResponseWriter, _ *http.Request) { reply(w, 206, "abcd") },
		"bytes from 1": func(w http.ResponseWriter, r *http.Request) {
			r.Header.Set("Range", "bytes=1-4")
			send(w, r, []byte("01234567"))
		},
		"Location": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/%zz?sig="+secret)
			w.WriteHeader(http.StatusFound)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			address := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/root/never" || requests.Add(1) == 1 {
					misbehave(w, r)
				} else {
					send(w, r, []byte("01234567"))
				}
			})
			store := resolveWith(t, newResolver(t, Config{Stall: 300 * time.Millisecond}), withSecrets(address), Options{}).Store
			ctx, traffic := metered(t)
			got := make([]byte, 4)
			if err := store.File("soon").ReadAt(ctx, got, 2); string(got) != "2345" || traffic.Retries.Load() == 0 {
				t.Errorf("got %q, %v after %d retries", got, err, traffic.Retries.Load())
			}
			wantError(t, store.File("never").ReadAt(ctx, got, 2), fault.ErrIO, address+"/root/never", "attempts", cause)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for _, when := range []string{"3600", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		file := resolve(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", when)
			w.WriteHeader(http.StatusTooManyRequests)
		}), Options{}).File
		wantError(t, readError(t, file), fault.ErrIO, "429", "asks to wait")
	}
}

func TestCancellation(t *testing.T) {
	for _, waits := range []string{"for the server", "to retry"} {
		ctx, cancel := context.WithCancel(t.Context())
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			time.AfterFunc(20*time.Millisecond, cancel)
			if waits == "for the server" {
				<-r.Context().Done()
			}
			w.WriteHeader(http.StatusBadGateway)
		})
		file := resolveWith(t, newResolver(t, Config{Backoff: time.Hour, Stall: time.Hour}), address, Options{}).File
		if _, err := file.Size(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("waiting %s: got %v", waits, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var status int
		var code string
		_, _ = fmt.Sscanf(r.URL.Path, "/root/%d/%s", &status, &code)
		refuse(w, status, code)
	})
	strict := resolve(t, withSecrets(address), Options{}).Store
	wantError(t, readError(t, strict.File("403/AccessDenied")), fault.ErrPermission, "forbids listing", "`forbidden_is_absent=true`")
	lenient := resolve(t, withSecrets(address), Options{ForbiddenIsAbsent: true}).Store
	for key, kind := range map[string]error{
		"403/AccessDenied": fault.ErrNotFound, "404/NoSuchKey": fault.ErrNotFound,
		"403/SignatureDoesNotMatch": fault.ErrPermission, "403/AuthenticationFailed": fault.ErrPermission, "401": fault.ErrPermission,
		"404/NoSuchBucket": fault.ErrIO, "404/ContainerNotFound": fault.ErrIO, "410": fault.ErrIO, "204": fault.ErrIO,
	} {
		wantError(t, readError(t, lenient.File(key)), kind, key)
	}
}

func TestObjectThatChanges(t *testing.T) {
	var requests atomic.Int32
	file := resolve(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, requests.Add(1)))
		if requests.Load() == 3 {
			http.NotFound(w, r)
		} else {
			send(w, r, noise(100))
		}
	}), Options{}).File
	check(t, file.ReadAt(t.Context(), make([]byte, 4), 0))
	for range 2 {
		wantError(t, file.ReadAt(t.Context(), make([]byte, 4), 4), fault.ErrIO, "changed")
	}
}

func TestRedirectDropsCredentials(t *testing.T) {
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, "sent:"+r.Header.Get("Authorization")+r.Header.Get("X-Amz-Security-Token")+r.Referer()+r.URL.RawQuery)
	})
	address := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other, http.StatusTemporaryRedirect) })
	wantContent(t, resolve(t, withSecrets(address), Options{}).File, "sent:")
	isolate(t, nil)
	setAWSKey(t, "ID")
	wantContent(t, resolve(t, "s3://bucket/key", Options{Endpoint: address}).File, "sent:")
}

func TestConnectionsAreSharedAndKept(t *testing.T) {
	const parallel = 32
	var arrived sync.WaitGroup
	var peers sync.Map
	store := resolve(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		peers.Store(r.RemoteAddr, true)
		arrived.Done()
		arrived.Wait() // returns only if all are in flight together
		send(w, r, noise(100))
	}), Options{}).Store
	for range 3 {
		var readers sync.WaitGroup
		arrived.Add(parallel)
		for range parallel {
			readers.Go(func() {
				if err := store.File("x").ReadAt(t.Context(), make([]byte, 10), 5); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
	}
	connections := 0
	for range peers.Range {
		connections++
	}
	if connections >= 2*parallel {
		t.Errorf("%d connections for %d readers", connections, parallel)
	}
}

func TestRedact(t *testing.T) {
	for location, want := range map[string]string{
		"data/t_?.nc":                   "data/t_?.nc",
		"https://u:p@host:8080/a@b?x=1": "https://host:8080/a@b",
		"https://u:p/w?d@host/a":        "https://host/a",
		"http://[::1]:80/a@b?token":     "http://[::1]:80/a@b",
		"s3://id:key/more@bucket/a":     "s3://bucket/a",
		"s3://bucket/t_??/year=1/?.nc":  "s3://bucket/t_??/year=1/?.nc",
		"gs://bucket/a?Signature=x":     "gs://bucket/a",
	} {
		if got := Redact(location); got != want {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
	for _, location := range []string{"http://host/%zz?sig=" + secret, "http://u:" + secret + "/@host", "s3://id:" + secret + "@b/k", "s3:///k"} {
		_, err := newResolver(t, Config{}).Resolve(t.Context(), location, Options{})
		wantError(t, err, fault.ErrQuery)
	}
}

func FuzzTextParsers(f *testing.F) {
	for _, seed := range []string{"bytes 0-9/10", "bytes 5-5/*", "machine a login b password \"c\"\n", "https://u:p@[::1]:1/a?b", "s3://b/?x="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if part, ok := parseContentRange(text); ok && (part.first < 0 || part.last < part.first) {
			t.Errorf("accepted %+v", part)
		}
		if len(parseNetrc(text)) > strings.Count(text, "machine") {
			t.Error("more logins than machines")
		}
		if strings.Contains(Redact("https://host/"+text), "?") {
			t.Error("a query string is left")
		}
	})
}
