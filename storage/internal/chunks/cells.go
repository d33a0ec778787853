// Package chunks reads boxes of variables: it finds the chunks that a box meets,
// fetches and decodes no more of them than it must, and converts their cells.
package chunks

import (
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// arraysIn yields the arrays that a box meets, each with its own part of the box.
func arraysIn(cells grid.Cells, box grid.Box) iter.Seq2[*Array, grid.Box] {
	return func(yield func(*Array, grid.Box) bool) {
		for part, inPart := range cells.Arrays(box) {
			if !yield(part.(*Array), inPart) {
				return
			}
		}
	}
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
