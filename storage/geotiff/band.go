package geotiff

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// band returns a band, counted from 0. As in GDAL, a mask comes before nodata, and nodata before alpha.
func (s *scene) band(i int) *format.Array {
	a, about := s.image.Band(i), s.bands[i]
	a.Name, a.Dims = fmt.Sprint("band_", i+1), []string{"y", "x"}
	add := func(name string, value any) { a.Attrs = append(a.Attrs, types.Attr{Name: name, Value: value}) }
	if about.description != "" {
		add("long_name", about.description)
	}
	if about.units != "" {
		add("units", about.units)
	}
	scale, offset, err := about.packing()
	if err != nil && a.Unsupported == nil {
		a.Unsupported = fault.New(fault.ErrCorrupt, "its scale %q or its offset %q is not a number", about.scale, about.offset)
	} else if scale != 1 || offset != 0 {
		add("scale_factor", []float64{scale})
		add("add_offset", []float64{offset})
	}
	if s.mapped {
		add("grid_mapping", mappingName)
	}
	nodata, fill := nodataOf(about.nodata, a.Element)
	switch a.Fill = fill; {
	case s.mask != nil:
		a.Mask = maskOf(s.mask.Band(min(i, s.mask.Bands-1)), "a mask")
	case s.page.masks != nil:
		a.Mask = refusedMask("the file has a mask, but not one of this size")
	case s.attrs.Get("NODATA_VALUES") != nil:
		a.Mask = refusedMask("a mask by NODATA_VALUES is not supported")
	case nodata != nil:
		a.Attrs = append(a.Attrs, nodata...)
	case about.nodata == "" && i < s.image.Bands-1 && s.hasAlpha():
		a.Mask = maskOf(s.image.Band(s.image.Bands-1), fmt.Sprint("band_", s.image.Bands))
	}
	for _, attr := range about.attrs {
		if a.Attrs.Get(attr.Name) == nil {
			a.Attrs = append(a.Attrs, attr)
		}
	}
	return a
}

// hasAlpha reports whether the last band masks the others. GDAL asks for 2 or 4 bands, of bytes or unsigned 16-bit integers.
func (s *scene) hasAlpha() bool {
	last := s.image.Bands - 1
	element, isAlpha := s.image.Band(last).Element, s.image.LastIsAlpha
	if colour := s.bands[last].colour; colour != "" {
		isAlpha = strings.EqualFold(colour, "alpha")
	}
	return isAlpha && (last == 1 || last == 3) && element.Class == format.Uint && element.Size <= 2
}

func maskOf(band *format.Array, name string) *format.Array {
	band.Name, band.Attrs = name, types.Attrs{{Name: "_FillValue", Value: []int64{0}}}
	if band.Unsupported == nil && band.Element.Class == format.Float {
		return refusedMask("a mask of floats is not supported")
	}
	return band
}

func refusedMask(why string) *format.Array {
	return &format.Array{Name: "a mask", Unsupported: fault.New(fault.ErrUnsupported, "%s", why)}
}

// nodataOf returns the attributes that mask a value, and the cell that holds it. They are nil if no cell can.
func nodataOf(text string, e format.Element) (attrs types.Attrs, cell []byte) {
	value, err := parseNumber(text)
	if err != nil || e.Size == 0 {
		return nil, nil
	}
	var bits uint64
	fill := types.Attr{Name: "_FillValue"}
	if digits := text; e.Class != format.Float {
		if strings.ContainsAny(text, ".,eE") { // otherwise it is exact, even beyond 2^53
			digits = strconv.FormatFloat(math.Trunc(value)+0, 'f', 0, 64)
		}
		if e.Class == format.Int {
			var n int64
			n, err = strconv.ParseInt(digits, 10, 8*e.Size)
			bits, fill.Value = uint64(n), []int64{n}
		} else {
			bits, err = strconv.ParseUint(digits, 10, 8*e.Size)
			fill.Value = []uint64{bits}
		}
		if err != nil {
			return nil, nil
		}
		return types.Attrs{fill}, binary.LittleEndian.AppendUint64(nil, bits)[:e.Size]
	}
	switch single := float32(value); {
	case e.Size == 8:
		bits, fill.Value = math.Float64bits(value), []float64{value}
	case math.IsInf(float64(single), 0) && !math.IsInf(value, 0):
		return nil, nil
	case e.Size == 4:
		bits, fill.Value = uint64(math.Float32bits(single)), []float32{single}
	default:
		bits, fill.Value = uint64(float16.Fromfloat32(single).Bits()), []float32{single}
	}
	if attrs = (types.Attrs{fill}); !math.IsNaN(value) && twinOf(value, e.Size) != value {
		attrs = append(attrs, types.Attr{Name: "missing_value", Value: []float64{twinOf(value, e.Size)}})
	}
	return attrs, binary.LittleEndian.AppendUint64(nil, bits)[:e.Size]
}

// twinOf returns the other float that writers mean by a nodata, and that GDAL's loose comparison masks too:
// the largest there is for one that was printed with too few digits, or one that has been through single precision.
func twinOf(value float64, size int) float64 {
	const roundedMaxFloat32 = 3.402823e38
	switch magnitude := math.Abs(value); {
	case math.IsInf(value, 0):
		return value
	case size == 4 && float32(magnitude) == math.MaxFloat32:
		return math.Copysign(roundedMaxFloat32, value)
	case size == 4 && magnitude > 1e38:
		return math.Copysign(math.MaxFloat32, value)
	case size == 8 && magnitude > 1e308:
		return math.Copysign(math.MaxFloat64, value)
	case size == 8 && magnitude > 1e-37 && magnitude <= math.MaxFloat32:
		return float64(float32(value))
	}
	return value
}

// parseNumber allows for a decimal comma and for how Windows prints what is not finite, as GDAL does.
func parseNumber(text string) (float64, error) {
	switch lower := strings.ToLower(text); {
	case strings.Contains(lower, "nan") || strings.Contains(lower, "#ind"):
		return math.NaN(), nil
	case strings.Contains(lower, "#inf"):
		return strconv.ParseFloat(strings.Replace(lower, "1.#", "", 1), 64)
	}
	return strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
}
