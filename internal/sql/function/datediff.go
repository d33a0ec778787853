package function

import (
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func between(f func(c calendar.Calendar, start, end int64) (int64, error)) builder {
	return def(bigint, inCalendar(func(c calendar.Calendar) plan.Kernel {
		return lift2(func(start, end int64) (int64, error) { return f(c, start, end) })
	}), timestamp, timestamp)
}

// boundariesBetween defines date_diff, which counts the starts of periods between two times.
func boundariesBetween(part string) builder {
	part = countedAs(part)
	var period func(c calendar.Calendar, t int64) int64
	switch unit, isUnit := unitOf(part); {
	case part == "week":
		return between(func(_ calendar.Calendar, start, end int64) (int64, error) {
			return (floorDiv(end, calendar.Day) - floorDiv(start, calendar.Day)) / 7, nil
		})
	case part == "isoyear":
		period = isoYear
	case !isUnit:
		return nil
	case unit.months > 0:
		period = func(c calendar.Calendar, t int64) int64 { return floorDiv(c.MonthNumber(c.Fields(t)), unit.months) }
	default:
		period = func(_ calendar.Calendar, t int64) int64 { return floorDiv(t, unit.micros) }
	}
	return between(func(c calendar.Calendar, start, end int64) (int64, error) {
		return subtractIntegers(period(c, end), period(c, start))
	})
}

// unitsBetween defines date_sub, which counts the whole units that fit between two times.
func unitsBetween(part string) builder {
	if part == "isoyear" {
		part = "year"
	}
	unit, isUnit := unitOf(countedAs(part))
	if !isUnit {
		return nil
	}
	return between(func(c calendar.Calendar, start, end int64) (int64, error) {
		if unit.months > 0 {
			return wholeMonths(c, start, end) / unit.months, nil
		}
		micros, err := subtractIntegers(end, start)
		return micros / unit.micros, err
	})
}

func wholeMonths(c calendar.Calendar, start, end int64) int64 {
	if start > end {
		return -wholeMonths(c, end, start)
	}
	count := c.MonthNumber(c.Fields(end)) - c.MonthNumber(c.Fields(start))
	if reached, _ := c.AddMonths(start, count); reached > end {
		count--
	}
	return count
}
