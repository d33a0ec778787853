package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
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
	fallback   *fallback                                 // nil if a failure to sign in is an error
}

// fallback lets a public bucket be read by a user whose sign-in has lapsed.
type fallback struct {
	signedIn atomic.Bool
	failure  atomic.Pointer[error]
}

func (a access) advice() string {
	if a.fallback != nil && a.fallback.failure.Load() != nil {
		return "no credentials were sent: " + (*a.fallback.failure.Load()).Error()
	}
	return a.note
}

// orAnonymous goes on without credentials if the first sign-in is refused, unless a denial would then read as absence.
func (a access) orAnonymous(options Options) access {
	if !options.ForbiddenIsAbsent {
		a.fallback = new(fallback)
	}
	return a
}

// signIn returns the credential for a request, which is zero if that is anonymous.
func (a access) signIn(ctx context.Context) (credential, error) {
	if a.credential == nil || a.fallback != nil && a.fallback.failure.Load() != nil {
		return credential{}, nil
	}
	got, err := a.credential(ctx)
	switch {
	case a.fallback == nil:
	case err == nil:
		a.fallback.signedIn.Store(true)
	case errors.Is(err, fault.ErrPermission) && ctx.Err() == nil && !a.fallback.signedIn.Load():
		a.fallback.failure.Store(&err)
		return credential{}, nil
	}
	return got, err
}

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
	return access{credential: get, note: "the credentials came from " + origin + " (" + publicHint + ")"}
}

// renewing caches a short-lived credential for all the stores that get it from one place.
func (c *client) renewing(place string, patience time.Duration, fetch func(context.Context) (credential, error)) func(context.Context) (credential, error) {
	const margin = time.Minute
	cached, _ := c.credentials.LoadOrStore(place, new(lazy[credential]))
	stale := func(held credential) bool { return !held.expires.IsZero() && time.Until(held.expires) < margin }
	return func(ctx context.Context) (credential, error) {
		return cached.(*lazy[credential]).renew(ctx, stale, func() (credential, error) {
			ctx, cancel := context.WithTimeoutCause(ctx, patience, errStalled)
			defer cancel()
			return fetch(ctx)
		})
	}
}

var errMetadataOff = errors.New("it needs the metadata service, which is off without the option `instance_metadata=true`")

// inHome returns a path in the user's home folder, or "" if there is none.
func inHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, path)
}
