package rowfile

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/parquetmeta"
)

var allFormats = []Format{CSV, JSON, JSONLines, Markdown, Parquet, ArrowStream, ArrowFile}

func parse(t testing.TB, dataType arrow.DataType, values string) arrow.Array {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	return column
}

func floatColumn(values ...float64) arrow.Array {
	b := array.NewFloat64Builder(memory.DefaultAllocator)
	b.AppendValues(values, nil)
	return b.NewArray()
}

// recordOf names the columns with the letters of names, and gives each the units K.
func recordOf(names string, columns ...arrow.Array) arrow.RecordBatch {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrow.Field{Name: names[i : i+1], Type: column.DataType(), Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"units": "K"})}
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

type failingReader struct {
	array.RecordReader
	err error
}

func (r failingReader) Err() error { return r.err }

// copyTo writes a record some times, as a result that then ends with an error or nil.
func copyTo(out io.Writer, format Format, options Options, record arrow.RecordBatch, times int, end error) error {
	reader, err := array.NewRecordReader(record.Schema(), slices.Repeat([]arrow.RecordBatch{record}, times))
	if err != nil {
		return err
	}
	w, err := New(out, format, record.Schema(), options)
	if err != nil {
		return err
	}
	return Copy(w, failingReader{reader, end})
}

func written(t *testing.T, format Format, options Options, record arrow.RecordBatch, times int) string {
	t.Helper()
	var out strings.Builder
	if err := copyTo(&out, format, options, record, times, nil); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// typed has a column of each type that results have, and the text of its first row. Its second is NULL.
func typed(t testing.TB) (columns []arrow.Array, texts []string) {
	numbers, others := arrow.PrimitiveTypes, arrow.FixedWidthTypes
	for _, c := range []struct {
		dataType    arrow.DataType
		value, text string
	}{
		{others.Boolean, "true", "true"}, {numbers.Int8, "-128", "-128"}, {numbers.Int16, "-2", "-2"}, {numbers.Int32, "-3", "-3"},
		{numbers.Int64, "-4", "-4"}, {numbers.Uint8, "255", "255"}, {numbers.Uint16, "65535", "65535"},
		{numbers.Uint32, "4294967295", "4294967295"}, {numbers.Uint64, `"18446744073709551615"`, "18446744073709551615"},
		{numbers.Float32, "40.1", "40.1"}, {numbers.Float64, "0.30000000000000004", "0.30000000000000004"},
		{arrow.BinaryTypes.String, `"é"`, "é"}, {arrow.BinaryTypes.Binary, `"AEE="`, `\x00A`},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, "-500000", "1969-12-31 23:59:59.5"}, {numbers.Date32, "31", "1970-02-01"},
		{others.Duration_us, "90000000000", "1 day 01:00:00"}, {others.MonthDayNanoInterval, `{"months":14}`, "1 year 2 months"},
		{arrowconv.NewCalendarType(calendar.Day360), "5097600000000", "1970-02-30 00:00:00"}, {arrow.Null, "null", ""},
	} {
		columns, texts = append(columns, parse(t, c.dataType, "["+c.value+",null]")), append(texts, c.text)
	}
	return columns, texts
}

const alphabet = "abcdefghijklmnopqrstuvwxyz"

func TestEveryTypeAsText(t *testing.T) {
	columns, texts := typed(t)
	_, got, _ := strings.Cut(written(t, CSV, Options{}, recordOf(alphabet, columns...), 1), "\n")
	if want := strings.Join(texts, ",") + "\n" + strings.Repeat(",", len(texts)-1) + "\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if text := written(t, JSON, Options{}, recordOf(alphabet, columns...), 2); !json.Valid([]byte(text)) {
		t.Errorf("not JSON:\n%s", text)
	}
}

func TestTextFormats(t *testing.T) {
	record := recordOf("aa",
		parse(t, arrow.BinaryTypes.String, `["x,\"y\"\n", "", null, "<b>|*a_b_"]`), floatColumn(0, math.Copysign(0, -1), math.Inf(1), -1e21))
	objects := []string{`{"a":"x,\"y\"\n","a_1":0.0}`, `{"a":"","a_1":-0.0}`, `{"a":null,"a_1":"Infinity"}`, `{"a":"<b>|*a_b_","a_1":-1e+21}`}
	for format, want := range map[Format]string{
		CSV:       "a,a\n\"x,\"\"y\"\"\n\",0.0\n\"\",-0.0\n,inf\n<b>|*a_b_,-1e+21\n",
		JSONLines: strings.Join(objects, "\n") + "\n",
		JSON:      "[\n" + strings.Join(objects, ",\n") + "\n]\n",
		Markdown:  "| a | a |\n|---|--:|\n| x,\"y\"\\\\n | 0.0 |\n|  | -0.0 |\n|  | inf |\n| \\<b\\>\\|\\*a_b\\_ | -1e+21 |\n",
	} {
		if got := written(t, format, Options{}, record, 1); got != want {
			t.Errorf("%s: got\n%swant\n%s", format, got, want)
		}
	}
	for format, want := range map[Format]string{CSV: "a,a\n", JSONLines: "", JSON: "[\n]\n"} {
		if got := written(t, format, Options{}, record, 0); got != want {
			t.Errorf("%s with no rows: got %q, want %q", format, got, want)
		}
	}
}

func TestFormulaGuard(t *testing.T) {
	record := recordOf("=", parse(t, arrow.BinaryTypes.String, `["=A1", " @x", "-1+2", "\tx", "-1.5e3", "-", "a=b", null]`))
	var warnings []string
	options := Options{Warn: func(message string) { warnings = append(warnings, message) }}
	if got, want := written(t, CSV, options, record, 1), "\"'=\"\n\"'=A1\"\n\"' @x\"\n\"'-1+2\"\n\"'\tx\"\n-1.5e3\n-\na=b\n\"\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	options.Verbatim = true
	if got := written(t, CSV, options, record, 1); strings.Contains(got, "'") {
		t.Errorf("verbatim: got %q", got)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "--verbatim") {
		t.Errorf("got the warnings %q", warnings)
	}
}

