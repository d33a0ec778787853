package source

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	unknownSize = -1
	// blindReadBytes is the most memory taken for a read before the file's size is known.
	blindReadBytes = 16 << 20
)

// remoteKey identifies a file on a site.
type remoteKey struct {
	site *site
	path string
}

// remoteFile is a File on a server. It remembers the version and size of the
// first reply, so that it never mixes the bytes of two versions.
type remoteFile struct {
	remoteKey
	watched
	witnessed atomic.Bool
	recorded  Target // by the reference that led here

	mu      sync.Mutex
	seen    bool
	version string
	size    int64
}

func (f *remoteFile) ReadAt(ctx context.Context, dst []byte, offset int64) error {
	if offset < 0 || offset+int64(len(dst)) < 0 {
		return truncated(f.Name(), offset, len(dst))
	}
	n, err := f.readUpTo(ctx, dst, offset)
	if err == nil && n < len(dst) {
		return truncated(f.Name(), offset, len(dst))
	}
	return err
}

func (f *remoteFile) ReadAll(ctx context.Context, buf []byte, limit int64) (data []byte, err error) {
	err = f.get(ctx, "", func(response *http.Response) (err error) {
		if data, err = readBody(f.Name(), response, buf, limit); err != nil {
			return err
		}
		f.saw(response, data)
		return f.observe(versionOf(response), int64(len(data)))
	})
	if err != nil {
		return nil, f.explain(err)
	}
	return data, nil
}

func (f *remoteFile) ReadHead(ctx context.Context, n int64) ([]byte, int64, error) {
	if n <= 0 || n > blindReadBytes || f.knownSize() != unknownSize {
		return readEnd(ctx, f, head, n)
	}
	data := make([]byte, n)
	read, err := f.readUpTo(ctx, data, 0)
	if err != nil {
		return nil, 0, err
	}
	size, err := f.Size(ctx)
	return data[:read], size, err
}

func (f *remoteFile) ReadTail(ctx context.Context, n int64) ([]byte, int64, error) {
	if n > 0 && n <= blindReadBytes && f.knownSize() == unknownSize && !f.site.noSuffixRanges.Load() {
		data, err := f.readSuffix(ctx, n)
		if !errors.Is(err, errRangeUnusable) {
			return data, f.knownSize(), err
		}
		f.site.noSuffixRanges.Store(f.knownSize() != 0) // no range of an empty file is valid
	}
	return readEnd(ctx, f, tail, n)
}

// Size asks for the first byte rather than sending HEAD, which a signed URL does not allow.
func (f *remoteFile) Size(ctx context.Context) (int64, error) {
	var err error
	if f.knownSize() == unknownSize {
		_, err = f.readUpTo(ctx, make([]byte, 1), 0)
	}
	if err == nil && f.knownSize() == unknownSize {
		_, err = f.readByDownload(ctx, nil, 0)
	}
	return f.knownSize(), err
}

func (f *remoteFile) Release()     {}
func (f *remoteFile) Name() string { return f.site.service.name(f.path) }
func (f *remoteFile) Remote() bool { return true }

// get requests the file, or a range of it.
func (f *remoteFile) get(ctx context.Context, byteRange string, handle func(*http.Response) error) error {
	err := f.site.exchange(ctx, f.Name(), func() (*http.Request, error) {
		request, err := f.site.service.object(ctx, f.path)
		if err != nil {
			return nil, err
		}
		request.Header.Set("Accept-Encoding", "identity")
		if byteRange != "" {
			request.Header.Set("Range", "bytes="+byteRange)
		}
		return request, nil
	}, func(response *http.Response) error {
		if moved := movedTo(response); f.isElsewhere(moved) && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return fault.New(fault.ErrPermission, "cannot read %s: it redirects to the web page %s; %s", f.Name(), Redact(moved.String()), f.site.service.advice())
		}
		if err := f.checkRecord(response); err != nil {
			return err
		}
		err := handle(response)
		if err == nil || errors.Is(err, errRangeUnusable) && isWhole(response) {
			f.saw(response, nil)
		}
		return err
	})
	if refused, ok := errors.AsType[*refusal](err); ok {
		f.weigh(refused)
	}
	if errors.Is(f.explain(err), fault.ErrNotFound) {
		return cmp.Or(f.missed(ctx), err)
	}
	return err
}

// weigh marks a refusal that is not about this file. That of a chunk must be like the replies for the store's metadata.
func (f *remoteFile) weigh(refused *refusal) {
	newlyMoved := f.chunks && refused.moved != nil && refused.stayed && !f.site.redirects.Load() // as to a login on the same host
	refused.strayed = newlyMoved || f.isElsewhere(refused.moved)
	if _, isBucket := f.site.service.(bucket); isBucket && refused.isPage && f.chunks {
		refused.intercepted = !f.site.sendsPages.Load()
	} else if refused.isPage {
		f.site.sendsPages.Store(true)
	}
}

// isElsewhere reports whether a redirect has led to another file, such as a login page, and not to this one on a mirror.
func (f *remoteFile) isElsewhere(moved *url.URL) bool {
	if moved == nil {
		return false
	}
	key := f.path
	if key == "" {
		key, _ = url.PathUnescape(path.Base(f.Name())) // the name has been parsed as a URL
	}
	return !strings.HasSuffix(strings.TrimSuffix(moved.Path, "/"), "/"+key)
}

// explain turns a refusal into the error that users see. Other errors pass through.
func (f *remoteFile) explain(err error) error {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	advice := f.site.service.advice()
	switch {
	case f.seen && refused.isAbsence():
		return Changed(f.Name())
	case f.seen:
	case refused.isAbsence(), refused.mayHideAbsence() && f.site.forbiddenIsAbsent:
		return notFound(f.Name())
	case refused.mayHideAbsence():
		advice += ". A bucket that forbids listing also gives this answer for a key that is absent: " +
			"if so, set the option `forbidden_is_absent=true`"
	}
	return refused.explain("read "+f.Name(), advice)
}

// observe checks what a reply says about the file against the earlier replies.
func (f *remoteFile) observe(version string, size int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if version != "" && f.version != "" && version != f.version ||
		size != unknownSize && f.size != unknownSize && size != f.size {
		return Changed(f.Name())
	}
	f.seen, f.version, f.size = true, cmp.Or(f.version, version), max(f.size, size)
	return nil
}

func (f *remoteFile) knownSize() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

func versionOf(response *http.Response) string {
	return cmp.Or(bareETag(response.Header.Get("ETag")), response.Header.Get("Last-Modified"))
}
