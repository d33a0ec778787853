package message

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/grib/internal/names"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
)

// partsOf spells a product definition template as the parts that follow its parameter, each a case of reader.part.
func partsOf(template int) string {
	return map[int]string{
		0: "FL", 1: "FLE", 2: "FLD", 5: "FLP", 6: "FL%", 7: "FL", 8: "FLS", 9: "FLPS", 10: "FL%S", 11: "FLES", 12: "FLDS", 15: "FLN",
		31: "OB", 32: "FB", 33: "FBE", 34: "FBES", 40: "CFL", 41: "CFLE", 42: "CFLS", 43: "CFLES",
		45: "AIFLE", 46: "AIFLS", 48: "AIIFL", 49: "AIIFLE", 60: "FLER", 61: "FLERS",
		70: "XFL", 71: "XFLE", 72: "XFLS", 73: "XFLES", 85: "AIFLES", 103: "IFL", 104: "IFLE",
	}[template]
}

// reader goes through a product definition section.
type reader struct {
	Product
	s     octets.Section
	octet int
	start time.Time // of the forecast's interval
	err   error
}

func readProduct(origin, s octets.Section, discipline int) (Product, error) {
	r := &reader{s: s, octet: 12}
	r.Code = names.Code{Edition: 2, Centre: int(origin.Uint(6, 2)), Discipline: discipline, Category: s.Byte(10), Number: s.Byte(11)}
	r.Level = Level{Type: names.NoSurface, SecondType: names.NoSurface}
	template := int(s.Uint(8, 2))
	parts := partsOf(template)
	reference, valid := dateAt(origin, 13)
	switch {
	case parts == "":
		return r.Product, fault.New(fault.ErrUnsupported, "the product definition template 4.%d is not supported", template)
	case !valid:
		return r.Product, errDate()
	}
	if r.Reference, r.start = reference.Unix(), reference; template == 7 {
		r.Measure = "error"
	}
	for _, part := range parts {
		r.octet += r.part(part)
	}
	if r.octet-1 > len(s) {
		r.err = fault.New(fault.ErrCorrupt, "the product definition template 4.%d has only %d bytes", template, len(s))
	}
	return r.Product, r.err
}

// part reads one part, and returns its length.
func (r *reader) part(part rune) int {
	s, at := r.s, r.octet
	number := func(octet int) string {
		value, _ := s.Scaled(octet)
		return Word(value)
	}
	switch part {
	case 'F': // the generating process, and the forecast's time
		if process := s.Byte(at); process == 6 || process == 7 {
			r.Measure = "error"
		}
		r.start = r.after(r.start, s.Byte(at+6), s.Int(at+7, 4))
		r.Step = r.start.Unix() - r.Reference
		return 11
	case 'O': // an observation's process
		return 2
	case 'L':
		r.Level.Type, r.Level.SecondType = s.Byte(at), s.Byte(at+6)
		if r.Level.Value, _ = s.Scaled(at + 1); r.Level.SecondType != names.NoSurface {
			r.Level.Second, _ = s.Scaled(at + 7)
		}
		if r.Level.SecondType == names.NoSurface && names.Level2(r.Code.Centre, r.Level.Type, names.NoSurface).Units == "" {
			r.Level.Value = 0 // writers leave anything there
		}
		return 12
	case 'E':
		r.Member, r.InEnsemble = s.Byte(at+1), true
		return 3
	case 'D':
		r.addDetail(derived(s.Byte(at)))
		return 2
	case 'P':
		r.Measure = probability(s.Byte(at+2), number(at+3), number(at+8))
		return 13
	case '%':
		r.Measure = "pct" + strconv.Itoa(s.Byte(at))
		return 1
	case 'S':
		return r.statistic()
	case 'N': // a statistic of the neighbourhood
		r.addDetail("area", names.Statistic(s.Byte(at)))
		return 3
	case 'B': // a satellite's bands, by their wave numbers
		for band := range s.Byte(at) {
			r.addDetail("band" + number(at+7+11*band))
		}
		return 1 + 11*s.Byte(at)
	case 'C', 'A':
		r.Constituent = fmt.Sprintf("%c%d", part-'A'+'a', s.Uint(at, 2))
		return 2
	case 'I': // an interval of sizes, wavelengths or periods
		if !s.Missing(at, 1) {
			r.addDetail(number(at+1), number(at+6))
		}
		return 11
	case 'R': // the date of a reforecast's model
		return 7
	default: // what was post-processed
		return 5
	}
}

func (r *reader) statistic() int {
	s, at := r.s, r.octet
	ranges := max(s.Byte(at+7), 1)
	r.Process = s.Byte(at + 12)
	r.Statistic = names.Statistic(r.Process)
	for inner := 1; inner < ranges; inner++ {
		r.Statistic += "_" + names.Statistic(s.Byte(at+12+12*inner))
	}
	end := r.after(r.start, s.Byte(at+14), s.Uint(at+15, 4))
	r.Period = end.Unix() - r.start.Unix()
	if stated, valid := dateAt(s, at); valid {
		end = stated
	}
	r.Step = end.Unix() - r.Reference
	return 12 + 12*ranges
}

// after adds some units of code table 4.4.
func (r *reader) after(t time.Time, unit int, n int64) time.Time {
	const farthest = 10_000 * 366 * 86400 // which keeps every time in a timestamp's range
	seconds := map[int]int64{0: 60, 1: 3600, 2: 86400, 10: 3 * 3600, 11: 6 * 3600, 12: 12 * 3600, 13: 1}[unit]
	months := map[int]int64{3: 1, 4: 12, 5: 120, 6: 360, 7: 1200}[unit]
	switch {
	case n == 0:
	case seconds == 0 && months == 0 || max(n, -n) > farthest/(seconds+months*31*86400):
		r.err = fault.New(fault.ErrCorrupt, "the field's time is impossible: %d of the unit %d", n, unit)
	default:
		t = time.Unix(t.AddDate(0, int(n*months), 0).Unix()+n*seconds, 0).UTC()
	}
	return t
}

func dateAt(s octets.Section, octet int) (_ time.Time, valid bool) {
	return date(int(s.Uint(octet, 2)), s.Byte(octet+2), s.Byte(octet+3), s.Byte(octet+4), s.Byte(octet+5), s.Byte(octet+6))
}

func date(year, month, day, hour, minute, second int) (_ time.Time, valid bool) {
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	valid = int(midnight.Month()) == month && hour <= 24 && minute < 60 && second <= 60
	return midnight.Add(time.Duration(3600*hour+60*minute+second) * time.Second), valid
}

func errDate() error { return fault.New(fault.ErrCorrupt, "the field's reference time is not a date") }

// derived names what code table 4.7 makes of an ensemble.
func derived(code int) string {
	if known := [...]string{"mean", "wmean", "std", "nstd", "spread", "anomaly", "cluster", "iqr", "ensmin", "ensmax"}; code < len(known) {
		return known[code]
	}
	return fmt.Sprint("derived", code)
}

// probability names an event of code table 4.9.
func probability(kind int, lower, upper string) string {
	switch kind {
	case 0:
		return "prob_lt_" + lower
	case 1:
		return "prob_gt_" + upper
	case 2:
		return "prob_" + lower + "_to_" + upper
	case 3:
		return "prob_gt_" + lower
	case 4:
		return "prob_lt_" + upper
	case 5:
		return "prob_eq_" + lower
	default:
		return fmt.Sprintf("prob%d_%s_%s", kind, lower, upper)
	}
}
