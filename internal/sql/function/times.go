package function

import (
	"errors"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addTimes() {
	for _, plural := range []string{
		"millennia", "centuries", "decades", "years", "quarters", "months",
		"weeks", "days", "hours", "minutes", "seconds", "milliseconds", "microseconds",
	} {
		r.add("to_"+plural, func(name string, args []plan.Expr) (plan.Expr, error) {
			unit, _ := unitOf(partName(plural))
			return toInterval(unit)(name, args)
		})
	}
	r.add("date_diff", byPart(3, "diff_", boundariesBetween), "datediff")
	r.add("date_sub", either(byPart(3, "sub_", unitsBetween), arity(2, func(_ string, args []plan.Expr) (plan.Expr, error) {
		return shiftTime(-1, lift2(subtractIntegers))("-", args)
	})), "datesub")
	r.add("time_bucket", bucket(2000, 3))
	r.add("date_bin", bucket(1970, 1))
	r.add("last_day", def(date, mapTime(func(c calendar.Calendar, t int64) (int64, bool) {
		next, ok := c.MonthStart(c.MonthNumber(c.Fields(t)) + 1)
		return next - calendar.Day, ok
	}), timestamp))
	r.add("dayname", def(varchar, ofTime(dayName), timestamp))
	r.add("monthname", def(varchar, ofTime(monthName), timestamp))

	r.add("make_date", loosely(def(date, makeTime, bigint, bigint, bigint)))
	r.add("make_timestamp", either(
		def(timestamp, view, bigint),
		loosely(def(timestamp, makeTime, bigint, bigint, bigint, bigint, bigint, double))))
	r.add("to_timestamp", either(arity(1, timestampFromText), def(timestamp, scaleInteger(calendar.Second), bigint),
		def(timestamp, lift1(func(seconds float64) (int64, error) { return toMicros(seconds * 1e6) }), double)))
	inMilliseconds := total1(func(micros int64) int64 { return micros / calendar.Millisecond })
	r.add("epoch_ms", either(def(bigint, inMilliseconds, timestamp), def(bigint, inMilliseconds, duration),
		def(timestamp, scaleInteger(calendar.Millisecond), bigint)))
	r.add("epoch_us", either(def(bigint, view, timestamp), def(bigint, view, duration)))
	r.add("epoch_ns", either(def(bigint, scaleInteger(1000), timestamp), def(bigint, scaleInteger(1000), duration)))
	r.add("cftime", cftime)
	r.add("strftime", arity(2, commuted(strftime)))
	r.add("strptime", arity(2, loosely(strptime(false))))
	r.add("try_strptime", arity(2, strptime(true)))
}

// loosely makes a time that is built from constants a literal, which takes the calendar that it meets.
func loosely(build builder) builder {
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		e, err := build(name, args)
		call, ok := e.(*plan.Call)
		if !ok || !isConstant(e) {
			return e, err
		}
		for _, c := range literalCalendars() {
			attempt := *call
			attempt.Type.Calendar = c
			if value, ok := tryConstant(&attempt); ok {
				return &plan.Const{Value: value, Literal: plan.TimeLiteral}, nil
			}
		}
		return e, nil
	}
}

var errNoSuchTime = errors.New("the calendar has no such date or time")

// makeTime takes a year, a month and a day, and perhaps an hour, a minute and seconds.
func makeTime(out *vec.Vector, args []*vec.Vector) error {
	instants := vec.Values[int64](out)
	return eachRow(out, args, func(i int) error {
		field := func(n int) int { return int(min(max(vec.Values[int64](args[n])[i], math.MinInt32), math.MaxInt32)) }
		f, seconds := calendar.Fields{Year: field(0), Month: field(1), Day: field(2)}, 0.0
		if len(args) > 3 {
			f.Hour, f.Minute, seconds = field(3), field(4), vec.Values[float64](args[5])[i]
		}
		instant, ok := out.Type.Calendar.Instant(f)
		if !ok || seconds < 0 || seconds > 60 {
			return errNoSuchTime
		}
		instants[i] = instant + int64(math.Round(seconds*1e6))
		return nil
	})
}

func timestampFromText(_ string, args []plan.Expr) (plan.Expr, error) {
	if kindOf(args[0]) != varchar && !isInstant(args[0]) {
		return nil, errMismatch
	}
	return Cast(args[0], types.Of(timestamp), false)
}

// cftime reads a label in the calendar that it meets, or in the one that a second argument names.
func cftime(name string, args []plan.Expr) (plan.Expr, error) {
	if len(args) != 2 {
		return arity(1, timestampFromText)(name, args)
	}
	calendarName, err := constantText(name, "calendar", args[1])
	if err != nil {
		return nil, err
	}
	c, ok := calendar.Parse(calendarName.Text)
	switch {
	case !ok:
		return nil, fault.New(fault.ErrQuery, "%s is not a CF calendar; use one such as 'noleap' or '360_day'", quote(calendarName))
	case isAnchored(args[0]):
		return relabel(args[0], c), nil
	case kindOf(args[0]) != varchar && !isInstant(args[0]):
		return nil, errMismatch
	}
	e, err := Cast(args[0], types.Type{Kind: timestamp, Calendar: c}, false)
	if err == nil && isLoose(e) {
		return anchor(e, c)
	}
	return e, err
}
