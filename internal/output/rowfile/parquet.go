package rowfile

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// A row group is held in memory until it has either this many rows or this many bytes.
const (
	rowGroupRows  = 1 << 20
	rowGroupBytes = 32 << 20
)

type parquetWriter struct {
	out     *bufio.Writer
	file    *file.Writer
	scratch parquetScratch

	group       file.BufferedRowGroupWriter // nil between groups
	rows, bytes int
}

func newParquet(out io.Writer, columns *arrow.Schema) (Writer, error) {
	fields, nodes := columns.Fields(), make(schema.FieldList, columns.NumFields())
	properties := []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Snappy)}
	for i, name := range distinctNames(columns) {
		fields[i].Name = name
		if fields[i].Type.ID() == arrow.INTERVAL_MONTH_DAY_NANO {
			fields[i].Type = arrow.BinaryTypes.String // Parquet's own interval has no sign
		}
		physical, logical := parquetType(fields[i].Type)
		var err error
		if nodes[i], err = schema.NewPrimitiveNodeLogical(name, parquet.Repetitions.Optional, logical, physical, -1, -1); err != nil {
			return nil, err
		}
		if arrow.IsFloating(fields[i].Type.ID()) {
			// A dictionary would make one value of 0.0 and -0.0, and measurements seldom repeat.
			properties = append(properties, parquet.WithDictionaryFor(name, false))
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	notes, err := arrowSchemaNote(arrow.NewSchema(fields, nil))
	if err != nil {
		return nil, err
	}
	w := &parquetWriter{out: bufio.NewWriterSize(out, flushSize)}
	w.file, err = file.NewParquetWriterWithError(w.out, root,
		file.WithWriterProps(parquet.NewWriterProperties(properties...)), file.WithWriteMetadata(notes))
	return w, err
}

// arrowSchemaNote records what Parquet's schema cannot, where Arrow's readers look for it: units, durations and calendars.
func arrowSchemaNote(columns *arrow.Schema) (metadata.KeyValueMetadata, error) {
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(columns)).Close(); err != nil {
		return nil, err
	}
	notes := metadata.NewKeyValueMetadata()
	err := notes.Append("ARROW:schema", base64.StdEncoding.EncodeToString(stream.Bytes()))
	return notes, err
}

func parquetType(t arrow.DataType) (parquet.Type, schema.LogicalType) {
	switch id := t.ID(); id {
	case arrow.NULL:
		return parquet.Types.Int32, schema.NullLogicalType{}
	case arrow.BOOL:
		return parquet.Types.Boolean, schema.NoLogicalType{}
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.UINT8, arrow.UINT16, arrow.UINT32:
		return parquet.Types.Int32, schema.NewIntLogicalType(int8(t.(arrow.FixedWidthDataType).BitWidth()), arrow.IsSignedInteger(id))
	case arrow.INT64, arrow.UINT64:
		return parquet.Types.Int64, schema.NewIntLogicalType(64, id == arrow.INT64)
	case arrow.FLOAT32:
		return parquet.Types.Float, schema.NoLogicalType{}
	case arrow.FLOAT64:
		return parquet.Types.Double, schema.NoLogicalType{}
	case arrow.DATE32:
		return parquet.Types.Int32, schema.DateLogicalType{}
	case arrow.TIMESTAMP:
		return parquet.Types.Int64, schema.NewTimestampLogicalType(false, schema.TimeUnitMicros)
	case arrow.DURATION, arrow.EXTENSION:
		return parquet.Types.Int64, schema.NoLogicalType{}
	case arrow.BINARY:
		return parquet.Types.ByteArray, schema.NoLogicalType{}
	default:
		return parquet.Types.ByteArray, schema.StringLogicalType{}
	}
}

func (w *parquetWriter) Write(record arrow.RecordBatch) (err error) {
	if record.NumRows() == 0 {
		return nil
	}
	if w.group == nil {
		if w.group, err = w.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	for i, column := range record.Columns() {
		chunk, err := w.group.Column(i)
		if err != nil {
			return err
		}
		if err := w.scratch.write(chunk, column); err != nil {
			return err
		}
		for _, buffer := range column.Data().Buffers() {
			if buffer != nil {
				w.bytes += buffer.Len()
			}
		}
	}
	if w.rows += int(record.NumRows()); w.rows >= rowGroupRows || w.bytes >= rowGroupBytes {
		w.group, w.rows, w.bytes = nil, 0, 0 // the next group, or the footer, writes this one out
	}
	return nil
}

func (w *parquetWriter) Close() error {
	if err := w.file.Close(); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *parquetWriter) Abort() {}
