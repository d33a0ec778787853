// Package cf reads the CF conventions in an array's attributes, as xarray does,
// and turns them into a rule for converting its cells.
package cf

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/storage/internal/convert"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Options say which conventions are followed.
type Options struct {
	Mask       bool // missing values become NULL
	Scale      bool // packed values are unpacked
	Times      bool // numbers in units of time become timestamps and durations
	ValidRange bool // values outside the valid range become NULL
}

// Context is what the rest of a dataset says about an array.
type Context struct {
	// Parent holds the attributes of the coordinate whose bounds the array is.
	Parent types.Attrs
	// Elapsed is set where plain units of time, such as hours, make a duration.
	Elapsed bool
	// Characters is set if the last dimension spells out a text.
	Characters bool
}

// Decoding is how to read one array.
type Decoding struct {
	Rule     convert.Rule
	Attrs    types.Attrs // those that decoding has not used up
	Stored   string      // for users, such as "int16, packed"
	Warnings []string
}

type decoder struct {
	Decoding
	Options
	Context
	array *format.Array
	used  []string
}

// Decode works out how to read an array.
func Decode(array *format.Array, options Options, context Context) *Decoding {
	d := &decoder{Options: options, Context: context, array: array, used: []string{"coordinates"}}
	d.Rule.Element, d.Stored = array.Element, elementName(array.Element)
	switch array.Element.Class {
	case format.Bytes, format.UTF32, format.VarText:
		d.decodeText()
	case format.Bool:
		d.Rule.Type = types.Of(types.Bool)
	case format.Datetime, format.Timedelta:
		d.decodeMask()
		d.decodeNativeTime()
	default:
		d.decodeNumber()
	}
	d.Attrs = slices.DeleteFunc(slices.Clone(array.Attrs), func(a types.Attr) bool { return slices.Contains(d.used, a.Name) })
	return &d.Decoding
}

func (d *decoder) decodeNumber() {
	if d.array.Attrs.Text("dtype") == "bool" && d.array.Element.Size == 1 {
		d.use("dtype")
		d.Rule.Type = types.Of(types.Bool)
		return
	}
	d.decodeSign()
	d.Rule.Type = types.Of(plainKind(d.Rule.Element))
	d.decodeMask()
	d.decodeValidRange()
	if stillPacked := d.decodePacking(); d.Times && !stillPacked {
		d.decodeTime()
	}
}

// use returns an attribute, and leaves it out of those that the variable shows.
func (d *decoder) use(name string) any {
	d.used = append(d.used, name)
	return d.array.Attrs.Get(name)
}

func (d *decoder) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

func plainKind(e format.Element) types.Kind {
	switch {
	case e.Class == format.Float && e.Size == 8:
		return types.Float64
	case e.Class == format.Float:
		return types.Float32
	}
	narrowest := types.Int8
	if e.Class == format.Uint {
		narrowest = types.Uint8
	}
	return narrowest + types.Kind(max(0, slices.Index([]int{1, 2, 4, 8}, e.Size)))
}

func elementName(e format.Element) string {
	bits := strconv.Itoa(8 * e.Size)
	switch e.Class {
	case format.Bool:
		return "bool"
	case format.Int:
		return "int" + bits
	case format.Uint:
		return "uint" + bits
	case format.Float:
		return "float" + bits
	case format.Datetime:
		return "datetime64"
	case format.Timedelta:
		return "timedelta64"
	case format.Bytes:
		if e.Size == 1 {
			return "char"
		}
		return "bytes[" + strconv.Itoa(e.Size) + "]"
	case format.UTF32:
		return "UTF-32[" + strconv.Itoa(e.Size/4) + "]"
	default:
		return "string"
	}
}
