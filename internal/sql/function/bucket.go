package function

import (
	"errors"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

var errBucketWidth = errors.New("the width of a bucket must be positive")

// bucket defines a function of a width, a time, and an origin or an offset.
// The default origin is a day in January of a year.
func bucket(year, day int) builder {
	instant, _ := calendar.Proleptic.Instant(calendar.Fields{Year: year, Month: 1, Day: day})
	origin := &plan.Const{Value: types.Value{Type: types.Of(timestamp), Int: instant}, Literal: plan.TimeLiteral}
	fromOrigin := marked(toBuckets, either(
		def(timestamp, lift3(fixedBucket), duration, timestamp, timestamp),
		def(timestamp, inCalendar(monthBucket), months, timestamp, timestamp)))
	forwards, backwards := shiftTime(1, lift2(addIntegers)), shiftTime(-1, lift2(subtractIntegers))
	withOffset := func(name string, args []plan.Expr) (plan.Expr, error) {
		if kind := kindOf(args[2]); kind != duration && kind != months {
			return fromOrigin(name, args)
		}
		e, err := backwards("-", args[1:])
		if err != nil {
			return nil, err
		}
		if e, err = fromOrigin(name, []plan.Expr{args[0], e, origin}); err != nil {
			return nil, err
		}
		return forwards("+", []plan.Expr{e, args[2]})
	}
	return func(name string, args []plan.Expr) (plan.Expr, error) {
		if len(args) == 2 {
			args = append(args, origin)
		}
		e, err := arity(3, withOffset)(name, args)
		if err == nil && kindOf(args[1]) == date {
			return Cast(e, types.Of(date), false)
		}
		return e, err
	}
}

func fixedBucket(width, t, origin int64) (int64, error) {
	if width <= 0 {
		return 0, errBucketWidth
	}
	return subtractIntegers(t, floorMod(floorMod(t, width)-floorMod(origin, width), width))
}

// monthBucket starts each bucket on the first of a month, whatever the origin's day.
func monthBucket(c calendar.Calendar) plan.Kernel {
	return lift3(func(width, t, origin int64) (int64, error) {
		if width <= 0 {
			return 0, errBucketWidth
		}
		month := c.MonthNumber(c.Fields(t))
		return orOverflow(c.MonthStart(month - floorMod(month-c.MonthNumber(c.Fields(origin)), width)))
	})
}
