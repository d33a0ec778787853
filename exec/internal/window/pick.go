package window

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// none is the pick that gives NULL.
const none = -1

// candidates lists the rows whose values a call can pick, and returns how many come before each row.
func (s *span) candidates(call *plan.WindowCall) (rows, before []int32) {
	if call.IgnoreNulls {
		s.take(nil, s.args[0])
	} else {
		s.take(nil)
	}
	s.listed, s.picks = vec.TrueRows(s.listed[:0], s.taken), vec.Resize(s.picks, s.n)
	return s.listed, s.countTaken()
}

// distances returns a call's BIGINT argument, as a function that keeps it small enough to add to.
func distances(arg *vec.Vector) func(row int32) (distance int64, known bool) {
	values, nulls := vec.Values[int64](arg), arg.Nulls
	return func(row int32) (int64, bool) {
		return min(max(values[row], math.MinInt32), math.MaxInt32), nulls == nil || nulls[row] == 0
	}
}

// shift is lag and lead.
func (s *span) shift(call *plan.WindowCall) {
	rows, before := s.candidates(call)
	distance, sign, outside := distances(s.args[1]), int64(1), s.ranks[:0]
	if call.Name == "lag" {
		sign = -1
	}
	for start, end := range s.partitions() {
		for row := start; row < end && !s.cancelledAt(int(row)); row++ {
			steps, known := distance(row)
			steps *= sign
			at := int64(before[row]) + steps
			if steps > 0 {
				at = int64(before[row+1]) + steps - 1
			}
			switch {
			case !known:
				s.picks[row] = none
			case steps == 0:
				s.picks[row] = row
			case at >= int64(before[start]) && at < int64(before[end]):
				s.picks[row] = rows[at]
			default:
				s.picks[row], outside = none, append(outside, row)
			}
		}
	}
	s.gather(&s.result, s.args[0], s.picks)
	s.scratch.Gather(s.args[2], outside)
	s.result.Scatter(&s.scratch, outside)
	s.ranks = outside
}

// pickFromFrames is first_value, last_value and nth_value.
func (s *span) pickFromFrames(call *plan.WindowCall) {
	rows, before := s.candidates(call)
	nth := func(int32) (int64, bool) { return 1, true }
	if call.Name == "nth_value" {
		nth = distances(s.args[1])
	}
	last := call.Name == "last_value"
	for row := 0; row < s.n && !s.cancelledAt(row); row++ {
		frame := rows[before[s.lo[row]]:before[s.hi[row]]]
		switch n, known := nth(int32(row)); {
		case !known || n < 1 || n > int64(len(frame)):
			s.picks[row] = none
		case last:
			s.picks[row] = frame[len(frame)-1]
		default:
			s.picks[row] = frame[n-1]
		}
	}
	s.gather(&s.result, s.args[0], s.picks)
}
