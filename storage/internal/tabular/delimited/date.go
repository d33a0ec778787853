package delimited

import (
	"strings"
	"time"

	"github.com/ravelsql/ravel/internal/data/calendar"
)

// date is a date and a time as written, before the order of its three fields is settled.
type date struct {
	fields    [3]int
	orders    readings // those that the spelling allows
	fixed     bool     // the spelling shows the order, whatever that of other dates is
	dotted    bool
	shortYear bool
	timed     bool
	clock     int64 // from midnight in UTC, so it may lie outside the day
}

// scan reads dates such as 2020-01-31, 31.01.2020, 1/31/20, 31-Jan-2020 and Friday, January 31st, 2020,
// each with an optional time and zone. Eight digits are a date only if a time follows, or one is expected.
func (d *date) scan(text string, expected bool) bool {
	const shortest, longest = len("1/1/20"), 64
	if *d = (date{}); len(text) < shortest || len(text) > longest {
		return false
	}
	if leadingDigits(text) == 8 {
		return (expected || len(text) > 8 && text[8] == 'T') && d.scan(expandCompact(text), false)
	}
	text = skipWeekday(text)
	var widths [3]int // 0 for a month's name
	var separators [2]string
	for i := range d.fields {
		if i > 0 {
			n := 0
			for n < len(text) && n < 2 && isDateSeparator(text[n]) {
				n++
			}
			separators[i-1], text = text[:n], text[n:]
		}
		if d.fields[i], widths[i], text = cutField(text); widths[i] < 0 {
			return false
		}
	}
	return d.arrange(widths, separators) && d.scanClock(text)
}

// arrange works out the orders that fields of these widths can be in.
func (d *date) arrange(widths [3]int, separators [2]string) bool {
	small := func(i int) bool { return widths[i] == 1 || widths[i] == 2 }
	yearLast := widths[2] == 4 || widths[2] == 2
	d.shortYear, d.dotted, d.fixed = widths[0] != 4 && widths[2] == 2, separators[0] == ".", true
	switch {
	case widths[0] == 0 && small(1) && yearLast:
		d.orders = monthFirst
	case widths[1] == 0 && small(0) && yearLast:
		d.orders = dayFirst
	case widths[1] == 0 && widths[0] == 4 && small(2):
		d.orders = yearFirst
	case !small(1) || separators[0] != separators[1] || separators[0] != "-" && separators[0] != "/" && !d.dotted:
	case widths[0] == 4 && small(2):
		d.orders = yearFirst
	case widths == [3]int{2, 2, 2}:
		d.orders, d.fixed = anyOrder, false
	case small(0) && (widths[2] == 4 || d.shortYear && separators[0] == "/"): // 1.2.10 is a version
		d.orders, d.fixed = dayFirst|monthFirst, false
	}
	return d.orders != 0
}

// scanClock reads what follows the date.
func (d *date) scanClock(text string) bool {
	if d.timed = text != ""; !d.timed {
		return true
	}
	if text[0] != ' ' && text[0]|0x20 != 't' && text[0] != ',' && text[0] != '_' {
		return false
	}
	text = strings.TrimLeft(text[1:], " ")
	if d.scanPlainClock(strings.TrimSuffix(text, "Z")) {
		return true
	}
	if hour := leadingDigits(text); hour == 0 || hour > 2 {
		return false
	}
	text, half := cutMeridiem(strings.Replace(text, ",", ".", 1))
	f, offset, ok := calendar.ParseLabel("1-1-1 " + text)
	if half != 0 {
		ok = ok && f.Hour <= 12
		if f.Hour %= 12; half == 'p' {
			f.Hour += 12
		}
	}
	d.clock = f.Clock() - offset
	return ok
}

