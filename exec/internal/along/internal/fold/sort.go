package fold

import "math/bits"

// StripLanes is how many lanes Sort takes. A layer of them is one line of the cache.
const StripLanes = 8

// Sort puts each lane of some layers in order. Every word must read as a positive, finite float.
// It is Batcher's merge exchange, whose steps do not depend on the values, and so are the same for all lanes.
func Sort(words []uint64) {
	layers := len(words) / StripLanes
	if layers < 2 {
		return
	}
	top := 1 << (bits.Len(uint(layers-1)) - 1) * StripLanes
	for run := top; run >= StripLanes; run /= 2 {
		exchange(words, run, run)
		for far := top; far > run; far /= 2 {
			exchange(words[run:], run, far-run)
		}
	}
}

// exchange orders each word of every other run, from the first on, with the one a distance after it.
func exchange(words []uint64, run, distance int) {
	if distance >= len(words) || exchangeFast(words, run, distance) {
		return
	}
	for start := 0; start+distance < len(words); start += 2 * run {
		upper := words[start+distance : min(start+distance+run, len(words))]
		lower := words[start:][:len(upper)]
		for i, b := range upper {
			lower[i], upper[i] = min(lower[i], b), max(lower[i], b)
		}
	}
}
