package source

import (
	"cmp"
	"context"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Config tunes a Resolver. The zero value suits most uses.
type Config struct {
	// OpenFiles is how many descriptors stay open between reads.
	OpenFiles int
	// Backoff is the pause before the first retry of a request. It doubles for each further one.
	Backoff time.Duration
	// Stall is how long a server may send nothing before the request times out.
	Stall time.Duration
	// TempDir is where to keep copies of files that can only be read whole.
	TempDir string
}

// Options say how to reach one location.
type Options struct {
	// FS, if set, is where the location is looked up, and nowhere else.
	FS fs.FS
	// Dir is the WorkingFolder that a relative path starts from, if not the present one.
	Dir string
	// Anonymous sends no credentials, even if there are some.
	Anonymous bool
	// Endpoint is the URL of a server that stands in for S3 or Google Cloud Storage.
	Endpoint string
	// Region is an S3 bucket's region. Without it, the region is discovered.
	Region string
	// Profile names a section of the AWS credentials and config files.
	Profile string
	// ForbiddenIsAbsent reads a 403 as a missing key, for buckets that forbid listing.
	ForbiddenIsAbsent bool
	// InstanceMetadata allows asking a cloud machine's metadata service for credentials.
	InstanceMetadata bool
	// RequesterPays accepts the charges of a bucket. On Google Cloud they go to BillingProject.
	RequesterPays  bool
	BillingProject string
	// VirtualHosted puts an S3 bucket's name in the Endpoint's host, and not in the path.
	VirtualHosted bool
	// Account is the storage account of an Azure container.
	Account string
	// Token is a bearer token for a web server.
	Token string
	// AllowReferences are the folders and URLs, besides the source's own folder, that its references may lead into.
	AllowReferences []string
	// SignReferences sends the credentials of a source in a bucket to the other buckets that it refers to.
	SignReferences bool

	foreign bool // it is Anonymous because the credentials are another bucket's
}

// Kind is what a location is known to be.
type Kind uint8

// The kinds of location.
const (
	KindUnknown Kind = iota // remote, and only a request would tell
	KindFolder
	KindFile
)

// Location is a place that holds a store or a file. Both views are always set.
type Location struct {
	Name  string // for display, with no credentials in it
	Kind  Kind
	Store Store
	File  File
	// Fields are what each {name} in the pattern stood for.
	Fields []Field

	key     string // that a glob matched, below the folder in which it began
	copies  *wholeCache
	version string // as in Entry
}

// Resolver turns paths, globs and URLs into locations. It owns what they
// share: descriptors, connections and credentials.
type Resolver struct {
	pool   *pool
	client *client
}

// NewResolver returns a Resolver. It does no I/O.
func NewResolver(config Config) *Resolver {
	return &Resolver{
		pool:   &pool{capacity: cmp.Or(config.OpenFiles, defaultOpenFiles)},
		client: newClient(config),
	}
}

// Close gives up all descriptors and connections.
func (r *Resolver) Close() {
	r.pool.drain()
	r.client.close()
}

// Resolve returns the one location that a path or URL names, or those that a
// glob matches, sorted by name. No match is a fault.ErrNotFound.
func (r *Resolver) Resolve(ctx context.Context, location string, options Options) ([]Location, error) {
	locations, err := r.resolvePattern(ctx, location, options)
	for i := range locations {
		locations[i].copies = r.client.copies
	}
	return locations, err
}

func (r *Resolver) resolve(ctx context.Context, location string, options Options) ([]Location, error) {
	if options.FS != nil {
		return r.resolveFS(ctx, location, options.FS)
	}
	switch scheme, rest := splitScheme(location); {
	case scheme == "":
		return r.resolvePath(ctx, location, options.Dir)
	case scheme == "file":
		return r.resolvePath(ctx, fileURLPath(rest), options.Dir)
	case isWeb(scheme):
		return resolveWeb(r.client, location, options)
	case isBucket(scheme):
		return resolveBucket(ctx, r.client, location, options)
	default:
		return nil, unknownScheme(scheme)
	}
}

func isWeb(scheme string) bool { return scheme == "http" || scheme == "https" }

func isBucket(scheme string) bool {
	return slices.Contains([]string{"s3", "gs", "az"}, canonicalScheme(scheme))
}

// splitScheme returns a URL's scheme in lower case and what follows "://", or "" and a path.
func splitScheme(location string) (scheme, rest string) {
	scheme, rest, found := strings.Cut(location, "://")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\ `) {
		return "", location
	}
	return strings.ToLower(scheme), rest
}

// fileURLPath returns the path in what follows "file://".
func fileURLPath(rest string) string {
	if strings.HasPrefix(rest, "localhost/") {
		rest = rest[len("localhost"):]
	}
	if unescaped, err := url.PathUnescape(rest); err == nil {
		rest = unescaped
	}
	if drive := strings.TrimPrefix(rest, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return rest
}

func (r *Resolver) resolvePath(ctx context.Context, path, dir string) ([]Location, error) {
	if path == "" {
		return nil, fault.New(fault.ErrNotFound, "the path is empty")
	}
	path = filepath.ToSlash(path)
	if path == "~" || strings.HasPrefix(path, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fault.New(fault.ErrNotFound, "cannot expand %s: %w", path, err)
		}
		path = filepath.ToSlash(home) + path[1:]
	}
	anchor := anchorOf(path, dir)
	stat := func(path string) (fs.FileInfo, error) {
		info, err := os.Stat(anchor + path)
		if isAbsence(err) {
			err = explainAbsence(anchor+path, err)
		}
		return info, err
	}
	return resolveIn(ctx, path, stat, func(path string) Store { return &localStore{anchor, path, r.pool} })
}

func (r *Resolver) resolveFS(ctx context.Context, path string, fsys fs.FS) ([]Location, error) {
	root := &fsStore{fsys: fsys, pool: r.pool}
	if !contained(path) {
		return nil, fault.New(fault.ErrPermission, "the name %q leads outside its file system", path)
	}
	if scheme, _ := splitScheme(path); scheme != "" {
		return nil, fault.New(fault.ErrNotFound, "%s is a URL, not a name in the file system given", Redact(path))
	}
	stat := func(path string) (fs.FileInfo, error) { return fs.Stat(fsys, fsPath(path)) }
	return resolveIn(ctx, cmp.Or(path, "."), stat, func(path string) Store { return Sub(root, path) })
}

// resolveIn resolves a path or a glob in a tree where stat is cheap.
func resolveIn(ctx context.Context, path string, stat func(string) (fs.FileInfo, error), storeAt func(string) Store) ([]Location, error) {
	info, err := stat(path)
	if err == nil {
		name := cmp.Or(strings.TrimRight(path, "/"), path)
		return []Location{locate(name, storeAt(name), kindOf(info.IsDir()))}, nil
	}
	folder, pattern := splitGlob(path)
	if pattern == "" {
		return nil, localError(path, err)
	}
	matches, err := glob(ctx, storeAt(folder), pattern)
	if err != nil {
		return nil, err
	}
	return locateAll(path, matches, func(key string) Store { return storeAt(folder + key) })
}

func locateAll(pattern string, matches []Entry, storeAt func(key string) Store) ([]Location, error) {
	if len(matches) == 0 {
		return nil, fault.New(fault.ErrNotFound, "nothing matches %s", pattern)
	}
	locations := make([]Location, len(matches))
	for i, match := range matches {
		store := storeAt(match.Name)
		locations[i] = locate(store.Name(), store, kindOf(match.Folder))
		locations[i].key, locations[i].version = match.Name, match.version
	}
	return locations, nil
}

func locate(name string, store Store, kind Kind) Location {
	return Location{Name: name, Kind: kind, Store: store, File: store.File("")}
}

func kindOf(folder bool) Kind {
	if folder {
		return KindFolder
	}
	return KindFile
}
