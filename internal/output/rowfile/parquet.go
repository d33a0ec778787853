package rowfile

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/ravelsql/ravel/internal/base/version"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

// A row group is held in memory until it has either this many rows or this many bytes.
const (
	rowGroupRows  = 1 << 20
	rowGroupBytes = 32 << 20
)

type parquetWriter struct {
	out     *bufio.Writer // whose first error sticks
	written int64
	footer  meta.Footer
	columns []*parquetColumn
	rows    int // of the row group in memory
}

func newParquet(out io.Writer, schema *arrow.Schema, compression string) (Writer, error) {
	scratch, err := newParquetScratch(compression)
	if err != nil {
		return nil, err
	}
	w := &parquetWriter{out: bufio.NewWriterSize(out, flushSize), footer: meta.Footer{
		Version: 2, CreatedBy: new("ravel version " + version.String()), RowGroups: []meta.RowGroup{},
		Schema: []meta.Element{{Name: "schema", Repetition: new(meta.Required), Children: new(int32(schema.NumFields()))}},
	}}
	fields := schema.Fields()
	for i, name := range distinctNames(schema) {
		fields[i].Name = name
		if fields[i].Type.ID() == arrow.INTERVAL_MONTH_DAY_NANO {
			fields[i].Type = arrow.BinaryTypes.String // Parquet's own interval has no sign
		}
		physical, logical := parquetType(fields[i].Type)
		element := meta.Element{Name: name, Physical: &physical, Repetition: new(meta.Optional)}
		element.SetMeaning(logical)
		w.footer.Schema = append(w.footer.Schema, element)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, meta.ColumnOrder{ByType: new(meta.Flag)})
		w.columns = append(w.columns, newParquetColumn(name, physical, scratch))
	}
	note, err := arrowSchemaNote(arrow.NewSchema(fields, nil))
	w.footer.Notes = append(geoNotes(fields), note)
	if err != nil {
		return nil, err
	}
	return w, w.emit([]byte(meta.Magic))
}

// arrowSchemaNote records what Parquet's schema cannot, where Arrow's readers look for it: units, durations and calendars.
func arrowSchemaNote(schema *arrow.Schema) (meta.Note, error) {
	var stream bytes.Buffer
	err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close()
	return meta.Note{Key: "ARROW:schema", Value: base64.StdEncoding.AppendEncode(nil, stream.Bytes())}, err
}

func parquetType(t arrow.DataType) (meta.Physical, *meta.Logical) {
	flag := new(meta.Flag)
	if isGeometry(t) {
		return meta.ByteArray, nil
	}
	switch id := t.ID(); id {
	case arrow.NULL:
		return meta.Int32, &meta.Logical{Null: flag}
	case arrow.BOOL:
		return meta.Boolean, nil
	case arrow.INT8, arrow.INT16, arrow.INT32, arrow.UINT8, arrow.UINT16, arrow.UINT32:
		return meta.Int32, &meta.Logical{Int: &meta.Int{Bits: int8(t.(arrow.FixedWidthDataType).BitWidth()), Signed: arrow.IsSignedInteger(id)}}
	case arrow.INT64, arrow.UINT64:
		return meta.Int64, &meta.Logical{Int: &meta.Int{Bits: 64, Signed: id == arrow.INT64}}
	case arrow.FLOAT32:
		return meta.Float, nil
	case arrow.FLOAT64:
		return meta.Double, nil
	case arrow.DATE32:
		return meta.Int32, &meta.Logical{Date: flag}
	case arrow.TIMESTAMP:
		return meta.Int64, &meta.Logical{Timestamp: &meta.Time{Unit: meta.TimeUnit{Micros: flag}}}
	case arrow.DURATION, arrow.EXTENSION:
		return meta.Int64, nil
	case arrow.BINARY:
		return meta.ByteArray, nil
	default:
		return meta.ByteArray, &meta.Logical{String: flag}
	}
}

func (w *parquetWriter) Write(record arrow.RecordBatch) error {
	held := 0
	for i, values := range record.Columns() {
		if err := w.columns[i].add(values); err != nil {
			return err
		}
		held += w.columns[i].held()
	}
	if w.rows += int(record.NumRows()); w.rows >= rowGroupRows || held >= rowGroupBytes {
		return w.endGroup()
	}
	return nil
}

func (w *parquetWriter) emit(pieces ...[]byte) (err error) {
	for _, piece := range pieces {
		_, err = w.out.Write(piece)
		w.written += int64(len(piece))
	}
	return err
}

func (w *parquetWriter) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	group := meta.RowGroup{Rows: int64(w.rows), Chunks: []meta.Chunk{}}
	for _, column := range w.columns {
		chunk, pages, err := column.endChunk(w.written)
		if err == nil {
			err = w.emit(pages...)
		}
		if err != nil {
			return err
		}
		group.Chunks, group.Bytes = append(group.Chunks, meta.Chunk{Meta: chunk}), group.Bytes+chunk.DecodedBytes
	}
	w.footer.RowGroups, w.footer.Rows, w.rows = append(w.footer.RowGroups, group), w.footer.Rows+group.Rows, 0
	return nil
}

func (w *parquetWriter) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	if err := w.emit(w.footer.Append(nil)); err != nil {
		return err
	}
	return w.out.Flush()
}

func (w *parquetWriter) Abort() {}
