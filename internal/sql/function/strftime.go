package function

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// directive is a piece of a time format: literal text, then a % and a letter unless the letter is 0.
type directive struct {
	text     string
	letter   byte
	unpadded bool
}

const (
	readableLetters = "aAbBhdfgHIjmMnpSuwyYzZ"
	writableLetters = readableLetters + "eGUVW"
)

// timeFormat returns the directives of a format argument, or nil if it is NULL.
func timeFormat(name string, e plan.Expr, letters string) ([]directive, error) {
	value, err := constantText(name, "format", e)
	if err != nil || value.Null {
		return nil, err
	}
	rest := strings.NewReplacer("%%", "%%", "%c", "%Y-%m-%d %H:%M:%S", "%x", "%Y-%m-%d", "%F", "%Y-%m-%d",
		"%X", "%H:%M:%S", "%T", "%H:%M:%S").Replace(value.Text)
	var directives []directive
	for {
		var d directive
		var found bool
		if d.text, rest, found = strings.Cut(rest, "%"); !found {
			return append(directives, d), nil
		}
		switch rest, d.unpadded = strings.CutPrefix(rest, "-"); {
		case strings.HasPrefix(rest, "%"):
			d.text += "%"
		case rest == "" || !strings.Contains(letters, rest[:1]):
			return nil, fault.New(fault.ErrQuery, "%s does not know %%%.1s, in the format %s", name, rest, quote(value))
		default:
			d.letter = rest[0]
		}
		directives, rest = append(directives, d), rest[1:]
	}
}

func strftime(name string, args []plan.Expr) (plan.Expr, error) {
	if !accepts(timestamp, args[0]) {
		return nil, errMismatch
	}
	format, err := timeFormat(name, args[1], writableLetters)
	if err != nil {
		return nil, err
	}
	return def(varchar, inCalendar(func(c calendar.Calendar) plan.Kernel {
		var text []byte
		return lift2(func(t int64, _ string) (string, error) {
			text = text[:0]
			f := c.Fields(t)
			for _, d := range format {
				text = d.append(append(text, d.text...), c, t, f)
			}
			return string(text), nil
		})
	}), timestamp, varchar)(name, args)
}

func dayName(c calendar.Calendar, t int64) string {
	return time.Weekday((c.Weekday(t) + 1) % 7).String()
}
func monthName(c calendar.Calendar, t int64) string { return time.Month(c.Fields(t).Month).String() }

func (d directive) append(dst []byte, c calendar.Calendar, t int64, f calendar.Fields) []byte {
	switch d.letter {
	case 0, 'Z':
		return dst
	case 'a':
		return append(dst, dayName(c, t)[:3]...)
	case 'A':
		return append(dst, dayName(c, t)...)
	case 'b', 'h':
		return append(dst, monthName(c, t)[:3]...)
	case 'B':
		return append(dst, monthName(c, t)...)
	case 'p':
		return append(dst, [...]string{"AM", "PM"}[f.Hour/12]...)
	case 'z':
		return append(dst, "+00"...)
	}
	n, width := d.number(c, t, f)
	if d.unpadded || n < 0 {
		return strconv.AppendInt(dst, int64(n), 10)
	}
	return fmt.Appendf(dst, "%0*d", width, n)
}

// number returns a directive's number, and the digits that it is padded to.
func (d directive) number(c calendar.Calendar, t int64, f calendar.Fields) (n, width int) {
	switch d.letter {
	case 'Y':
		return f.Year, 4
	case 'y':
		return max(f.Year, -f.Year) % 100, 2
	case 'm':
		return f.Month, 2
	case 'd':
		return f.Day, 2
	case 'e':
		return f.Day, 1
	case 'H':
		return f.Hour, 2
	case 'I':
		return (f.Hour+11)%12 + 1, 2
	case 'M':
		return f.Minute, 2
	case 'S':
		return f.Second, 2
	case 'g':
		return f.Micro / 1000, 3
	case 'f':
		return f.Micro, 6
	case 'n':
		return f.Micro * 1000, 9
	default:
		return d.dayNumber(c, t)
	}
}

// dayNumber is number for the directives that count days and weeks.
func (d directive) dayNumber(c calendar.Calendar, t int64) (n, width int) {
	switch sinceMonday := c.Weekday(t); d.letter {
	case 'j':
		return c.DayOfYear(t), 3
	case 'u':
		return sinceMonday + 1, 1
	case 'w':
		return (sinceMonday + 1) % 7, 1
	case 'U':
		return (c.DayOfYear(t) + 6 - (sinceMonday+1)%7) / 7, 2
	case 'W':
		return (c.DayOfYear(t) + 6 - sinceMonday) / 7, 2
	case 'V':
		return int(isoWeek(c, t)), 2
	default:
		return int(isoYear(c, t)), 4
	}
}
