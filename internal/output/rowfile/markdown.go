package rowfile

import (
	"io"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
)

// newMarkdown writes a table in GitHub's flavour, with numbers to the right. NULL is an empty cell.
func newMarkdown(out io.Writer, schema *arrow.Schema) Writer {
	w := &textWriter{out: out, before: separators(schema.NumFields(), "| ", " | "), rowEnd: " |\n"}
	w.cells = func(column arrow.Array) Cell {
		if isFreeText(column) {
			return escaped(escaped(Text(column), AppendVisible), appendMarkdown)
		}
		return Text(column)
	}
	rule := "|"
	for i, field := range schema.Fields() {
		w.pending = appendMarkdown(append(w.pending, w.before[i]...), AppendVisible(nil, []byte(field.Name)))
		if IsNumber(field.Type) {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	w.pending = append(w.pending, w.rowEnd+rule+"\n"...)
	return w
}

func appendMarkdown(dst, text []byte) []byte {
	for i, b := range text {
		// An underscore inside a word, as in most names, means nothing.
		insideWord := b == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		if strings.IndexByte("\\`*_[]<>|&~$", b) >= 0 && !insideWord {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return dst
}

func isAlphanumeric(b byte) bool {
	return b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}
