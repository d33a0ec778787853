package convert

import (
	"math"
	"time"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const (
	// notATime is NumPy's NaT.
	notATime = math.MinInt64
	// furthest bounds microseconds on both sides, within the years that every calendar can label.
	furthest = float64((calendar.MaxYear - 2000) * 360 * calendar.Day)

	nanosPerMicro = int64(time.Microsecond)
)

// times makes microseconds. It first decodes the number of ticks into the 8
// bytes of each value, as an int64 or a float64, and then rewrites it in place.
type times struct {
	Ticks
	numbers              Converter
	cellSize             int
	fractional, unsigned bool
	interval             bool    // of months, which stay months
	least, most          float64 // of the ticks that give a time in range
}

func newTimes(rule *Rule) *times {
	c := &times{
		Ticks:      *rule.Ticks,
		cellSize:   rule.Element.Size,
		fractional: rule.Element.Class == format.Float || rule.Packing != nil,
		unsigned:   rule.Element.Class == format.Uint,
		interval:   rule.Type.Kind == types.Months,
	}
	if c.fractional {
		c.numbers = newNumbers(rule, types.AsFloat64)
	} else {
		c.numbers = newNumbers(rule, types.AsInt64)
	}
	micros := float64(c.Length)/float64(nanosPerMicro) + float64(c.Months)*float64(31*calendar.Day)
	c.least = (-furthest - min(0, float64(c.Origin))) / micros
	c.most = (furthest - max(0, float64(c.Origin))) / micros
	return c
}

func (c *times) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	c.numbers.Convert(dst, at, cells)
	end := at + len(cells)/c.cellSize
	if c.fractional {
		return c.fromFloats(dst, at, end)
	}
	return c.fromIntegers(dst, at, end)
}

func (c *times) fromIntegers(dst *vec.Vector, at, end int) (loss Loss) {
	least, most := int64(max(c.least, math.MinInt64+1024)), int64(math.MaxInt64)
	if c.most < math.MaxInt64 {
		most = int64(c.most)
	}
	if c.unsigned {
		least = 0
	}
	if c.Months == 0 && int64(c.Length)%nanosPerMicro == 0 {
		at += multiplyWhileWithin(vec.Values[int64](dst)[at:end], least, most, c.Length.Microseconds(), c.Origin)
	}
	values := vec.Values[int64](dst)[at:end]
	for i, ticks := range values {
		switch {
		case ticks < least || ticks > most:
			if nulls := dst.MakeNulls(); nulls[at+i] == 0 {
				nulls[at+i] = 1
				if ticks != notATime {
					loss |= OutOfRange
				}
			}
			values[i] = 0
		case c.Months != 0:
			values[i] = c.fromMonths(ticks)
		default:
			var exact bool
			if values[i], exact = c.fromNanoseconds(ticks); !exact && !dst.IsNull(at+i) {
				loss |= Truncated
			}
		}
	}
	return loss
}

// multiplyWhileWithin is the tight loop for the usual times. It returns how many it converted.
func multiplyWhileWithin(values []int64, least, most, length, origin int64) int {
	for i, ticks := range values {
		if uint64(ticks-least) > uint64(most-least) {
			return i
		}
		values[i] = ticks*length + origin
	}
	return len(values)
}

func (c *times) fromMonths(ticks int64) int64 {
	months := ticks * int64(c.Months)
	if c.interval {
		return months
	}
	instant, _ := calendar.Proleptic.AddMonths(c.Origin, months) // least and most keep it in range
	return instant
}

// fromNanoseconds rounds down, since a tick need not be whole microseconds.
func (c *times) fromNanoseconds(ticks int64) (micros int64, exact bool) {
	thousands, rest := ticks/nanosPerMicro, ticks%nanosPerMicro
	if rest < 0 {
		thousands, rest = thousands-1, rest+nanosPerMicro
	}
	nanos := rest * int64(c.Length)
	return c.Origin + thousands*int64(c.Length) + nanos/nanosPerMicro, nanos%nanosPerMicro == 0
}

func (c *times) fromFloats(dst *vec.Vector, at, end int) (loss Loss) {
	values := vec.Values[int64](dst)[at:end]
	for i, ticks := range vec.Values[float64](dst)[at:end] {
		if ticks >= c.least && ticks <= c.most {
			values[i] = c.Origin + c.round(ticks)
			continue
		}
		values[i], dst.MakeNulls()[at+i] = 0, 1
		if !math.IsNaN(ticks) && ticks != notATime {
			loss |= OutOfRange
		}
	}
	return loss
}

// round returns the nearest microsecond. The whole ticks are multiplied as integers, which is exact.
func (c *times) round(ticks float64) int64 {
	if c.Length < time.Microsecond {
		return int64(math.RoundToEven(ticks * float64(c.Length) / float64(nanosPerMicro)))
	}
	length := c.Length.Microseconds()
	whole := math.Floor(ticks)
	part := (ticks - whole) * float64(length)
	micros := int64(math.RoundToEven(part))
	// A float that is less than a microsecond from a whole second means that second, as in cftime.
	if c.Length >= time.Second {
		switch micros % calendar.Second {
		case 1:
			micros = int64(part)
		case calendar.Second - 1:
			micros = int64(math.Ceil(part))
		}
	}
	return int64(whole)*length + micros
}
