package bind

import (
	"errors"
	"strings"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// apply binds a built-in function. One that counts days, on the times of a set whose
// files differ in their calendars, does so in the calendar of each row's own file.
func (s site) apply(name string, args ...plan.Expr) (plan.Expr, error) {
	bound, err := function.Call(name, args...)
	if !errors.Is(err, function.ErrMixedCalendars) {
		return bound, err
	}
	var set *gridScan
	for _, column := range plan.ColumnsOf(args...) {
		if column.Type.Calendar != calendar.Mixed {
			continue
		}
		if s.setOf[column] == nil || set != nil && set != s.setOf[column] {
			return nil, err
		}
		set = s.setOf[column]
	}
	if set == nil {
		return nil, err
	}
	for _, v := range set.byName[grid.CalendarColumn] {
		if v.Hidden {
			return function.InOwnCalendar(set.read(v, set.offset), strings.Fields(v.Attrs.Text(grid.CalendarColumn)), name, args)
		}
	}
	return nil, err
}
