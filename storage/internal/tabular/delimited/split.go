package delimited

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// cell is where a value is in a text, without its padding or its quotes.
type cell struct{ lo, hi uint32 }

func (c cell) empty() bool           { return c.lo == c.hi }
func (c cell) in(text string) string { return text[c.lo:c.hi] }

// quoted relies on an unquoted cell never coming straight after a quote.
func (c cell) quoted(text string) bool { return c.lo > 0 && text[c.lo-1] == '"' }

// value returns the cell's text, with doubled quotes made single and line ends made LF.
func (c cell) value(text string) string {
	value := c.in(text)
	if c.quoted(text) && strings.ContainsAny(value, "\"\r") {
		return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(value, `""`, `"`), "\r\n", "\n"), "\r", "\n")
	}
	return value
}

// outcome is how a record ended.
type outcome uint8

const (
	whole      outcome = iota
	incomplete         // more text is needed to tell
	unclosed           // the text ended inside quotes
	misquoted          // something follows a closing quote
)

// noDelimiter makes each line one cell.
const noDelimiter = '\n'

// splitter cuts text into records. A space as the delimiter stands for any run of blanks.
type splitter struct {
	delimiter byte
	ends      [256]bool // the bytes that end an unquoted cell
	pads      [256]bool
}

func newSplitter(delimiter byte) *splitter {
	s := &splitter{delimiter: delimiter}
	s.pads[' '], s.pads['\t'], s.pads[0x1a] = true, true, true // DOS ends files with 0x1a
	s.pads[delimiter] = delimiter == ' '
	s.ends[delimiter], s.ends['\r'], s.ends['\n'] = true, true, true
	s.ends['\t'] = s.ends['\t'] || delimiter == ' '
	return s
}

// record appends the cells of the record at an offset, and returns the offset of the
// next. Unless the text is final, a record that reaches its end is incomplete. Any other has a cell.
func (s *splitter) record(cells []cell, text string, at int, final bool) (_ []cell, next int, result outcome) {
	for {
		at = s.skipPadding(text, at)
		if at < len(text) && text[at] == '"' {
			end := closingQuote(text, at+1)
			if end < 0 && final {
				return append(cells, cell{uint32(at + 1), uint32(len(text))}), len(text), unclosed
			} else if end < 0 {
				return cells, 0, incomplete
			}
			cells = append(cells, cell{uint32(at + 1), uint32(end)})
			after := end + 1
			if s.delimiter != ' ' {
				after = s.skipPadding(text, after)
			}
			if at = s.cellEnd(text, after); at > after {
				result = misquoted
			}
		} else {
			lo := at
			at = s.cellEnd(text, at)
			cells = append(cells, s.trim(text, lo, at))
		}
		switch {
		case at+1 >= len(text) && !final && (at == len(text) || text[at] != '\n'):
			return cells, 0, incomplete
		case at == len(text):
			return cells, at, result
		case text[at] == '\r' && at+1 < len(text) && text[at+1] == '\n':
			return cells, at + 2, result
		case text[at] == '\r' || text[at] == '\n':
			return cells, at + 1, result
		}
		at++
	}
}

func (s *splitter) skipPadding(text string, at int) int {
	for at < len(text) && s.pads[text[at]] {
		at++
	}
	return at
}

func (s *splitter) cellEnd(text string, at int) int {
	for at < len(text) && !s.ends[text[at]] {
		at++
	}
	return at
}

func (s *splitter) trim(text string, lo, hi int) cell {
	for hi > lo && s.pads[text[hi-1]] {
		hi--
	}
	if hi > lo && text[lo]|text[hi-1] >= utf8.RuneSelf { // which may be a no-break space
		hi = lo + len(strings.TrimRightFunc(text[lo:hi], unicode.IsSpace))
		lo = hi - len(strings.TrimLeftFunc(text[lo:hi], unicode.IsSpace))
	}
	return cell{uint32(lo), uint32(hi)}
}

// closingQuote returns the offset of the first quote that is not doubled, or -1.
func closingQuote(text string, at int) int {
	for {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		if at += n; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at += 2
	}
}

// used returns the number of cells up to the last that is not empty.
func used(cells []cell) int {
	n := len(cells)
	for n > 0 && cells[n-1].empty() {
		n--
	}
	return n
}

// countLines counts the line ends in a text: LF, CRLF and CR.
func countLines(text string) int {
	lines := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		lines += returns - strings.Count(text, "\r\n")
	}
	return lines
}

// nextLine returns the offset after the first line end from at.
func nextLine(text string, at int) int {
	n := strings.IndexAny(text[at:], "\r\n")
	switch {
	case n < 0:
		return len(text)
	case strings.HasPrefix(text[at+n:], "\r\n"):
		return at + n + 2
	default:
		return at + n + 1
	}
}
