package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// LabelledCalendar returns the calendar that a field of Arrow's own dates or timestamps came from, as Schema records it.
func LabelledCalendar(field arrow.Field) calendar.Calendar {
	name, _ := field.Metadata.GetValue("calendar")
	if c, ok := calendar.Parse(name); ok && name != "" && hasArrowLabels(c) {
		return c
	}
	return calendar.Proleptic
}

// Relabel moves instants from Arrow's calendar to those of the same labels in a LabelledCalendar.
// Any other calendar's were stored as they are counted.
func Relabel(v *vec.Vector, to calendar.Calendar) error {
	if to == calendar.Proleptic || !hasArrowLabels(to) {
		return nil
	}
	instants := vec.Values[int64](v)
	var label, instant int64 // 1970-01-01 is 0 in each
	for i := range instants {
		if v.IsNull(i) {
			continue
		}
		if instants[i] != label {
			var ok bool
			label = instants[i]
			if instant, ok = to.Instant(calendar.Proleptic.Fields(label)); !ok {
				return fault.New(fault.ErrValue, "%s is not in the %s calendar, which its column's metadata names",
					types.Value{Type: types.Of(v.Type.Kind), Int: label}, to)
			}
		}
		instants[i] = instant
	}
	v.Type.Calendar = to
	return nil
}
