package vec

import "iter"

// Stretch is consecutive cells: at Inner in a box, and at Outer in the array around it.
type Stretch struct{ Inner, Outer, Len int }

// Stretches yields the longest stretches of a box that has a corner in a larger array.
// A nil corner is the origin.
func Stretches(box, corner, array []int) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		strides, run, split := Strides(array), Stretch{Len: 1}, len(box)
		for d, at := range corner {
			run.Outer += at * strides[d]
		}
		for split > 0 && (split == len(box) || box[split] == array[split]) {
			split--
			run.Len *= box[split]
		}
		index := make([]int, split)
		for cells := Shape(box).Size(); run.Inner < cells && yield(run); run.Inner += run.Len {
			for d := split - 1; d >= 0; d-- {
				if index[d], run.Outer = index[d]+1, run.Outer+strides[d]; index[d] < box[d] {
					break
				}
				index[d], run.Outer = 0, run.Outer-box[d]*strides[d]
			}
		}
	}
}

// Size returns the number of cells.
func (s Shape) Size() int { return s.Cells(s.All()) }

// Strides returns the cells between neighbours along each dimension of an array in C order.
func Strides(shape []int) []int {
	strides := make([]int, len(shape))
	for d, stride := len(shape)-1, 1; d >= 0; d-- {
		strides[d], stride = stride, stride*shape[d]
	}
	return strides
}
