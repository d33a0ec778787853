package source

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// service is what differs between a web server, S3 and Google Cloud Storage.
// A path is a key below the service's root, not escaped.
type service interface {
	// object returns the authorised request that reads a path.
	object(ctx context.Context, path string) (*http.Request, error)
	// name returns a path's URL for display.
	name(path string) string
	// relocate learns from a refusal where the data is, and reports whether to ask again.
	relocate(r *refusal) bool
	// advice says what a user can do about a denial.
	advice() string
}

// remoteStore is a folder of a service.
type remoteStore struct {
	*site
	root string
}

// site is a service with what has been learnt about it.
type site struct {
	client            *client
	service           service
	transport         http.RoundTripper      // if not the client's
	permit            func(url string) error // if set, refuses a redirect
	forbiddenIsAbsent bool
	noSuffixRanges    atomic.Bool
	sendsPages        atomic.Bool // for absent metadata, as a web server that stands in for a bucket does
	redirects         atomic.Bool // to files that are there
}

func (s *remoteStore) File(key string) File {
	if err := checkKey(s, key); err != nil {
		return failedFile{key, err}
	}
	return &remoteFile{remoteKey: remoteKey{s.site, joinKey(s.root, cleanKey(key))}, size: unknownSize}
}

func (s *remoteStore) List(ctx context.Context, folder string) ([]Entry, error) {
	return s.listPrefix(ctx, folder, "")
}

func (s *remoteStore) Name() string { return s.service.name(s.root) }
func (s *remoteStore) Remote() bool { return true }

// exchange makes a request, with retries, until handle accepts a successful
// reply. A lasting refusal comes back as a *refusal, for the caller to explain.
func (s *site) exchange(ctx context.Context, name string, build func() (*http.Request, error), handle func(*http.Response) error) error {
	const maxRelocations = 2
	request := func() error {
		return s.send(ctx, build, func(response *http.Response) error {
			if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
				return readRefusal(response).orRetry()
			}
			if movedTo(response) != nil {
				s.redirects.Store(true)
			}
			return handle(response)
		})
	}
	throttle := s.client.throttleOf(name)
	for relocations := 0; ; relocations++ {
		err := s.client.retry(ctx, name, func() error { return throttle.run(ctx, request) })
		refused, ok := errors.AsType[*refusal](err)
		if !ok || relocations == maxRelocations || !s.service.relocate(refused) {
			return err
		}
	}
}

func newRequest(ctx context.Context, method, address string) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, invalidURL(address)
	}
	request.Header.Set("User-Agent", "ravel")
	return request, nil
}

// invalidURL leaves out the parser's error, which quotes the whole URL.
func invalidURL(location string) error {
	return fault.New(fault.ErrQuery, "%s is not a valid URL", Redact(location))
}

// escapePath escapes all but slashes and unreserved characters, as AWS signatures require.
func escapePath(path string) string {
	return strings.ReplaceAll(escapeComponent(path), "%2F", "/")
}

func escapeComponent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}
