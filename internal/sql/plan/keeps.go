package plan

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Keeps is how much of what is said of a function's argument holds for its result. Each level keeps what those before it do.
type Keeps uint8

// The levels.
const (
	KeepsNothing  Keeps = iota
	KeepsUnits          // a spread has a quantity's units, but is not that quantity
	KeepsQuantity       // a mean is that quantity, but need not be one of its values
	KeepsValue          // an extreme is one of them
)

// levelOf returns the least that must be kept for an attribute to hold. One that is not known here holds only for a copy.
func levelOf(attr string) (_ Keeps, known bool) {
	switch attr {
	case "units", "long_name", "scale_factor":
		return KeepsUnits, true
	case "standard_name", "units_metadata", "positive", "axis", "calendar", "add_offset":
		return KeepsQuantity, true
	case "flag_values", "flag_masks", "flag_meanings", "_FillValue", "missing_value":
		return KeepsValue, true
	default:
		return 0, false
	}
}

// Of returns those of an argument's attributes that hold for the result.
func (k Keeps) Of(attrs types.Attrs) types.Attrs {
	isFlags := attrs.Get("flag_meanings") != nil
	// A spread of times that are still numbers has no origin, and one of packed numbers no sign.
	scale := attrs.Numbers("scale_factor")
	losesUnits := strings.Contains(attrs.Text("units"), " since ") || len(scale) > 0 && scale[0] < 0
	if isFlags && k < KeepsValue || losesUnits && k < KeepsQuantity {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(attrs), func(attr types.Attr) bool {
		level, known := levelOf(attr.Name)
		return !known || level > k
	})
}

// Sense is what a call does to the quantity that it is given. The zero value makes an unknown one.
type Sense struct {
	// Keeps applies to the first argument, or if OfAll is set, to what all the arguments have in common.
	Keeps Keeps
	OfAll bool
	// Floors is set if the result is the argument rounded down, and Wraps if it is the same longitude, give or take whole turns.
	Floors, Wraps bool
	// Period is the interval, in months or not, at whose start a time is put. Time is the argument that it is.
	Period types.Value
	Time   int
}
