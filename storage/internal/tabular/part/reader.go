package part

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// Reader presents a file to decoders that know nothing of contexts. It outlives
// a call when its decoder does, so each call binds it first.
type Reader struct {
	*io.SectionReader
	bound *binding
}

type binding struct {
	file  source.File
	ctx   context.Context
	clock *meter.Clock
	err   error // of the file, as it was before a decoder reworded it
}

// NewReader returns a reader at the start of a file of a known size.
func NewReader(ctx context.Context, file source.File, size int64, clock *meter.Clock) *Reader {
	bound := &binding{file: file, ctx: ctx, clock: clock}
	return &Reader{io.NewSectionReader(bound, 0, size), bound}
}

// Bind gives the context and the clock of the reads that follow.
func (r *Reader) Bind(ctx context.Context, clock *meter.Clock) {
	r.bound.ctx, r.bound.clock = ctx, clock
}

// BufferSize returns how many bytes are worth asking the file for at once.
func (r *Reader) BufferSize() int {
	if r.bound.file.Remote() {
		return int(min(4<<20, r.Size()))
	}
	return int(min(64<<10, r.Size()))
}

// Failed reports whether a read has failed. A decoder that reads ahead may not have said so yet.
func (r *Reader) Failed() bool { return r.bound.err != nil }

// Blame returns the error to report when a decoder fails: that of the file if
// a read failed, and otherwise, unless it has another kind, that the content breaks its format.
func (r *Reader) Blame(format string, err error) error {
	if r.bound.err != nil {
		return r.bound.err
	}
	for _, kind := range []error{fault.ErrUnsupported, fault.ErrLimit, fault.ErrValue} {
		if errors.Is(err, kind) {
			return fault.New(kind, "%s: %w", r.bound.file.Name(), err)
		}
	}
	return fault.New(fault.ErrCorrupt, "%s is a damaged or incomplete %s file: %v", r.bound.file.Name(), format, err)
}

// Decode runs a library's decoder, which may answer damage with a panic, and blames its failure.
func (r *Reader) Decode(format string, decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = r.Blame(format, err)
		}
	}()
	return decode()
}

func (b *binding) ReadAt(dst []byte, offset int64) (int, error) {
	defer b.clock.Switch(b.clock.Switch(meter.Read))
	if b.err == nil {
		b.err = b.ctx.Err()
	}
	if b.err == nil {
		b.err = b.file.ReadAt(b.ctx, dst, offset)
	}
	if b.err != nil {
		return 0, b.err
	}
	if b.clock != nil {
		b.clock.BytesRead += int64(len(dst))
	}
	return len(dst), nil
}
