package encode

import (
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// nullMark, repeated, stands for a missing text.
const nullMark = "<NA>"

// survey is what the choice of an encoding needs to know of a variable's values.
type survey struct {
	missing bool
	// least and most take in 0. A UBIGINT counts by its bits, and only topUsed says whether its largest value occurs.
	least, most int64
	topUsed     bool
	used        *[1 << 16]bool // by the low bits of a narrow integer
	unit        int            // the first of timeUnits that divides every value

	textBytes int
	// textMarks is more than the repeats of nullMark that any text is, the empty one included.
	textMarks int
}

type timeUnit struct {
	name   string
	micros int64
}

var timeUnits = [...]timeUnit{
	{"days", calendar.Day}, {"hours", calendar.Hour}, {"minutes", calendar.Minute},
	{"seconds", calendar.Second}, {"milliseconds", calendar.Millisecond}, {"microseconds", 1},
}

func isTime(t types.Type) bool { return t.IsInstant() || t.Kind == types.Duration }

// observe surveys a chunk's values, which are nil if all are missing, and reports whether any is.
func (a *Array) observe(v *vec.Vector) bool {
	s := survey{missing: v == nil || vec.CountTrue(v.Nulls) > 0}
	switch {
	case v == nil:
	case v.Type.Layout() == types.AsString:
		s.observeTexts(v)
	case v.Type.Layout() == types.AsInt64:
		s.observeIntegers(v)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.survey.merge(&s)
	return s.missing
}

func (s *survey) observeTexts(v *vec.Vector) {
	for i, text := range vec.Values[string](v) {
		if v.Nulls != nil && v.Nulls[i] != 0 {
			continue
		}
		s.textBytes = max(s.textBytes, len(text))
		// Readers of character arrays trim what follows a text.
		if text = strings.TrimRight(text, "\x00 "); strings.Count(text, nullMark)*len(nullMark) == len(text) {
			s.textMarks = max(s.textMarks, len(text)/len(nullMark)+1)
		}
	}
}

func (s *survey) observeIntegers(v *vec.Vector) {
	if scratch.Width(v.Type.Kind) <= 2 {
		s.used = new([1 << 16]bool)
	}
	least, most, used, nulls, times := int64(0), int64(0), s.used, v.Nulls, isTime(v.Type)
	for i, value := range vec.Values[int64](v) {
		switch {
		case nulls != nil && nulls[i] != 0:
		case used != nil:
			used[uint16(value)] = true
		default:
			least, most, s.topUsed = min(least, value), max(most, value), s.topUsed || uint64(value) == math.MaxUint64
			for times && value%timeUnits[s.unit].micros != 0 {
				s.unit++
			}
		}
	}
	s.least, s.most = least, most
}

func (s *survey) merge(other *survey) {
	s.missing, s.topUsed = s.missing || other.missing, s.topUsed || other.topUsed
	s.least, s.most, s.unit = min(s.least, other.least), max(s.most, other.most), max(s.unit, other.unit)
	s.textBytes, s.textMarks = max(s.textBytes, other.textBytes), max(s.textMarks, other.textMarks)
	if s.used == nil {
		s.used = other.used
	} else if other.used != nil {
		for i, used := range other.used {
			s.used[i] = s.used[i] || used
		}
	}
}

// freeValue returns a value of an integer kind that no cell has, given the range of the wider ones: if it can, the one farthest from 0.
func (s *survey) freeValue(kind types.Kind, least, most int64) (int64, bool) {
	bits := 8 * scratch.Width(kind)
	first, step := int64(-1)<<(bits-1), int64(1)
	last := ^first
	if kind >= types.Uint8 {
		first, last, step = int64(uint64(1)<<bits-1), 0, -1
	}
	switch {
	case bits <= 16:
		for value := first; value != last+step; value += step {
			if s.used == nil || !s.used[uint16(value)] {
				return value, true
			}
		}
		return 0, false
	case kind == types.Uint64:
		return first, !s.topUsed
	case first < least || first > most:
		return first, true
	default:
		return last, last > most
	}
}
