package fold

// Replace takes a value out of each lane of some sorted layers, and puts another in its
// right place. None is NaN. The last layer, which is infinite, is only read.
func Replace(sorted, leaving, entering []float64) {
	for lane := replaceFast(sorted, leaving, entering); lane < len(leaving); lane++ {
		replaceIn(sorted, len(leaving), lane, leaving[lane], entering[lane])
	}
}

func replaceIn(sorted []float64, lanes, lane int, leaving, entering float64) {
	for at := lane; at+lanes < len(sorted); at += lanes {
		kept := sorted[at+lanes]
		if sorted[at] < leaving {
			kept = sorted[at]
		}
		if kept < entering {
			sorted[at] = kept
		} else {
			sorted[at], entering = entering, kept
		}
	}
}
