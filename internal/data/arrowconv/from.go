package arrowconv

import (
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// The extension type for instants in a CF calendar, and the keys of field
// metadata that stand for an extension type that is not registered.
const (
	CFTimeName           = "ravel.cftime"
	ExtensionNameKey     = "ARROW:extension:name"
	ExtensionMetadataKey = "ARROW:extension:metadata"
)

// TypeOf returns the SQL type that holds the values of an Arrow type.
func TypeOf(t arrow.DataType) (types.Type, error) {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return TypeOf(t.ValueType)
	case arrow.ExtensionType:
		if t.ExtensionName() == CFTimeName {
			return cfTimeType(t.StorageType(), t.Serialize())
		}
		if _, own := t.(*GeometryType); own {
			return types.Of(types.Geometry), nil
		}
		return TypeOf(t.StorageType())
	}
	kind, ok := kindOf(t.ID())
	if !ok {
		return types.Type{}, fault.New(fault.ErrUnsupported, "the Arrow type %s is not supported", t)
	}
	return types.Of(kind), nil
}

// TypeOfField is TypeOf, but also sees a calendar that only the field's metadata records.
func TypeOfField(field arrow.Field) (types.Type, error) {
	if name, _ := field.Metadata.GetValue(ExtensionNameKey); name == CFTimeName && field.Type.ID() != arrow.EXTENSION {
		calendarName, _ := field.Metadata.GetValue(ExtensionMetadataKey)
		return cfTimeType(field.Type, calendarName)
	}
	if name, _ := field.Metadata.GetValue(ExtensionNameKey); name == GeometryName && field.Type.ID() == arrow.BINARY {
		return types.Of(types.Geometry), nil
	}
	return TypeOf(field.Type)
}

func cfTimeType(storage arrow.DataType, calendarName string) (types.Type, error) {
	cal, ok := calendar.Parse(calendarName)
	if !ok || storage.ID() != arrow.INT64 {
		return types.Type{}, fault.New(fault.ErrCorrupt,
			"the Arrow type %s needs int64 values and a CF calendar, not %s and %q", CFTimeName, storage, calendarName)
	}
	return types.Type{Kind: types.Timestamp, Calendar: cal}, nil
}

func kindOf(id arrow.Type) (types.Kind, bool) {
	switch id {
	case arrow.NULL:
		return types.Null, true
	case arrow.BOOL:
		return types.Bool, true
	case arrow.INT8:
		return types.Int8, true
	case arrow.INT16:
		return types.Int16, true
	case arrow.INT32:
		return types.Int32, true
	case arrow.INT64:
		return types.Int64, true
	case arrow.UINT8:
		return types.Uint8, true
	case arrow.UINT16:
		return types.Uint16, true
	case arrow.UINT32:
		return types.Uint32, true
	case arrow.UINT64:
		return types.Uint64, true
	case arrow.FLOAT16, arrow.FLOAT32:
		return types.Float32, true
	case arrow.FLOAT64, arrow.DECIMAL32, arrow.DECIMAL64, arrow.DECIMAL128, arrow.DECIMAL256:
		return types.Float64, true
	case arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW:
		return types.String, true
	case arrow.TIMESTAMP:
		return types.Timestamp, true
	case arrow.DATE32, arrow.DATE64:
		return types.Date, true
	case arrow.DURATION, arrow.TIME32, arrow.TIME64:
		return types.Duration, true
	default:
		return types.Null, false
	}
}

// FromArray makes dst a flat vector with a copy of arr's values, of the type that
// TypeOf gives. Where TypeOfField gives another, the layout is the same: set dst.Type.
func FromArray(dst *vec.Vector, arr arrow.Array) error {
	if wkb, ok := arr.(*array.Binary); ok { // no other bytes have a type
		fromWKB(dst, wkb)
		return nil
	}
	t, err := TypeOf(arr.DataType())
	if err != nil {
		return err
	}
	switch arr := arr.(type) {
	case array.ExtensionArray:
		err = FromArray(dst, arr.Storage())
		dst.Type = t
		return err
	case *array.Dictionary:
		return fromDictionary(dst, arr)
	case *array.Decimal32, *array.Decimal64, *array.Decimal128, *array.Decimal256:
		return FromDecimals(dst, t, arr)
	}
	dst.Reset(t, arr.Len())
	copyValues(dst, arr)
	if t.Kind == types.Null || arr.NullN() > 0 {
		for i := range arr.Len() {
			if t.Kind == types.Null || arr.IsNull(i) {
				dst.Set(i, types.NullOf(t))
			}
		}
	}
	switch t := arr.DataType().(type) {
	case arrow.TemporalWithUnit:
		return ToMicros(dst, int64(t.TimeUnit().Multiplier()))
	case *arrow.Date32Type:
		return ToMicros(dst, 1000*calendar.Day)
	case *arrow.Date64Type:
		return ToMicros(dst, 1000*calendar.Millisecond)
	}
	return nil
}

