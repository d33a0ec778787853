package sqldriver

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
)

// A column returns the value in a row. It is a copy, which outlives the record.
type column func(row int) (driver.Value, error)

func newColumn(values arrow.Array) column {
	cell := cells(values)
	return func(row int) (driver.Value, error) {
		if values.NullN() == values.Len() || values.IsNull(row) {
			return nil, nil
		}
		value := cell(row)
		if err, failed := value.(error); failed {
			return nil, err
		}
		return value, nil
	}
}

// cells returns the values of rows that are not NULL, or an error in place of one that Go's type cannot hold.
func cells(values arrow.Array) func(row int) any {
	switch a := values.(type) {
	case *array.Boolean:
		return func(row int) any { return a.Value(row) }
	case *array.Int8:
		return widened(a.Values())
	case *array.Int16:
		return widened(a.Values())
	case *array.Int32:
		return widened(a.Values())
	case *array.Int64:
		return widened(a.Values())
	case *array.Uint8:
		return widened(a.Values())
	case *array.Uint16:
		return widened(a.Values())
	case *array.Uint32:
		return widened(a.Values())
	case *array.Uint64:
		return func(row int) any { return a.Value(row) }
	case *array.Float32:
		return func(row int) any { return a.Value(row) }
	case *array.Float64:
		return func(row int) any { return a.Value(row) }
	case *array.Binary:
		return func(row int) any { return bytes.Clone(a.Value(row)) }
	case *arrowconv.GeometryArray:
		return func(row int) any { return bytes.Clone(a.Value(row)) }
	case *array.Timestamp:
		return func(row int) any { return time.UnixMicro(int64(a.Value(row))).UTC() }
	case *array.Date32:
		return func(row int) any { return a.Value(row).ToTime() }
	case *array.Duration:
		return func(row int) any { return duration(int64(a.Value(row))) }
	case *array.MonthDayNanoInterval:
		return func(row int) any {
			return types.Value{Type: types.Of(types.Months), Int: int64(a.Value(row).Months)}.String()
		}
	default:
		return func(row int) any { return strings.Clone(a.ValueStr(row)) }
	}
}

func widened[T arrow.IntType | arrow.UintType](values []T) func(row int) any {
	return func(row int) any { return int64(values[row]) }
}

func duration(micros int64) any {
	if most := int64(math.MaxInt64 / time.Microsecond); micros > most || micros < -most {
		value := types.Value{Type: types.Of(types.Duration), Int: micros}
		return &ravel.Error{Err: fault.New(fault.ErrValue, "%s does not fit in a time.Duration; cast it to VARCHAR", value)}
	}
	return time.Duration(micros) * time.Microsecond
}

// typeName returns a type's name in SQL, as DESCRIBE has it.
func typeName(t arrow.DataType) string {
	switch t.ID() {
	case arrow.BINARY:
		return types.Of(types.Blob).String()
	case arrow.INTERVAL_MONTH_DAY_NANO:
		return types.Of(types.Months).String()
	default:
		sqlType, _ := arrowconv.TypeOf(t) // it knows every other type that a result has
		return sqlType.String()
	}
}

// scanType returns a type that any of a column's values can be scanned into, NULL included.
func scanType(t arrow.DataType) reflect.Type {
	switch id := t.ID(); {
	case id == arrow.NULL:
		return reflect.TypeFor[any]()
	case id == arrow.BOOL:
		return reflect.TypeFor[sql.NullBool]()
	case id == arrow.UINT64:
		return reflect.TypeFor[sql.Null[uint64]]()
	case arrow.IsInteger(id):
		return reflect.TypeFor[sql.NullInt64]()
	case arrow.IsFloating(id):
		return reflect.TypeFor[sql.NullFloat64]()
	case id == arrow.BINARY || arrow.TypeEqual(t, arrowconv.NewGeometryType()):
		return reflect.TypeFor[[]byte]()
	case id == arrow.TIMESTAMP || id == arrow.DATE32:
		return reflect.TypeFor[sql.NullTime]()
	case id == arrow.DURATION:
		return reflect.TypeFor[sql.Null[time.Duration]]()
	default:
		return reflect.TypeFor[sql.NullString]()
	}
}
