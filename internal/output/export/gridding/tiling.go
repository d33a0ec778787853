package gridding

import "github.com/ravelsql/ravel/internal/data/vec"

// Tiling numbers a variable's chunks, in C order.
type Tiling struct {
	Count int

	shape, chunk, skip []int
	strides            []int // between the numbers of neighbours
}

// TilingOf returns how a variable is cut.
func TilingOf(v *Variable) Tiling {
	t, counts := Tiling{shape: v.Shape, chunk: v.Chunk, skip: make([]int, len(v.Shape))}, make([]int, len(v.Shape))
	copy(t.skip, v.Skip)
	for d := range counts {
		counts[d] = ceilDiv(t.skip[d]+v.Shape[d], v.Chunk[d])
	}
	t.Count, t.strides = Cells(counts), vec.Strides(counts)
	return t
}

// Box returns a chunk's first cell and its extents, as far as they lie within the variable.
func (t Tiling) Box(number int) (corner, shape []int) {
	for d, stride := range t.strides {
		at := number/stride*t.chunk[d] - t.skip[d]
		corner, shape, number = append(corner, max(at, 0)), append(shape, min(at+t.chunk[d], t.shape[d])-max(at, 0)), number%stride
	}
	return corner, shape
}

// Number returns the chunk that holds a cell.
func (t Tiling) Number(cell []int) (number int) {
	for d, at := range cell {
		number += (at + t.skip[d]) / t.chunk[d] * t.strides[d]
	}
	return number
}
