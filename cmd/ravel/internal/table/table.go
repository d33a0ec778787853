// Package table prints results as aligned columns, for people.
package table

import (
	"bufio"
	"fmt"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/output/rowfile"
)

// sampleRows is how many rows set the widths of a table that is streamed.
const sampleRows = 1000

// Stream prints every row in full, in bounded memory. A cell that is wider than
// any in the first rows widens its column from there on.
func Stream(out io.Writer, records array.RecordReader) error {
	t := newTable(out, records.Schema())
	var sample []row
	var count int64
	for records.Next() {
		record := records.RecordBatch()
		cells := newReader(record)
		for i := range int(record.NumRows()) {
			if count++; count <= sampleRows {
				sample = append(sample, cells.read(i).clone())
				continue
			}
			if sample != nil {
				t.printHead(sample, 0)
				sample = nil
			}
			t.printRow(cells.read(i))
		}
		if err := t.out.Flush(); err != nil {
			return err
		}
	}
	if err := records.Err(); err != nil {
		return err
	}
	if count <= sampleRows {
		t.printHead(sample, 0)
	}
	return t.finish(Count(count, "row"))
}

// Lines prints the first column alone, with no header and no padding.
func Lines(out io.Writer, records array.RecordReader) error {
	buffered := bufio.NewWriter(out)
	for records.Next() {
		cells := newReader(records.RecordBatch())
		for i := range int(records.RecordBatch().NumRows()) {
			_, _ = fmt.Fprintf(buffered, "%s\n", cells.read(i)[0]) // Flush reports it
		}
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return records.Err()
}

// Texts returns up to n of a record's first rows, as a table shows their cells.
func Texts(record arrow.RecordBatch, n int) (rows [][]string) {
	if n = min(n, int(record.NumRows())); n <= 0 {
		return nil
	}
	cells := newReader(record)
	for i := range n {
		texts := make([]string, record.NumCols())
		for c, cell := range cells.read(i) {
			texts[c] = string(cell)
		}
		rows = append(rows, texts)
	}
	return rows
}

// Count writes a number of things, as in "1 row" and "12,000 rows".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits + " " + noun
}

// row is the text of each column, safe to print.
type row [][]byte

func (r row) clone() row {
	copied := make(row, len(r))
	for i, cell := range r {
		copied[i] = append(copied[i], cell...)
	}
	return copied
}

// reader turns the rows of a record into text.
type reader struct {
	columns []arrow.Array
	cells   []rowfile.Cell
	raw     []byte
	current row
}

func newReader(record arrow.RecordBatch) *reader {
	r := &reader{columns: record.Columns(), current: make(row, record.NumCols())}
	for _, column := range r.columns {
		r.cells = append(r.cells, rowfile.Text(column))
	}
	return r
}

// read returns a row that is valid until the next call.
func (r *reader) read(index int) row {
	for i, column := range r.columns {
		if rowfile.IsNull(column, index) {
			r.raw = append(r.raw[:0], "NULL"...)
		} else {
			r.raw = r.cells[i](r.raw[:0], index)
		}
		r.current[i] = rowfile.AppendVisible(r.current[i][:0], r.raw)
	}
	return r.current
}
