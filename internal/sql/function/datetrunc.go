package function

import (
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// countedAs returns the unit that stands for a date part in truncation and in differences.
func countedAs(part string) string {
	switch part {
	case "dayofweek", "isodow", "dayofyear", "julian":
		return "day"
	case "yearweek":
		return "week"
	case "epoch":
		return "second"
	default:
		return part
	}
}

// mapTime lifts a function from a time to a time, which reports false if its result is out of range.
func mapTime(f func(c calendar.Calendar, t int64) (int64, bool)) plan.Kernel {
	return inCalendar(func(c calendar.Calendar) plan.Kernel {
		return lift1(func(t int64) (int64, error) { return orOverflow(f(c, t)) })
	})
}

func dateTrunc(part string) builder {
	part = countedAs(part)
	start := periodStart(part)
	if start == nil {
		return nil
	}
	ofInstant := sensed(plan.Sense{Period: periodOf(part)}, def(timestamp, mapTime(start), timestamp))
	unit, isUnit := unitOf(part)
	if !isUnit {
		return ofInstant
	}
	ofDuration := total1(func(micros int64) int64 {
		if unit.micros == 0 {
			return 0
		}
		return micros - micros%unit.micros
	})
	ofMonths := total1(func(count int64) int64 { return count - count%max(unit.months, 1) })
	return either(ofInstant, def(duration, ofDuration, duration), def(months, ofMonths, months))
}

// periodStart returns the function that finds the start of a time's period, or nil.
func periodStart(part string) func(c calendar.Calendar, t int64) (int64, bool) {
	switch unit, isUnit := unitOf(part); {
	case part == "week":
		return func(c calendar.Calendar, t int64) (int64, bool) { return weeksBack(c, t, 0) }
	case part == "isoyear":
		return func(c calendar.Calendar, t int64) (int64, bool) { return weeksBack(c, t, isoWeek(c, t)-1) }
	case part == "season":
		return func(c calendar.Calendar, t int64) (int64, bool) {
			month := c.MonthNumber(c.Fields(t))
			return c.MonthStart(month - floorMod(month+1, 3))
		}
	case !isUnit:
		return nil
	case unit.months > 12:
		return func(c calendar.Calendar, t int64) (int64, bool) {
			year := c.Fields(t).Year
			return c.Instant(calendar.Fields{Year: year - year%int(unit.months/12), Month: 1, Day: 1})
		}
	case unit.months > 0:
		return func(c calendar.Calendar, t int64) (int64, bool) {
			month := c.MonthNumber(c.Fields(t))
			return c.MonthStart(month - floorMod(month, unit.months))
		}
	default:
		return func(_ calendar.Calendar, t int64) (int64, bool) {
			start := t - floorMod(t, unit.micros)
			return start, start <= t
		}
	}
}

// weeksBack returns the start of the Monday that is some whole weeks before t's own.
func weeksBack(c calendar.Calendar, t, weeks int64) (int64, bool) {
	start := midnight(t) - int64(c.Weekday(t))*calendar.Day - weeks*calendar.Week
	return start, start <= t
}
