package encode

import (
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// startEarly reports whether a chunk with no missing cell can be written before
// the array is settled. Bytes and packed integers wait, since they often use every value and must be widened.
func (a *Array) startEarly() bool {
	if a.Stored != types.Bool && a.Stored != types.String && (!a.Type.IsInteger() || scratch.Width(a.Stored) == 1 || a.packing != nil) {
		return false
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.written = true
	return true
}

// isKnown reports whether the array can be settled before its chunks come.
func (a *Array) isKnown() bool {
	return a.Values != nil || a.Type.IsFloat() || a.packing != nil && a.packing.Masked
}

// settle chooses the array's encoding, once its values have been surveyed.
func (a *Array) settle(format Format) error {
	if a.settled {
		return nil
	}
	a.settled, a.Masked = true, a.survey.missing
	switch {
	case a.takeOwnFill():
	case a.Type.IsFloat():
		a.Masked = false
	case a.Stored == types.String:
		a.settleText(format == Classic)
	case a.Stored == types.Bool:
		a.settleBool(format != Zarr)
	default:
		return a.settleInteger(format != Zarr)
	}
	return nil
}

// takeOwnFill reports whether the array has a fill value already, as it does if its source was read without masking.
func (a *Array) takeOwnFill() bool {
	fill, floats := a.Attrs.Get("_FillValue"), a.Attrs.Numbers("_FillValue")
	a.Attrs = a.Attrs.Without("_FillValue")
	switch integers := a.integersOf(fill); {
	case a.Type.IsFloat() && len(floats) == 1:
		if a.Masked, a.FillFloat = !math.IsNaN(floats[0]), floats[0]; a.Stored == types.Float32 {
			a.FillFloat = float64(float32(a.FillFloat))
		}
	case len(integers) == 1:
		a.Masked, a.Fill = true, integers[0]
	default:
		if fill != nil && a.Attrs.Get("missing_value") == nil {
			a.set("missing_value", fill)
		}
		return false
	}
	return true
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
func (a *Array) settleBool(netCDF bool) {
	switch {
	case a.Masked:
		a.Stored, a.Fill = types.Int8, -1
		a.set("flag_values", []int8{0, 1})
		a.set("flag_meanings", "false true")
	case netCDF:
		a.Stored = types.Int8
		a.set("dtype", "bool")
	}
}

func (a *Array) settleInteger(netCDF bool) error {
	s := &a.survey
	least, most := s.least, s.most
	if !a.Type.IsInteger() {
		a.Stored = types.Int64
		least, most = a.settleUnits(netCDF)
	}
	// A count or a time need not cost a file its 32-bit format, nor a type that older readers lack.
	if netCDF && a.Stored == types.Int64 && (a.Source == nil || a.Source.Role == grid.Index || !a.Type.IsInteger()) && fitsInt32(least, most) {
		a.Stored = types.Int32
	}
	if !a.Masked {
		return nil
	}
	var free bool
	if a.Fill, free = s.freeValue(a.Stored, least, most); free {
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

func fitsInt32(least, most int64) bool { return least > math.MinInt32 && most <= math.MaxInt32 }

// settleUnits counts time in the longest unit that loses nothing, and returns the range of the counts.
func (a *Array) settleUnits(narrow bool) (least, most int64) {
	s := survey{least: a.survey.least, most: a.survey.most, unit: a.survey.unit}
	step := a.Step
	if other := a.relative; other != nil {
		s.least, s.most, s.unit = min(s.least, other.survey.least), max(s.most, other.survey.most), max(s.unit, other.survey.unit)
		step = max(step, other.Step)
	}
	// A finer one, which suits the source's other times too, is not worth 64 bits.
	finer := timeUnits[s.unit:]
	for step%finer[0].micros != 0 && (!narrow || fitsInt32(s.least/finer[1].micros, s.most/finer[1].micros)) {
		finer = finer[1:]
	}
	unit := finer[0]
	switch {
	case a.Type.IsInstant() && a.Bounds != nil: // CF has them take their coordinate's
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
	if !isTime(a.Type) {
		return s.least, s.most
	}
	// These were in the source's units.
	a.Attrs, a.tick = a.Attrs.Without("actual_range", "valid_range", "valid_min", "valid_max"), unit.micros
	return s.least / unit.micros, s.most / unit.micros
}

func (a *Array) set(name string, value any) { a.Attrs = a.Attrs.With(name, value) }
