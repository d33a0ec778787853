// Package calendar does date arithmetic in the CF calendars.
//
// An instant is a count of microseconds since 1970-01-01 00:00:00 of its own
// calendar, so adding a duration is the same addition in all of them.
package calendar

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
)

var names = [...]string{"proleptic_gregorian", "standard", "julian", "noleap", "all_leap", "360_day"}

// String returns the calendar's name in CF.
func (c Calendar) String() string { return names[c] }
