package pipe

import (
	"database/sql"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// args returns the parameters in the payload: one row, whose columns with no name are $1, $2 and so on.
func (r *request) args() (args []any, err error) {
	if r.Bytes == 0 {
		return nil, nil
	}
	records, err := r.records()
	if err != nil {
		return nil, err
	}
	defer records.Release()
	if !records.Next() || records.RecordBatch().NumRows() != 1 {
		return nil, fault.New(fault.ErrQuery, "the parameters must be one row")
	}
	for i, column := range records.RecordBatch().Columns() {
		arg, err := argIn(column)
		if err != nil {
			return nil, fault.New(fault.ErrQuery, "parameter %d: %v", i+1, err)
		}
		if name := records.Schema().Field(i).Name; name != "" {
			arg = sql.Named(name, arg)
		}
		args = append(args, arg)
	}
	return args, nil
}

// argIn returns a column's first value, which is a slice if it is a list.
func argIn(column arrow.Array) (_ any, err error) {
	list, isList := column.(*array.List)
	if isList {
		start, end := list.ValueOffsets(0)
		column = array.NewSlice(list.ListValues(), start, end)
		defer column.Release()
	}
	var values vec.Vector
	if err := arrowconv.FromArray(&values, column); err != nil {
		return nil, err
	}
	if !isList {
		return argOf(values.Value(0))
	}
	items := make([]any, column.Len())
	for i := 0; i < len(items) && err == nil; i++ {
		items[i], err = argOf(values.Value(i))
	}
	return items, err
}

func argOf(v types.Value) (any, error) {
	switch kind := v.Type.Kind; {
	case v.Null:
		return nil, nil
	case kind == types.Bool:
		return v.Int != 0, nil
	case kind == types.Uint64:
		return uint64(v.Int), nil
	case kind == types.String:
		return v.Text, nil
	case kind == types.Duration:
		if most := int64(math.MaxInt64 / time.Microsecond); v.Int > most || v.Int < -most {
			return nil, fault.New(fault.ErrValue, "an interval of more than 292 years must be written in the SQL")
		}
		return time.Duration(v.Int) * time.Microsecond, nil
	case v.Type.IsFloat():
		return v.Float, nil
	case v.Type.IsInstant():
		return time.UnixMicro(v.Int), nil
	default:
		return v.Int, nil
	}
}
