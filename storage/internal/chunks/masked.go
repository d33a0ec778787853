package chunks

import (
	"context"
	"io"
	"iter"
	"math"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Masked is Cells that are also NULL wherever some integers of the same shape are.
type Masked struct {
	grid.Cells
	Mask grid.Cells
}

// maskReader is a reader's companion, so that a chunk of the mask stays open beside that of the values.
type maskReader struct {
	reader
	values vec.Vector
}

// Arrays implements grid.Cells.
func (m *Masked) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) { _ = yield(m.Cells, box) && yield(m.Mask, box) }
}

// Read implements grid.Cells.
func (m *Masked) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	r := readerOf(w)
	if err := m.Cells.Read(ctx, w, box, dst); err != nil {
		return err
	}
	if r.mask == nil {
		r.mask = &maskReader{reader: reader{session: r.session, clock: r.clock, tally: r.tally}}
	}
	r.mask.cells, r.mask.access = m.Mask, r.access
	if err := r.mask.Read(ctx, box, &r.mask.values); err != nil {
		r.Close()
		return err
	}
	switch hidden := r.mask.values.Nulls; {
	case hidden == nil:
	case dst.Type.Layout() == types.AsFloat32:
		hide(vec.Values[float32](dst), hidden)
	case dst.Type.Layout() == types.AsFloat64:
		hide(vec.Values[float64](dst), hidden)
	default:
		nulls := dst.MakeNulls()
		for i, null := range hidden {
			nulls[i] |= null
		}
	}
	return nil
}

func hide[F float32 | float64](values []F, hidden []uint8) {
	for i, null := range hidden {
		if null != 0 {
			values[i] = F(math.NaN())
		}
	}
}

// WriteEncoding implements grid.Encoded.
func (m *Masked) WriteEncoding(w io.Writer) {
	for _, cells := range []grid.Cells{m.Cells, m.Mask} {
		if encoded, ok := cells.(grid.Encoded); ok {
			encoded.WriteEncoding(w)
		}
	}
}
