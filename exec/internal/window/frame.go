package window

import (
	"math"
	"sort"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// frames says that each row sees those from its lo up to its hi.
//
// Both nearly always ascend, which the algorithms rely on for their speed. They step
// back where months are added to times: 30 and 31 March both lead to 28 February.
type frames struct {
	frame  *plan.Frame // that they are for
	lo, hi []int32
}

// stepsBack reports whether a row's frame begins or ends before that of the row before.
func (f *frames) stepsBack(row int) bool {
	return row > 0 && (f.lo[row] < f.lo[row-1] || f.hi[row] < f.hi[row-1])
}

func (s *span) findFrames(frame *plan.Frame) error {
	if s.frame != nil && *s.frame == *frame {
		return nil
	}
	s.frame, s.lo, s.hi = frame, vec.Resize(s.lo, s.n), vec.Resize(s.hi, s.n)
	s.findBounds(s.lo, frame.Start, 0)
	s.findBounds(s.hi, frame.End, 1)
	for first, end := range s.blocks(0, s.n) {
		his := s.hi[first:end]
		for i, lo := range s.lo[first:end] {
			his[i] = max(his[i], lo)
		}
	}
	return s.ctx.Err()
}

// findBounds finds one end of each frame. past is 0 for the start, and 1 for the end.
func (s *span) findBounds(bounds []int32, bound plan.Bound, past int) {
	if bound.Value != nil {
		s.searchBounds(bounds, sortkey.Between(s.keys[0], s.keyVectors[0], s.values(bound.Value)), past)
		return
	}
	distance := min(max(bound.Rows, math.MinInt32), math.MaxInt32) + int64(past)
	for start, end := range s.partitions() {
		switch {
		case bound.Unbounded:
			fill(bounds[start:end], [2]int32{start, end}[past])
		case s.frame.Groups:
			s.groupBounds(bounds, start, end, distance)
		case s.frame.Range:
			for lo, hi := range s.peers(start, end) {
				fill(bounds[lo:hi], [2]int32{lo, hi}[past])
			}
		default:
			for row := start; row < end && !s.cancelledAt(int(row)); row++ {
				bounds[row] = int32(min(max(int64(row)+distance, int64(start)), int64(end)))
			}
		}
	}
}

// groupBounds finds for each row of a partition where the group of peers begins that is some distance from its own.
func (s *span) groupBounds(bounds []int32, start, end int32, distance int64) {
	var edges []int32
	for lo := range s.peers(start, end) {
		edges = append(edges, lo)
	}
	groups := int64(len(edges))
	edges = append(edges, end)
	for group := range groups {
		fill(bounds[edges[group]:edges[group+1]], edges[min(max(group+distance, 0), groups)])
	}
}

// searchBounds finds for each row the first whose key reaches, or is past, the row's value.
func (s *span) searchBounds(bounds []int32, compare sortkey.Comparer, past int) {
	for first, last := range s.partitions() {
		start, end := int(first), int(last)
		for row, at := start, start; row < end && !s.cancelledAt(row); row++ {
			if at > start && compare(at-1, row) >= past {
				at = start + sort.Search(at-start, func(i int) bool { return compare(start+i, row) >= past })
			}
			for at < end && compare(at, row) < past {
				at++
			}
			bounds[row] = int32(at)
		}
	}
}
