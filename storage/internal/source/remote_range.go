package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// errRangeUnusable says that this way of asking for a range does not work on this server.
var errRangeUnusable = errors.New("range not usable")

// readUpTo fills dst from an offset, and stops short only at the end of the file.
func (f *remoteFile) readUpTo(ctx context.Context, dst []byte, offset int64) (int, error) {
	if n, err := f.readCopy(ctx, nil, dst, offset); !errors.Is(err, errNoCopy) {
		return n, err
	}
	// A server may send less than it was asked for, so ask until all is there.
	for done := 0; ; {
		wanted, size := int64(len(dst)-done), f.knownSize()
		if size != unknownSize {
			wanted = min(wanted, size-offset-int64(done))
		}
		if wanted <= 0 {
			return done, nil
		}
		n, err := f.readRange(ctx, dst[done:done+int(wanted)], offset+int64(done))
		switch {
		case err == nil:
			done += n
		case !errors.Is(err, errRangeUnusable):
			return 0, err
		case f.knownSize() != size: // the refusal told the size, and a shorter range may do
		case size == unknownSize && offset > 0: // the range may be past the end
			if _, err := f.Size(ctx); err != nil {
				return 0, err
			}
			return f.readUpTo(ctx, dst, offset)
		default:
			return f.readByDownload(ctx, dst, offset)
		}
	}
}

// readRange makes one request for a range, and returns how much of it came.
func (f *remoteFile) readRange(ctx context.Context, dst []byte, offset int64) (n int, err error) {
	last := offset + int64(len(dst)) - 1
	err = f.get(ctx, fmt.Sprintf("%d-%d", offset, last), func(response *http.Response) (err error) {
		if isWhole(response) {
			n, err = f.keepCopy(ctx, response, dst, offset)
			return err
		}
		part, err := f.partOf(response)
		if err != nil {
			return err
		}
		if part.first != offset {
			return &failure{cause: fmt.Sprintf("the server sent bytes from %d when asked for bytes from %d", part.first, offset)}
		}
		n = int(min(part.last, last) - offset + 1)
		return fillFrom(response.Body, dst[:n])
	})
	return n, f.explainRange(err, offset)
}

// readSuffix asks for the last n bytes of a file whose size is not known.
func (f *remoteFile) readSuffix(ctx context.Context, n int64) (data []byte, err error) {
	err = f.get(ctx, fmt.Sprintf("-%d", n), func(response *http.Response) error {
		if isWhole(response) {
			return f.ignoredSuffix(ctx, response, n)
		}
		part, err := f.partOf(response)
		if errors.As(err, new(*failure)) { // such as "bytes 0--1/0" for an empty file
			return errRangeUnusable
		}
		if err != nil {
			return err
		}
		if part.last != part.size-1 || part.first != max(0, part.size-n) {
			return errRangeUnusable
		}
		data = make([]byte, part.last-part.first+1)
		return fillFrom(response.Body, data)
	})
	return data, f.explainRange(err, 0)
}

// ignoredSuffix learns what it can from a whole file sent in place of its tail.
// A long one is not worth reading: Azure, for one, does honour ordinary ranges.
func (f *remoteFile) ignoredSuffix(ctx context.Context, response *http.Response, n int64) (err error) {
	if response.ContentLength <= max(n, drainBytes) || contentEncoding(response) != "" {
		_, err = f.keepCopy(ctx, response, nil, 0)
	} else {
		err = f.observe(versionOf(response), response.ContentLength)
	}
	if err != nil {
		return err
	}
	return errRangeUnusable
}

// explainRange is explain for a request with a range, which may itself be what was refused.
func (f *remoteFile) explainRange(err error, offset int64) error {
	refused, ok := errors.AsType[*refusal](err)
	if !ok {
		return err
	}
	switch refused.status {
	case http.StatusRequestedRangeNotSatisfiable:
		text, _ := strings.CutPrefix(refused.header.Get("Content-Range"), "bytes */")
		// Past the start, the size may be that of compressed bytes, and the reply does not say so.
		if size, err := strconv.ParseUint(text, 10, 63); err == nil && offset == 0 {
			if err := f.observe("", int64(size)); err != nil {
				return err
			}
		}
		return errRangeUnusable
	case http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		if refused.code == "" || strings.Contains(refused.code, "Range") || strings.Contains(refused.code, "Header") {
			return errRangeUnusable
		}
	}
	return f.explain(err)
}

// isWhole reports whether a reply has all of a file. The status is not enough:
// some servers, such as rclone, send a part with 200.
func isWhole(response *http.Response) bool {
	header := response.Header.Get("Content-Range")
	part, _ := parseContentRange(header)
	return response.StatusCode == http.StatusOK && (header == "" || part.first == 0 && part.last == part.size-1)
}

// partOf checks a partial reply, and returns which bytes it has.
func (f *remoteFile) partOf(response *http.Response) (contentRange, error) {
	part, ok := parseContentRange(response.Header.Get("Content-Range"))
	switch {
	case contentEncoding(response) != "": // the range is of the compressed bytes
		return part, errRangeUnusable
	case !ok, response.ContentLength >= 0 && response.ContentLength != part.last-part.first+1:
		return part, &failure{cause: "the server's Content-Range does not describe its reply"}
	}
	return part, f.observe(versionOf(response), part.size)
}

// readByDownload reads from a copy of the whole file.
func (f *remoteFile) readByDownload(ctx context.Context, dst []byte, offset int64) (n int, err error) {
	err = f.get(ctx, "", func(response *http.Response) (err error) {
		n, err = f.keepCopy(ctx, response, dst, offset)
		return err
	})
	return n, f.explain(err)
}

// keepCopy reads from a reply that has the whole file, and keeps it for the reads to come.
func (f *remoteFile) keepCopy(ctx context.Context, response *http.Response, dst []byte, offset int64) (int, error) {
	n, err := f.readCopy(ctx, func(w io.Writer) (string, error) {
		return versionOf(response), copyBody(w, f.Name(), response, limits.DownloadBytes)
	}, dst, offset)
	if errors.Is(err, fault.ErrLimit) {
		return 0, fault.New(fault.ErrLimit, "%w for a server that cannot send ranges; download it first", err)
	}
	return n, err
}

func (f *remoteFile) readCopy(ctx context.Context, load loader, dst []byte, offset int64) (n int, err error) {
	err = f.site.client.copies.use(ctx, f.remoteKey, load, func(copied *whole) (err error) {
		if err = f.observe(copied.version, copied.size); err == nil {
			n, err = copied.readUpTo(dst, offset)
		}
		return err
	})
	return n, err
}

// contentRange is the header "bytes first-last/size", where size may be "*".
type contentRange struct{ first, last, size int64 }

func parseContentRange(header string) (part contentRange, ok bool) {
	span, size, _ := strings.Cut(strings.TrimPrefix(header, "bytes "), "/")
	first, last, _ := strings.Cut(span, "-")
	ok = true
	number := func(text string) int64 {
		n, err := strconv.ParseUint(text, 10, 62)
		ok = ok && err == nil
		return int64(n)
	}
	part = contentRange{number(first), number(last), unknownSize}
	if size != "*" {
		part.size = number(size)
		ok = ok && part.last < part.size
	}
	return part, ok && part.first <= part.last
}
