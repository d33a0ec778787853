package sphere

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/earth"
)

// Index finds the cells that are nearest to a place. It is safe for concurrent use.
//
// Cells come in patches, and a binary tree holds a box in space around each run of patches.
// Only patches are ever turned into vectors ahead of time, so building takes no sine for each cell.
type Index struct {
	boxes []box // a heap: the children of i are 2i and 2i+1, and the second half is the patches
	cells Patches
}

// Patches calls visit with each cell of a patch.
type Patches func(patch int, visit func(cell int, lat, lon float64))

// Neighbour is a cell, and its Gap from a place.
type Neighbour struct {
	Cell int
	Gap  float64
}

type box struct{ lo, hi Vector }

// NewIndex indexes patches with known bounds. Those that follow each other should be close together.
func NewIndex(patches []earth.Bounds, cells Patches) *Index {
	leaves := 1
	for leaves < len(patches) {
		leaves *= 2
	}
	inf := math.Inf(1)
	boxes := slices.Repeat([]box{{Vector{inf, inf, inf}, Vector{-inf, -inf, -inf}}}, 2*leaves)
	for i, bounds := range patches {
		if !bounds.Empty() {
			boxes[leaves+i] = boxAround(bounds)
		}
	}
	for i := leaves - 1; i > 0; i-- {
		for d := range 3 {
			boxes[i].lo[d], boxes[i].hi[d] = min(boxes[2*i].lo[d], boxes[2*i+1].lo[d]), max(boxes[2*i].hi[d], boxes[2*i+1].hi[d])
		}
	}
	return &Index{boxes, cells}
}

// boxAround takes longitudes from -180 to 180.
func boxAround(b earth.Bounds) box {
	const margin = 1e-12
	sinSouth, cosSouth := math.Sincos(b.South * earth.Degree)
	sinNorth, cosNorth := math.Sincos(b.North * earth.Degree)
	sinWest, cosWest := math.Sincos(b.West * earth.Degree)
	sinEast, cosEast := math.Sincos(b.East * earth.Degree)
	inner, outer := min(cosSouth, cosNorth), max(cosSouth, cosNorth)
	if b.South < 0 && b.North > 0 {
		outer = 1
	}
	lo, hi := Vector{min(cosWest, cosEast), min(sinWest, sinEast)}, Vector{max(cosWest, cosEast), max(sinWest, sinEast)}
	if b.West < 0 && b.East > 0 {
		hi[0] = 1
	}
	if b.West < 90 && b.East > 90 {
		hi[1] = 1
	}
	if b.West < -90 && b.East > -90 {
		lo[1] = -1
	}
	for d := range 2 {
		lo[d], hi[d] = min(lo[d]*inner, lo[d]*outer)-margin, max(hi[d]*inner, hi[d]*outer)+margin
	}
	lo[2], hi[2] = sinSouth-margin, sinNorth+margin
	return box{lo, hi}
}

func (b *box) gap(p Vector) (gap float64) {
	for d, x := range p {
		outside := max(b.lo[d]-x, x-b.hi[d], 0)
		gap += outside * outside
	}
	return gap
}

// Nearest fills found with the nearest cells, from the nearest on, and returns as much of it as there
// are cells. Of cells that are equally far, the one with the lower number comes first.
func (x *Index) Nearest(lat, lon float64, found []Neighbour) []Neighbour {
	target, wanted, reach := At(lat, lon), len(found), 5.0 // no gap is over 4
	found = found[:0]
	visit := func(cell int, cellLat, cellLon float64) {
		// Latitude alone rules out most cells: a chord is at least this share of an arc of up to 30°.
		if arc := 0.988 * min(math.Abs(cellLat-lat), 30) * earth.Degree; !(arc*arc <= reach) {
			return
		}
		gap, at := target.Gap(At(cellLat, cellLon)), len(found)
		for at > 0 && (gap < found[at-1].Gap || gap == found[at-1].Gap && cell < found[at-1].Cell) {
			at--
		}
		if at < wanted && gap <= reach {
			if found = slices.Insert(found[:min(len(found), wanted-1)], at, Neighbour{cell, gap}); len(found) == wanted {
				reach = found[wanted-1].Gap
			}
		}
	}
	var descend func(node int, gap float64)
	descend = func(node int, gap float64) {
		switch leaves := len(x.boxes) / 2; {
		case !(gap <= reach):
		case node >= leaves:
			x.cells(node-leaves, visit)
		default:
			near, far := 2*node, 2*node+1
			nearGap, farGap := x.boxes[near].gap(target), x.boxes[far].gap(target)
			if farGap < nearGap {
				near, far, nearGap, farGap = far, near, farGap, nearGap
			}
			descend(near, nearGap)
			descend(far, farGap)
		}
	}
	descend(1, x.boxes[1].gap(target))
	return found
}
