package rowfile

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
)

// flushSize is how much text is gathered for one write.
const flushSize = 64 << 10

// textWriter lays out the rows of any text format:
//
//	head  (before[0] cell before[1] cell … rowEnd)  between  (…)  tail
type textWriter struct {
	out     io.Writer
	pending []byte // begins as the head
	started bool

	before                      []string
	null, rowEnd, between, tail string
	cells                       func(arrow.Array) Cell
}

func (w *textWriter) Write(record arrow.RecordBatch) error {
	columns := record.Columns()
	cells := make([]Cell, len(columns))
	for i, column := range columns {
		cells[i] = w.nullable(column)
	}
	for row := range int(record.NumRows()) {
		text := w.pending
		if w.started {
			text = append(text, w.between...)
		}
		for i, cell := range cells {
			text = cell(append(text, w.before[i]...), row)
		}
		w.pending, w.started = append(text, w.rowEnd...), true
		if len(w.pending) >= flushSize {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return w.flush()
}

func (w *textWriter) nullable(column arrow.Array) Cell {
	cell := w.cells(column)
	if column.NullN() == 0 {
		return cell
	}
	return func(dst []byte, row int) []byte {
		if IsNull(column, row) {
			return append(dst, w.null...)
		}
		return cell(dst, row)
	}
}

func (w *textWriter) Close() error {
	w.pending = append(w.pending, w.tail...)
	return w.flush()
}

func (w *textWriter) Abort() {}

func (w *textWriter) flush() (err error) {
	if len(w.pending) > 0 {
		_, err = w.out.Write(w.pending)
		w.pending = w.pending[:0]
	}
	return err
}

// separators returns what goes before each of a row's cells.
func separators(columns int, first, others string) []string {
	before := make([]string, columns)
	for i := range before {
		before[i], first = first, others
	}
	return before
}

// escaped passes each cell's text through a function that appends it in another form.
func escaped(cell Cell, escape func(dst, text []byte) []byte) Cell {
	var text []byte
	return func(dst []byte, row int) []byte {
		text = cell(text[:0], row)
		return escape(dst, text)
	}
}

// isFreeText reports whether a column's cells may hold any character.
func isFreeText(column arrow.Array) bool { return arrow.IsBaseBinary(column.DataType().ID()) }
