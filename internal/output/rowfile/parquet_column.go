package rowfile

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// parquetScratch holds a column as Parquet takes it: a level for each row, 0 for
// NULL and 1 otherwise, and the values of the rows that are not NULL.
type parquetScratch struct {
	levels   []int16
	flags    []bool
	int32s   []int32
	int64s   []int64
	float32s []float32
	float64s []float64
	texts    []parquet.ByteArray
}

func (s *parquetScratch) write(chunk file.ColumnChunkWriter, column arrow.Array) (err error) {
	s.levels = slices.Grow(s.levels[:0], column.Len())[:column.Len()]
	hasNulls := column.NullN() > 0
	for row := range s.levels {
		if s.levels[row] = 1; hasNulls && IsNull(column, row) {
			s.levels[row] = 0
		}
	}
	switch chunk := chunk.(type) {
	case *file.BooleanColumnChunkWriter:
		s.flags = presentCells(s.flags, s.levels, column.(*array.Boolean).Value)
		_, err = chunk.WriteBatch(s.flags, s.levels, nil)
	case *file.Int32ColumnChunkWriter:
		s.int32s = s.widened(column)
		_, err = chunk.WriteBatch(s.int32s, s.levels, nil)
	case *file.Int64ColumnChunkWriter:
		s.int64s = present[int64](s.int64s, s.levels, column)
		_, err = chunk.WriteBatch(s.int64s, s.levels, nil)
	case *file.Float32ColumnChunkWriter:
		s.float32s = present[float32](s.float32s, s.levels, column)
		_, err = chunk.WriteBatch(s.float32s, s.levels, nil)
	case *file.Float64ColumnChunkWriter:
		s.float64s = present[float64](s.float64s, s.levels, column)
		_, err = chunk.WriteBatch(s.float64s, s.levels, nil)
	case *file.ByteArrayColumnChunkWriter:
		s.texts = presentCells(s.texts, s.levels, byteArrays(column))
		_, err = chunk.WriteBatch(s.texts, s.levels, nil)
	default:
		err = fault.New(fault.ErrUnsupported, "a column of %s cannot be written as Parquet", column.DataType())
	}
	return err
}

func (s *parquetScratch) widened(column arrow.Array) []int32 {
	switch column.DataType().ID() {
	case arrow.NULL:
		return s.int32s[:0]
	case arrow.INT8:
		return present[int8](s.int32s, s.levels, column)
	case arrow.INT16:
		return present[int16](s.int32s, s.levels, column)
	case arrow.UINT8:
		return present[uint8](s.int32s, s.levels, column)
	case arrow.UINT16:
		return present[uint16](s.int32s, s.levels, column)
	default:
		return present[int32](s.int32s, s.levels, column)
	}
}

// present refills dst with the values of a column that stores them as From.
func present[From, To arrow.NumericType](dst []To, levels []int16, column arrow.Array) []To {
	dst = dst[:0]
	for row, value := range arrow.GetValues[From](column.Data(), 1) {
		if levels[row] != 0 {
			dst = append(dst, To(value))
		}
	}
	return dst
}

func presentCells[T any](dst []T, levels []int16, cell func(row int) T) []T {
	dst = dst[:0]
	for row, level := range levels {
		if level != 0 {
			dst = append(dst, cell(row))
		}
	}
	return dst
}

// byteArrays returns cells that are copies, since the column's statistics keep them after the record is released.
func byteArrays(column arrow.Array) func(row int) parquet.ByteArray {
	cell, arena := Text(column), []byte{}
	if blobs, ok := column.(*array.Binary); ok {
		cell = func(dst []byte, row int) []byte { return append(dst, blobs.Value(row)...) }
	}
	return func(row int) parquet.ByteArray {
		start := len(arena)
		arena = cell(arena, row)
		return arena[start:]
	}
}
