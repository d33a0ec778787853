package netcdf4

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// paddedLocator extends a dataset to the length of its unlimited dimensions. Chunks
// beyond its end are absent; one across its end holds anything there, so that is replaced.
type paddedLocator struct {
	format.Locator
	stored, shape, chunkShape []int
	cellSize                  int
	fill                      []byte // nil is zeros
}

func (l *paddedLocator) Locate(ctx context.Context, index []int) (format.Chunk, error) {
	chunk, err := l.Locator.Locate(ctx, index)
	if err != nil || chunk.Absent {
		return chunk, err
	}
	written, padded := slices.Clone(l.chunkShape), false
	for d, i := range index {
		if inside := l.stored[d] - i*l.chunkShape[d]; inside < written[d] && l.stored[d] < l.shape[d] {
			written[d], padded = inside, true
		}
	}
	if padded {
		chunk.Decoder = &wrappedDecoder{chunk.Decoder, func(_ context.Context, stored format.Cursor, _ *meter.Clock) format.Cursor {
			return &paddedCursor{stored, l, written}
		}}
	}
	return chunk, nil
}

type paddedCursor struct {
	format.Cursor
	array   *paddedLocator
	written []int // the shape of the chunk's part inside the dataset
}

func (c *paddedCursor) Cells(first, n int, buf []byte) ([]byte, error) {
	cells, err := c.Cursor.Cells(first, n, buf)
	if err != nil {
		return nil, err
	}
	buf = append(buf[:0], cells...)
	// In each dimension, the cells past the end are one run in every period.
	step := 1
	for d, length := range slices.Backward(c.array.chunkShape) {
		period := step * length
		for start := first - first%period; start < first+n && c.written[d] < length; start += period {
			if from, to := max(start+c.written[d]*step-first, 0), min(start+period-first, n); from < to {
				c.pad(buf[from*c.array.cellSize : to*c.array.cellSize])
			}
		}
		step = period
	}
	return buf, nil
}

func (c *paddedCursor) pad(cells []byte) {
	if c.array.fill == nil {
		clear(cells)
		return
	}
	for done := copy(cells, c.array.fill); done < len(cells); {
		done += copy(cells[done:], cells[:done])
	}
}
