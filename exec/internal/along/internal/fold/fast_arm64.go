//go:build arm64 && !noasm && !ravel_portable

package fold

const turnLanes = 4

var kernels = [Later + 1]func(to, a, b []float64){Add: addNEON, Least: leastNEON, Greatest: greatestNEON}

// runFast does the whole turns of a kernel's loop, and returns the lane that it stopped at.
func runFast(op Op, layers *Layers, moves []Move, lanes, first, end int) int {
	kernel, stop := kernels[op], end-(end-first)%turnLanes
	if kernel == nil || stop == first {
		return first
	}
	for _, m := range moves {
		kernel(layers.part(m.To, lanes, first, stop), layers.part(m.A, lanes, first, stop), layers.part(m.B, lanes, first, stop))
	}
	return stop
}

// These are left to the portable loops.

func momentsFast(_ *[3]Layers, _ []Move, _, first, _ int) int { return first }
func replaceFast(_, _, _ []float64) int                       { return 0 }
func exchangeFast(_ []uint64, _, _ int) bool                  { return false }
