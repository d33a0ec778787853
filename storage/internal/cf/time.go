package cf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

const day = 24 * time.Hour

// decodeNativeTime reads NumPy's datetime64 and timedelta64.
func (d *decoder) decodeNativeTime() {
	element := d.array.Element
	switch {
	case !d.Times || element.Tick == 0 && element.TickMonths == 0:
		d.Rule.Type = types.Of(types.Int64)
		d.Rule.Missing = append(d.Rule.Missing, 0, 0, 0, 0, 0, 0, 0, 0x80) // NaT
		return
	case element.Class == format.Datetime:
		d.Rule.Type = types.Of(types.Timestamp)
	case element.TickMonths != 0:
		d.Rule.Type = types.Of(types.Months)
	default:
		d.Rule.Type = types.Of(types.Duration)
	}
	d.Rule.Ticks = &convert.Ticks{Length: element.Tick, Months: element.TickMonths}
}

// inherited returns a text attribute, which bounds take from their coordinate if they lack it.
func (d *decoder) inherited(name string) string {
	return strings.TrimSpace(cmp.Or(d.array.Attrs.Text(name), d.Parent.Text(name)))
}

func (d *decoder) decodeTime() {
	units := d.inherited("units")
	if isDated(units) {
		if strings.Fields(units)[1] == "as" && d.inherited("calendar") == "" && !slices.Equal(d.array.Dims, []string{d.array.Name}) {
			return // a label beside the times, as HYCOM's Date is, whose calendar is unknown
		}
		ticks, in, err := parseDated(units, cmp.Or(d.inherited("calendar"), "standard"))
		if err != nil {
			d.warn("%s stays a number, because its units %q cannot be decoded: %v", d.array.Name, units, err)
			return
		}
		d.used = append(d.used, "units", "calendar", "dtype")
		d.Rule.Ticks, d.Rule.Type = ticks, types.Type{Kind: types.Timestamp, Calendar: in}
		return
	}
	// One letter is more often another unit: m for metres, S for siemens.
	declared := strings.HasPrefix(d.inherited("dtype"), "timedelta64")
	if length, ok := tickLength(units); ok && (declared || d.Elapsed && len(units) > 1) {
		d.used = append(d.used, "units", "dtype")
		d.Rule.Ticks, d.Rule.Type = &convert.Ticks{Length: length}, types.Of(types.Duration)
	}
}

// IsTimestamp reports whether Decode makes timestamps of an array that is not bounds.
func IsTimestamp(array *format.Array, options Options) bool {
	return (isDated(array.Attrs.Text("units")) || array.Element.Class == format.Datetime) && Decode(array, options, Context{}).Rule.Type.IsInstant()
}

// isDated reports whether units are such as "days since 1850-01-01", or CDO's "day as %Y%m%d.%f".
func isDated(units string) bool {
	words := strings.Fields(units)
	return len(words) >= 3 && (strings.EqualFold(words[1], "since") || words[1] == "as" && strings.HasPrefix(words[2], "%Y"))
}

// parseCalendar also takes the two scales of real time, whose days have Gregorian labels.
func parseCalendar(name string) (_ calendar.Calendar, _ convert.Clock, ok bool) {
	switch strings.ToLower(name) {
	case "tai":
		return calendar.Proleptic, convert.Even, true
	case "utc":
		return calendar.Proleptic, convert.LeapSeconds, true
	}
	in, ok := calendar.Parse(name)
	return in, convert.Even, ok
}

func parseDated(units, calendarName string) (*convert.Ticks, calendar.Calendar, error) {
	in, clock, ok := parseCalendar(calendarName)
	words := strings.Fields(units)
	unit, origin := words[0], strings.Join(words[2:], " ")
	switch {
	case !ok:
		return nil, in, fmt.Errorf("the calendar %q is unknown", calendarName)
	case origin == "%Y%m%d.%f":
		return &convert.Ticks{Length: day, Clock: convert.Digits}, in, nil
	case words[1] == "as":
		return nil, in, errors.New("they do not give a day")
	}
	ticks := &convert.Ticks{Clock: clock}
	if ticks.Length, ok = tickLength(unit); !ok {
		switch name := strings.TrimSuffix(strings.ToLower(unit), "s"); {
		case name == "month" && in == calendar.Day360:
			ticks.Length = 30 * day
		case name == "common_year" && in == calendar.NoLeap:
			ticks.Length = 365 * day
		case name == "month" || name == "year":
			return nil, in, fmt.Errorf("a %s has no fixed length", name)
		default:
			return nil, in, fmt.Errorf("%s is not a unit of time", unit)
		}
	}
	if ticks.Origin, ok = parseOrigin(origin, in); !ok {
		return nil, in, errors.New("the origin is not a date in the " + in.String() + " calendar")
	}
	return ticks, in, nil
}

// parseOrigin also takes what UDUNITS does beyond a label: a zone with no sign,
// as in "00:00:00 0:00", and a date that stops at its year or its month.
func parseOrigin(origin string, in calendar.Calendar) (int64, bool) {
	spellings := []string{origin, origin + "-1", origin + "-1-1"}
	if space := strings.LastIndexByte(origin, ' '); space >= 0 && strings.Contains(origin[:space], ":") {
		spellings = append(spellings, origin[:space]+" +"+origin[space+1:])
	}
	for _, spelling := range spellings {
		if instant, ok := in.ParseInstant(spelling); ok {
			return instant, true
		}
	}
	return 0, false
}

func tickLength(unit string) (time.Duration, bool) {
	switch strings.ToLower(unit) {
	case "nanoseconds", "nanosecond", "nsec", "ns":
		return time.Nanosecond, true
	case "microseconds", "microsecond", "microsecs", "microsec", "usec", "us":
		return time.Microsecond, true
	case "milliseconds", "millisecond", "millisecs", "millisec", "msecs", "msec", "ms":
		return time.Millisecond, true
	case "seconds", "second", "secs", "sec", "s":
		return time.Second, true
	case "minutes", "minute", "mins", "min":
		return time.Minute, true
	case "hours", "hour", "hrs", "hr", "h":
		return time.Hour, true
	case "days", "day", "d":
		return day, true
	case "weeks", "week":
		return 7 * day, true
	default:
		return 0, false
	}
}
