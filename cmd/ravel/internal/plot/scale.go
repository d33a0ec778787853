package plot

import (
	"math"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/earth"
)

// scale lays a quantity's values from lo to hi along the picture, from start to end.
type scale struct {
	quantity
	lo, hi     float64
	start, end float64
}

type tick struct {
	value float64
	label string
}

// newScale covers lo to hi and a margin, as a fraction of that. It is never empty.
func newScale(q quantity, lo, hi, margin float64) *scale {
	if lo > hi {
		lo, hi = 0, 1
	}
	pad := (hi - lo) * margin
	switch {
	case q.typ.IsInstant() && lo == hi:
		pad = float64(calendar.Day)
	case !q.typ.IsInstant() && hi-lo <= max(1e-300, math.Abs(hi)*1e-12):
		pad = max(0.5, math.Abs(hi)/100)
	}
	return &scale{quantity: q, lo: lo - pad, hi: hi + pad}
}

func (s *scale) at(value float64) float64 {
	return s.start + (value-s.lo)/(s.hi-s.lo)*(s.end-s.start)
}

// unit returns the units that ticks are in, and their size in stored values.
func (s *scale) unit() (name string, size float64) {
	if s.typ.Kind != types.Duration {
		return s.units(), 1
	}
	switch reach := int64(max(-s.lo, s.hi)); {
	case reach > 10*calendar.Day:
		return "days", float64(calendar.Day)
	case reach > 3*calendar.Hour:
		return "hours", float64(calendar.Hour)
	default:
		return "seconds", float64(calendar.Second)
	}
}

// label is the name and the units.
func (s *scale) label() string {
	unit, _ := s.unit()
	if s.role() != earth.Neither { // whose ticks say it
		unit = ""
	}
	return withUnits(s.name, unit)
}

func withUnits(name, units string) string {
	switch {
	case units == "":
		return name
	case name == "":
		return units
	default:
		return name + " [" + units + "]"
	}
}

// ticks returns at most about `most` round values.
func (s *scale) ticks(most int) (ticks []tick) {
	most = max(most, 2)
	switch {
	case s.categories != nil:
		const longest = 24
		for i := 0; i < len(s.categories); i += (len(s.categories) + most - 1) / most {
			ticks = append(ticks, tick{float64(i), shorten(s.categories[i], longest)})
		}
		return ticks
	case s.typ.IsInstant():
		return dateTicks(s.typ.Calendar, s.lo, s.hi, most)
	case s.logarithmic:
		return s.logTicks(most)
	}
	_, size := s.unit()
	lo, hi := s.lo/size, s.hi/size
	step := roundStep((hi - lo) / float64(most))
	if s.role() != earth.Neither && step >= 20 {
		step = 30 * math.Ceil((hi-lo)/float64(most)/30) // as on a globe
	}
	if s.typ.IsInteger() || s.typ.Kind == types.Bool {
		step = max(step, 1)
	}
	for i, first := 0.0, math.Ceil(lo/step-1e-9); (first+i)*step <= hi+step*1e-9 && i <= float64(2*most); i++ {
		value := (first + i) * step
		if ticks = append(ticks, tick{value * size, formatNumber(value, step, max(-lo, hi))}); s.role() != earth.Neither {
			ticks[len(ticks)-1].label = formatDegrees(value, step, s.role())
		}
	}
	return ticks
}

// logTicks takes 1, 2 and 5 times each power of ten, or fewer, or if the scale is short, those of a plain one.
func (s *scale) logTicks(most int) (ticks []tick) {
	decades := s.hi - s.lo
	if decades < 1 {
		for _, t := range newScale(quantity{typ: types.Of(types.Float64)}, math.Pow(10, s.lo), math.Pow(10, s.hi), 0).ticks(most * 2 / 3) {
			ticks = append(ticks, tick{math.Log10(t.value), t.label})
		}
		return ticks
	}
	digits, step := []float64{1}, math.Ceil(decades/float64(most))
	if 3*decades <= float64(most) {
		digits = []float64{1, 2, 5}
	}
	for power := math.Floor(s.lo/step) * step; power <= s.hi+1e-9; power += step {
		for _, digit := range digits {
			if value, at := digit*math.Pow10(int(power)), power+math.Log10(digit); at >= s.lo-1e-9 && at <= s.hi+1e-9 {
				ticks = append(ticks, tick{at, formatNumber(value, value, value)})
			}
		}
	}
	return ticks
}

// formatDegrees writes 74°W for -74, and for 286.
func formatDegrees(value, step float64, role earth.Role) string {
	sides := "NS"
	if role == earth.Longitude {
		value, sides = earth.Wrap(value), "EW"
	}
	switch text := formatNumber(math.Abs(value), step, 1) + "°"; {
	case math.Abs(value) < step/2 || math.Abs(value) == 180:
		return text
	case value > 0:
		return text + sides[:1]
	default:
		return text + sides[1:]
	}
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that reaches a size.
func roundStep(size float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(size))))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= size {
			return digit * power
		}
	}
	return 10 * power
}

// formatNumber shows the digits that tell ticks apart.
func formatNumber(value, step, largest float64) string {
	place := int(math.Floor(math.Log10(step) + 1e-9))
	switch {
	case value == 0:
		return "0"
	case largest < 1e7 && largest >= 1e-3:
		return strconv.FormatFloat(value, 'f', max(0, -place), 64)
	default:
		return strconv.FormatFloat(value, 'e', max(0, int(math.Floor(math.Log10(math.Abs(value))+1e-9))-place), 64)
	}
}

// dateTicks steps by parts of a day, days, months or years, of the axis's own calendar.
func dateTicks(in calendar.Calendar, lo, hi float64, most int) (ticks []tick) {
	const second, minute, hour, day = calendar.Second, calendar.Minute, calendar.Hour, calendar.Day
	wanted := (hi - lo) / float64(most)
	for _, step := range []int64{
		1, 10, 100, 1000, second / 100, second / 10, second, 5 * second, 15 * second, minute, 5 * minute, 15 * minute, 30 * minute,
		hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 4 * day, 7 * day, 14 * day,
	} {
		if float64(step) < wanted {
			continue
		}
		for at := int64(math.Ceil(lo/float64(step))) * step; float64(at) <= hi && len(ticks) <= most; at += step {
			label := in.Format(at)
			switch {
			case step >= day:
				label = label[:len(label)-len(" 00:00:00")]
			case step >= minute:
				label = label[:len(label)-len(":00")]
			}
			ticks = append(ticks, tick{float64(at), label})
		}
		return ticks
	}
	return monthTicks(in, lo, hi, wanted/float64(30*day))
}

func monthTicks(in calendar.Calendar, lo, hi, months float64) (ticks []tick) {
	step, cut := 12*int64(max(1, roundStep(months/12))), len("-01-01")
	for _, short := range []int64{6, 3, 2, 1} {
		if float64(short) >= months {
			step, cut = short, len("-01")
		}
	}
	for month := (in.MonthNumber(in.Fields(int64(lo)))/step - 1) * step; ; month += step {
		at, ok := in.MonthStart(month)
		if !ok || float64(at) > hi {
			return ticks
		}
		if label := in.Fields(at).AppendDate(nil); float64(at) >= lo {
			ticks = append(ticks, tick{float64(at), string(label[:len(label)-cut])})
		}
	}
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
