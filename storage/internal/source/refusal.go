package source

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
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
}

func readRefusal(response *http.Response) *refusal {
	var document struct{ Code, Region string }
	body, _ := io.ReadAll(io.LimitReader(response.Body, drainBytes)) // the status stands without it
	_ = xml.Unmarshal(body, &document)                               // web servers send other things
	return &refusal{
		status: response.StatusCode,
		code:   plainWord(cmp.Or(document.Code, response.Header.Get("X-Ms-Error-Code"))),
		region: plainWord(cmp.Or(response.Header.Get(regionHeader), document.Region)),
		header: response.Header,
	}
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
	if passing(r.status) || r.code == "RequestTimeout" {
		return &failure{cause: r.Error(), wait: retryAfter(r.header.Get("Retry-After"))}
	}
	return r
}

// mayHideAbsence reports whether this is how a bucket that forbids listing
// answers for a missing key. Bad credentials have codes of their own.
func (r *refusal) mayHideAbsence() bool {
	return r.status == http.StatusForbidden && (r.code == "" || r.code == "AccessDenied")
}

func (r *refusal) isAbsence() bool {
	return r.status == http.StatusNotFound && r.code != "NoSuchBucket" && r.code != "ContainerNotFound"
}

// explain makes the error that users see, with advice on credentials where they are the trouble.
func (r *refusal) explain(action, advice string) error {
	switch {
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.code == "ExpiredToken", r.code == "InvalidToken":
		return fault.New(fault.ErrPermission, "cannot %s: %s; %s", action, r.Error(), advice)
	case r.status == http.StatusNotFound:
		return fault.New(fault.ErrIO, "cannot %s: the bucket does not exist; %s", action, r.Error())
	case r.status == http.StatusMovedPermanently:
		return fault.New(fault.ErrIO, "cannot %s: %s; check the options `region` and `endpoint`", action, r.Error())
	}
	return fault.New(fault.ErrIO, "cannot %s: %s", action, r.Error())
}
