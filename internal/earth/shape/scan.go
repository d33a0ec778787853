package shape

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/internal/data/grid"
)

// Columns is the longitudes of a grid, made ready for scanning lines of latitude.
type Columns struct {
	lons []float64
	runs []grid.Range // within which they only rise, or only fall
}

// NewColumns takes longitudes in any order and convention.
func NewColumns(lons []float64) *Columns {
	c := &Columns{lons: lons}
	for lo := 0; lo < len(lons); {
		hi := lo + 1
		if math.Abs(lons[lo]) <= 720 {
			for hi < len(lons) && math.Abs(lons[hi]) <= 720 && (lons[hi]-lons[hi-1])*(lons[lo+1]-lons[lo]) > 0 {
				hi++
			}
		}
		c.runs, lo = append(c.runs, grid.Range{Lo: lo, Hi: hi}), hi
	}
	return c
}

// Scan returns the columns at which a line of latitude is at least so far in the shape. It gives what
// Locate would at each, but asks only once for each stretch between the places where edges meet the line.
func (s *Shape) Scan(lat float64, c *Columns, least Location) (found grid.Ranges) {
	if !(lat >= s.South && lat <= s.North) {
		return nil
	}
	var meetings []float64
	for e := range s.meeting(lat) {
		if e.lo.Y == e.hi.Y {
			meetings = append(meetings, e.lo.X, e.hi.X)
		} else {
			meetings = append(meetings, e.at(lat))
		}
	}
	var cuts []int
	for _, run := range c.runs {
		lons := c.lons[run.Lo:run.Hi]
		first, last := lons[0], lons[len(lons)-1]
		cuts = append(cuts[:0], 0, len(lons))
		for turn, end := s.turns(min(first, last), max(first, last)); turn <= end; turn += 360 {
			for _, x := range meetings {
				// Columns that rounding could put on either side are each a stretch of their own.
				doubt := 1e-12 * (math.Abs(s.West) + math.Abs(s.East) + 720)
				lo, hi := passing(lons, x-turn-doubt), passing(lons, x-turn+doubt)
				for cut := min(lo, hi); cut <= max(lo, hi); cut++ {
					cuts = append(cuts, cut)
				}
			}
		}
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
		for i, lo := range cuts[:len(cuts)-1] {
			if s.Locate(lons[lo], lat) >= least {
				found = found.Add(grid.Range{Lo: run.Lo + lo, Hi: run.Lo + cuts[i+1]})
			}
		}
	}
	return found
}

// passing returns the position at which rising or falling values pass x.
func passing(values []float64, x float64) int {
	direction := cmp.Or(cmp.Compare(values[len(values)-1], values[0]), 1)
	return sort.Search(len(values), func(i int) bool { return cmp.Compare(values[i], x) == direction })
}
