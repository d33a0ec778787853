// Package calendar does date arithmetic in the CF calendars.
//
// An instant is a count of microseconds since 1970-01-01 00:00:00 of its own
// calendar, so adding a duration is the same addition in all of them.
package calendar

import "strings"

// Calendar is one of the CF calendars. The zero value is the one of SQL and Arrow.
type Calendar uint8

// The calendars.
const (
	Proleptic Calendar = iota
	Standard           // Julian until 1582-10-04, Gregorian from 1582-10-15
	Julian
	NoLeap
	AllLeap
	Day360
	// Mixed has the labels of all the others, in months of 31 days. Its times come
	// from files with different calendars: they can be compared, but not counted.
	Mixed
)

var names = [...]string{"proleptic_gregorian", "standard", "julian", "noleap", "all_leap", "360_day", "mixed_calendars"}

// String returns the calendar's name in CF.
func (c Calendar) String() string { return names[c] }

// CountsAs reports whether two calendars give every day the same number, if not the same label.
func (c Calendar) CountsAs(other Calendar) bool { return c == other || max(c, other) <= Standard }

// Parse returns the calendar that a CF calendar attribute names, in any letter case.
func Parse(name string) (Calendar, bool) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "proleptic_gregorian":
		return Proleptic, true
	case "standard", "gregorian":
		return Standard, true
	case "julian":
		return Julian, true
	case "noleap", "no_leap", "365_day", "365_days", "365":
		return NoLeap, true
	case "all_leap", "allleap", "366_day", "366_days", "366":
		return AllLeap, true
	case "360_day", "360_days", "360":
		return Day360, true
	case "mixed_calendars":
		return Mixed, true
	default:
		return 0, false
	}
}

// Lengths of time, in microseconds.
const (
	Millisecond int64 = 1000
	Second            = 1000 * Millisecond
	Minute            = 60 * Second
	Hour              = 60 * Minute
	Day               = 24 * Hour
	Week              = 7 * Day
)

// MaxYear bounds the years of labels on both sides, so that every label's instant fits an int64.
const MaxYear = 280_000

// Fields is the label of an instant. As in cftime, the Standard and Julian
// calendars go from year -1 to year 1, and read year 0 as year -1.
type Fields struct {
	Year, Month, Day, Hour, Minute, Second, Micro int
}

// Clock returns the microseconds since midnight.
func (f Fields) Clock() int64 {
	return int64(f.Hour)*Hour + int64(f.Minute)*Minute + int64(f.Second)*Second + int64(f.Micro)
}

func (f Fields) inRange() bool {
	return -MaxYear <= f.Year && f.Year <= MaxYear && 1 <= f.Month && f.Month <= 12 && 1 <= f.Day && f.Day <= 31 &&
		uint(f.Hour) < 24 && uint(f.Minute) < 60 && uint(f.Second) < 60 && uint(f.Micro) < 1e6
}

// Instant returns the instant that has a label, if the calendar has that label.
func (c Calendar) Instant(f Fields) (int64, bool) {
	if !f.inRange() || f.Day > c.LastDay(f.Year, f.Month) || c.skips(f) {
		return 0, false
	}
	return c.dayNumber(c.astronomical(f.Year), f.Month, f.Day)*Day + f.Clock(), true
}

// Ceiling returns the first instant whose label is f or a later one. It is how
// a date that the calendar lacks, such as December 31 in 360_day, is placed.
func (c Calendar) Ceiling(f Fields) (int64, bool) {
	switch {
	case !f.inRange():
		return 0, false
	case c.skips(f):
		return reformDay * Day, true
	case f.Day > c.LastDay(f.Year, f.Month):
		return (c.dayNumber(c.astronomical(f.Year), f.Month, c.LastDay(f.Year, f.Month)) + 1) * Day, true
	default:
		return c.Instant(f)
	}
}

// Fields returns the label of an instant.
func (c Calendar) Fields(instant int64) Fields {
	days, clock := Split(instant)
	year, month, day := c.date(days)
	return Fields{
		Year: c.labelled(year), Month: month, Day: day,
		Hour: int(clock / Hour), Minute: int(clock / Minute % 60), Second: int(clock / Second % 60), Micro: int(clock % Second),
	}
}

// Split returns an instant's day, counted from 1970-01-01, and its microseconds since midnight.
func Split(instant int64) (days, clock int64) {
	days = floorDiv(instant, Day)
	return days, instant - days*Day
}

// LastDay returns the number of the last day of a month.
func (c Calendar) LastDay(year, month int) int {
	switch {
	case c >= Day360:
		return int(c.evenMonth())
	case month != 2:
		return 30 + (month+month/8)%2
	case c.isLeap(c.astronomical(year)):
		return 29
	default:
		return 28
	}
}

// MonthNumber counts the months from January of the year before year 1 to a label's month.
func (c Calendar) MonthNumber(f Fields) int64 { return c.astronomical(f.Year)*12 + int64(f.Month-1) }

// MonthStart returns the first instant of the month that has a MonthNumber, if it is in range.
func (c Calendar) MonthStart(number int64) (int64, bool) {
	year := floorDiv(number, 12)
	if year < -MaxYear || year > MaxYear {
		return 0, false
	}
	return c.dayNumber(year, int(number-year*12)+1, 1) * Day, true
}

// AddMonths moves an instant by whole months, stopping at the last day of a
// shorter month. It reports false if the result is out of range.
func (c Calendar) AddMonths(instant, months int64) (int64, bool) {
	if months < -24*MaxYear || months > 24*MaxYear {
		return 0, false
	}
	f := c.Fields(instant)
	number := c.MonthNumber(f) + months
	year := floorDiv(number, 12)
	f.Year, f.Month = c.labelled(year), int(number-year*12)+1
	f.Day = min(f.Day, c.LastDay(f.Year, f.Month))
	if c.skips(f) {
		f.Day = 4
	}
	return c.Instant(f)
}

// DayOfYear returns the day of an instant's year, from 1.
func (c Calendar) DayOfYear(instant int64) int {
	days, _ := Split(instant)
	year, _, _ := c.date(days)
	if c == Standard && year == reformYear && days >= reformDay {
		days += 10 // cftime counts the days that the reform dropped
	}
	return int(days-c.dayNumber(year, 1, 1)) + 1
}

// Weekday returns the day of the week as cftime has it, from 0 for Monday.
func (c Calendar) Weekday(instant int64) int {
	days, _ := Split(instant)
	days += [...]int64{Proleptic: 3, Standard: 3, Julian: 2, NoLeap: 3, AllLeap: 6, Day360: 2, Mixed: 0}[c]
	return int(days - floorDiv(days, 7)*7)
}
