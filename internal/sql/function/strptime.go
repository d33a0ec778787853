package function

import (
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

var errFormatMismatch = errors.New("the text is not a time in that format")

func strptime(try bool) builder {
	failure := errFormatMismatch
	if try {
		failure = errNull
	}
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		format, err := timeFormat(name, args[1], readableLetters)
		if err != nil {
			return nil, err
		}
		return def(timestamp, inCalendar(func(c calendar.Calendar) plan.Kernel {
			return lift2(func(text, _ string) (int64, error) {
				if t, ok := readTime(c, format, text); ok {
					return t, nil
				}
				return 0, failure
			})
		}), varchar, varchar)(name, args)
	}
}

// timeReader gathers the fields of a time from the text that is left.
type timeReader struct {
	calendar.Fields
	rest      string
	failed    bool
	dayOfYear int
	halfDay   int // 1 for AM, 2 for PM
	offset    int64
}

func readTime(c calendar.Calendar, format []directive, text string) (int64, bool) {
	r := timeReader{Fields: calendar.Fields{Year: 1900, Month: 1, Day: 1}, rest: strings.TrimSpace(text)}
	for _, d := range format {
		r.literal(d.text)
		r.field(d.letter)
	}
	if r.halfDay != 0 {
		r.failed = r.failed || r.Hour > 12
		r.Hour = r.Hour%12 + 12*(r.halfDay-1)
	}
	if r.dayOfYear != 0 {
		r.Month, r.Day = 1, 1
	}
	t, ok := c.Instant(r.Fields)
	if r.dayOfYear != 0 {
		t += int64(r.dayOfYear-1) * calendar.Day
		ok = ok && c.DayOfYear(t) == r.dayOfYear
	}
	return t - r.offset, ok && !r.failed && r.rest == ""
}

// literal reads the format's own text, in which a space stands for any number of them.
func (r *timeReader) literal(text string) {
	for _, want := range text {
		if unicode.IsSpace(want) {
			r.rest = strings.TrimLeftFunc(r.rest, unicode.IsSpace)
		} else if !r.accept(string(want)) {
			r.failed = true
		}
	}
}

func (r *timeReader) field(letter byte) {
	switch letter {
	case 'Y':
		r.Year = r.number(4, 0, 9999)
	case 'y':
		r.Year = 1969 + (r.number(2, 0, 99)+31)%100
	case 'm':
		r.Month = r.number(2, 1, 12)
	case 'b', 'h', 'B':
		r.Month = r.name(12, func(i int) string { return time.Month(i).String() })
	case 'd':
		r.Day = r.number(2, 1, 31)
	case 'j':
		r.dayOfYear = r.number(3, 1, 366)
	case 'a', 'A':
		r.name(7, func(i int) string { return time.Weekday(i % 7).String() })
	case 'u', 'w':
		r.number(1, 0, 7)
	default:
		r.clockField(letter)
	}
}

func (r *timeReader) clockField(letter byte) {
	switch letter {
	case 'H':
		r.Hour = r.number(2, 0, 23)
	case 'I':
		r.Hour = r.number(2, 1, 12)
	case 'p':
		r.halfDay = r.name(2, func(i int) string { return [...]string{1: "AM", 2: "PM"}[i] })
	case 'M':
		r.Minute = r.number(2, 0, 59)
	case 'S':
		r.Second = r.number(2, 0, 59)
	case 'g':
		r.Micro = r.fraction(3)
	case 'f':
		r.Micro = r.fraction(6)
	case 'n':
		r.Micro = r.fraction(9)
	case 'Z':
		r.name(3, func(i int) string { return [...]string{1: "UTC", 2: "GMT", 3: "Z"}[i] })
	case 'z':
		var zone string
		zone, r.rest = cutWhile(r.rest, func(c rune) bool { return strings.ContainsRune("Z+-:0123456789", c) })
		_, offset, ok := calendar.ParseLabel("1970-01-01 00:00:00" + zone)
		r.offset, r.failed = offset, r.failed || !ok || zone == ""
	}
}

func (r *timeReader) accept(word string) bool {
	found := len(r.rest) >= len(word) && strings.EqualFold(r.rest[:len(word)], word)
	if found {
		r.rest = r.rest[len(word):]
	}
	return found
}

// name reads one of the names from 1 to count, whole or as its first three letters, and returns its number.
func (r *timeReader) name(count int, nameOf func(int) string) int {
	for i := 1; i <= count; i++ {
		if name := nameOf(i); r.accept(name) || r.accept(name[:min(3, len(name))]) {
			return i
		}
	}
	r.failed = true
	return 1
}

func (r *timeReader) digits(most int) string {
	digits := r.rest[:min(most, len(r.rest)-len(strings.TrimLeft(r.rest, "0123456789")))]
	r.rest, r.failed = r.rest[len(digits):], r.failed || digits == ""
	return digits
}

func (r *timeReader) number(digits, low, high int) int {
	n, err := strconv.Atoi(r.digits(digits))
	r.failed = r.failed || err != nil || n < low || n > high
	return n
}

// fraction reads the digits after a second's point, as microseconds.
func (r *timeReader) fraction(most int) int {
	micros, _ := strconv.Atoi((r.digits(most) + "000000")[:6])
	return micros
}
