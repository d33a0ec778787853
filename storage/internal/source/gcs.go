package source

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"os"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// gcsBucket is a bucket on Google Cloud Storage. It reads through the XML API
// and lists through the JSON API, the pair that emulators also serve.
type gcsBucket struct {
	access
	bucket, endpoint string
	payer            string // the project that is billed, if not the bucket's
}

func newGCS(c *client, name string, options Options) (bucket, error) {
	b := &gcsBucket{bucket: name}
	if options.RequesterPays || options.BillingProject != "" {
		if b.payer = cmp.Or(options.BillingProject, os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), os.Getenv("GOOGLE_CLOUD_PROJECT")); b.payer == "" {
			return nil, fault.New(fault.ErrQuery, "gs://%s needs the option `billing_project`, for the requester to pay", name)
		}
	}
	var err error
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" && options.Endpoint == "" {
		b.access = access{note: "no credentials are sent to STORAGE_EMULATOR_HOST"}
		b.endpoint, err = parseEndpoint(emulator, "http")
	} else {
		b.access = googleAccess(c, options).orAnonymous(options)
		b.endpoint, err = parseEndpoint(cmp.Or(options.Endpoint, "storage.googleapis.com"), "https")
	}
	return b, err
}

func (b *gcsBucket) request(ctx context.Context, pathAndQuery string) (*http.Request, error) {
	request, err := newRequest(ctx, http.MethodGet, b.endpoint+pathAndQuery)
	if err != nil {
		return nil, err
	}
	bearer, err := b.signIn(ctx)
	if err != nil || bearer.token == "" {
		return request, err
	}
	if b.payer != "" {
		request.Header.Set("X-Goog-User-Project", b.payer)
	}
	request.Header.Set("Authorization", "Bearer "+bearer.token)
	return request, nil
}

func (b *gcsBucket) object(ctx context.Context, path string) (*http.Request, error) {
	if path == "" { // that request would return a listing
		return nil, notFound("a file at " + b.name(path))
	}
	return b.request(ctx, "/"+b.bucket+"/"+escapePath(path))
}

func (b *gcsBucket) name(path string) string { return joinKey("gs://"+b.bucket, path) }
func (b *gcsBucket) relocate(*refusal) bool  { return false }

func (b *gcsBucket) listing(ctx context.Context, prefix, token string) (*http.Request, error) {
	query := "/storage/v1/b/" + b.bucket + "/o?delimiter=%2F&fields=items(name,etag),prefixes,nextPageToken&prefix=" + escapeComponent(prefix)
	if token != "" {
		query += "&pageToken=" + escapeComponent(token)
	}
	return b.request(ctx, query)
}

func (*gcsBucket) parseListing(body []byte) (page, error) {
	var result struct {
		Items         []struct{ Name, ETag string }
		Prefixes      []string
		NextPageToken string
	}
	err := json.Unmarshal(body, &result)
	listed := page{next: result.NextPageToken}
	for _, item := range result.Items {
		listed.keys, listed.versions = append(listed.keys, item.Name), append(listed.versions, item.ETag)
	}
	listed.keys = append(listed.keys, result.Prefixes...)
	return listed, err
}
