package chunks

import (
	"context"
	"iter"
	"slices"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Layered is Cells of one shape and type that fill each other's gaps.
type Layered struct {
	Layers []*Mapped
	// Settle is asked what holds where layer i has another value than an earlier one.
	Settle func(i int, earlier, own types.Value) (types.Value, error)
}

// Type implements grid.Cells.
func (l *Layered) Type() types.Type { return l.Layers[0].Kind }

// Edges implements grid.Cells.
func (l *Layered) Edges() []grid.Edges { return l.Layers[0].Chunks }

// Remote implements grid.Cells.
func (l *Layered) Remote() bool { return slices.ContainsFunc(l.Layers, (*Mapped).Remote) }

// Arrays implements grid.Cells.
func (l *Layered) Arrays(box grid.Box) iter.Seq2[grid.Cells, grid.Box] {
	return func(yield func(grid.Cells, grid.Box) bool) {
		for _, layer := range l.Layers {
			for a, inArray := range layer.Arrays(box) {
				if !yield(a, inArray) {
					return
				}
			}
		}
	}
}

// Read implements grid.Cells.
func (l *Layered) Read(ctx context.Context, w grid.Worker, box grid.Box, dst *vec.Vector) error {
	s, r := scratches.Get().(*scratch), readerOf(w)
	defer scratches.Put(s)
	defer r.setAccess(r.setAccess(grid.Revisited)) // the layers take turns
	dst.Fill(types.NullOf(l.Type()), box.Cells())
	for i, layer := range l.Layers {
		if s.follow(layer.Routes, box); s.box.Cells() == 0 {
			continue
		}
		if err := layer.Read(ctx, w, box, &s.values); err != nil {
			return err
		}
		if err := l.merge(i, dst, &s.values); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layered) merge(layer int, dst, src *vec.Vector) (err error) {
	for i := range src.Len() {
		own := src.Value(i)
		if own.Null {
			continue
		}
		if earlier := dst.Value(i); !earlier.Null && earlier != own {
			if own, err = l.Settle(layer, earlier, own); err != nil {
				return err
			}
		}
		dst.Set(i, own)
	}
	return nil
}
