package function

import (
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addDateParts() {
	for _, name := range []string{
		"year", "month", "day", "dayofmonth", "hour", "minute", "second", "millisecond", "microsecond",
		"quarter", "decade", "century", "millennium", "era", "dayofyear", "dayofweek", "weekday", "isodow",
		"week", "weekofyear", "isoyear", "yearweek", "epoch", "julian", "season", "days_in_month",
		"timezone", "timezone_hour", "timezone_minute",
	} {
		r.add(name, func(name string, args []plan.Expr) (plan.Expr, error) {
			return datePart(partName(name))(partName(name), args)
		})
	}
	r.add("date_part", byPart(2, "", datePart), "datepart")
	r.add("date_trunc", byPart(2, "trunc_", dateTrunc), "datetrunc")
}

// byPart defines a function whose first argument names a date part. That is
// built into the call's name, after a prefix. choose returns nil for a part that it lacks.
func byPart(n int, prefix string, choose func(part string) builder) builder {
	return arity(n, func(name string, args []plan.Expr) (plan.Expr, error) {
		value, err := constantText(name, "date part", args[0])
		if err != nil {
			return nil, err
		}
		part := partName(value.Text)
		if value.Null {
			part, args[1] = "day", null(types.Of(timestamp))
		}
		build := choose(part)
		if build == nil {
			return nil, fault.New(fault.ErrQuery, "%s has no date part %s; use one such as 'year', 'month', 'day' or 'hour'", name, quote(value))
		}
		return build(prefix+part, args[1:])
	})
}

// ofTime lifts a function of one time.
func ofTime[R vec.Element](f func(c calendar.Calendar, t int64) R) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		r, c := vec.Values[R](out), args[0].Type.Calendar
		for i, t := range vec.Values[int64](args[0]) {
			r[i] = f(c, t)
		}
		inheritNulls(out, args)
		return nil
	}
}

func datePart(part string) builder {
	switch part {
	case "epoch":
		seconds := total1(func(micros int64) float64 { return float64(micros) / 1e6 })
		return total(either(def(double, seconds, timestamp), def(double, seconds, duration), def(double, total1(secondsInMonths), months)))
	case "julian":
		return def(double, ofTime(julianDay), timestamp)
	case "season":
		return total(def(varchar, ofTime(func(c calendar.Calendar, t int64) string {
			return [...]string{"DJF", "MAM", "JJA", "SON"}[c.Fields(t).Month%12/3]
		}), timestamp))
	}
	field := timeField(part)
	if field == nil {
		return nil
	}
	ofInstant := total(def(bigint, ofTime(field), timestamp))
	if _, isUnit := unitOf(part); !isUnit || part == "week" {
		return ofInstant
	}
	return total(either(ofInstant,
		def(bigint, total1(func(micros int64) int64 { return span{micros: micros}.field(part) }), duration),
		def(bigint, total1(func(count int64) int64 { return span{months: count}.field(part) }), months)))
}

func timeField(part string) func(c calendar.Calendar, t int64) int64 {
	switch part {
	case "hour", "minute", "second", "millisecond", "microsecond":
		unit, _ := unitOf(part)
		within := clockPeriod(part)
		return func(_ calendar.Calendar, t int64) int64 { return floorMod(t, within) / unit.micros }
	case "dayofyear":
		return func(c calendar.Calendar, t int64) int64 { return int64(c.DayOfYear(t)) }
	case "dayofweek":
		return func(c calendar.Calendar, t int64) int64 { return int64(c.Weekday(t)+1) % 7 }
	case "isodow":
		return func(c calendar.Calendar, t int64) int64 { return int64(c.Weekday(t) + 1) }
	case "week":
		return isoWeek
	case "isoyear":
		return isoYear
	case "yearweek":
		return func(c calendar.Calendar, t int64) int64 {
			year := isoYear(c, t)
			if year <= 0 {
				return year*100 - isoWeek(c, t)
			}
			return year*100 + isoWeek(c, t)
		}
	case "days_in_month":
		return daysInMonthOf
	case "timezone", "timezone_hour", "timezone_minute":
		return func(calendar.Calendar, int64) int64 { return 0 }
	}
	if field := labelField(part); field != nil {
		return func(c calendar.Calendar, t int64) int64 { return int64(field(c.Fields(t))) }
	}
	return nil
}

func labelField(part string) func(f calendar.Fields) int {
	switch part {
	case "year":
		return func(f calendar.Fields) int { return f.Year }
	case "month":
		return func(f calendar.Fields) int { return f.Month }
	case "day":
		return func(f calendar.Fields) int { return f.Day }
	case "quarter":
		return func(f calendar.Fields) int { return (f.Month + 2) / 3 }
	case "decade":
		return func(f calendar.Fields) int { return f.Year / 10 }
	case "century":
		return func(f calendar.Fields) int { return ordinalPeriod(f.Year, 100) }
	case "millennium":
		return func(f calendar.Fields) int { return ordinalPeriod(f.Year, 1000) }
	case "era":
		return func(f calendar.Fields) int { return int(simd.Flag(f.Year > 0)) }
	default:
		return nil
	}
}

// ordinalPeriod numbers centuries or millennia, of which the first starts in year 1 and none is the 0th.
func ordinalPeriod(year, length int) int {
	if year > 0 {
		return (year-1)/length + 1
	}
	return year/length - 1
}

// clockPeriod returns the time after which a field of the clock starts again.
func clockPeriod(part string) int64 {
	switch part {
	case "hour":
		return calendar.Day
	case "minute":
		return calendar.Hour
	default:
		return calendar.Minute
	}
}

// field returns a field of the interval as its text shows it.
func (s span) field(part string) int64 {
	switch unit, _ := unitOf(part); {
	case part == "month":
		return s.months % 12
	case part == "quarter":
		return s.months%12/3 + 1
	case unit.months != 0:
		return s.months / unit.months
	case part == "day":
		return s.micros / calendar.Day
	default:
		return s.micros % clockPeriod(part) / unit.micros
	}
}

func secondsInMonths(count int64) float64 {
	return (float64(count/12)*365.25 + float64(count%12*daysInMonth)) * 86400
}

// thursday returns a time on the day that decides which year a week belongs to.
func thursday(c calendar.Calendar, t int64) int64 { return t + int64(3-c.Weekday(t))*calendar.Day }

func isoWeek(c calendar.Calendar, t int64) int64 { return int64(c.DayOfYear(thursday(c, t))+6) / 7 }
func isoYear(c calendar.Calendar, t int64) int64 { return int64(c.Fields(thursday(c, t)).Year) }

func daysInMonthOf(c calendar.Calendar, t int64) int64 {
	f := c.Fields(t)
	return int64(c.LastDay(f.Year, f.Month))
}

// julianDay counts from midnight, as DuckDB does. The model calendars count from their year 0, as cftime does.
func julianDay(c calendar.Calendar, t int64) float64 {
	epoch := int64(2440588)
	if c == calendar.Julian {
		epoch += 13
	} else if c > calendar.Julian {
		start, _ := c.MonthStart(0)
		epoch = -start / calendar.Day
	}
	days, clock := calendar.Split(t)
	return float64(epoch+days) + float64(clock)/float64(calendar.Day)
}
