package convert

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Clock is how a number stands for a time.
type Clock uint8

// The clocks.
const (
	Even        Clock = iota // it counts ticks, and all days are equally long
	LeapSeconds              // it counts ticks, through the leap seconds of UTC
	Digits                   // it is YYYYMMDD, with the time of day as its fraction
)

func newClock(rule *Rule) Converter {
	switch rule.Ticks.Clock {
	case LeapSeconds:
		return &leaping{newTimes(rule), leapSecondsFrom(rule.Ticks.Origin)}
	case Digits:
		return &digits{newNumbers(rule, types.AsFloat64), rule.Element.Size, rule.Type.Calendar}
	default:
		return newTimes(rule)
	}
}

// leaping takes the leap seconds out of counted times.
type leaping struct {
	*times
	leaps leapSeconds
}

// leapSeconds holds where each one starts, on a count that has met `before` of them at its origin.
type leapSeconds struct {
	starts []int64
	before int
}

func leapSecondsFrom(origin int64) (l leapSeconds) {
	// The months that began after a leap second, from the IERS's Bulletin C.
	for _, month := range []int{
		197207, 197301, 197401, 197501, 197601, 197701, 197801, 197901, 198001, 198107, 198207, 198307, 198507, 198801,
		199001, 199101, 199207, 199307, 199407, 199601, 199707, 199901, 200601, 200901, 201207, 201507, 201701,
	} {
		midnight, _ := calendar.Proleptic.Instant(calendar.Fields{Year: month / 100, Month: month % 100, Day: 1})
		l.starts = append(l.starts, midnight)
		if midnight <= origin {
			l.before++
		}
	}
	for i := range l.starts {
		l.starts[i] += int64(i-l.before) * calendar.Second
	}
	return l
}

// label returns the instant of a count. A leap second has no label, so it stays on the microsecond before it.
func (l leapSeconds) label(count int64) int64 {
	ended, _ := slices.BinarySearch(l.starts, count-calendar.Second+1)
	if ended < len(l.starts) {
		count = min(count, l.starts[ended]-1)
	}
	return count - int64(ended-l.before)*calendar.Second
}

func (c *leaping) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	loss := c.times.Convert(dst, at, cells)
	counts := vec.Values[int64](dst)[at:][:len(cells)/c.cellSize]
	for i, count := range counts {
		counts[i] = c.leaps.label(count)
	}
	return loss
}

// digits reads dates that are written as numbers. Their fractions hold no more than seconds.
type digits struct {
	numbers  Converter
	cellSize int
	calendar calendar.Calendar
}

func (c *digits) Convert(dst *vec.Vector, at int, cells []byte) (loss Loss) {
	c.numbers.Convert(dst, at, cells)
	instants := vec.Values[int64](dst)[at:]
	for i, number := range vec.Values[float64](dst)[at:][:len(cells)/c.cellSize] {
		instant, ok := c.instant(number)
		if instants[i] = instant; ok {
			continue
		}
		dst.MakeNulls()[at+i] = 1
		if !math.IsNaN(number) {
			loss |= OutOfRange
		}
	}
	return loss
}

func (c *digits) instant(number float64) (int64, bool) {
	whole, fraction := math.Modf(math.Abs(number))
	if math.IsNaN(whole) || whole > calendar.MaxYear*1e4 {
		return 0, false
	}
	date := int(whole)
	year := int(math.Copysign(float64(date/1e4), number))
	midnight, ok := c.calendar.Instant(calendar.Fields{Year: year, Month: date / 100 % 100, Day: date % 100})
	return midnight + int64(math.Round(fraction*86400))*calendar.Second, ok
}
