package source

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// webServer is a plain URL and what is below it. Its query string, such as an
// Azure SAS token, and its user and password go with every request.
type webServer struct {
	base  string // up to the query string, without the user
	query string // with its question mark
	user  *url.Userinfo
	// foreign is set if a reference led here from elsewhere, so that the option token does not apply.
	foreign bool
}

func resolveWeb(c *client, location string, options Options) ([]Location, error) {
	web, err := newWebSite(c, location, options)
	if err != nil {
		return nil, err
	}
	if strings.Contains(Redact(location), "*") {
		return nil, fault.New(fault.ErrUnsupported, "cannot expand %s: a web server cannot list its files", Redact(location))
	}
	store := &remoteStore{site: web}
	return []Location{locateRemote(store, strings.HasSuffix(store.Name(), "/"))}, nil
}

func newWebSite(c *client, location string, options Options) (*site, error) {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Host == "" {
		return nil, invalidURL(location)
	}
	server := &webServer{base: parsed.Scheme + "://" + parsed.Host + parsed.EscapedPath()}
	if parsed.RawQuery != "" {
		server.query = "?" + strings.ReplaceAll(parsed.RawQuery, " ", "%20")
	}
	web := &site{client: c, service: server, forbiddenIsAbsent: options.ForbiddenIsAbsent}
	if !options.Anonymous {
		server.user, web.transport = parsed.User, newLogin(c, parsed, options.Token)
	}
	return web, nil
}

func locateRemote(store Store, knownFolder bool) Location {
	kind := KindUnknown
	if knownFolder {
		kind = KindFolder
	}
	return locate(strings.TrimRight(store.Name(), "/"), store, kind)
}

func (w *webServer) object(ctx context.Context, path string) (*http.Request, error) {
	request, err := newRequest(ctx, http.MethodGet, w.name(path)+w.query)
	if err == nil && w.user != nil {
		password, _ := w.user.Password()
		request.SetBasicAuth(w.user.Username(), password)
	}
	return request, err
}

func (w *webServer) name(path string) string { return joinKey(w.base, escapePath(path)) }
func (w *webServer) relocate(*refusal) bool  { return false }

func (w *webServer) advice() string {
	if w.user != nil || w.query != "" {
		return "check that the URL's password or token is right and has not expired"
	}
	if w.foreign {
		return "the server may need a login in ~/.netrc"
	}
	return "the URL may need a password or a token, or a login in ~/.netrc, or the option `token`"
}
