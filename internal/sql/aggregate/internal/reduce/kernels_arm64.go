//go:build arm64 && !noasm && !ravel_portable

package reduce

// These add up and count the numbers. n is a positive multiple of foldCells, and the mask may be nil.

//go:noescape
func sum32NEON(values *float32, mask *uint8, n int, sums *[4]float64) int64

//go:noescape
func sum64NEON(values *float64, mask *uint8, n int, sums *[4]float64) int64

// These add up the values, NaNs too, in the same order.

//go:noescape
func sumAll32NEON(values *float32, n int, sums *[4]float64)

//go:noescape
func sumAll64NEON(values *float64, n int, sums *[4]float64)

// These are AddEach for a positive multiple of eachCells.

//go:noescape
func addEach32NEON(values *float32, mask *uint8, n int, sums *float64, counts *int64)

//go:noescape
func addEach64NEON(values *float64, mask *uint8, n int, sums *float64, counts *int64)
