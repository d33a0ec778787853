package randomsql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

// registerRows gives an engine a small table in a form that has no axis.
func (g *grid) registerRows(ctx context.Context, engine *ravel.Engine, d dice) error {
	switch d.IntN(3) {
	case 0:
		return g.registerRecords(engine)
	case 1:
		return errors.Join(g.registerRecords(engine), g.replaceByParquet(ctx, engine))
	default:
		return g.registerCSV(ctx, engine, pick(d, []rune(",;\t|")))
	}
}

func (g *grid) replaceByParquet(ctx context.Context, engine *ravel.Engine) error {
	folder, err := os.MkdirTemp("", "randomsql")
	if err != nil {
		return err
	}
	path := filepath.Join(folder, "table.parquet")
	_, exportErr := engine.Export(ctx, path, ravel.ExportOptions{}, "FROM "+g.name)
	data, err := os.ReadFile(path)
	return cmp.Or(exportErr, err, os.RemoveAll(folder), registerFile(ctx, engine, g.name, data))
}

// registerCSV leaves the types to be detected. A view restores what CSV lacks: intervals, empty text, and the type of a column of NULLs.
func (g *grid) registerCSV(ctx context.Context, engine *ravel.Engine, delimiter rune) error {
	lines := [][]string{each(g.variables, func(v *variable) string { return v.name })}
	for row := range g.cells(g.dims) {
		lines = append(lines, each(g.variables, func(v *variable) string { return v.form.csvField(v.values[row]) }))
	}
	var file bytes.Buffer
	writer := csv.NewWriter(&file)
	writer.Comma = delimiter
	columns := each(g.variables, func(v *variable) string {
		restored := map[kind]string{text: "coalesce($, '')", duration: "to_hours($::BIGINT)"}[v.form.kind()]
		return strings.ReplaceAll(cmp.Or(restored, "$::"+v.form.kind().sqlType())+" AS $", "$", v.name)
	})
	if err := cmp.Or(writer.WriteAll(lines), registerFile(ctx, engine, g.name+"_csv", file.Bytes())); err != nil {
		return err
	}
	_, _, err := Run(ctx, engine, fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %[1]s_csv", g.name, list(columns)))
	return err
}

func (f form) csvField(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case f == formText:
		return word(value)
	case f == formTime:
		return timeAt(value).Format(time.RFC3339)
	case f == formBool:
		return f.literal(value)
	default:
		return fmt.Sprint(value)
	}
}

// registerRecords gives an engine a small table as Arrow records.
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
