package group

import (
	"bytes"
	"math/bits"

	"github.com/ravelsql/ravel/internal/data/vec"
)

// dimsOf returns the dimensions that any of the vectors really varies along.
func dimsOf(shape vec.Shape, vectors ...*vec.Vector) (dims vec.Dims) {
	for _, v := range vectors {
		dims |= v.Dims
	}
	return shape.Varying(dims)
}

// trailing returns those of dims that come after the last one that is also in others.
func trailing(dims, others vec.Dims) vec.Dims {
	last := bits.Len32(uint32(dims & others))
	return dims >> last << last
}

// tally counts a mask's rows along its last dimensions.
type tally struct {
	counts []int64
	any    vec.Vector
}

// count sets counts to the rows along some trailing dimensions, times repeats,
// and returns the mask of those that are not 0.
func (t *tally) count(mask *vec.Vector, shape vec.Shape, along vec.Dims, repeats int64) *vec.Vector {
	run := shape.Cells(along)
	t.counts = vec.Resize(t.counts, mask.Len()/run)
	t.any.Reset(mask.Type, len(t.counts))
	t.any.Dims = mask.Dims &^ along
	for i := range t.counts {
		rows := vec.CountTrue(mask.Bytes()[i*run:][:run])
		t.counts[i], t.any.Bytes()[i] = int64(rows)*repeats, uint8(min(rows, 1))
	}
	return &t.any
}

// shadow finds the positions along some dimensions at which a tile has any row.
type shadow struct {
	any    vec.Vector
	spread vec.Expander
}

// over returns a flag for each position along dims, or nil if all have rows.
func (s *shadow) over(mask *vec.Vector, shape vec.Shape, dims vec.Dims) []uint8 {
	if mask == nil {
		return nil
	}
	if from := dimsOf(shape, mask); from&^dims != 0 {
		s.any.Reset(mask.Type, shape.Cells(from&dims))
		s.any.Dims = from & dims
		clear(s.any.Bytes())
		project(s.any.Bytes(), mask.Bytes(), shape, from, dims)
		mask = &s.any
	}
	if bytes.IndexByte(mask.Bytes(), 0) < 0 {
		return nil
	}
	return s.spread.Over(mask, shape, dims).Bytes()
}

// project sets the flags of dst, which runs over those of `from` in `to`, that have one set in src.
func project(dst, src []uint8, shape vec.Shape, from, to vec.Dims) {
	switch len(dst) {
	case len(src):
		vec.Or(dst, dst, src)
	case 1:
		if dst[0] == 0 && bytes.IndexByte(src, 1) >= 0 {
			dst[0] = 1
		}
	default:
		d := bits.TrailingZeros32(uint32(from))
		srcStep, dstLen, dstStep := len(src)/shape[d], len(dst), 0
		if to.Has(d) {
			dstLen /= shape[d]
			dstStep = dstLen
		}
		for i := range shape[d] {
			project(dst[i*dstStep:][:dstLen], src[i*srcStep:][:srcStep], shape, from&^vec.Dim(d), to)
		}
	}
}
