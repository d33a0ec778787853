package arrowipc

import (
	"context"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/storage/internal/tabular/part"
)

// Attrs returns the metadata of a field or a schema, without what libraries keep there for themselves.
func Attrs(metadata arrow.Metadata) types.Attrs {
	var attrs types.Attrs
	for i, key := range metadata.Keys() {
		if key != "pandas" && !strings.HasPrefix(key, "ARROW:") && !strings.HasPrefix(key, "PARQUET:") {
			attrs = append(attrs, types.Attr{Name: key, Value: metadata.Values()[i]})
		}
	}
	return attrs
}

// FieldAttrs is Attrs, without the calendar of a type that has it.
func FieldAttrs(field arrow.Field, t types.Type) types.Attrs {
	return slices.DeleteFunc(Attrs(field.Metadata), func(attr types.Attr) bool {
		return attr.Name == "calendar" && t.Calendar != calendar.Proleptic
	})
}

func describe(name string, schema *arrow.Schema) *part.Part {
	described := &part.Part{Name: name, Attrs: Attrs(schema.Metadata())}
	for _, field := range schema.Fields() {
		column := part.Column{Name: field.Name, Stored: field.Type.Name(), WholeDigits: arrowconv.WholeDigits(field.Type)}
		var err error
		if column.Type, err = arrowconv.TypeOfField(field); err != nil {
			column.Unsupported = fault.New(fault.ErrUnsupported, "%s: column %q: %v", name, field.Name, err)
		}
		if column.Type.IsInstant() && column.Type.Calendar == calendar.Proleptic {
			column.Type.Calendar = arrowconv.LabelledCalendar(field)
		}
		column.Attrs = FieldAttrs(field, column.Type)
		described.Columns = append(described.Columns, column)
	}
	part.NameColumns(described.Columns)
	return described
}

// convert makes dst rows lo to hi of an array.
func convert(dst *vec.Vector, column *part.Column, arr arrow.Array, lo, hi int) error {
	slice := array.NewSlice(arr, int64(lo), int64(hi))
	defer slice.Release()
	if column.WholeDigits > 0 {
		return arrowconv.FromDecimals(dst, column.Type, slice)
	}
	if err := arrowconv.FromArray(dst, slice); err != nil || !dst.Type.IsInstant() || dst.Type.Calendar != calendar.Proleptic {
		return err
	}
	return arrowconv.Relabel(dst, column.Type.Calendar)
}

// Copy reads records to their end into memory of its own, so that the caller can release them.
func Copy(reader array.RecordReader) (*part.Part, error) {
	schema := reader.Schema()
	copied := describe("Arrow records", schema)
	for i := range copied.Columns {
		if column := &copied.Columns[i]; column.WholeDigits > 0 {
			column.Type = types.Of(types.String) // until all have been seen
		}
	}
	var blocks [][]vec.Vector
	var piece vec.Vector
	for reader.Next() {
		record := reader.RecordBatch()
		if !sameTypes(record.Schema(), schema) {
			return nil, fault.New(fault.ErrValue, "an Arrow record does not have the column types that its reader declares")
		}
		for lo, rows := 0, int(record.NumRows()); lo < rows; {
			if len(blocks) == 0 || copied.Rows[len(blocks)-1] == blockRows {
				blocks, copied.Rows = append(blocks, make([]vec.Vector, len(copied.Columns))), append(copied.Rows, 0)
			}
			last := len(blocks) - 1
			hi := min(rows, lo+blockRows-copied.Rows[last])
			for i, column := range copied.Columns {
				if column.Unsupported != nil {
					continue
				}
				if err := convert(&piece, &column, record.Column(i), lo, hi); err != nil {
					return nil, err
				}
				blocks[last][i].Append(&piece)
			}
			copied.Rows[last] += hi - lo
			lo = hi
		}
	}
	if err := reader.Err(); err != nil {
		return nil, fault.New(fault.ErrIO, "reading Arrow records: %w", err)
	}
	for i := range copied.Columns {
		if column := &copied.Columns[i]; column.WholeDigits > 0 {
			column.Type = types.Of(types.Float64)
		}
	}
	copied.Read = func(_ context.Context, block, column int, dst *vec.Vector, _ *meter.Clock) error {
		if described := &copied.Columns[column]; described.WholeDigits > 0 {
			return parseWholes(dst, described.Type, &blocks[block][column])
		}
		dst.View(&blocks[block][column], 0, copied.Rows[block])
		return nil
	}
	return copied, part.Settle(context.Background(), []*part.Part{copied})
}

func parseWholes(dst *vec.Vector, t types.Type, digits *vec.Vector) error {
	dst.Reset(t, digits.Len())
	var whole big.Int
	for i, text := range vec.Values[string](digits) {
		if digits.IsNull(i) {
			dst.Set(i, types.NullOf(t))
			continue
		}
		whole.SetString(text, 10)
		if err := arrowconv.SetDecimal(dst, i, &whole, 0); err != nil {
			return err
		}
	}
	return nil
}

func sameTypes(a, b *arrow.Schema) bool {
	same := a.NumFields() == b.NumFields()
	for i := 0; same && i < a.NumFields(); i++ {
		same = arrow.TypeEqual(a.Field(i).Type, b.Field(i).Type)
	}
	return same
}
