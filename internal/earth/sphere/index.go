package sphere

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/earth"
)

// Index finds the cells that are nearest to a place. It is safe for concurrent use.
//
// Cells come in patches along the Z curve. A binary tree splits those where the curve jumps, and holds a box
// in space around each part. Only patches are turned into vectors ahead of time, so building takes no sine for each cell.
type Index struct {
	nodes []node // each before its first child
	cells Patches
}

type node struct {
	box
	second int32 // child, or 0 for a patch
	patch  int32
}

// Patch is some cells that are close together.
type Patch struct {
	earth.Bounds
	Key uint32 // its place on the Z curve
}

// Patches calls visit with each cell of a patch.
type Patches func(patch int, visit func(cell int, lat, lon float64))

// Neighbour is a cell, and its Gap from a place.
type Neighbour struct {
	Cell int
	Gap  float64
}

type box struct{ lo, hi Vector }

// NewIndex takes patches in the order of their keys.
func NewIndex(patches []Patch, cells Patches) *Index {
	x, inf := &Index{make([]node, 0, 2*len(patches)+1), cells}, math.Inf(1)
	var add func(lo, hi int)
	add = func(lo, hi int) {
		at := len(x.nodes)
		x.nodes = append(x.nodes, node{box: box{Vector{inf, inf, inf}, Vector{-inf, -inf, -inf}}, patch: int32(lo)})
		if hi-lo == 1 && !patches[lo].Empty() {
			x.nodes[at].box = boxAround(patches[lo].Bounds)
		}
		if hi-lo <= 1 {
			return
		}
		middle := jump(lo, hi, func(i int) uint32 { return patches[i].Key })
		add(lo, middle)
		x.nodes[at].second = int32(len(x.nodes))
		add(middle, hi)
		n, first, second := &x.nodes[at], &x.nodes[at+1], &x.nodes[x.nodes[at].second]
		for d := range 3 {
			n.lo[d], n.hi[d] = min(first.lo[d], second.lo[d]), max(first.hi[d], second.hi[d])
		}
	}
	add(0, len(patches))
	return x
}

// jump returns where the highest bit that differs between the first and the last of some keys changes, or the middle if none does.
func jump(lo, hi int, key func(int) uint32) int {
	differing := bits.Len32(key(lo) ^ key(hi-1))
	if differing == 0 {
		return (lo + hi) / 2
	}
	return lo + sort.Search(hi-lo, func(i int) bool { return key(lo+i)>>(differing-1)&1 == 1 })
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
	var descend func(at int, gap float64)
	descend = func(at int, gap float64) {
		switch n := &x.nodes[at]; {
		case !(gap <= reach):
		case n.second == 0:
			x.cells(int(n.patch), visit)
		default:
			near, far := at+1, int(n.second)
			nearGap, farGap := x.nodes[near].gap(target), x.nodes[far].gap(target)
			if farGap < nearGap {
				near, far, nearGap, farGap = far, near, farGap, nearGap
			}
			descend(near, nearGap)
			descend(far, farGap)
		}
	}
	descend(0, x.nodes[0].gap(target))
	return found
}
