package main

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ravelsql/ravel"
)

// valueBytes is about what a value takes, besides its text.
const valueBytes = 32

var errTooManyValues = status.Errorf(codes.ResourceExhausted, "the parameters take more than %d MiB; send fewer at a time", maxHeldBytes>>20)

func nameOf(param ravel.Param) string { return "$" + cmp.Or(param.Name, strconv.Itoa(param.Number)) }

// parameterSchema gives the types that JDBC will send. Other clients send what they like, and that is taken too.
func parameterSchema(params []ravel.Param) (*arrow.Schema, error) {
	fields := make([]arrow.Field, len(params))
	for i, param := range params {
		if param.Name == "" && param.Number != i+1 {
			return nil, status.Errorf(codes.InvalidArgument, "the statement has %s but no $%d; number the parameters without gaps", nameOf(param), i+1)
		}
		fields[i] = arrow.Field{Name: nameOf(param), Type: param.Type, Nullable: true}
		switch param.Type.(type) {
		case nil, *arrow.DurationType: // JDBC cannot send a duration
			fields[i].Type = arrow.BinaryTypes.String
		case *arrow.TimestampType: // JDBC sends milliseconds, whatever the unit
			fields[i].Type = &arrow.TimestampType{Unit: arrow.Millisecond}
		}
	}
	return arrow.NewSchema(fields, nil), nil
}

// bindings are rows of arguments for a statement.
type bindings struct {
	rows  [][]any
	bytes int
}

// runs returns the arguments of each run. With no rows, that is one run with none.
func (b bindings) runs() [][]any {
	if len(b.rows) == 0 {
		return [][]any{nil}
	}
	return b.rows
}

func readBindings(records array.RecordReader, params []ravel.Param) (b bindings, err error) {
	for records.Next() {
		if err := b.add(records.RecordBatch(), params); err != nil {
			return b, err
		}
	}
	if err := records.Err(); err != nil {
		return b, status.Errorf(codes.InvalidArgument, "the parameters cannot be read: %v", err)
	}
	return b, nil
}

func (b *bindings) add(record arrow.RecordBatch, params []ravel.Param) error {
	if record.NumCols() == 0 || record.NumRows() == 0 {
		return nil
	}
	if int(record.NumCols()) != len(params) {
		return status.Errorf(codes.InvalidArgument, "the statement has %d parameters, but was given %d values", len(params), record.NumCols())
	}
	columns := inOrderOf(params, record)
	for row := range int(record.NumRows()) {
		args := make([]any, len(params))
		for i, param := range params {
			value, err := b.take(columns[i], row)
			if err != nil {
				return status.Errorf(status.Code(err), "parameter %s: %s", nameOf(param), status.Convert(err).Message())
			}
			if args[i] = value; param.Name != "" {
				args[i] = sql.Named(param.Name, value)
			}
		}
		b.rows = append(b.rows, args)
	}
	return nil
}

// inOrderOf matches columns to parameters by name if all are named and have a column, and otherwise by position.
func inOrderOf(params []ravel.Param, record arrow.RecordBatch) []arrow.Array {
	fields, columns := record.Schema().Fields(), make([]arrow.Array, len(params))
	for i, param := range params {
		found := slices.IndexFunc(fields, func(f arrow.Field) bool { return strings.TrimPrefix(f.Name, "$") == param.Name })
		if param.Name == "" || found < 0 {
			return record.Columns()
		}
		columns[i] = record.Column(found)
	}
	return columns
}

// take copies a value out of a column, and counts its bytes.
func (b *bindings) take(column arrow.Array, row int) (any, error) {
	if b.bytes += valueBytes; b.bytes > maxHeldBytes {
		return nil, errTooManyValues
	}
	if column.DataType().ID() == arrow.NULL || column.IsNull(row) {
		return nil, nil
	}
	switch column := column.(type) {
	case *array.Dictionary:
		return b.take(column.Dictionary(), column.GetValueIndex(row))
	case *array.DenseUnion:
		return b.take(column.Field(column.ChildID(row)), int(column.ValueOffset(row)))
	case array.ListLike:
		return b.takeList(column, row)
	case interface{ Value(int) string }:
		b.bytes += len(column.Value(row))
		return strings.Clone(column.Value(row)), nil
	case interface{ Value(int) []byte }:
		b.bytes += len(column.Value(row))
		return string(column.Value(row)), nil
	default:
		return scalarOf(column, row)
	}
}

func (b *bindings) takeList(column array.ListLike, row int) (any, error) {
	items := []any{}
	for i, end := column.ValueOffsets(row); i < end; i++ {
		item, err := b.take(column.ListValues(), int(i))
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func scalarOf(column arrow.Array, row int) (any, error) {
	switch t := column.DataType(); {
	case t.ID() == arrow.BOOL:
		return column.(*array.Boolean).Value(row), nil
	case arrow.IsSignedInteger(t.ID()):
		return strconv.ParseInt(column.ValueStr(row), 10, 64)
	case arrow.IsUnsignedInteger(t.ID()):
		return strconv.ParseUint(column.ValueStr(row), 10, 64)
	case arrow.IsDecimal(t.ID()):
		return strconv.ParseFloat(column.ValueStr(row), 64)
	}
	switch column := column.(type) {
	case *array.Float32:
		return column.Value(row), nil
	case *array.Float64:
		return column.Value(row), nil
	case *array.Timestamp:
		return column.Value(row).ToTime(column.DataType().(*arrow.TimestampType).Unit), nil
	case *array.Date32:
		return column.Value(row).ToTime(), nil
	case *array.Date64:
		return column.Value(row).ToTime(), nil
	case *array.Duration:
		count, unit := time.Duration(column.Value(row)), column.DataType().(*arrow.DurationType).Unit.Multiplier()
		if count*unit/unit != count {
			return nil, status.Error(codes.InvalidArgument, "a duration cannot be over 292 years")
		}
		return count * unit, nil
	default:
		return nil, status.Errorf(codes.Unimplemented, "the Arrow type %s is not supported", column.DataType())
	}
}

// boundedAllocator keeps a small compressed message from asking for gigabytes. Arrow's reader makes an error of its panic.
type boundedAllocator struct{ memory.Allocator }

func (a boundedAllocator) Allocate(size int) []byte { return a.Reallocate(size, nil) }

func (a boundedAllocator) Reallocate(size int, old []byte) []byte {
	if size > maxHeldBytes {
		panic(fmt.Errorf("a buffer of %d bytes is over the limit of %d MiB", size, maxHeldBytes>>20))
	}
	return a.Allocator.Reallocate(size, old)
}
