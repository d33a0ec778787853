package rowfile

import (
	"bytes"
	"cmp"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
)

const formulaWarning = "text that a spreadsheet would run as a formula was written with ' before it; --verbatim writes it as it is"

// usualDelimiters are those at which a spreadsheet splits a line, by its locale. No number or time has one.
const usualDelimiters = ",;\t|"

// newCSV writes RFC 4180 with Unix line ends. NULL is an empty field, and empty text is "".
func newCSV(out io.Writer, schema *arrow.Schema, options Options) Writer {
	delimiter := cmp.Or(options.Delimiter, ",")
	quoter := &csvQuoter{Options: options, special: "\"\r\n" + delimiter, breaks: strings.Replace(",;\t\r\n", delimiter, "", 1)}
	w := &textWriter{out: out, before: separators(schema.NumFields(), "", delimiter), rowEnd: "\n"}
	if schema.NumFields() == 1 {
		w.null = `""` // readers skip a blank line, which would lose the row
	}
	w.cells = func(column arrow.Array) Cell {
		switch {
		case isFreeText(column):
			return escaped(Text(column), quoter.appendText)
		case isGeometry(column.DataType()) || strings.Trim(delimiter, usualDelimiters) != "":
			return escaped(Text(column), quoter.appendField)
		default:
			return Text(column)
		}
	}
	if options.NoHeader {
		return w
	}
	for i, field := range schema.Fields() {
		w.pending = quoter.appendText(append(w.pending, w.before[i]...), []byte(field.Name))
	}
	w.pending = append(w.pending, w.rowEnd...)
	return w
}

type csvQuoter struct {
	Options
	special string // the characters that need quotes
	// breaks are where a spreadsheet that expects another delimiter begins a cell. It does so
	// even within quotes, which count only at the start of what it takes for a cell.
	breaks           string
	visible, guarded []byte
}

func (q *csvQuoter) appendText(dst, text []byte) []byte {
	if q.Verbatim {
		return q.appendField(dst, text)
	}
	if q.Terminal {
		q.visible = AppendVisible(q.visible[:0], text)
		text = q.visible
	}
	q.guard(text)
	if len(q.guarded) == len(text) {
		return q.appendField(dst, text)
	}
	if q.Warn != nil {
		q.Warn(formulaWarning)
		q.Warn = nil
	}
	return appendQuoted(dst, q.guarded)
}

// guard sets guarded to the text, with ' before each part that could be a cell and a formula.
func (q *csvQuoter) guard(text []byte) {
	q.guarded = q.guarded[:0]
	for first := true; len(text) > 0; first = false {
		end := bytes.IndexAny(text, q.breaks)
		if end < 0 {
			end = len(text)
		}
		if first && (beginsWithBreak(text) || isFormula(text)) || !first && isFormula(bytes.TrimLeft(text[:end], `" `)) {
			q.guarded = append(q.guarded, '\'')
		}
		end = min(end+1, len(text))
		q.guarded, text = append(q.guarded, text[:end]...), text[end:]
	}
}

func (q *csvQuoter) appendField(dst, text []byte) []byte {
	if len(text) > 0 && !bytes.ContainsAny(text, q.special) {
		return append(dst, text...)
	}
	return appendQuoted(dst, text)
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, b := range text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}

// beginsWithBreak finds the characters that some spreadsheets drop before they look for a formula.
func beginsWithBreak(text []byte) bool {
	return bytes.IndexAny(bytes.TrimLeft(text, " "), "\t\r\n") == 0
}

// isFormula reports whether a spreadsheet would evaluate text. A signed number, or a sign alone, is harmless.
func isFormula(text []byte) bool {
	text = bytes.TrimLeftFunc(text, unicode.IsSpace)
	switch first, _ := utf8.DecodeRune(text); first {
	case '=', '@', '＝', '＠', '＋', '－': // East Asian locales take the wide forms too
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
