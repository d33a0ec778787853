package sphere

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/internal/earth"
)

const (
	patchPoints = 64
	// IndexBytes is about the most that IndexPoints takes for each point, while it builds.
	IndexBytes = 16
)

// IndexPoints indexes places in any order, which it keeps. Those that are not on the Earth are left out.
func IndexPoints[T float32 | float64](lats, lons []T) *Index {
	keys := curveKeys(lats, lons)
	order, starts := alongCurve(keys), []int32{0}
	var patches []Patch
	var cut func(lo, hi int)
	cut = func(lo, hi int) {
		if hi-lo > patchPoints {
			middle := jump(lo, hi, func(i int) uint32 { return keys[order[i]] })
			cut(lo, middle)
			cut(middle, hi)
			return
		}
		bounds := earth.Nowhere()
		for _, cell := range order[lo:hi] {
			bounds.Add(float64(lats[cell]), wrap(float64(lons[cell])))
		}
		patches, starts = append(patches, Patch{bounds, keys[order[lo]]}), append(starts, int32(hi))
	}
	if len(order) > 0 {
		cut(0, len(order))
	}
	return NewIndex(patches, func(i int, visit func(cell int, lat, lon float64)) {
		for _, cell := range order[starts[i]:starts[i+1]] {
			visit(int(cell), float64(lats[cell]), float64(lons[cell]))
		}
	})
}

// OnEarth reports whether degrees are a place, rather than missing or a fill value.
func OnEarth(lat, lon float64) bool { return math.Abs(lat) <= 90 && math.Abs(lon) <= 720 }

// wrap is earth.Wrap for a longitude that is OnEarth, in a form that is inlined.
func wrap(lon float64) float64 {
	for lon >= 180 {
		lon -= 360
	}
	for lon < -180 {
		lon += 360
	}
	return lon
}

// offEarth is the key of a point that has no place.
const offEarth = math.MaxUint32

// curveKeys returns each point's place on the Z curve over the bounds of a sample of them.
func curveKeys[T float32 | float64](lats, lons []T) []uint32 {
	const last = 1<<16 - 2
	b, keys := earth.Nowhere(), make([]uint32, len(lats))
	for i := 0; i < len(lats); i += len(lats)>>14 | 1 {
		if OnEarth(float64(lats[i]), float64(lons[i])) {
			b.Add(float64(lats[i]), wrap(float64(lons[i])))
		}
	}
	if b.Empty() {
		b = earth.Bounds{South: -90, North: 90, West: -180, East: 180}
	}
	latScale, lonScale := last/max(b.North-b.South, 1e-6), last/max(b.East-b.West, 1e-6)
	for i := range keys {
		lat, lon := float64(lats[i]), float64(lons[i])
		if keys[i] = offEarth; OnEarth(lat, lon) {
			row, column := int64((lat-b.South)*latScale), int64((wrap(lon)-b.West)*lonScale)
			keys[i] = Interleave(uint32(max(0, min(row, last))), uint32(max(0, min(column, last))))
		}
	}
	return keys
}

// alongCurve orders points by the first bits of their keys, and by the rest only where too many share those.
func alongCurve(keys []uint32) []int32 {
	digits := max(bits.Len(uint(len(keys)))-4, 1)
	shift, ends := 32-digits, make([]int32, 1<<digits+1)
	for _, key := range keys {
		if key != offEarth {
			ends[key>>shift+1]++
		}
	}
	for i := range 1 << digits {
		ends[i+1] += ends[i]
	}
	order, start := make([]int32, ends[1<<digits]), int32(0)
	for i, key := range keys {
		if key != offEarth {
			order[ends[key>>shift]] = int32(i)
			ends[key>>shift]++
		}
	}
	for _, end := range ends {
		if end-start > patchPoints {
			slices.SortFunc(order[start:end], func(a, b int32) int { return cmp.Compare(keys[a], keys[b]) })
		}
		start = end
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
