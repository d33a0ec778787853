package rowfile

import (
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/goccy/go-json/jsontext"
)

// newJSON writes an object on a line for each row, on its own or in one array.
func newJSON(out io.Writer, schema *arrow.Schema, inArray bool, options Options) Writer {
	quote := appendJSONString
	if options.Terminal {
		quote = appendVisibleJSONString
	}
	w := &textWriter{out: out, before: separators(schema.NumFields(), "{", ","), null: "null", rowEnd: "}\n"}
	w.cells = func(column arrow.Array) Cell { return jsonCells(column, quote) }
	if inArray {
		w.before = separators(schema.NumFields(), "\n{", ",")
		w.pending, w.rowEnd, w.between, w.tail = []byte("["), "}", ",", "\n]\n"
	}
	for i, name := range distinctNames(schema) {
		w.before[i] += string(quote(nil, []byte(name))) + ":"
	}
	return w
}

func jsonCells(column arrow.Array, quote func(dst, text []byte) []byte) Cell {
	switch cell, id := Text(column), column.DataType().ID(); {
	case arrow.IsFloating(id):
		return quoteInfinities(cell)
	case arrow.IsInteger(id) || id == arrow.BOOL:
		return cell
	default:
		return escaped(cell, quote)
	}
}

// quoteInfinities writes what JSON has no number for as the strings that most languages read as a float.
func quoteInfinities(cell Cell) Cell {
	return func(dst []byte, row int) []byte {
		start := len(dst)
		switch dst = cell(dst, row); string(dst[start:]) {
		case "inf":
			return append(dst[:start], `"Infinity"`...)
		case "-inf":
			return append(dst[:start], `"-Infinity"`...)
		default:
			return dst
		}
	}
}

func appendJSONString(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the error says only that bytes which are not UTF-8 became U+FFFD
	return dst
}

// appendVisibleJSONString also escapes what JSON allows as it is, but would act on a terminal. The value is the same.
func appendVisibleJSONString(dst, text []byte) []byte {
	for _, r := range string(appendJSONString(nil, text)) {
		if actsOnTerminal(r) {
			dst = fmt.Appendf(dst, `\u%04x`, r)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
