package source

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// References follows the references of one source, which are untrusted. It reaches what is
// under the folder that holds the source, and under Options.AllowReferences, and nothing else.
type References struct {
	resolver *Resolver
	options  Options
	source   Store
	place    *place // nil if there is no watch

	// The folder that holds the source is one of these, or none if the source is in an archive.
	folder   string // on disk, absolute
	site     *site
	address  string // on that site, with a final slash
	inFS     *subStore
	prefixes []string // that are allowed: URLs, and paths both as written and with links resolved

	sites sync.Map // of *site, by scheme and host
}

// References returns the way to follow the references in a store, or in the file that is its root.
func (r *Resolver) References(store Store, options Options) *References {
	refs := &References{resolver: r, options: options, source: store}
	if p, ok := store.(*place); ok {
		refs.place, store = p, p.Store
	}
	switch s := store.(type) {
	case *localStore:
		refs.folder = filepath.Dir(filepath.Clean(s.anchor + s.dir))
		refs.allowPath(refs.folder)
	case *remoteStore:
		origin, rest := splitOrigin(canonicalURL(strings.TrimRight(s.Name(), "/")))
		refs.site, refs.address = s.site, origin+rest[:strings.LastIndexByte(rest, '/')+1]
		refs.address = strings.TrimSuffix(refs.address, "/") + "/"
		refs.prefixes = append(refs.prefixes, refs.address)
	case *subStore:
		refs.inFS = &subStore{s.Store, cleanKey(path.Dir(s.folder))}
	}
	for _, prefix := range options.AllowReferences {
		switch scheme, rest := splitScheme(prefix); {
		case scheme == "file":
			refs.allowPath(fileURLPath(rest))
		case scheme != "":
			refs.prefixes = append(refs.prefixes, canonicalURL(prefix))
		case strings.HasPrefix(prefix, "~/"):
			refs.allowPath(inHome(prefix[2:]))
		default:
			refs.allowPath(anchorOf(prefix, options.Dir) + prefix)
		}
	}
	return refs
}

// AllowsRemote reports whether references may lead to a server.
func (o Options) AllowsRemote() bool { return slices.ContainsFunc(o.AllowReferences, isRemoteURL) }

func isRemoteURL(location string) bool {
	scheme, _ := splitScheme(location)
	return scheme != "" && scheme != "file"
}

func (r *References) allowPath(folder string) {
	r.prefixes = append(r.prefixes, filepath.ToSlash(filepath.Clean(folder)))
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		r.prefixes = append(r.prefixes, filepath.ToSlash(real))
	}
}

// permit refuses a canonical URL, or a path with no links in it, unless a prefix has it as a whole name or in a folder.
func (r *References) permit(how, target string) error {
	for _, prefix := range r.prefixes {
		rest, under := strings.CutPrefix(target, prefix)
		if under && isRemoteURL(prefix) == isRemoteURL(target) && (rest == "" || rest[0] == '/' || strings.HasSuffix(prefix, "/")) {
			return nil
		}
	}
	origin, rest := splitOrigin(target)
	return fault.New(fault.ErrPermission, "%s %s %s, which is outside its folder; if you trust it, set the option `allow_references=%s`",
		r.source.Name(), how, target, origin+rest[:strings.LastIndexByte(rest, '/')+1])
}

// permitURL is permit for a URL that a server might read otherwise than it seems.
func (r *References) permitURL(how, location string) error {
	target := canonicalURL(location)
	_, key := splitOrigin(target)
	if unescaped, err := url.PathUnescape(key); err == nil {
		key = unescaped
	}
	if !contained(strings.TrimLeft(key, "/")) {
		return fault.New(fault.ErrPermission, "%s %s %s, which is refused for the \"..\" in it", r.source.Name(), how, target)
	}
	return r.permit(how, target)
}

const refersTo = "refers to"

func (r *References) permitRedirect(location string) error {
	return r.permitURL("refers to a file that redirects to", location)
}

// canonicalURL returns a URL as it is compared: without secrets, and with one spelling of its scheme, host and escapes.
func canonicalURL(location string) string {
	if parsed, err := url.Parse(location); err == nil && parsed.Host != "" && isWeb(parsed.Scheme) {
		return parsed.Scheme + "://" + strings.ToLower(parsed.Host) + parsed.EscapedPath()
	}
	scheme, rest := splitScheme(Redact(location))
	return canonicalScheme(scheme) + "://" + rest
}

