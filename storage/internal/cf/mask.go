package cf

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/x448/float16"

	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// netCDFFill is what the NetCDF library leaves in a float that was never written.
const netCDFFill = 9.969209968386869e36

// decodeSign follows _Unsigned, which gives the cells' bits the other signedness.
func (d *decoder) decodeSign() {
	if d.Rule.Element.Class == format.Float {
		return
	}
	attr := d.use("_Unsigned")
	switch text, _ := attr.(string); {
	case attr == true || strings.EqualFold(text, "true"):
		d.Rule.Element.Class = format.Uint
	case attr == false || strings.EqualFold(text, "false"):
		d.Rule.Element.Class = format.Int
	}
}

// masksFill reports whether the format's own fill value is a missing value.
func (d *decoder) masksFill() bool { return d.array.FillMasks && d.array.Dims != nil }

func (d *decoder) decodeMask() {
	if !d.Mask {
		return
	}
	element, fill := d.array.Element, d.use("_FillValue")
	if d.masksFill() {
		d.Rule.Missing = make([]byte, element.Size)
		copy(d.Rule.Missing, d.array.Fill)
		if slices.Max(d.Rule.Missing) == 0 {
			d.warn("%s has a fill_value of 0, so its zeros are read as NULL; set mask=false to keep them", d.array.Name)
		}
	}
	if fill == nil && d.array.NetCDF && element.Class == format.Float {
		fill = netCDFFill
	}
	for _, n := range append(numbersOf(fill), numbersOf(d.use("missing_value"))...) {
		if bits, ok := d.cellBits(n); ok {
			d.Rule.Missing = append(d.Rule.Missing, binary.LittleEndian.AppendUint64(nil, bits)[:element.Size]...)
		}
	}
}

// cellBits returns the cell that holds a number, or false if none can.
func (d *decoder) cellBits(n number) (uint64, bool) {
	element := d.Rule.Element
	if element.Class == format.Float {
		fits := func(narrowed float32) bool { return math.IsInf(float64(narrowed), 0) == math.IsInf(n.float, 0) }
		switch single := float32(n.float); element.Size {
		case 2:
			half := float16.Fromfloat32(single)
			return uint64(half.Bits()), fits(half.Float32())
		case 4:
			return uint64(math.Float32bits(single)), fits(single)
		default:
			return math.Float64bits(n.float), true
		}
	}
	// Under _Unsigned, writers give the number with either sign.
	if n.integer == nil || !holds(element, n.integer) && !holds(d.array.Element, n.integer) {
		return 0, false
	}
	if n.integer.IsInt64() {
		return uint64(n.integer.Int64()), true
	}
	return n.integer.Uint64(), true
}

func holds(e format.Element, i *big.Int) bool {
	if e.Class == format.Uint {
		return i.Sign() >= 0 && i.BitLen() <= 8*e.Size
	}
	if i.Sign() < 0 {
		i = new(big.Int).Not(i)
	}
	return i.BitLen() < 8*e.Size
}

func (d *decoder) decodeValidRange() {
	if !d.ValidRange {
		return
	}
	valid := convert.Interval{Min: math.Inf(-1), Max: math.Inf(1)}
	least, most := numbersOf(d.use("valid_min")), numbersOf(d.use("valid_max"))
	if both := numbersOf(d.use("valid_range")); len(both) == 2 {
		least, most = both[:1], both[1:]
	}
	if len(least) > 0 {
		valid.Min, d.Rule.Valid = d.asStored(least[0]), &valid
	}
	if len(most) > 0 {
		valid.Max, d.Rule.Valid = d.asStored(most[0]), &valid
	}
}

// asStored returns what a cell that held the number would read as.
func (d *decoder) asStored(n number) float64 {
	element, stored := d.Rule.Element, d.array.Element
	switch {
	case element.Class == format.Float && element.Size <= 4:
		return float64(float32(n.float))
	case element.Class == format.Float || n.integer == nil || holds(element, n.integer) || !holds(stored, n.integer):
		return n.float
	default: // _Unsigned changed its sign
		return n.float - math.Copysign(math.Ldexp(1, 8*element.Size), n.float)
	}
}
