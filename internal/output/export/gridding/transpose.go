package gridding

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// arrivalStrides lays a chunk out as the source has its dimensions, so that a tile falls
// into it in long runs. A chunk in another order is transposed once, when it is full.
func arrivalStrides(v *Variable, axes []*axis) []int {
	order := make([]int, len(v.Dims))
	for d := range order {
		order[d] = d
	}
	if !slices.ContainsFunc(v.Dims, func(dim int) bool {
		return axes[dim].from.Scan == nil || axes[dim].from.Scan != axes[v.Dims[0]].from.Scan
	}) {
		slices.SortStableFunc(order, func(a, b int) int { return axes[v.Dims[a]].sourceAxis() - axes[v.Dims[b]].sourceAxis() })
	}
	strides, stride := make([]int, len(order)), 1
	for _, d := range slices.Backward(order) {
		strides[d], stride = stride, stride*v.Chunk[d]
	}
	return strides
}

// within returns where a chunk's first cell of the variable lies in it, along one dimension.
func (s *sheet) within(d int, corner []int) int { return (corner[d] + s.skip[d]) % s.chunk[d] }

// cellsOf returns a box of a page in C order: the page itself, or a copy in out.
func (s *sheet) cellsOf(page *vec.Vector, corner, shape []int, out *vec.Vector) *vec.Vector {
	inOrder, strides := Cells(shape) == page.Len(), vec.Strides(shape)
	for d := range shape {
		inOrder = inOrder && (shape[d] == 1 || strides[d] == s.cellStrides[d])
	}
	if inOrder {
		return page
	}
	offsets := make([][]int, len(shape))
	for d := range shape {
		for i := range shape[d] {
			offsets[d] = append(offsets[d], (s.within(d, corner)+i)*s.cellStrides[d])
		}
	}
	gather(out, page, offsets)
	return out
}

// gather makes dst the cells of src at each sum of offsets, one from each dimension, in C order.
func gather(dst, src *vec.Vector, offsets [][]int) {
	cells := 1
	for _, along := range offsets {
		cells *= len(along)
	}
	// A dimension of one position would only shorten the inner loop.
	first := 0
	offsets = slices.DeleteFunc(slices.Clone(offsets), func(along []int) bool {
		if len(along) == 1 {
			first += along[0]
		}
		return len(along) == 1
	})
	if len(offsets) == 0 {
		offsets = [][]int{{0}}
	}
	dst.Reset(src.Type, cells)
	switch src.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		gatherOf(vec.Values[int64](dst), vec.Values[int64](src)[first:], offsets)
	case types.AsFloat32:
		gatherOf(vec.Values[float32](dst), vec.Values[float32](src)[first:], offsets)
	case types.AsByte:
		gatherOf(dst.Bytes(), src.Bytes()[first:], offsets)
	case types.AsString:
		gatherOf(vec.Values[string](dst), vec.Values[string](src)[first:], offsets)
	}
	if src.Nulls != nil {
		gatherOf(dst.MakeNulls(), src.Nulls[first:], offsets)
	}
}

func gatherOf[T any](dst, src []T, offsets [][]int) {
	along := offsets[0]
	if len(offsets) == 1 {
		dst = dst[:len(along)]
		for i, at := range along {
			dst[i] = src[at]
		}
		return
	}
	step := len(dst) / len(along)
	for i, at := range along {
		gatherOf(dst[i*step:][:step], src[at:], offsets[1:])
	}
}
