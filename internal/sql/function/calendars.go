package function

import (
	"fmt"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// A time that is made only of literals is loose: it takes the calendar of the
// first other time that it meets. Until then it is Gregorian or, if its label is
// not, 360_day. Kernels find the calendar in their vectors' types, so moving an
// expression to another calendar changes only its types and its literals.

// Settled remembers the expressions that have passed Settle, since each alias may be a part of the next.
type Settled map[plan.Expr]bool

// Settle checks a finished expression: a date that is not Gregorian must have met a calendar by now.
func (s Settled) Settle(e plan.Expr) (plan.Expr, error) {
	if literalOf(e) == plan.TimeLiteral && e.ResultType().Calendar != calendar.Proleptic {
		return e, notIn(calendar.Proleptic, constValue(e))
	}
	if operands := plan.Operands(e); operands != nil && !s[e] {
		for _, operand := range operands {
			if _, err := s.Settle(operand); err != nil {
				return e, err
			}
		}
		s[e] = true
	}
	return e, nil
}

func notIn(c calendar.Calendar, v types.Value) error {
	return fault.New(fault.ErrQuery, "%s is not a date in the %s calendar", quote(v), c)
}

// inCalendar returns a kernel that works in the calendar of its first time, be that an argument or the result.
func inCalendar(build func(c calendar.Calendar) plan.Kernel) plan.Kernel {
	return func(out *vec.Vector, args []*vec.Vector) error {
		for _, arg := range args {
			if arg.Type.IsInstant() {
				return build(arg.Type.Calendar)(out, args)
			}
		}
		return build(out.Type.Calendar)(out, args)
	}
}

func isLoose(e plan.Expr) bool {
	if !isInstant(e) {
		return false
	}
	switch e := e.(type) {
	case *plan.Const:
		return e.Literal == plan.TimeLiteral || e.Value.Null
	case *plan.Call:
		if e.Name == relabelName || e.Inputs > 0 || !slices.ContainsFunc(e.Args, isInstant) {
			return e.Name == castName && kindOf(e.Args[0]) == types.Null
		}
		return !slices.ContainsFunc(e.Args, isAnchored)
	case *plan.Case:
		return !slices.ContainsFunc(e.Results, isAnchored) && isLoose(e.Else)
	default:
		return false
	}
}

// isAnchored reports whether e is a time with a calendar of its own.
func isAnchored(e plan.Expr) bool { return isInstant(e) && !isLoose(e) }

// anchor moves a loose time to a calendar. It fails if the calendar lacks one of its labels.
func anchor(e plan.Expr, c calendar.Calendar) (anchored plan.Expr, err error) {
	t := types.Type{Kind: kindOf(e), Calendar: c}
	if constant, ok := e.(*plan.Const); ok {
		if constant.Value.Null {
			return null(t), nil
		}
		instant, ok := c.Instant(e.ResultType().Calendar.Fields(constant.Value.Int))
		if !ok {
			return nil, notIn(c, constant.Value)
		}
		return &plan.Const{Value: types.Value{Type: t, Int: instant}}, nil
	}
	anchored = plan.MapOperands(e, func(operand plan.Expr) plan.Expr {
		if isInstant(operand) && err == nil {
			operand, err = anchor(operand, c)
		}
		return operand
	})
	if call, ok := anchored.(*plan.Call); ok {
		retyped := *call
		retyped.Type = t
		anchored = &retyped
	}
	return anchored, err
}

// anchorIfPossible is anchor for where a Gregorian date that the calendar lacks can stay as it is.
func anchorIfPossible(e plan.Expr, c calendar.Calendar) (plan.Expr, error) {
	if !isLoose(e) {
		return e, nil
	}
	anchored, err := anchor(e, c)
	if err != nil && e.ResultType().Calendar == calendar.Proleptic {
		return e, nil
	}
	return anchored, err
}

// shareCalendar brings the times among exprs to one calendar, keeping their labels.
func shareCalendar(exprs []plan.Expr) (err error) {
	// Each of these has nearly all the labels of those before it.
	roominess := []calendar.Calendar{calendar.NoLeap, calendar.Standard, calendar.Proleptic, calendar.Julian, calendar.AllLeap, calendar.Day360, calendar.Mixed}
	anchored, loose := -1, -1
	for _, e := range exprs {
		if rank := slices.Index(roominess, e.ResultType().Calendar); isAnchored(e) {
			anchored = max(anchored, rank)
		} else if isInstant(e) {
			loose = max(loose, rank)
		}
	}
	for i, e := range exprs {
		switch c := e.ResultType().Calendar; {
		case !isInstant(e), anchored < 0 && c == roominess[loose]:
		case anchored < 0:
			exprs[i], err = anchor(e, roominess[loose])
		case isLoose(e):
			exprs[i], err = anchor(e, roominess[anchored])
		case c != roominess[anchored]:
			exprs[i] = relabel(e, roominess[anchored])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

const relabelName = "to_calendar"

// relabel converts a time to the one with the same label in another calendar.
func relabel(e plan.Expr, to calendar.Calendar) plan.Expr {
	lacking := fmt.Errorf("the %s calendar has no such date", to)
	from := e.ResultType().Calendar
	return strict(relabelName, types.Type{Kind: kindOf(e), Calendar: to}, lift1(func(t int64) (int64, error) {
		if instant, ok := to.Instant(from.Fields(t)); ok {
			return instant, nil
		}
		return 0, lacking
	}), e)
}

// labelKey turns a time into a number that orders as its label does, whatever
// the calendar: its instant in a calendar whose months all have 31 days.
func labelKey(e plan.Expr) plan.Expr {
	c := e.ResultType().Calendar
	return foldConst(strict("label", types.Of(bigint), lift1(func(t int64) (int64, error) {
		f := c.Fields(t)
		days := (int64(f.Year)*12+int64(f.Month))*31 + int64(f.Day)
		return orOverflow(days*calendar.Day+f.Clock(), max(f.Year, -f.Year) <= calendar.MaxYear)
	}), e))
}

// alignTimes returns two times in a form that compares by label.
func alignTimes(a, b plan.Expr) (_, _ plan.Expr, err error) {
	if isAnchored(a) {
		b, err = anchorIfPossible(b, a.ResultType().Calendar)
	} else if isAnchored(b) {
		a, err = anchorIfPossible(a, b.ResultType().Calendar)
	}
	if err != nil || a.ResultType().Calendar == b.ResultType().Calendar {
		return a, b, err
	}
	return labelKey(a), labelKey(b), nil
}

// literalCalendars returns calendars that between them have the labels of all the others.
func literalCalendars() []calendar.Calendar {
	return []calendar.Calendar{calendar.Proleptic, calendar.Day360}
}

// timeLiteral reads the text of a TIMESTAMP or a DATE before its calendar is known.
func timeLiteral(text string, kind types.Kind) (*plan.Const, bool) {
	for _, c := range literalCalendars() {
		if instant, ok := parseTime(c, text, kind); ok {
			return &plan.Const{Value: types.Value{Type: types.Type{Kind: kind, Calendar: c}, Int: instant}, Literal: plan.TimeLiteral}, true
		}
	}
	return nil, false
}

func parseTime(c calendar.Calendar, text string, kind types.Kind) (int64, bool) {
	f, offset, ok := calendar.ParseLabel(text)
	instant, exists := c.Instant(f)
	if kind == date {
		return midnight(instant), ok && exists
	}
	return instant - offset, ok && exists
}

func midnight(instant int64) int64 {
	_, clock := calendar.Split(instant)
	return instant - clock
}
