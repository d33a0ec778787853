package function

import (
	"errors"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// ErrMixedCalendars is in the error of a call that must count days, on times that are only labels.
var ErrMixedCalendars = errors.New("counts days, but these times come from files with different calendars; " +
	"use it in the query that names the files, before any grouping, or read the files of one calendar")

func isMixed(e plan.Expr) bool { return e.ResultType().Calendar == calendar.Mixed }

// checkMixed refuses a call whose result depends on more than the labels of times in mixed calendars.
func checkMixed(name string, call plan.Expr) error {
	needsOnlyLabels := []string{
		"=", "<>", "<", "<=", ">", ">=", "in", "is null", "is not null", "is distinct from", "is not distinct from",
		"coalesce", "nullif", "least", "greatest", "label", castName, relabelName, ownCalendarName,
		"millennium", "century", "decade", "year", "quarter", "season", "month", "monthname", "day", "hour", "minute", "second", "millisecond", "microsecond",
	}
	countsDays := plan.Any(call, func(e plan.Expr) bool {
		call, ok := e.(*plan.Call)
		return ok && slices.ContainsFunc(call.Args, isMixed) && !slices.Contains(needsOnlyLabels, strings.TrimPrefix(call.Name, "trunc_"))
	})
	if countsDays {
		return fault.New(fault.ErrUnsupported, "%s %w", name, ErrMixedCalendars)
	}
	return nil
}

const ownCalendarName = "in_calendar"

// InOwnCalendar applies a function to times in mixed calendars, in the one of some calendars that each row's text names.
func InOwnCalendar(which plan.Expr, calendars []string, name string, args []plan.Expr) (plan.Expr, error) {
	choice := new(plan.Case)
	for _, text := range calendars {
		c, _ := calendar.Parse(text)
		own := slices.Clone(args)
		for i, arg := range args {
			if isMixed(arg) {
				own[i] = fromMixed(arg, c)
			}
		}
		result, err := Call(name, own...)
		if err != nil {
			return nil, err
		}
		if isInstant(result) {
			result = relabel(result, calendar.Mixed)
		}
		matches, err := Call("=", which, &plan.Const{Value: types.TextValue(text)})
		if err != nil {
			return nil, err
		}
		choice.Conds, choice.Results, choice.Else = append(choice.Conds, matches), append(choice.Results, result), null(result.ResultType())
	}
	return choice, nil
}

// fromMixed is relabel, but gives NULL for the labels that only other calendars have.
func fromMixed(e plan.Expr, to calendar.Calendar) plan.Expr {
	call := strict(ownCalendarName, types.Type{Kind: kindOf(e), Calendar: to}, lift1(func(t int64) (int64, error) {
		if instant, ok := to.Instant(calendar.Mixed.Fields(t)); ok {
			return instant, nil
		}
		return 0, errNull
	}), e)
	return neverFailing(call)
}
