package encode

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// newArray makes an array of a variable. One that is packed again is from then on one of integers.
func newArray(v *gridding.Variable, format Format) *Array {
	a := &Array{Variable: *v, Stored: v.Type.Kind, FillFloat: math.NaN()}
	if format != NetCDF4 || v.Source == nil || v.Axis || !v.Type.IsFloat() || len(v.Attrs.Without(encodingAttrs...)) < len(v.Attrs) {
		return a
	}
	packing := v.Source.Encoding()
	// A FLOAT has too few digits to tell which of 32-bit integers it was.
	if packing.Packed == types.Null || packing.Scale == 0 || v.Type.Kind == types.Float32 && scratch.Width(packing.Packed) > 2 {
		return a
	}
	a.packing, a.Type, a.Stored = &packing, types.Of(packing.Packed), packing.Packed
	for _, attr := range []struct {
		name  string
		value float64
	}{{"scale_factor", packing.Scale}, {"add_offset", packing.Offset}} {
		if attr.value == 0 && math.Signbit(attr.value) { // the source has no offset
			continue
		}
		if a.set(attr.name, []float64{attr.value}); v.Type.Kind == types.Float32 {
			a.set(attr.name, []float32{float32(attr.value)})
		}
	}
	for _, name := range []string{"valid_range", "valid_min", "valid_max"} { // which are in packed units
		if value := v.Source.Attrs.Get(name); value != nil && a.Attrs.Get(name) == nil {
			a.set(name, value)
		}
	}
	if packing.Masked {
		a.set("_FillValue", []int64{packing.Fill})
	}
	return a
}

// encodingAttrs say that a source was read without being decoded, or that the user has chosen an encoding.
var encodingAttrs = []string{"scale_factor", "add_offset", "_FillValue", "missing_value"}

// pack makes dst the integers that unpack to exactly some values.
func (a *Array) pack(dst, values *vec.Vector) error {
	dst.Reset(a.Type, values.Len())
	least, most := integerRange(a.Stored)
	var ok bool
	if values.Type.Kind == types.Float32 {
		ok = packAll(dst, vec.Values[float32](values), a.packing, least, most)
	} else {
		ok = packAll(dst, vec.Values[float64](values), a.packing, least, most)
	}
	if !ok {
		return fault.New(fault.ErrInternal, "internal error: a value of %s is none that its packing gives", a.Name)
	}
	return nil
}

func packAll[T float32 | float64](dst *vec.Vector, values []T, packing *grid.Encoding, least, most int64) bool {
	const farthest = 1 << 16
	codes, scale, offset := vec.Values[int64](dst), T(packing.Scale), T(packing.Offset)
	fill, inverse := int64(math.MinInt64), 1/float64(scale)
	if packing.Masked {
		fill = packing.Fill
	}
	for i, value := range values {
		if math.IsNaN(float64(value)) {
			codes[i], dst.MakeNulls()[i] = 0, 1
			continue
		}
		// Where a float is coarser than the scale, the nearest integer may round to another value, or be the fill.
		code := min(max(int64(math.RoundToEven((float64(value)-float64(offset))*inverse)), least), most)
		for step := int64(1); T(T(code)*scale)+offset != value || code == fill || code < least || code > most; step++ {
			if code += step * (step%2*2 - 1); step > 2*farthest {
				return false
			}
		}
		codes[i] = code
	}
	return true
}

// integerRange counts a UBIGINT as far as a BIGINT goes.
func integerRange(kind types.Kind) (least, most int64) {
	spare := 64 - 8*scratch.Width(kind)
	if kind >= types.Uint8 {
		return 0, int64(min(math.MaxUint64>>spare, uint64(math.MaxInt64)))
	}
	return math.MinInt64 >> spare, math.MaxInt64 >> spare
}
