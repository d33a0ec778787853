package source

import (
	"context"
	"errors"
	"hash/crc32"
	"net/http"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// identityOf returns what a reply's headers say of its file's version. Both validators count:
// an object store's ETag is the same when a document is written again, beside other chunks.
func identityOf(response *http.Response) identity {
	id := identity{digest: crc32.ChecksumIEEE([]byte(versionOf(response) + response.Header.Get("Last-Modified")))}
	if part, ok := parseContentRange(response.Header.Get("Content-Range")); ok {
		id.size = max(0, part.size)
	} else if contentEncoding(response) == "" {
		id.size = max(0, response.ContentLength)
	}
	return id
}

// withContent is for a document with no ETag, whose date is only to the second.
func (id identity) withContent(data []byte) identity {
	id.digest = crc32.Update(id.digest, crc32.IEEETable, data)
	return id
}

// secondsIn returns the time in a header, or 0.
func secondsIn(response *http.Response, header string) int64 {
	date, _ := http.ParseTime(response.Header.Get(header))
	return max(0, date.Unix())
}

// saw tells the watch of a reply. Document is the file's content, if it was asked for whole.
func (f *remoteFile) saw(response *http.Response, document []byte) {
	p := f.place
	switch {
	case p == nil || p.listed:
	case f.chunks:
		p.watch.unvouched.Store(true)
		if written := secondsIn(response, "Last-Modified"); written == 0 || written >= p.asOf.Load() {
			p.doubted.Store(true)
		}
	case !f.witnessed.Swap(true):
		byteRange, hashed := "0-0", document != nil && response.Header.Get("ETag") == ""
		seen := &witness{name: f.Name(), place: p, seen: identityOf(response)}
		if document != nil {
			byteRange = "" // a server may give other validators for a range
		}
		if hashed {
			seen.seen = seen.seen.withContent(document)
		} else if versionOf(response) == "" {
			p.watch.unvouched.Store(true)
		}
		seen.look = func(ctx context.Context) (identity, error) { return f.lookAgain(ctx, seen, byteRange, hashed) }
		p.watch.add(seen)
		p.asOf.CompareAndSwap(0, secondsIn(response, "Date"))
	}
}

// lookAgain asks for the file as it was first asked for, and reads no more of the reply than it must.
func (f *remoteFile) lookAgain(ctx context.Context, as *witness, byteRange string, hashed bool) (id identity, err error) {
	fresh := &remoteFile{remoteKey: f.remoteKey, size: unknownSize}
	handle := func(response *http.Response) error {
		if id = identityOf(response); hashed {
			document, err := readBody(f.Name(), response, nil, limits.MetadataBytes)
			if err != nil {
				return err
			}
			id = id.withContent(document)
		}
		if id == as.seen && as.place.anchor.Load() == as {
			as.place.asOf.Store(secondsIn(response, "Date"))
		}
		return nil
	}
	if err = fresh.explainRange(fresh.get(ctx, byteRange, handle), 0); errors.Is(err, errRangeUnusable) {
		err = fresh.explain(fresh.get(ctx, "", handle))
	}
	if errors.Is(err, fault.ErrPermission) { // as a bucket that forbids listing says that a key has gone
		return absent, nil
	}
	return id, err
}

// missed tells the watch that the file is absent. A chunk is then fill only if its store is still there.
func (f *remoteFile) missed(ctx context.Context) error {
	p := f.place
	if p == nil || !f.chunks {
		return nil
	}
	p.doubted.Store(true)
	return p.probe(ctx, recheck)
}
