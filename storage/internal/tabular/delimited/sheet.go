package delimited

import (
	"fmt"
	"strings"
	"unsafe"
)

// layout is the shape of a file's rows.
type layout struct {
	*splitter
	width int // the columns
	least int // of them, those that each row must have: trailing delimiters come and go
}

// sheet is a block of text, cut into rows of equal width.
type sheet struct {
	buffer []byte
	text   string // the same memory, so what is kept of it must be copied
	cells  []cell // row after row
	rows   int
	hollow []int // the offsets of the rows that were left out for having only delimiters
}

func (s *sheet) bytes() int64 {
	return int64(cap(s.buffer)) + int64(cap(s.cells))*int64(unsafe.Sizeof(cell{}))
}

// flaw is what is wrong at an offset of a text.
type flaw struct {
	at   int
	what string
}

func asText(buffer []byte) string { return unsafe.String(unsafe.SliceData(buffer), len(buffer)) }

// split cuts the whole records in the buffer, and makes text the part that they cover.
func (s *sheet) split(shape *layout, final bool) *flaw {
	text, at := asText(s.buffer), 0
	s.cells, s.rows, s.hollow = s.cells[:0], 0, s.hollow[:0]
	for at < len(text) {
		cells, next, result := shape.record(s.cells, text, at, final)
		if result == incomplete {
			break
		}
		switch row := cells[len(s.cells):]; {
		case result == unclosed:
			return &flaw{at, "a quote is opened and never closed"}
		case result == whole && isBlank(row, text, shape.width):
			if len(row) > 1 {
				s.hollow = append(s.hollow, at)
			}
		case result == whole && len(row) >= shape.least && (len(row) <= shape.width || used(row) <= shape.width):
			for range shape.width - len(row) {
				cells = append(cells, cell{})
			}
			s.cells, s.rows = cells[:len(s.cells)+shape.width], s.rows+1
		case text[at] == '#' && (len(row) == 1 || strings.HasPrefix(text[at:], "# ")): // a comment
		case result == misquoted:
			return &flaw{at, fmt.Sprintf(`text follows a closing quote in %s; inside quotes, write a quote as ""`, excerpt(text[at:next]))}
		default:
			return &flaw{at, fmt.Sprintf("the row %s has %s, but the table has %s; "+
				"mend the row, or set the option delimiter or skip if the table was misjudged",
				excerpt(text[at:next]), counted(len(row), "value"), counted(shape.least, "column"))}
		}
		at = next
	}
	s.text = text[:at]
	return nil
}

// isBlank allows for "" alone on a line, which is how a table of one column spells NULL.
func isBlank(row []cell, text string, width int) bool {
	return row[0].empty() && used(row) == 0 && (width > 1 || !row[0].quoted(text))
}

// excerpt quotes the start of a text, for a message.
func excerpt(text string) string {
	const most = 60
	if text = strings.TrimRight(text, "\r\n"); len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "..."
	}
	return fmt.Sprintf("%q", text)
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
