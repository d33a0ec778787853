package source

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// The helpers below serve files whose size is cheap to learn.

func readAll(ctx context.Context, f File, buf []byte, limit int64) ([]byte, error) {
	size, err := f.Size(ctx)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, tooLarge(f.Name(), limit)
	}
	buf = sized(buf, size)
	if err := f.ReadAt(ctx, buf, 0); err != nil {
		return nil, err
	}
	return buf, nil
}

// end is the end of a file that a read starts from.
type end bool

const (
	head end = false
	tail end = true
)

func readEnd(ctx context.Context, f File, from end, n int64) ([]byte, int64, error) {
	size, err := f.Size(ctx)
	if err != nil {
		return nil, 0, err
	}
	data, offset := make([]byte, max(0, min(n, size))), int64(0)
	if from == tail {
		offset = size - int64(len(data))
	}
	if err := f.ReadAt(ctx, data, offset); err != nil {
		return nil, 0, err
	}
	return data, size, nil
}

// sized returns n bytes, in buf if they fit.
func sized(buf []byte, n int64) []byte {
	if int64(cap(buf)) >= n && buf != nil {
		return buf[:n]
	}
	return make([]byte, n)
}

// checkRange refuses n bytes at an offset unless a file of this size has them.
func checkRange(name string, offset int64, n int, size int64) error {
	if offset < 0 || offset > size-int64(n) {
		return truncated(name, offset, n)
	}
	return nil
}

// count records one request and its bytes.
func count(ctx context.Context, bytes int) {
	traffic := meter.TrafficOf(ctx)
	traffic.Requests.Add(1)
	traffic.Bytes.Add(int64(bytes))
}

func truncated(name string, offset int64, n int) error {
	return fault.New(fault.ErrCorrupt, "%s is truncated or damaged: it does not have %d bytes at offset %d", name, n, offset)
}

func tooLarge(name string, limit int64) error {
	return fault.New(fault.ErrLimit, "%s is larger than the limit of %d bytes", name, limit)
}

func notFound(name string) error {
	return fault.New(fault.ErrNotFound, "%s does not exist", name)
}
