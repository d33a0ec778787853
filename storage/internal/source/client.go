package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
)

const (
	defaultBackoff = 100 * time.Millisecond
	defaultStall   = 20 * time.Second
	maxConnections = 128 // with defaultOpenFiles, this fits a limit of 256 descriptors
	maxRedirects   = 10
	drainBytes     = 32 << 10 // an unwanted body up to this size is cheaper than a new connection
)

var (
	errStalled      = errors.New("the server stopped responding (timeout)")
	errRedirectLoop = errors.New("the server redirects too many times")
)

// client is what the remote stores of a Resolver share.
type client struct {
	backoff, stall time.Duration
	transport      *http.Transport
	inFlight       chan struct{}
	copies         *wholeCache
	throttles      sync.Map // of *throttle, by host or bucket
	jars           sync.Map // of *cookiejar.Jar, by host and port
	bundled        sync.Map // of *http.Transport, for AWS setups with certificates of their own
	regions        sync.Map // of S3 buckets, as discovered
	credentials    sync.Map // of *lazy[credential], by where they come from
}

func newClient(config Config) *client {
	// HTTP/1.1 only: many connections move bulk data faster than HTTP/2 does on one.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	stall := cmp.Or(config.Stall, defaultStall)
	return &client{
		backoff: cmp.Or(config.Backoff, defaultBackoff),
		stall:   stall,
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			Protocols:           &protocols,
			DisableCompression:  true,
			MaxIdleConns:        maxConnections,
			MaxIdleConnsPerHost: maxConnections,
			MaxConnsPerHost:     maxConnections,
			IdleConnTimeout:     time.Minute,
			TLSHandshakeTimeout: stall,
		},
		copies:   newWholeCache(config.TempDir),
		inFlight: make(chan struct{}, maxConnections),
	}
}

func (c *client) close() {
	c.transport.CloseIdleConnections()
	for _, transport := range c.bundled.Range {
		transport.(*http.Transport).CloseIdleConnections()
	}
	c.copies.close()
}

// send makes one request and hands the reply to handle, under a watchdog that
// ends it when the server goes quiet. The request is built only once it may be
// sent, so that its signature is fresh.
func (s *site) send(ctx context.Context, build func() (*http.Request, error), handle func(*http.Response) error) error {
	c := s.client
	select {
	case c.inFlight <- struct{}{}:
		defer func() { <-c.inFlight }()
	case <-ctx.Done():
		return ctx.Err()
	}
	request, err := build()
	if err != nil {
		return err
	}
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.stall, func() { cancel(errStalled) })
	defer watchdog.Stop()

	traffic := meter.TrafficOf(ctx)
	traffic.Requests.Add(1)
	response, err := (&http.Client{Transport: cmp.Or(s.transport, http.RoundTripper(c.transport)), CheckRedirect: s.checkRedirect}).Do(request.WithContext(watched)) //nolint:bodyclose // discard closes it
	if errors.Is(err, fault.ErrPermission) {
		return errors.Unwrap(err) // without the URL, which may hold a secret
	}
	if err != nil {
		return broken(cmp.Or(context.Cause(watched), err))
	}
	body := response.Body
	defer discard(body)
	response.Body = io.NopCloser(readerFunc(func(p []byte) (int, error) {
		watchdog.Reset(c.stall)
		n, err := body.Read(p)
		traffic.Bytes.Add(int64(n))
		if err != nil && !errors.Is(err, io.EOF) {
			err = cmp.Or(context.Cause(watched), err)
		}
		return n, err
	}))
	err = handle(response)
	if err == nil && response.ContentLength <= drainBytes {
		watchdog.Reset(min(c.stall, time.Second))
		_, _ = io.CopyN(io.Discard, body, drainBytes) // a failure only costs the connection
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// checkRedirect is stricter than net/http, which shares credentials with
// subdomains and other ports, and puts a signed query string in the Referer.
func (s *site) checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects {
		return errRedirectLoop
	}
	if first.Header.Get(payloadHashHeader) != "" && next.Response.Header.Get(regionHeader) != "" {
		return http.ErrUseLastResponse // an S3 request has to be signed again for its region
	}
	if s.permit != nil {
		if err := s.permit(next.URL.String()); err != nil {
			return err
		}
	}
	next.Header.Del("Referer")
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		next.Header.Del("Authorization")
		next.Header.Del("X-Amz-Security-Token")
	}
	return nil
}
