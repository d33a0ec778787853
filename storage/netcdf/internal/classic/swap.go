package classic

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/fault"
	"github.com/ravelsql/ravel/internal/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// bigEndian decodes cells of that many bytes.
type bigEndian int

func (bigEndian) Seekable() bool { return true }

func (b bigEndian) Open(_ context.Context, src format.Encoded, _ *meter.Clock) (format.Cursor, error) {
	return swapper{src, int(b)}, nil
}

type swapper struct {
	src  format.Encoded
	size int
}

func (s swapper) Cells(first, n int, buf []byte) ([]byte, error) {
	data, err := s.src.Slice(int64(first*s.size), n*s.size, buf)
	if err != nil {
		return nil, err
	}
	buf = append(buf[:0], data...)
	for cell := range slices.Chunk(buf, s.size) {
		slices.Reverse(cell)
	}
	return buf, nil
}

func (swapper) Strings(int, int) ([]string, error) {
	return nil, fault.New(fault.ErrInternal, "a classic file has no variable-length text")
}

func (swapper) Close() {}