func TestControlCharacters(t *testing.T) {
	if got, want := string(AppendVisible([]byte(">"), []byte("é\x1b[0m\n\xff\u009b\u202e"))), `>é\x1b[0m\n\xff\u009b\u202e`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	record := recordOf("a", parse(t, arrow.BinaryTypes.String, `["\u001b"]`))
	if got := written(t, CSV, Options{Terminal: true}, record, 1); got != "a\n\\x1b\n" {
		t.Errorf("got %q", got)
	}
	if got := string(appendJSONString(nil, []byte("a\xffb"))); got != "\"a\ufffdb\"" {
		t.Errorf("got %q", got)
	}
}

func TestArrowReadsBack(t *testing.T) {
	record := recordOf("a", floatColumn(1, 2))
	stream, err := ipc.NewReader(strings.NewReader(written(t, ArrowStream, Options{}, record, 1)))
	if err != nil || !stream.Next() || !array.RecordEqual(stream.RecordBatch(), record) || !stream.Schema().Equal(record.Schema()) {
		t.Errorf("the stream differs: %v", err)
	}
	whole, err := ipc.NewFileReader(strings.NewReader(written(t, ArrowFile, Options{}, record, 3)))
	if err != nil || whole.NumRecords() != 3 {
		t.Errorf("the file differs: %v", err)
	}
}

func parquetFooter(t *testing.T, record arrow.RecordBatch, times int) (footer parquetmeta.Footer) {
	t.Helper()
	content := []byte(written(t, Parquet, Options{}, record, times))
	end := len(content) - 8
	if err := footer.Decode(content[end-int(binary.LittleEndian.Uint32(content[end:])) : end]); err != nil {
		t.Fatal(err)
	}
	return footer
}

// The values are read back in storage/internal/tabular, and by pyarrow in .ci/roundtrip.py.
func TestParquetKeepsUnitsAndCalendars(t *testing.T) {
	columns, _ := typed(t)
	note := string(parquetFooter(t, recordOf(alphabet, columns...), 2).Notes[0].Value)
	stream, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(note)))
	if err != nil {
		t.Fatal(err)
	}
	times := stream.Schema().Field(len(columns) - 2)
	sqlType, _ := arrowconv.TypeOfField(times)
	if units, _ := times.Metadata.GetValue("units"); units != "K" || sqlType.Calendar != calendar.Day360 {
		t.Errorf("got %v", times)
	}
}

func TestParquetRowGroups(t *testing.T) {
	record := recordOf("a", floatColumn(make([]float64, rowGroupRows/2)...))
	for times, groups := range map[int]int{0: 0, 2: 1, 3: 2} {
		if footer := parquetFooter(t, record, times); len(footer.RowGroups) != groups || footer.Rows != int64(times)*record.NumRows() {
			t.Errorf("%d records: got %d rows in %d groups", times, footer.Rows, len(footer.RowGroups))
		}
	}
}

func TestAFailedResultDoesNotReadAsWhole(t *testing.T) {
	damaged := errors.New("damaged")
	for format, read := range map[Format]func(*bytes.Reader) error{
		JSON: func(r *bytes.Reader) error { return json.NewDecoder(r).Decode(new(any)) },
		Parquet: func(r *bytes.Reader) error {
			if content, _ := io.ReadAll(r); len(content) < 12 || !bytes.HasSuffix(content, []byte("PAR1")) {
				return io.ErrUnexpectedEOF
			}
			return nil
		},
		ArrowFile: func(r *bytes.Reader) error { _, err := ipc.NewFileReader(r); return err },
		ArrowStream: func(r *bytes.Reader) error {
			stream, err := ipc.NewReader(r)
			for err == nil && stream.Next() {
			}
			if err != nil {
				return err
			}
			return stream.Err()
		},
	} {
		for _, times := range []int{0, 3} {
			var out bytes.Buffer
			if err := copyTo(&out, format, Options{}, recordOf("a", floatColumn(1)), times, damaged); !errors.Is(err, damaged) {
				t.Errorf("%s: got %v", format, err)
			}
			if read(bytes.NewReader(out.Bytes())) == nil {
				t.Errorf("%s, cut after %d records, reads without an error", format, times)
			}
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, format := range allFormats {
		if err := copyTo(closed, format, Options{}, recordOf("a", floatColumn(1)), 1, nil); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: got %v", format, err)
		}
	}
}

func TestForPath(t *testing.T) {
	for path, want := range map[string]Format{
		"a.CSV": CSV, "a.b/c.ndjson": JSONLines, "a.md": Markdown, "a.arrow": ArrowFile, "a.feather": ArrowFile, "a.arrows": ArrowStream, "a.zarr": "", "csv": "",
	} {
		if got, ok := ForPath(path); got != want || ok != (want != "") {
			t.Errorf("ForPath(%q) = %q, %v", path, got, ok)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	const rows = 1 << 14
	axis, values := make([]float64, rows), make([]float64, rows)
	for i := range rows {
		axis[i], values[i] = float64(i/512)/4, 280+math.Sin(float64(i))
	}
	record := recordOf("ab", floatColumn(axis...), floatColumn(values...))
	for _, format := range allFormats {
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(16 * rows)
			b.ReportAllocs()
			if err := copyTo(io.Discard, format, Options{}, record, b.N, nil); err != nil {
				b.Fatal(err)
			}
		})
	}
}
