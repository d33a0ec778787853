package source

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
)

const (
	maxAttempts   = 7
	maxStalls     = 3
	maxRetryAfter = time.Minute
	// In units of the first pause, which is a tenth of a second: the longest pause, and how long throttling is borne.
	longestPause, patience = 64, 1200
)

// failure is why one attempt failed, in words that are safe to show.
type failure struct {
	cause     string
	final     bool // trying again would not help
	stalled   bool
	throttled bool          // the server asks for fewer requests
	wait      time.Duration // at least, before the next attempt
}

func (f *failure) Error() string { return f.cause }

// broken describes an error from the network. It keeps only the text, and of
// that no URL, because the errors of net/http quote query strings.
func broken(err error) *failure {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	dns, _ := errors.AsType[*net.DNSError](err)
	return &failure{
		cause:   cause,
		stalled: errors.Is(err, errStalled),
		final: dns != nil && dns.IsNotFound || errors.As(err, new(*tls.CertificateVerificationError)) ||
			errors.Is(err, errRedirectLoop) || errors.Is(err, http.ErrSchemeMismatch),
	}
}

// retry runs attempt until it succeeds, returns an error that is not a
// failure, or has failed too often. Throttling counts by how long it lasts.
func (c *client) retry(ctx context.Context, name string, attempt func() error) error {
	var throttledSince time.Time
	for attempts, faults, stalls := 1, 0, 0; ; attempts++ {
		err := attempt()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		failed, ok := errors.AsType[*failure](err)
		if !ok {
			return err
		}
		if failed.stalled {
			stalls++
		}
		if !failed.throttled {
			faults++
		} else if throttledSince.IsZero() {
			throttledSince = time.Now()
		}
		outlasted := failed.throttled && attempts >= maxAttempts && time.Since(throttledSince) > patience*c.backoff
		switch {
		case failed.final:
			return fault.New(fault.ErrIO, "cannot read %s: %s", name, failed.cause)
		case failed.wait > maxRetryAfter:
			return fault.New(fault.ErrIO, "cannot read %s: %s, and asks to wait %v", name, failed.cause, failed.wait)
		case faults == maxAttempts || stalls == maxStalls || outlasted:
			return fault.New(fault.ErrIO, "cannot read %s after %d attempts: %s", name, attempts, failed.cause)
		}
		half := c.backoff * min(time.Duration(1)<<min(attempts-1, maxAttempts), longestPause) / 2
		select {
		case <-time.After(failed.wait + half + rand.N(half+1)):
			meter.TrafficOf(ctx).Retries.Add(1)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// passing reports whether a status is one that a server may stop giving.
func passing(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests ||
		status >= 500 && status != http.StatusNotImplemented && status != http.StatusHTTPVersionNotSupported
}

// retryAfter reads a Retry-After header, which is in seconds or a date.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}
