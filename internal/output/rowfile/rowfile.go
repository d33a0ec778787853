// Package rowfile streams Arrow records to the formats that hold rows: CSV,
// JSON, JSON Lines, Markdown, Parquet and Arrow IPC.
package rowfile

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// Format is a way to lay rows out in bytes.
type Format string

// The formats.
const (
	CSV         Format = "csv"
	JSON        Format = "json"
	JSONLines   Format = "jsonl"
	Markdown    Format = "markdown"
	Parquet     Format = "parquet"
	ArrowStream Format = "arrow"
	ArrowFile   Format = "feather"
)

// Named returns the format that has a name, in any letter case.
func Named(name string) (Format, bool) {
	switch format := Format(strings.ToLower(name)); format {
	case CSV, JSON, JSONLines, Markdown, Parquet, ArrowStream, ArrowFile:
		return format, true
	case "ndjson":
		return JSONLines, true
	case "md":
		return Markdown, true
	case "arrows":
		return ArrowStream, true
	default:
		return "", false
	}
}

// ForPath returns the format that a file's extension stands for.
func ForPath(path string) (Format, bool) {
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	if strings.EqualFold(extension, "arrow") {
		return ArrowFile, true
	}
	return Named(extension)
}

// Binary reports whether the format is unfit for a terminal.
func (f Format) Binary() bool { return f == Parquet || f == ArrowStream || f == ArrowFile }

// Options change how rows are written. The zero value is a good default.
type Options struct {
	// Verbatim leaves text in CSV as it is, even if a spreadsheet would run it as a formula.
	Verbatim bool
	// Terminal escapes the control characters of text in CSV and JSON, which would otherwise act on the screen.
	Terminal bool
	// Delimiter stands between the fields of CSV, in place of a comma.
	Delimiter string
	// NoHeader leaves the line of names out of CSV.
	NoHeader bool
	// Compression is that of Parquet: snappy, which is the default, zstd, gzip, lz4 or none.
	Compression string
	// Warn, if it is set, is told what the user should know of the output.
	Warn func(message string)
}

// Writer writes the records of one result. It ends with either Close or Abort,
// neither of which closes the destination.
type Writer interface {
	Write(arrow.RecordBatch) error
	// Close writes whatever marks the output as whole.
	Close() error
	// Abort leaves the output visibly cut short, where the format can show that.
	Abort()
}

// New returns a writer of records that have a schema. It does its own buffering.
func New(out io.Writer, format Format, schema *arrow.Schema, options Options) (Writer, error) {
	switch format {
	case CSV:
		return newCSV(out, schema, options), nil
	case JSON, JSONLines:
		return newJSON(out, schema, format == JSON, options), nil
	case Markdown:
		return newMarkdown(out, schema), nil
	case Parquet:
		return newParquet(out, schema, options.Compression)
	case ArrowStream:
		return newArrowStream(out, schema), nil
	case ArrowFile:
		return newArrowFile(out, schema)
	default:
		return nil, fault.New(fault.ErrUnsupported, "there is no format %q", format)
	}
}

// Copy writes all the records, then closes the writer. After an error it aborts the writer instead.
func Copy(w Writer, records array.RecordReader) (err error) {
	for err == nil && records.Next() {
		err = w.Write(records.RecordBatch())
	}
	if err == nil {
		err = records.Err()
	}
	if err != nil {
		w.Abort()
		return err
	}
	return w.Close()
}

// distinctNames returns the columns' names, with a number after each repeat,
// for the formats whose readers would keep only one column of a name.
func distinctNames(schema *arrow.Schema) []string {
	names, taken := make([]string, schema.NumFields()), map[string]bool{}
	for i, field := range schema.Fields() {
		names[i] = field.Name
		for n := 1; taken[names[i]] || n > 1 && schema.HasField(names[i]); n++ {
			names[i] = field.Name + "_" + strconv.Itoa(n)
		}
		taken[names[i]] = true
	}
	return names
}