func canonicalScheme(scheme string) string {
	if scheme == "gcs" {
		return "gs"
	}
	return scheme
}

// splitOrigin cuts a URL before the slash that follows its host. A path has no origin.
func splitOrigin(location string) (origin, rest string) {
	scheme, rest := splitScheme(location)
	if scheme == "" {
		return "", location
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host, rest[len(host):]
}

// open returns the file at a location, if that is allowed.
func (r *References) open(location string) (File, error) {
	scheme, rest := splitScheme(location)
	switch {
	case scheme == "file":
		return r.openPath(fileURLPath(rest))
	case scheme != "":
		return r.openURL(location)
	case filepath.IsAbs(location) || strings.HasPrefix(location, "/") || r.folder != "":
		return r.openPath(location)
	case r.inFS != nil:
		return r.inFS.File(location), nil
	case strings.HasPrefix(r.address, "http"):
		return r.openURL(r.address + escapePath(location))
	case r.site != nil:
		return r.openURL(r.address + location)
	}
	return nil, fault.New(fault.ErrUnsupported, "%s is in an archive, so its relative reference to %s cannot be followed", r.source.Name(), location)
}

func (r *References) openPath(name string) (File, error) {
	if !filepath.IsAbs(name) {
		name = r.folder + string(filepath.Separator) + name
	}
	real, failure := filepath.EvalSymlinks(name)
	if failure != nil {
		real = filepath.Clean(name)
	}
	if err := r.permit(refersTo, filepath.ToSlash(real)); err != nil {
		return nil, err
	}
	if isAbsence(failure) {
		return nil, missingTarget(r.source, name)
	} else if failure != nil {
		return nil, localError(name, failure)
	}
	return (&localStore{"", real, r.resolver.pool}).File(""), nil
}

func (r *References) openURL(location string) (File, error) {
	origin, key := splitOrigin(canonicalURL(location))
	scheme, _ := splitScheme(origin)
	if !isWeb(scheme) && !isBucket(scheme) {
		return nil, fmt.Errorf("%s refers to %s: %w", r.source.Name(), Redact(location), unknownScheme(scheme))
	}
	if err := r.permitURL(refersTo, location); err != nil {
		return nil, err
	}
	if isWeb(scheme) {
		return r.openWeb(location, origin)
	}
	shared, found := r.sites.Load(origin)
	if !found {
		made, err := r.bucketSite(origin)
		if err != nil {
			return nil, err
		}
		made.permit = r.permitRedirect
		shared, _ = r.sites.LoadOrStore(origin, made)
	}
	return (&remoteStore{site: shared.(*site)}).File(strings.TrimPrefix(key, "/")), nil
}

// bucketSite connects to a bucket with the source's options. If the source has a bucket of its own, its credentials stay there.
func (r *References) bucketSite(origin string) (*site, error) {
	options := r.options
	options.ForbiddenIsAbsent = false
	home, _ := splitOrigin(r.address)
	scheme, name := splitScheme(origin)
	if homeScheme, _ := splitScheme(home); home != "" && home != origin && !strings.HasPrefix(home, "http") {
		if homeScheme != scheme {
			options.Endpoint = ""
		}
		if !options.SignReferences && !options.Anonymous {
			options.Anonymous, options.foreign = true, true
		}
	}
	return newBucketSite(r.resolver.client, scheme, name, options)
}

// openWeb gives the source's password and tokens to its own host alone.
func (r *References) openWeb(location, origin string) (File, error) {
	options := Options{Anonymous: r.options.Anonymous}
	var own *webServer
	if home, _ := splitOrigin(r.address); home == origin {
		own, options.Token = r.site.service.(*webServer), r.options.Token
	}
	made, err := newWebSite(r.resolver.client, location, options)
	if err != nil {
		return nil, err
	}
	server := made.service.(*webServer)
	if server.foreign = own == nil; own != nil && server.user == nil && server.query == "" {
		server.user, server.query = own.user, own.query
	}
	made.permit = r.permitRedirect
	return (&remoteStore{site: made}).File(""), nil
}
