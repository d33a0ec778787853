package source

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// credential is an AWS key, or only a token for Google.
type credential struct {
	id, secret, token string
	expires           time.Time // zero for never
}

// access is how requests to a bucket are authorised.
type access struct {
	credential func(context.Context) (credential, error) // nil for anonymous requests
	note       string                                    // for when a request is denied
}

func (a access) advice() string { return a.note }

const publicHint = "for a public bucket, set the option `anonymous=true`"

func anonymousAccess(options Options) access {
	if options.foreign {
		return access{note: "a source's credentials go only to its own bucket, unless the option `sign_references=true` is set"}
	}
	return access{note: "the option `anonymous` is set, so no credentials were sent"}
}

// unusableAccess goes on without credentials, which is enough for public buckets.
func unusableAccess(why string) access {
	return access{note: "no credentials were sent, because " + why}
}

func missingAccess(fix string) access {
	return access{note: "no credentials were found: " + fix + ", or on a cloud machine the option `instance_metadata=true`"}
}

func grantedAccess(origin string, get func(context.Context) (credential, error)) access {
	return access{get, "the credentials came from " + origin + " (" + publicHint + ")"}
}

// renewing caches a short-lived credential for all the stores that get it from one place.
func (c *client) renewing(place string, fetch func(context.Context) (credential, error)) func(context.Context) (credential, error) {
	const margin = time.Minute
	cached, _ := c.credentials.LoadOrStore(place, new(lazy[credential]))
	stale := func(held credential) bool { return !held.expires.IsZero() && time.Until(held.expires) < margin }
	return func(ctx context.Context) (credential, error) {
		return cached.(*lazy[credential]).renew(ctx, stale, func() (credential, error) {
			ctx, cancel := context.WithTimeoutCause(ctx, c.stall, errStalled)
			defer cancel()
			return fetch(ctx)
		})
	}
}

// askMetadata makes one request to a cloud machine's metadata service.
func (c *client) askMetadata(ctx context.Context, method, address, header, value string) ([]byte, error) {
	const prefix = "the metadata service (option `instance_metadata=true`) gave no credentials: "
	request, err := newRequest(ctx, method, address)
	if err != nil {
		return nil, err
	}
	request.Header.Set(header, value)
	response, err := c.direct.RoundTrip(request)
	if err != nil {
		return nil, &failure{cause: prefix + broken(err).cause, final: true}
	}
	defer discard(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, &failure{cause: prefix + readRefusal(response).Error(), final: !passing(response.StatusCode)}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, drainBytes))
	if err != nil {
		return nil, &failure{cause: prefix + broken(err).cause}
	}
	return body, nil
}

func badMetadata() error {
	return &failure{cause: "the metadata service's reply has no credentials in it", final: true}
}

// inHome returns a path in the user's home folder, or "" if there is none.
func inHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, path)
}
