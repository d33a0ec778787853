package rowfile

import (
	"bytes"
	"io"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
)

const formulaWarning = "text that a spreadsheet would run as a formula was written with ' before it; --verbatim writes it as it is"

// newCSV writes RFC 4180 with Unix line ends. NULL is an empty field, and empty text is "".
func newCSV(out io.Writer, schema *arrow.Schema, options Options) Writer {
	quoter := &csvQuoter{Options: options}
	w := &textWriter{out: out, before: separators(schema.NumFields(), "", ","), rowEnd: "\n"}
	if schema.NumFields() == 1 {
		w.null = `""` // readers skip a blank line, which would lose the row
	}
	w.cells = func(column arrow.Array) Cell {
		if isFreeText(column) {
			return escaped(Text(column), quoter.append)
		}
		return Text(column)
	}
	for i, field := range schema.Fields() {
		w.pending = quoter.append(append(w.pending, w.before[i]...), []byte(field.Name))
	}
	w.pending = append(w.pending, w.rowEnd...)
	return w
}

type csvQuoter struct {
	Options
	visible []byte
}

func (q *csvQuoter) append(dst, text []byte) []byte {
	if q.Terminal && !q.Verbatim {
		q.visible = AppendVisible(q.visible[:0], text)
		text = q.visible
	}
	guard := !q.Verbatim && isFormula(text)
	if !guard && len(text) > 0 && !bytes.ContainsAny(text, "\",\r\n") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	if guard {
		dst = append(dst, '\'')
		if q.Warn != nil {
			q.Warn(formulaWarning)
			q.Warn = nil
		}
	}
	for _, b := range text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}

// isFormula reports whether a spreadsheet would evaluate text. A signed number, or a sign alone, is harmless.
func isFormula(text []byte) bool {
	if text = bytes.TrimLeft(text, " "); len(text) == 0 {
		return false
	}
	switch text[0] {
	case '=', '@', '\t', '\r':
		return true
	case '+', '-':
		if len(bytes.Trim(text, "+-.0123456789eE")) > 0 {
			return true
		}
		_, err := strconv.ParseFloat(string(text), 64)
		return err != nil && len(text) > 1
	default:
		return false
	}
}
