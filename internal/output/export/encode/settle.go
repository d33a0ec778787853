package encode

import (
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// startEarly reports whether a chunk with no missing cell can be written before
// the array is settled. Bytes wait, since they often use every value and must be widened.
func (a *Array) startEarly() bool {
	if a.Stored != types.Bool && a.Stored != types.String && (!a.Type.IsInteger() || scratch.Width(a.Stored) == 1) {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.written = true
	return true
}

// settle chooses the array's encoding, once its values have been surveyed.
func (a *Array) settle(classic bool) error {
	if a.settled {
		return nil
	}
	a.settled, a.Masked = true, a.survey.missing
	// A source that was read without masking still has its own.
	if fill := a.Attrs.Get("_FillValue"); fill != nil {
		if a.Attrs = without(a.Attrs, "_FillValue"); a.Attrs.Get("missing_value") == nil {
			a.set("missing_value", fill)
		}
	}
	switch {
	case a.Type.IsFloat():
	case a.Stored == types.String:
		a.settleText(classic)
	case a.Stored == types.Bool:
		a.settleBool(classic)
	default:
		return a.settleInteger(classic)
	}
	return nil
}

// settleText marks missing cells with missing_value: xarray cannot read a _FillValue of text in Zarr v3.
func (a *Array) settleText(classic bool) {
	if a.Masked {
		a.FillText = strings.Repeat(nullMark, a.survey.textMarks)
		a.set("missing_value", a.FillText)
	}
	if a.TextBytes = max(1, a.survey.textBytes, len(a.FillText)); classic {
		a.set("_Encoding", "utf-8")
	}
}

// settleBool makes flags of booleans that may be missing, which xarray would read as true.
func (a *Array) settleBool(classic bool) {
	switch {
	case a.Masked:
		a.Stored, a.Fill = types.Int8, -1
		a.set("flag_values", []int8{0, 1})
		a.set("flag_meanings", "false true")
	case classic:
		a.Stored = types.Int8
		a.set("dtype", "bool")
	}
}

func (a *Array) settleInteger(classic bool) error {
	s := &a.survey
	if !a.Type.IsInteger() {
		a.Stored = types.Int64
		a.settleUnits()
	}
	// A count or a time need not cost a file its 32-bit format.
	if classic && a.Stored == types.Int64 && (a.Computed || !a.Type.IsInteger()) && s.least > math.MinInt32 && s.most <= math.MaxInt32 {
		a.Stored = types.Int32
	}
	if !a.Masked {
		return nil
	}
	var free bool
	if a.Fill, free = s.freeValue(a.Stored); free {
		return nil
	}
	if a.written || scratch.Width(a.Stored) == 8 {
		return fault.New(fault.ErrValue, "%s has missing cells, and no %s is left to mark them with; cast it to a wider type", a.Name, a.Type)
	}
	// The signed kind of twice the width, and its least value.
	width := 2 * scratch.Width(a.Stored)
	a.Stored, a.Fill = map[int]types.Kind{2: types.Int16, 4: types.Int32, 8: types.Int64}[width], -1<<(8*width-1)
	return nil
}

// settleUnits counts time in the longest unit that loses nothing.
func (a *Array) settleUnits() {
	s := &a.survey
	unit := timeUnits[s.unit]
	switch {
	case a.Type.IsInstant():
		a.set("units", unit.name+" since 1970-01-01 00:00:00")
		a.set("calendar", a.Type.Calendar.String())
	case a.Type.Kind == types.Duration:
		a.set("units", unit.name)
		if a.set("dtype", "timedelta64[ns]"); max(s.most, -s.least) > math.MaxInt64/1000 {
			a.set("dtype", "timedelta64[us]")
		}
	case a.Type.Kind == types.Months:
		a.set("units", "months")
	}
	if isTime(a.Type) {
		// These were in the source's units.
		a.Attrs = without(a.Attrs, "actual_range", "valid_range", "valid_min", "valid_max")
		a.tick, s.least, s.most = unit.micros, s.least/unit.micros, s.most/unit.micros
	}
}

func (a *Array) set(name string, value any) {
	a.Attrs = append(without(a.Attrs, name), types.Attr{Name: name, Value: value})
}

func without(attrs types.Attrs, names ...string) types.Attrs {
	return slices.DeleteFunc(slices.Clone(attrs), func(a types.Attr) bool { return slices.Contains(names, a.Name) })
}
