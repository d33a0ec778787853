// Package arrowconv converts between the engine's vectors and Arrow arrays.
package arrowconv

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
)

// ArrowType returns the Arrow type of a result column.
func ArrowType(t types.Type) arrow.DataType {
	if t.IsInstant() && !hasArrowLabels(t.Calendar) {
		return NewCalendarType(t.Calendar)
	}
	if t.Kind == types.Geometry {
		return NewGeometryType()
	}
	numbers := arrow.PrimitiveTypes
	return [...]arrow.DataType{
		types.Null: arrow.Null, types.Bool: arrow.FixedWidthTypes.Boolean,
		types.Int8: numbers.Int8, types.Int16: numbers.Int16, types.Int32: numbers.Int32, types.Int64: numbers.Int64,
		types.Uint8: numbers.Uint8, types.Uint16: numbers.Uint16, types.Uint32: numbers.Uint32, types.Uint64: numbers.Uint64,
		types.Float32: numbers.Float32, types.Float64: numbers.Float64,
		types.String: arrow.BinaryTypes.String, types.Blob: arrow.BinaryTypes.Binary,
		types.Timestamp: &arrow.TimestampType{Unit: arrow.Microsecond}, types.Date: numbers.Date32,
		types.Duration: arrow.FixedWidthTypes.Duration_us, types.Months: arrow.FixedWidthTypes.MonthDayNanoInterval,
	}[t.Kind]
}

// hasArrowLabels reports whether a calendar's days all exist in Arrow's, but for a few Julian leap days.
func hasArrowLabels(c calendar.Calendar) bool {
	return c == calendar.Proleptic || c == calendar.Standard || c == calendar.NoLeap
}

// Schema returns the schema of a result. Attributes become field metadata: text as it is, others as JSON.
func Schema(columns []types.Field) *arrow.Schema {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		var keys, values []string
		for _, attr := range column.Attrs {
			if attr.Name != "calendar" || !column.Type.IsInstant() {
				keys, values = append(keys, attr.Name), append(values, AttrText(attr.Value))
			}
		}
		if column.Type.IsInstant() && column.Type.Calendar != calendar.Proleptic {
			keys, values = append(keys, "calendar"), append(values, column.Type.Calendar.String())
		}
		fields[i] = arrow.Field{Name: column.Name, Type: ArrowType(column.Type), Nullable: true, Metadata: arrow.NewMetadata(keys, values)}
	}
	return arrow.NewSchema(fields, nil)
}

// AttrText writes an attribute's value.
func AttrText(value any) string {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		items := make([]any, list.Len())
		for i := range items {
			items[i] = list.Index(i).Interface()
		}
		if value = items; len(items) == 1 {
			value = items[0]
		}
	}
	if text, ok := value.(string); ok {
		return text
	}
	if encoded, err := json.Marshal(value); err == nil {
		return string(encoded)
	}
	return fmt.Sprint(value) // NaN is not JSON
}

// CalendarType is the Arrow extension type of times in a calendar that has days
// which Arrow's lacks. Its values are microseconds since 1970-01-01 in that calendar.
type CalendarType struct {
	arrow.ExtensionBase
	Calendar calendar.Calendar
}

// NewCalendarType returns the type for a calendar.
func NewCalendarType(c calendar.Calendar) *CalendarType {
	return &CalendarType{arrow.ExtensionBase{Storage: arrow.PrimitiveTypes.Int64}, c}
}

// ExtensionName implements arrow.ExtensionType.
func (*CalendarType) ExtensionName() string { return "ravel.cftime" }

// ArrayType implements arrow.ExtensionType.
func (*CalendarType) ArrayType() reflect.Type { return reflect.TypeFor[CalendarArray]() }

// Serialize implements arrow.ExtensionType.
func (t *CalendarType) Serialize() string { return t.Calendar.String() }

// Deserialize implements arrow.ExtensionType.
func (*CalendarType) Deserialize(_ arrow.DataType, name string) (arrow.ExtensionType, error) {
	c, ok := calendar.Parse(name)
	if !ok {
		return nil, fmt.Errorf("unknown calendar %q", name)
	}
	return NewCalendarType(c), nil
}

// ExtensionEquals implements arrow.ExtensionType.
func (t *CalendarType) ExtensionEquals(other arrow.ExtensionType) bool {
	return other.ExtensionName() == t.ExtensionName() && other.Serialize() == t.Serialize()
}

func (t *CalendarType) String() string { return t.ExtensionName() + "<" + t.Serialize() + ">" }

// CalendarArray is an array of a CalendarType. As text, its values are dates.
type CalendarArray struct{ array.ExtensionArrayBase }

// ValueStr implements arrow.Array.
func (a *CalendarArray) ValueStr(i int) string {
	if a.IsNull(i) {
		return array.NullValueStr
	}
	t := types.Type{Kind: types.Timestamp, Calendar: a.ExtensionType().(*CalendarType).Calendar}
	return types.Value{Type: t, Int: a.Storage().(*array.Int64).Value(i)}.String()
}

// GetOneForMarshal implements arrow.Array.
func (a *CalendarArray) GetOneForMarshal(i int) any {
	if a.IsNull(i) {
		return nil
	}
	return a.ValueStr(i)
}
