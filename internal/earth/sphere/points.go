package sphere

import (
	"math"

	"github.com/ravelsql/ravel/internal/earth"
)

const (
	patchPoints = 64
	// IndexBytes is about the most that IndexPoints takes for each point, while it builds.
	IndexBytes = 16
)

// IndexPoints indexes places in any order, which it keeps. Those that are not on the Earth are left out.
func IndexPoints[T float32 | float64](lats, lons []T) *Index {
	order := alongCurve(lats, lons)
	patch := func(i int) []int32 { return order[i*patchPoints : min((i+1)*patchPoints, len(order))] }
	patches := make([]earth.Bounds, (len(order)+patchPoints-1)/patchPoints)
	for i := range patches {
		patches[i] = earth.Nowhere()
		for _, cell := range patch(i) {
			patches[i].Add(float64(lats[cell]), earth.Wrap(float64(lons[cell])))
		}
	}
	return NewIndex(patches, func(i int, visit func(cell int, lat, lon float64)) {
		for _, cell := range patch(i) {
			visit(int(cell), float64(lats[cell]), float64(lons[cell]))
		}
	})
}

// OnEarth reports whether degrees are a place, rather than missing or a fill value.
func OnEarth(lat, lon float64) bool { return math.Abs(lat) <= 90 && math.Abs(lon) <= 720 }

// alongCurve orders places along the Z curve over their bounds, with a radix sort.
func alongCurve[T float32 | float64](lats, lons []T) []int32 {
	const digit, steps = 13, 1<<13 - 1 // a key has two digits, and as many bits of each coordinate as one
	bounds, count := earth.Nowhere(), 0
	for i, lat := range lats {
		if OnEarth(float64(lat), float64(lons[i])) {
			bounds.Add(float64(lat), earth.Wrap(float64(lons[i])))
			count++
		}
	}
	latScale, lonScale := steps/max(bounds.North-bounds.South, 1e-9), steps/max(bounds.East-bounds.West, 1e-9)
	keys := make([]uint32, len(lats))
	low, high := make([]int32, 1<<digit+1), make([]int32, 1<<digit+1)
	for i, lat := range lats {
		if keys[i] = math.MaxUint32; OnEarth(float64(lat), float64(lons[i])) {
			keys[i] = Interleave(uint32((float64(lat)-bounds.South)*latScale), uint32((earth.Wrap(float64(lons[i]))-bounds.West)*lonScale))
			low[keys[i]&steps+1]++
			high[keys[i]>>digit+1]++
		}
	}
	for i := range 1 << digit {
		low[i+1] += low[i]
		high[i+1] += high[i]
	}
	byLow, order := make([]int32, count), make([]int32, count)
	for i, key := range keys {
		if key != math.MaxUint32 {
			byLow[low[key&steps]] = int32(i)
			low[key&steps]++
		}
	}
	for _, i := range byLow {
		order[high[keys[i]>>digit]] = i
		high[keys[i]>>digit]++
	}
	return order
}

// Interleave returns the place on the Z curve of a row and a column, each below 65,536.
func Interleave(row, column uint32) uint32 {
	both := uint64(row)<<32 | uint64(column)
	both = (both | both<<8) & 0x00ff00ff00ff00ff
	both = (both | both<<4) & 0x0f0f0f0f0f0f0f0f
	both = (both | both<<2) & 0x3333333333333333
	both = (both | both<<1) & 0x5555555555555555
	return uint32(both>>31 | both)
}
