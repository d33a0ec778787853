package function

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

import _ "time/tzdata" // for systems that have no database of zones

// No type has a zone. An instant is a TIMESTAMP in UTC, which is known for one by how it was computed.
const (
	fromZone    = "from_zone"
	toZone      = "to_zone"
	withoutZone = "without_zone"
	zoneAttr    = "sql_type"
	zonedType   = "TIMESTAMP WITH TIME ZONE"
)

// Zoned reports whether a time is an instant, as DuckDB's TIMESTAMP WITH TIME ZONE is, rather than the reading of a clock.
func Zoned(e plan.Expr) bool { return kindOf(e) == timestamp && zoned(e, map[plan.Expr]bool{}) }

func zoned(e plan.Expr, seen map[plan.Expr]bool) bool {
	if kindOf(e) != timestamp || seen[e] {
		return false
	}
	seen[e] = true
	switch e := e.(type) {
	case *plan.Column:
		return e.Attrs.Text(zoneAttr) == zonedType
	case *plan.Const:
		return e.Zoned
	case *plan.Call:
		switch e.Name {
		case fromZone, "to_timestamp":
			return true
		case toZone, withoutZone:
			return false
		}
	}
	return slices.ContainsFunc(plan.Operands(e), func(operand plan.Expr) bool { return zoned(operand, seen) })
}

// ZoneAttrs returns the attributes by which a column that holds e is Zoned if e is.
func ZoneAttrs(e plan.Expr) types.Attrs {
	if !Zoned(e) {
		return nil
	}
	return types.Attrs{{Name: zoneAttr, Value: zonedType}}
}

// AtTimeZone returns what a zone's clocks show at an instant or, if t is not one, the instant at which they show t.
func AtTimeZone(t, zone plan.Expr) (plan.Expr, error) {
	if !t.ResultType().Calendar.CountsAs(calendar.Proleptic) {
		return nil, fault.New(fault.ErrQuery, "AT TIME ZONE needs real dates, not those of the %s calendar", t.ResultType().Calendar)
	}
	name, shift := fromZone, instantOf
	if Zoned(t) {
		name, shift = toZone, func(micros int64, in *time.Location) int64 { return micros + offsetAt(micros, in) }
	}
	var locations sync.Map
	kernel := lift2(func(micros int64, zone string) (int64, error) {
		location, known := locations.Load(zone)
		if !known {
			loaded, err := time.LoadLocation(zone)
			if err != nil || zone == "" || zone == "Local" {
				return 0, errors.New("there is no such time zone; write it as in 'UTC' or 'America/Denver'")
			}
			location, _ = locations.LoadOrStore(strings.Clone(zone), loaded)
		}
		return shift(micros, location.(*time.Location)), nil
	})
	e, err := def(timestamp, kernel, timestamp, varchar)(name, []plan.Expr{t, zone})
	if errors.Is(err, errMismatch) {
		return nil, mismatch("timezone", []plan.Expr{zone, t})
	}
	return e, err
}

func offsetAt(micros int64, in *time.Location) int64 {
	_, seconds := time.UnixMicro(micros).In(in).Zone()
	return int64(seconds) * calendar.Second
}

// instantOf takes a reading that comes twice as the later, and one that is skipped as if the clocks had not yet changed.
func instantOf(reading int64, in *time.Location) int64 {
	if after := offsetAt(reading+calendar.Day, in); offsetAt(reading-after, in) == after {
		return reading - after
	}
	return reading - offsetAt(reading-calendar.Day, in)
}
