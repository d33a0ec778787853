package function

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// daysInMonth is the length of a month where no date gives it one.
const daysInMonth = 30

// span is an interval. A unit of time has only one of the two parts.
type span struct{ months, micros int64 }

// partName returns the usual name of a unit or a date part, or the name itself.
func partName(name string) string {
	name = strings.ToLower(name)
	for _, spellings := range [][]string{
		{"year", "years", "y", "yr", "yrs"}, {"month", "months", "mon", "mons"}, {"day", "days", "d", "dayofmonth"},
		{"hour", "hours", "h", "hr", "hrs"}, {"minute", "minutes", "m", "min", "mins"}, {"second", "seconds", "s", "sec", "secs"},
		{"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"},
		{"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"},
		{"week", "weeks", "w", "weekofyear"}, {"quarter", "quarters"}, {"decade", "decades", "dec", "decs"},
		{"century", "centuries", "cent", "c"}, {"millennium", "millennia", "millenniums", "mil", "mils"},
		{"dayofweek", "dow", "weekday"}, {"dayofyear", "doy"}, {"julian", "jd"},
	} {
		if slices.Contains(spellings, name) {
			return spellings[0]
		}
	}
	return name
}

// unitOf returns the length of a unit that has its usual name.
func unitOf(name string) (span, bool) {
	unit, ok := map[string]span{
		"millennium": {months: 12000}, "century": {months: 1200}, "decade": {months: 120},
		"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
		"week": {micros: calendar.Week}, "day": {micros: calendar.Day}, "hour": {micros: calendar.Hour},
		"minute": {micros: calendar.Minute}, "second": {micros: calendar.Second},
		"millisecond": {micros: calendar.Millisecond}, "microsecond": {micros: 1},
	}[name]
	return unit, ok
}

// Interval returns INTERVAL value unit, or without a unit the interval that a text spells.
// An interval with both months and a fixed length is two parts, to be added in turn.
func Interval(value plan.Expr, unit string) ([]plan.Expr, error) {
	var e plan.Expr
	var err error
	switch constant, ok := value.(*plan.Const); {
	case unit != "":
		e, err = countOfUnit(value, unit)
	case ok && !constant.Value.Null && kindOf(value) == varchar:
		if parsed, ok := parseInterval(constant.Value.Text); ok {
			return parsed.parts(), nil
		}
		err = fault.New(fault.ErrQuery, "%s is not an interval; write one such as '6 hours' or '1 month'", quote(constant.Value))
	default:
		e, err = Cast(value, types.Of(duration), false)
	}
	if err != nil {
		return nil, err
	}
	return []plan.Expr{e}, nil
}

func countOfUnit(count plan.Expr, name string) (e plan.Expr, err error) {
	unit, ok := unitOf(partName(name))
	if !ok {
		return nil, fault.New(fault.ErrQuery, "%s is not a unit of time", name)
	}
	if kindOf(count) == varchar {
		if count, err = convert(count, types.Of(double)); err != nil {
			return nil, err
		}
	}
	if !accepts(double, count) {
		return nil, fault.New(fault.ErrQuery, "an interval needs a number of %ss, not %s", name, count.ResultType())
	}
	if e, err = toInterval(unit)("to_"+partName(name)+"s", []plan.Expr{count}); err != nil {
		return nil, err
	}
	if call, ok := e.(*plan.Call); ok {
		e = foldConst(call)
	}
	return e, nil
}

// toInterval defines the function that counts in a unit. As in DuckDB, units above a second drop a fraction.
func toInterval(unit span) builder {
	kind, size := duration, unit.micros
	if unit.months != 0 {
		kind, size = months, unit.months
	}
	return either(def(kind, scaleInteger(size), bigint), def(kind, lift1(func(count float64) (int64, error) {
		if kind == months || size > calendar.Second {
			count = math.Trunc(count)
		}
		return toMicros(count * float64(size))
	}), double))
}

func scaleInteger(by int64) plan.Kernel {
	return lift1(func(count int64) (int64, error) { return multiplyIntegers(count, by) })
}

func (s span) parts() []plan.Expr {
	both := []plan.Expr{
		&plan.Const{Value: types.Value{Type: types.Of(months), Int: s.months}},
		&plan.Const{Value: types.Value{Type: types.Of(duration), Int: s.micros}},
	}
	switch {
	case s.months == 0:
		return both[1:]
	case s.micros == 0:
		return both[:1]
	default:
		return both
	}
}

// parseInterval reads terms such as "1.5 days" or "-02:30:00", and then perhaps "ago".
func parseInterval(text string) (span, bool) {
	const longest = 1000 // keeps the exact arithmetic cheap
	text, ago := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), " ago")
	text = strings.TrimSpace(strings.TrimPrefix(text, "@"))
	if text == "" || len(text) > longest {
		return span{}, false
	}
	var totalMonths, totalMicros big.Rat
	for text != "" {
		var number, word string
		number, text = cutWhile(text, func(r rune) bool { return strings.ContainsRune("0123456789+-.:", r) })
		word, text = cutWhile(text, unicode.IsLetter)
		count, unit, ok := parseTerm(number, word)
		if !ok {
			return span{}, false
		}
		totalMonths.Add(&totalMonths, times(count, unit.months))
		totalMicros.Add(&totalMicros, times(count, unit.micros))
	}
	sign := 1 - 2*int64(simd.Flag(ago))
	wholeMonths := truncate(times(&totalMonths, sign))
	spare := new(big.Rat).Sub(times(&totalMonths, sign), new(big.Rat).SetInt(wholeMonths))
	micros := truncate(spare.Add(times(spare, daysInMonth*calendar.Day), times(&totalMicros, sign)))
	return span{wholeMonths.Int64(), micros.Int64()}, wholeMonths.IsInt64() && micros.IsInt64()
}

func parseTerm(number, word string) (count *big.Rat, unit span, ok bool) {
	if !strings.Contains(number, ":") {
		count, ok = new(big.Rat).SetString(number)
		unit, known := unitOf(partName(word))
		return count, unit, ok && known
	}
	number, negative := strings.CutPrefix(number, "-")
	fields := strings.Split(strings.TrimPrefix(number, "+"), ":")
	if len(fields) > 3 || word != "" {
		return nil, unit, false
	}
	count = new(big.Rat)
	for i, field := range append(fields, "0")[:3] {
		part, ok := new(big.Rat).SetString(field)
		if !ok || part.Sign() < 0 || i > 0 && part.Cmp(big.NewRat(60, 1)) >= 0 {
			return nil, unit, false
		}
		count.Add(times(count, 60), part)
	}
	if negative {
		count.Neg(count)
	}
	return count, span{micros: calendar.Second}, true
}

// cutWhile splits off the runes that pass a test, and drops the spaces after them.
func cutWhile(text string, test func(rune) bool) (head, rest string) {
	rest = strings.TrimLeftFunc(text, test)
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

func times(x *big.Rat, by int64) *big.Rat { return new(big.Rat).Mul(x, big.NewRat(by, 1)) }
func truncate(x *big.Rat) *big.Int        { return new(big.Int).Quo(x.Num(), x.Denom()) }