// scanPlainClock reads HH:MM and HH:MM:SS, which most times are, at a fraction of the general cost.
func (d *date) scanPlainClock(text string) bool {
	if len(text) != len("HH:MM") && len(text) != len("HH:MM:SS") {
		return false
	}
	clock, unit, bound := int64(0), calendar.Hour, int64(24)
	for i := 0; i < len(text); i += 3 {
		value := int64(text[i]-'0')*10 + int64(text[i+1]-'0')
		if !isDigit(text[i]) || !isDigit(text[i+1]) || value >= bound || i > 0 && text[i-1] != ':' {
			return false
		}
		clock, unit, bound = clock+value*unit, unit/60, 60
	}
	d.clock = clock
	return true
}

// instant returns the date that the fields give in an order, if there is one.
func (d *date) instant(order readings) (int64, bool) {
	if d.fixed {
		order = d.orders
	}
	var f calendar.Fields
	switch order & d.orders {
	case dayFirst:
		f.Day, f.Month, f.Year = d.fields[0], d.fields[1], d.fields[2]
	case monthFirst:
		f.Month, f.Day, f.Year = d.fields[0], d.fields[1], d.fields[2]
	case yearFirst:
		f.Year, f.Month, f.Day = d.fields[0], d.fields[1], d.fields[2]
	}
	if d.shortYear {
		f.Year = firstShortYear + (f.Year+100-firstShortYear%100)%100
	}
	if f.Month < 1 || f.Month > 12 || f.Day < 1 || f.Day > 31 {
		return 0, false
	}
	midnight, ok := calendar.Proleptic.Instant(f)
	return midnight + d.clock, ok
}

// firstShortYear starts the century that years of two digits are in, as in POSIX.
const firstShortYear = 1969

func isDateSeparator(c byte) bool { return c == '-' || c == '/' || c == '.' || c == ',' || c == ' ' }

func leadingDigits(text string) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func leadingLetters(text string) (n int) {
	for n < len(text) && (text[n]|0x20)-'a' < 26 {
		n++
	}
	return n
}

// abbreviates reports whether word is a name, or three or more of its first letters.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func skipWeekday(text string) string {
	n := leadingLetters(text)
	for day := time.Sunday; n > 0 && day <= time.Saturday; day++ {
		if abbreviates(text[:n], day.String()) {
			return strings.TrimLeft(text[n:], ",. ")
		}
	}
	return text
}

// cutField reads a number or a month's name. The width is 0 for a name, and negative for neither.
func cutField(text string) (value, width int, rest string) {
	if width = leadingDigits(text); width > 0 && width <= 4 {
		for _, digit := range []byte(text[:width]) {
			value = value*10 + int(digit-'0')
		}
		if rest = text[width:]; len(rest) > 2 {
			switch rest[:2] {
			case "st", "nd", "rd", "th":
				rest = rest[2:]
			}
		}
		return value, width, rest
	}
	n := leadingLetters(text)
	for month := time.January; month <= time.December; month++ {
		if abbreviates(text[:n], month.String()) {
			return int(month), 0, text[n:]
		}
	}
	return 0, -1, text
}

// cutMeridiem takes AM or PM out of a time, and returns 'a', 'p' or 0.
func cutMeridiem(text string) (rest string, half byte) {
	for i := 1; i+1 < len(text); i++ {
		if half = text[i] | 0x20; half != 'a' && half != 'p' {
			continue
		}
		for _, ending := range [...]string{"m", "M", ".m.", ".M."} {
			if zone, found := strings.CutPrefix(text[i+1:], ending); found {
				return strings.TrimSpace(text[:i]) + zone, half
			}
		}
	}
	return text, 0
}

// expandCompact puts the separators into YYYYMMDD[THHMM[SS]].
func expandCompact(text string) string {
	day, clock := text[:4]+"-"+text[4:6]+"-"+text[6:8], text[8:]
	switch leadingDigits(clock[min(1, len(clock)):]) {
	case 4:
		return day + clock[:3] + ":" + clock[3:]
	case 6:
		return day + clock[:3] + ":" + clock[3:5] + ":" + clock[5:]
	default:
		return day + clock
	}
}
