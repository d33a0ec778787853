package source

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// pageOverhead is the least that a page of a listing counts for, in bytes.
const pageOverhead = 256

// bucket is a service that can list.
type bucket interface {
	service
	// listing returns the request for a page of the keys with a prefix, up to their next slash.
	listing(ctx context.Context, prefix, token string) (*http.Request, error)
	parseListing(body []byte) (page, error)
}

// page is a part of a listing.
type page struct {
	keys     []string // those of folders end in a slash
	versions []string // of the first keys, which are objects
	next     string   // the token of the next page, if there is one
}

func resolveBucket(ctx context.Context, c *client, location string, options Options) ([]Location, error) {
	scheme, rest := splitScheme(location)
	if Redact(location) != scheme+"://"+rest {
		return nil, fault.New(fault.ErrQuery, "%s cannot take a password or a query string; use options and the provider's environment variables", Redact(location))
	}
	name, path, _ := strings.Cut(rest, "/")
	shared, err := newBucketSite(c, scheme, name, options)
	if err != nil {
		return nil, err
	}
	storeAt := func(path string) Store { return &remoteStore{shared, strings.TrimSuffix(path, "/")} }
	folder, pattern := splitGlob(path)
	if pattern == "" {
		return []Location{locateRemote(storeAt(path), path == "" || strings.HasSuffix(path, "/"))}, nil
	}
	matches, err := glob(ctx, storeAt(folder), pattern)
	if err != nil {
		return nil, err
	}
	if literal := slices.IndexFunc(matches, func(e Entry) bool { return e.Name == strings.TrimSuffix(pattern, "/") }); literal >= 0 {
		matches = matches[literal : literal+1]
	}
	return locateAll(location, matches, func(key string) Store { return storeAt(folder + key) })
}

func newBucketSite(c *client, scheme, name string, options Options) (_ *site, err error) {
	if slices.ContainsFunc(strings.Split(name, "."), func(label string) bool { return plainWord(label) == "" }) {
		return nil, fault.New(fault.ErrQuery, "%s://%s does not start with a valid bucket name", scheme, name)
	}
	s := &site{client: c, forbiddenIsAbsent: options.ForbiddenIsAbsent}
	switch canonicalScheme(scheme) {
	case "s3":
		var setup awsSetup
		if setup, err = loadAWS(c, options); err != nil {
			return nil, err
		}
		s.transport = setup.transport
		s.service, err = newS3(c, name, setup, options)
	case "az":
		s.service, err = newAzure(name, options)
	case "gs":
		s.service, err = newGCS(c, name, options)
	default:
		err = unknownScheme(scheme)
	}
	return s, err
}

func unknownScheme(scheme string) error {
	return fault.New(fault.ErrUnsupported, "%s:// locations are not supported; use a path, or an http, https, s3, gs or az URL", scheme)
}

// parseEndpoint checks a server's URL, and returns it without a final slash.
func parseEndpoint(endpoint, defaultScheme string) (string, error) {
	if !strings.Contains(endpoint, "://") {
		endpoint = defaultScheme + "://" + endpoint
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" || !isWeb(parsed.Scheme) {
		return "", fault.New(fault.ErrQuery, "the `endpoint` %s must be an http or https URL with no password or query string", Redact(endpoint))
	}
	return strings.TrimRight(endpoint, "/"), nil
}

func (s *remoteStore) listPrefix(ctx context.Context, folder, prefix string) ([]Entry, error) {
	if err := checkKey(s, folder); err != nil {
		return nil, err
	}
	folder = folderPrefix(joinKey(s.root, cleanKey(folder)))
	name := s.service.name(folder)
	lister, ok := s.service.(bucket)
	if !ok {
		return nil, fault.New(fault.ErrUnsupported, "cannot list %s: HTTP has no listings", name)
	}
	var entries []Entry
	exists, bytes, tokens := folder == "", 0, map[string]bool{}
	for token := ""; !tokens[token]; {
		tokens[token] = true
		listed, err := s.listPage(ctx, lister, name, folder+prefix, token)
		if err != nil {
			return nil, err
		}
		for i, key := range listed.keys {
			below, inside := strings.CutPrefix(key, folder)
			child, _, nested := strings.Cut(below, "/")
			if inside && child != "" && child != "." && contained(child) {
				entries = append(entries, Entry{Name: child, Folder: nested})
				if i < len(listed.versions) && !nested {
					entries[len(entries)-1].version = listed.versions[i]
				}
			}
			exists, bytes = exists || inside, bytes+len(key)
		}
		switch token = listed.next; {
		case token == "" && exists:
			return sortEntries(entries), nil
		case token == "":
			return nil, notFound(name)
		case bytes > limits.MetadataBytes:
			return nil, tooLarge("the listing of "+name, limits.MetadataBytes)
		}
		bytes += len(token) + pageOverhead // so that endless empty pages end too
	}
	return nil, fault.New(fault.ErrIO, "cannot list %s: the server's pages go round in a circle", name)
}

func (s *site) listPage(ctx context.Context, lister bucket, name, prefix, token string) (listed page, err error) {
	build := func() (*http.Request, error) { return lister.listing(ctx, prefix, token) }
	err = s.exchange(ctx, name, build, func(response *http.Response) error {
		body, err := readBody(name, response, nil, limits.MetadataBytes)
		if err != nil {
			return err
		}
		if listed, err = lister.parseListing(body); err != nil {
			return &failure{cause: "the server's listing is not valid: " + err.Error()}
		}
		return nil
	})
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return listed, err
	case refused.mayHideAbsence() && s.forbiddenIsAbsent:
		return page{}, fault.New(fault.ErrUnsupported, "cannot list %s: the bucket forbids listing", name)
	}
	return page{}, refused.explain("list "+name, s.service.advice())
}
