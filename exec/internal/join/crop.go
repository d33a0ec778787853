package join

import (
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// cropper cuts boxes out of one tile at a time.
type cropper struct {
	program   *eval.Program
	tile      *vec.Batch
	positions []*vec.Vector
	reach     []grid.Range // of each of positions
	counting  []bool       // whether each goes through its reach in order

	inside []vec.Vector
	sieves []vec.Sieve
	keep   grid.Box // of the tile
	cut    vec.Batch
	cols   []vec.Vector // the last is the mask
}

func newCropper(positions []plan.Expr, input []*plan.Column) *cropper {
	n := len(positions)
	return &cropper{
		program:  eval.New(positions, input),
		counting: make([]bool, n),
		reach:    make([]grid.Range, n), inside: make([]vec.Vector, n), sieves: make([]vec.Sieve, n),
		cols: make([]vec.Vector, len(input)+1),
	}
}

func (c *cropper) enter(tile *vec.Batch) error {
	positions, err := c.program.Run(tile)
	if err != nil {
		return err
	}
	c.tile, c.positions = tile, positions.Cols
	for i, v := range c.positions {
		c.reach[i] = grid.Range{Lo: int(slices.Min(vec.Values[int64](v))), Hi: int(slices.Max(vec.Values[int64](v))) + 1}
		c.counting[i] = v.Len() == c.reach[i].Len() && countsFrom(int64(c.reach[i].Lo), vec.Values[int64](v))
	}
	return nil
}

// meets reports whether a box may hold some of the tile.
func (c *cropper) meets(box grid.Box) bool {
	for i, ranges := range box {
		if len(ranges) == 0 || ranges[0].Lo >= c.reach[i].Hi || ranges[len(ranges)-1].Hi <= c.reach[i].Lo {
			return false
		}
	}
	return true
}

// crop returns the tile's rows that are in a box that it meets, or nil if there are none.
func (c *cropper) crop(box grid.Box) *vec.Batch {
	c.keep = vec.Resize(c.keep, len(c.tile.Shape))
	for d, extent := range c.tile.Shape {
		c.keep[d] = append(c.keep[d][:0], grid.Range{Hi: extent})
	}
	b, cut := c.tile, vec.Dims(0)
	for i, ranges := range box {
		inside := c.flagInside(i, ranges)
		// Positions that still run along a dimension of their own cut the tile. Others mask it.
		if d, ok := b.Shape.Varying(inside.Dims).Only(); ok && !cut.Has(d) && len(b.Shape) > 1 {
			if c.keep[d], cut = grid.Runs(c.keep[d][:0], inside.Bytes()), cut|vec.Dim(d); len(c.keep[d]) == 0 {
				return nil
			}
		} else if b = c.sieves[i].Mask(b, inside); b == nil {
			return nil
		}
	}
	return c.cutOut(b)
}

func (c *cropper) flagInside(i int, ranges grid.Ranges) *vec.Vector {
	inside, positions := &c.inside[i], vec.Values[int64](c.positions[i])
	inside.Reset(types.Of(types.Bool), len(positions))
	inside.Dims = c.positions[i].Dims
	flags := inside.Bytes()
	if reach := c.reach[i]; c.counting[i] {
		clear(flags)
		for _, r := range ranges {
			if lo, hi := max(r.Lo, reach.Lo), min(r.Hi, reach.Hi); lo < hi {
				vec.Broadcast(flags[lo-reach.Lo:hi-reach.Lo], []uint8{1}, nil, 0, 0)
			}
		}
		return inside
	}
	for j, position := range positions {
		r := ranges[0]
		if len(ranges) > 1 {
			r = ranges[sort.Search(len(ranges)-1, func(k int) bool { return ranges[k].Hi > int(position) })]
		}
		if flags[j] = 0; uint64(position-int64(r.Lo)) < uint64(r.Len()) {
			flags[j] = 1
		}
	}
	return inside
}

func (c *cropper) cutOut(b *vec.Batch) *vec.Batch {
	if c.keep.Cells() == b.Cells() {
		return b
	}
	c.cut.Shape, c.cut.Cols, c.cut.Mask = c.cut.Shape[:0], c.cut.Cols[:0], nil
	for _, ranges := range c.keep {
		c.cut.Shape = append(c.cut.Shape, ranges.Len())
	}
	if b.Mask != nil {
		mask := c.cutVector(&c.cols[len(b.Cols)], b.Mask)
		if kept := vec.CountTrue(mask.Bytes()); kept == 0 {
			return nil
		} else if kept < mask.Len() {
			c.cut.Mask = mask
		}
	}
	for i, col := range b.Cols {
		c.cut.Cols = append(c.cut.Cols, c.cutVector(&c.cols[i], col))
	}
	return &c.cut
}

func (c *cropper) cutVector(dst, src *vec.Vector) *vec.Vector {
	dst.Reset(src.Type, c.cut.Shape.Cells(src.Dims))
	dst.Dims = src.Dims
	if src.Type.Layout() == types.AsString {
		appendKept(c, vec.Values[string](dst)[:0], vec.Values[string](src), src.Dims, 0)
	} else {
		appendKept(c, dst.Bytes()[:0], src.Bytes(), src.Dims, 0)
	}
	if src.Nulls != nil {
		appendKept(c, dst.MakeNulls()[:0], src.Nulls, src.Dims, 0)
	}
	return dst
}

// appendKept appends the kept part of src, which runs over those of dims from d on.
func appendKept[T any](c *cropper, dst, src []T, dims vec.Dims, d int) []T {
	if dims>>d == 0 {
		return append(dst, src...)
	}
	if !dims.Has(d) {
		return appendKept(c, dst, src, dims, d+1)
	}
	step := len(src) / c.tile.Shape[d]
	for _, r := range c.keep[d] {
		if dims>>d == 1 {
			dst = append(dst, src[r.Lo*step:r.Hi*step]...)
			continue
		}
		for i := r.Lo; i < r.Hi; i++ {
			dst = appendKept(c, dst, src[i*step:][:step], dims, d+1)
		}
	}
	return dst
}
