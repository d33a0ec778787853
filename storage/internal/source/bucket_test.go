package source

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/ravelsql/ravel/internal/base/fault"
)

// fakeS3 serves files as "bucket", with two keys to a page.
func fakeS3(t *testing.T, files map[string][]byte) Options {
	backend := s3mem.New()
	check(t, backend.CreateBucket("bucket"))
	for key, data := range files {
		_, err := backend.PutObject("bucket", key, nil, bytes.NewReader(data), int64(len(data)), nil)
		check(t, err)
	}
	handler := gofakes3.New(backend).Server()
	return Options{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			r.URL.RawQuery += "&max-keys=2"
		}
		handler.ServeHTTP(w, r)
	})}
}

// fakeGCS is fakeS3 for Google's protocols.
func fakeGCS(t *testing.T, files map[string][]byte) Options {
	return Options{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if data, found := files[strings.TrimPrefix(r.URL.Path, "/bucket/")]; found {
			send(w, r, data)
			return
		}
		if r.URL.Path != "/storage/v1/b/bucket/o" {
			refuse(w, http.StatusNotFound, "NoSuchKey")
			return
		}
		prefix, keys := r.FormValue("prefix"), slices.Sorted(maps.Keys(files))
		first, _ := strconv.Atoi(r.FormValue("pageToken"))
		var items, prefixes []any
		for _, key := range keys[first:min(first+2, len(keys))] {
			below, inside := strings.CutPrefix(key, prefix)
			if folder, _, nested := strings.Cut(below, "/"); inside && nested {
				prefixes = append(prefixes, prefix+folder+"/")
			} else if inside {
				items = append(items, map[string]string{"name": key})
			}
		}
		page := map[string]any{"items": items, "prefixes": prefixes}
		if first+2 < len(keys) {
			page["nextPageToken"] = strconv.Itoa(first + 2)
		}
		_ = json.NewEncoder(w).Encode(page)
	})}
}

func TestBuckets(t *testing.T) {
	isolate(t, nil)
	for scheme, fake := range map[string]func(*testing.T, map[string][]byte) Options{"s3": fakeS3, "gs": fakeGCS} {
		t.Run(scheme, func(t *testing.T) {
			options := fake(t, tree())
			checkStore(t, resolve(t, scheme+"://bucket", options).Store, true)
			wantContent(t, resolve(t, scheme+"://bucket/a/", options).Store.File("b/1"), "ab1")
			checkGlobs(t, scheme+"://bucket/", fake(t, globTree()))
			_, err := resolve(t, scheme+"://other", options).Store.List(t.Context(), "")
			wantError(t, err, fault.ErrIO, "bucket does not exist")
		})
	}
}

func TestEndpointsFromTheEnvironment(t *testing.T) {
	isolate(t, nil)
	s3, gcs := fakeS3(t, nil).Endpoint, fakeGCS(t, nil).Endpoint
	t.Setenv("AWS_ENDPOINT_URL", gcs)
	t.Setenv("AWS_ENDPOINT_URL_S3", s3+"/")
	t.Setenv("STORAGE_EMULATOR_HOST", strings.TrimPrefix(gcs, "http://"))
	for location, want := range map[string]string{"s3://bucket": s3, "gs://bucket": gcs} {
		request, err := resolve(t, location, Options{}).Store.(*remoteStore).service.object(t.Context(), "a b")
		if check(t, err); request.URL.String() != want+"/bucket/a%20b" {
			t.Errorf("%s: got %s", location, request.URL)
		}
	}
}

func TestS3Addresses(t *testing.T) {
	for _, c := range [][3]string{
		{"era5", "eu-west-1", "https://era5.s3.eu-west-1.amazonaws.com"},
		{"data.example", "us-west-2", "https://s3.us-west-2.amazonaws.com/data.example"},
		{"Old_Name", "us-east-1", "https://s3.us-east-1.amazonaws.com/Old_Name"},
		{"era5", "cn-north-1", "https://era5.s3.cn-north-1.amazonaws.com.cn"},
	} {
		if got := (&s3Bucket{bucket: c[0]}).address(c[1]); got != c[2] {
			t.Errorf("got %s, want %s", got, c[2])
		}
	}
}

func TestS3RegionIsDiscoveredOnce(t *testing.T) {
	isolate(t, nil)
	setAWSKey(t, "ID")
	for _, status := range []int{http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest} {
		options := Options{Endpoint: serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/"):
				reply(w, http.StatusOK, "found")
			case status == http.StatusBadRequest:
				reply(w, status, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region></Error>")
			default:
				w.Header().Set("x-amz-bucket-region", "eu-west-1")
				http.Redirect(w, r, "/elsewhere", status)
			}
		})}
		resolver := newResolver(t, Config{})
		ctx, traffic := metered(t)
		for range 2 {
			_, err := resolveWith(t, resolver, "s3://bucket/key", options).File.ReadAll(ctx, nil, 10)
			check(t, err)
		}
		if traffic.Requests.Load() != 3 {
			t.Errorf("status %d: %d requests", status, traffic.Requests.Load())
		}
	}
}

func TestS3Listings(t *testing.T) {
	isolate(t, nil)
	listing := func(body string) Store {
		return resolve(t, "s3://bucket/f", Options{Endpoint: serve(t, func(w http.ResponseWriter, _ *http.Request) {
			reply(w, http.StatusOK, "<ListBucketResult>"+body+"</ListBucketResult>")
		})}).Store
	}
	wantListing(t, listing(`<EncodingType>url</EncodingType><Contents><Key>f/</Key></Contents><Contents><Key>f/a+b%2B</Key></Contents>
		<CommonPrefixes><Prefix>f/../</Prefix></CommonPrefixes>`), "", "a b+")
	for want, body := range map[string]string{
		"circle":     "<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>",
		"incomplete": "<IsTruncated>true</IsTruncated>",
		"not valid":  "<Contents>",
	} {
		_, err := listing(body).List(t.Context(), "")
		wantError(t, err, fault.ErrIO, want)
	}
}

// TestRealS3 needs a server that checks signatures, with the content that .ci/s3 gives it.
func TestRealS3(t *testing.T) {
	options := Options{Endpoint: os.Getenv("RAVEL_TEST_S3_ENDPOINT")}
	if options.Endpoint == "" {
		t.Skip("RAVEL_TEST_S3_ENDPOINT is not set; run .ci/s3")
	}
	const odd = "é +%41&=~$"
	store := resolve(t, "s3://bucket/store", options).Store
	checkFile(t, func() File { return store.File(odd + "/0") }, []byte("0123456789"))
	wantListing(t, store, "", "many/ "+odd+"/")
	wantListing(t, store, odd, "0")
	if entries, err := store.List(t.Context(), "many"); len(entries) != 1100 {
		t.Errorf("got %d entries, %v", len(entries), err)
	}
	wantError(t, readError(t, store.File("absent")), fault.ErrNotFound)

	t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
	options.ForbiddenIsAbsent = true
	store = resolve(t, "s3://bucket/store", options).Store
	wantError(t, readError(t, store.File(odd+"/0")), fault.ErrPermission, "SignatureDoesNotMatch")
	_, err := store.List(t.Context(), "")
	wantError(t, err, fault.ErrPermission)
}
