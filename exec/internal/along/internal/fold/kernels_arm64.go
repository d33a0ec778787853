//go:build arm64 && !noasm && !ravel_portable

package fold

// Each kernel makes one move. The slices have one length, a positive multiple of turnLanes.

//go:noescape
func addNEON(to, a, b []float64)

//go:noescape
func leastNEON(to, a, b []float64)

//go:noescape
func greatestNEON(to, a, b []float64)
