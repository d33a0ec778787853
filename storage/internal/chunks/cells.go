// Package chunks reads boxes of variables: it finds the chunks that a box meets,
// fetches and decodes no more of them than it must, and converts their cells.
package chunks

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Cells is where a variable's values come from. It is safe for concurrent use.
type Cells interface {
	// Type is the type of the values.
	Type() types.Type
	// Edges returns the chunk boundaries along each dimension.
	Edges() []grid.Edges

	// read makes dst the values in a box.
	read(ctx context.Context, r *reader, box grid.Box, dst *vec.Vector) error
	// parts yields the stored arrays that a box meets, each with its own part of the box.
	parts(box grid.Box) iter.Seq2[*Array, grid.Box]
	// remote reports whether any of the cells are fetched over a network.
	remote() bool
}

// wholeBox returns the box of all cells, or false if there are none.
func wholeBox(edges []grid.Edges) (grid.Box, bool) {
	box := make(grid.Box, len(edges))
	for d, e := range edges {
		if e.Len == 0 {
			return nil, false
		}
		box[d] = grid.Ranges{{Hi: e.Len}}
	}
	return box, true
}

func noParts(func(*Array, grid.Box) bool) {}

// copyValues copies n values from src[from:] to dst[at:], where no NULL has been marked yet.
func copyValues(dst *vec.Vector, at int, src *vec.Vector, from, n int) {
	if layout := dst.Type.Layout(); layout == types.AsString {
		copy(vec.Values[string](dst)[at:], vec.Values[string](src)[from:from+n])
	} else {
		width := layout.Width()
		copy(dst.Bytes()[at*width:], src.Bytes()[from*width:(from+n)*width])
	}
	if src.Nulls != nil && vec.CountTrue(src.Nulls[from:from+n]) > 0 {
		copy(dst.MakeNulls()[at:], src.Nulls[from:from+n])
	}
}

// repeatValue writes n copies of src[from] to dst[at:].
func repeatValue(dst *vec.Vector, at int, src *vec.Vector, from, n int) {
	copyValues(dst, at, src, from, 1)
	for done := 1; done < n; done *= 2 {
		copyValues(dst, at+done, dst, at, min(done, n-done))
	}
}
