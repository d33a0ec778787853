package source

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// refusal is a reply that is not a success. It leaves out the server's own
// message, which can echo keys and signatures.
type refusal struct {
	status int
	code   string // from the error document of S3, Google Cloud Storage or Azure
	region string // where S3 says that the bucket is
	header http.Header

	lapsed   bool     // a signature or a token is out of date
	cutShort bool     // the error document did not all come, so its code is not known
	moved    *url.URL // where redirects led, if there were any
	stayed   bool     // on the host that was asked
	strayed  bool     // that is not the key that was asked for
	isPage   bool     // it has words but no code, as no object store's has
	// intercepted is set if a bucket was asked, and what came is the page of something in front of it.
	intercepted bool
}

func readRefusal(response *http.Response) *refusal {
	var document struct{ Code, Region string }
	body, err := io.ReadAll(io.LimitReader(response.Body, drainBytes))
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // codes are ASCII
	_ = decoder.Decode(&document)                                                                  // web servers send other things
	code := plainWord(cmp.Or(document.Code, response.Header.Get("X-Amz-Error-Code"), response.Header.Get("X-Ms-Error-Code")))
	words := strings.TrimSpace(string(body))
	first := response.Request
	for first.Response != nil {
		first = first.Response.Request
	}
	return &refusal{
		status: response.StatusCode,
		code:   code,
		region: plainWord(cmp.Or(response.Header.Get(regionHeader), document.Region)),
		header: response.Header,

		lapsed: hasLapsed(response, body), cutShort: err != nil, moved: movedTo(response), stayed: first.URL.Host == response.Request.URL.Host,
		isPage: err == nil && code == "" && words != "" && !strings.EqualFold(words, http.StatusText(response.StatusCode)),
	}
}

// hasLapsed tells an expired signature, which S3 and CloudFront also report as AccessDenied.
func hasLapsed(response *http.Response, body []byte) bool {
	words := strings.ToLower(string(body))
	if strings.Contains(words, "expired") || strings.Contains(words, "not yet valid") || strings.Contains(words, "not valid yet") {
		return true
	}
	expires, err := strconv.ParseInt(response.Request.URL.Query().Get("Expires"), 10, 64)
	return err == nil && expires <= cmp.Or(secondsIn(response, "Date"), time.Now().Unix())
}

// movedTo returns where redirects have led, or nil.
func movedTo(response *http.Response) *url.URL {
	if response.Request.Response == nil {
		return nil
	}
	return response.Request.URL
}

// plainWord returns text if it is fit for a message or a host name, or else "".
func plainWord(text string) string {
	odd := func(r rune) bool {
		return r > unicode.MaxASCII || r != '-' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}
	if len(text) > 63 || strings.ContainsFunc(text, odd) {
		return ""
	}
	return text
}

func (r *refusal) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status)))
	if r.code != "" {
		text += " (" + r.code + ")"
	}
	return text
}

// orRetry turns a refusal that may pass into a failure, which is retried.
func (r *refusal) orRetry() error {
	if passing(r.status) || r.code == "RequestTimeout" || r.cutShort && (r.isAbsence() || r.mayHideAbsence()) {
		return &failure{cause: r.Error(), wait: retryAfter(r.header.Get("Retry-After")), throttled: r.throttles()}
	}
	return r
}

func (r *refusal) throttles() bool {
	return r.status == http.StatusTooManyRequests || r.code == "SlowDown" || r.code == "ServerBusy" ||
		r.status == http.StatusServiceUnavailable && r.header.Get("Retry-After") != ""
}

// mayHideAbsence reports whether this is how a bucket that forbids listing
// answers for a missing key. Bad credentials have codes of their own.
func (r *refusal) mayHideAbsence() bool {
	return r.status == http.StatusForbidden && (r.code == "" || r.code == "AccessDenied") && !r.lapsed && !r.strayed && !r.intercepted
}

// isAbsence reports whether this is an answer about the key, rather than a bucket, an access point or a login page.
func (r *refusal) isAbsence() bool {
	switch r.code {
	case "", "NoSuchKey", "BlobNotFound", "PathNotFound", "NotFound":
		return r.status == http.StatusNotFound && !r.strayed && !r.intercepted
	}
	return false
}

// explain makes the error that users see, with advice on credentials where they are the trouble.
func (r *refusal) explain(action, advice string) error {
	switch {
	case r.strayed && (r.status == http.StatusNotFound || r.status == http.StatusUnauthorized || r.status == http.StatusForbidden):
		return fault.New(fault.ErrPermission, "cannot %s: it redirects to %s, where %s; %s", action, Redact(r.moved.String()), r.Error(), advice)
	case r.intercepted && r.status == http.StatusNotFound:
		return fault.New(fault.ErrIO, "cannot %s: %s, but not as a bucket does, so a proxy or a gateway may be at fault", action, r.Error())
	case r.status == http.StatusForbidden && r.lapsed:
		return fault.New(fault.ErrPermission, "cannot %s: %s, as the signature or token has expired; %s", action, r.Error(), advice)
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.code == "ExpiredToken", r.code == "InvalidToken":
		return fault.New(fault.ErrPermission, "cannot %s: %s; %s", action, r.Error(), advice)
	case r.code == "NoSuchBucket", r.code == "ContainerNotFound", r.isAbsence():
		return fault.New(fault.ErrIO, "cannot %s: the bucket does not exist; %s", action, r.Error())
	case r.status == http.StatusMovedPermanently:
		return fault.New(fault.ErrIO, "cannot %s: %s; check the options `region` and `endpoint`", action, r.Error())
	}
	return fault.New(fault.ErrIO, "cannot %s: %s", action, r.Error())
}
