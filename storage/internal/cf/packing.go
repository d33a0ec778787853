package cf

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// decodePacking follows scale_factor and add_offset. It reports whether it left the values packed.
func (d *decoder) decodePacking() (stillPacked bool) {
	scale, scaleOK := d.factor("scale_factor")
	offset, offsetOK := d.factor("add_offset")
	if scaleOK && offsetOK && scale == nil && offset == nil {
		return false
	}
	d.Stored += ", packed"
	if !d.Scale || !scaleOK || !offsetOK {
		return true
	}
	d.used = append(d.used, "scale_factor", "add_offset")
	d.Rule.Packing = &convert.Packing{Scale: 1, Offset: convert.NoOffset()}
	if scale != nil {
		d.Rule.Packing.Scale = scale.float
	}
	if offset != nil {
		d.Rule.Packing.Offset = offset.float
	}
	d.Rule.Type = types.Of(unpackedKind(d.Rule.Element, scale, offset))
	return false
}

// factor returns the number in an attribute, or nil. It reports false if the attribute holds something else.
func (d *decoder) factor(name string) (*number, bool) {
	attr := d.array.Attrs.Get(name)
	if attr == nil {
		return nil, true
	}
	if numbers := numbersOf(attr); len(numbers) == 1 && !math.IsNaN(numbers[0].float) {
		return &numbers[0], true
	}
	if d.Scale {
		d.warn("%s is left packed, because its %s of %v is not one number", d.array.Name, name, attr)
	}
	return nil, false
}

// unpackedKind picks the precision as xarray does: single only if the attributes ask for it.
func unpackedKind(e format.Element, scale, offset *number) types.Kind {
	wideIntegers := e.Class != format.Float && e.Size == 4
	if scale != nil && scale.single && (offset == nil || offset.single && !wideIntegers) {
		return types.Float32
	}
	return types.Float64
}
