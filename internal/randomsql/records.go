package randomsql

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

// registerRecords gives an engine a small table as Arrow records, which have no axis.
func (g *grid) registerRecords(engine *ravel.Engine) error {
	arrowTypes := map[kind]arrow.DataType{
		integer: arrow.PrimitiveTypes.Int64, float: arrow.PrimitiveTypes.Float64, boolean: arrow.FixedWidthTypes.Boolean,
		text: arrow.BinaryTypes.String, instant: &arrow.TimestampType{Unit: arrow.Second}, duration: arrow.FixedWidthTypes.Duration_s,
	}
	schema := arrow.NewSchema(each(g.variables, func(v *variable) arrow.Field {
		return arrow.Field{Name: v.name, Type: arrowTypes[v.form.kind()], Nullable: true}
	}), nil)
	builder := array.NewRecordBuilder(memory.DefaultAllocator, schema)
	defer builder.Release()
	for i, v := range g.variables {
		for _, value := range v.values {
			appendValue(builder.Field(i), value)
		}
	}
	record := builder.NewRecordBatch()
	defer record.Release()
	reader, err := array.NewRecordReader(schema, []arrow.RecordBatch{record})
	if err != nil {
		return err
	}
	defer reader.Release()
	return engine.RegisterRecords(g.name, reader)
}

func appendValue(to array.Builder, value float64) {
	if math.IsNaN(value) {
		to.AppendNull()
		return
	}
	switch to := to.(type) {
	case *array.Int64Builder:
		to.Append(int64(value))
	case *array.Float64Builder:
		to.Append(value)
	case *array.BooleanBuilder:
		to.Append(value != 0)
	case *array.StringBuilder:
		to.Append(word(value))
	case *array.TimestampBuilder:
		to.AppendTime(timeAt(value))
	case *array.DurationBuilder:
		to.Append(arrow.Duration(value * time.Hour.Seconds()))
	}
}