// copyValues fills dst, without regard to NULLs or to units of time.
func copyValues(dst *vec.Vector, arr arrow.Array) {
	switch arr := arr.(type) {
	case *array.Boolean:
		flags := dst.Bytes()
		clear(flags)
		for i := range flags {
			if arr.Value(i) {
				flags[i] = 1
			}
		}
	case *array.Float16:
		for i, half := range arr.Values() {
			vec.Values[float32](dst)[i] = HalfToFloat(half.Uint16())
		}
	case *array.Float32:
		copy(vec.Values[float32](dst), arr.Float32Values())
	case *array.Float64:
		copy(vec.Values[float64](dst), arr.Float64Values())
	case array.StringLike:
		copyStrings(vec.Values[string](dst), arr)
	default:
		copyIntegers(vec.Values[int64](dst), arr.Data())
	}
}

func copyIntegers(dst []int64, data arrow.ArrayData) {
	if len(dst) == 0 {
		return
	}
	switch data.DataType().ID() {
	case arrow.NULL:
	case arrow.INT8:
		widen[int8](dst, data)
	case arrow.INT16:
		widen[int16](dst, data)
	case arrow.INT32, arrow.DATE32, arrow.TIME32:
		widen[int32](dst, data)
	case arrow.UINT8:
		widen[uint8](dst, data)
	case arrow.UINT16:
		widen[uint16](dst, data)
	case arrow.UINT32:
		widen[uint32](dst, data)
	default:
		copy(dst, arrow.GetValues[int64](data, 1))
	}
}

func widen[T int8 | int16 | int32 | uint8 | uint16 | uint32](dst []int64, data arrow.ArrayData) {
	for i, value := range arrow.GetValues[T](data, 1) {
		dst[i] = int64(value)
	}
}

// copyStrings puts all the text in one allocation, since the array's own memory is only lent.
func copyStrings(dst []string, arr array.StringLike) {
	size := 0
	for i := range dst {
		if dst[i] = ""; arr.IsValid(i) {
			dst[i] = arr.Value(i)
		}
		size += len(dst[i])
	}
	var text strings.Builder
	text.Grow(size)
	for i, value := range dst {
		text.WriteString(value)
		dst[i] = text.String()[text.Len()-len(value):]
	}
}

func fromDictionary(dst *vec.Vector, arr *array.Dictionary) error {
	var entries vec.Vector
	if err := FromArray(&entries, arr.Dictionary()); err != nil {
		return err
	}
	rows := make([]int32, arr.Len())
	for i := range rows {
		if rows[i] = -1; arr.IsNull(i) {
			continue
		}
		index := arr.GetValueIndex(i)
		if index < 0 || index >= entries.Len() {
			return fault.New(fault.ErrCorrupt, "index %d is outside an Arrow dictionary of %d values", index, entries.Len())
		}
		rows[i] = int32(index)
	}
	dst.Gather(&entries, rows)
	return nil
}

// ToMicros turns v's counts of a unit, given in nanoseconds, into microseconds.
// Finer digits are dropped, so that an instant keeps the rest of its label.
func ToMicros(v *vec.Vector, unit int64) error {
	values, factor := vec.Values[int64](v), unit/1000
	switch factor {
	case 1:
	case 0:
		for i, nanos := range values {
			if values[i] = nanos / 1000; nanos%1000 < 0 && v.Type.IsInstant() {
				values[i]--
			}
		}
	default:
		most := math.MaxInt64 / factor
		for i, count := range values {
			if (count > most || count < -most) && !v.IsNull(i) {
				return fault.New(fault.ErrValue, "the stored value %d is out of the range of %s", count, v.Type)
			}
			values[i] = count * factor
		}
	}
	return nil
}

// HalfToFloat returns the value of an IEEE half-precision float, subnormal ones included.
func HalfToFloat(half uint16) float32 {
	sign, rest := uint32(half&0x8000)<<16, uint32(half&0x7fff)<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | rest | 0x7f800000)
	}
	return math.Float32frombits(sign|rest) * 0x1p112
}
