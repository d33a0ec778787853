package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/mattn/go-runewidth"

	"github.com/ravelsql/ravel/internal/output/rowfile"
)

const (
	ellipsis = "…"
	// gutter is the width of what stands between two columns.
	gutter = 3
	// narrowest is the width below which text is not cut to make room.
	narrowest = 12
	// leftOut is the index of the column that stands for those which do not fit.
	leftOut = -1
)

type column struct {
	index int // in a row, or leftOut
	width int
	least int  // the width that it can be cut to; numbers and dates are never cut
	right bool // aligned to the right
}

type table struct {
	out     *bufio.Writer
	schema  *arrow.Schema
	columns []column
	fitted  bool // cells are cut to their columns, which otherwise grow
	wrap    bool // what is cut goes on the next line
	line    []byte
}

func newTable(out io.Writer, schema *arrow.Schema) *table {
	return &table{out: bufio.NewWriterSize(out, 64<<10), schema: schema}
}

// printHead lays the table out for some rows, within a width unless that is 0, and prints the header and those rows.
func (t *table) printHead(rows []row, width int) {
	header := t.header()
	for i, field := range t.schema.Fields() {
		cells := widest(rows, i)
		c := column{index: i, width: max(cells, widest(header, i)), right: rowfile.IsNumber(field.Type)}
		if c.least = min(c.width, narrowest); !arrow.IsBaseBinary(field.Type.ID()) {
			c.least = max(c.least, cells)
		}
		t.columns = append(t.columns, c)
	}
	if t.fitted = width > 0; t.fitted {
		t.fit(width)
	}
	for _, r := range header {
		t.printRow(r)
	}
	rules := make([]string, len(t.columns))
	for i, c := range t.columns {
		rules[i] = strings.Repeat("─", c.width)
	}
	_, _ = fmt.Fprintln(t.out, strings.Join(rules, "─┼─")) // Flush reports it
	for _, r := range rows {
		t.printRow(r)
	}
}

// header returns the names, and below them the units if any column has some.
func (t *table) header() []row {
	var names, units row
	for _, field := range t.schema.Fields() {
		unit, _ := field.Metadata.GetValue("units")
		names = append(names, rowfile.AppendVisible(nil, []byte(field.Name)))
		units = append(units, rowfile.AppendVisible(nil, []byte(unit)))
	}
	if len(bytes.Join(units, nil)) == 0 {
		return []row{names}
	}
	return []row{names, units}
}

// fit leaves out the middle columns until the rest can be cut to a width, then cuts the widest first.
func (t *table) fit(width int) {
	all := t.columns
	for kept := len(all) - 1; kept > 0 && t.span(func(c column) int { return c.least }) > width; kept-- {
		t.columns = slices.Concat(all[:(kept+1)/2], []column{{index: leftOut, width: 1, least: 1}}, all[len(all)-kept/2:])
	}
	for i, c := range t.columns {
		t.columns[i].width = max(c.least, min(c.width, width))
	}
	for excess := t.span(func(c column) int { return c.width }) - width; excess > 0; excess-- {
		var cut *column
		for i, c := range t.columns {
			if c.width > c.least && (cut == nil || c.width > cut.width) {
				cut = &t.columns[i]
			}
		}
		if cut == nil {
			return
		}
		cut.width--
	}
}

func (t *table) span(width func(column) int) int {
	total := -gutter
	for _, c := range t.columns {
		total += gutter + width(c)
	}
	return total
}

func (t *table) printRow(r row) {
	for r != nil {
		r = t.printLine(r)
	}
}

// printLine prints what fits of a row, and returns what is left for the next line, if anything.
func (t *table) printLine(r row) (rest row) {
	line := t.line[:0]
	for i := range t.columns {
		c := &t.columns[i]
		if i > 0 {
			line = append(line, " │ "...)
		}
		if c.index == leftOut {
			line = append(line, ellipsis...)
			continue
		}
		text := r[c.index]
		width := displayWidth(text)
		if width > c.width && t.fitted {
			if t.wrap {
				if rest == nil {
					rest = make(row, len(r))
				}
				text, rest[c.index] = breakLine(text, c.width)
			} else {
				text = []byte(runewidth.Truncate(string(text), c.width, ellipsis))
			}
			width = displayWidth(text)
		}
		if c.width = max(c.width, width); c.right {
			line = append(pad(line, c.width-width), text...)
		} else {
			line = pad(append(line, text...), c.width-width)
		}
	}
	t.line = append(bytes.TrimRight(line, " "), '\n')
	_, _ = t.out.Write(t.line) // Flush reports it
	return rest
}

// breakLine splits text that is wider than a width, at a space if there is one.
func breakLine(text []byte, width int) (first, rest []byte) {
	_, least := utf8.DecodeRune(text)
	end := max(least, len(runewidth.Truncate(string(text), width, "")))
	if space := bytes.LastIndexByte(text[:min(end+1, len(text))], ' '); space > 0 {
		return text[:space], text[space+1:]
	}
	return text[:end], text[end:]
}

// gap returns the row that stands for those which are not shown.
func (t *table) gap() row { return slices.Repeat(row{[]byte("⋮")}, t.schema.NumFields()) }

// finish prints the line that marks the table as whole.
func (t *table) finish(summary string) error {
	if slices.ContainsFunc(t.columns, func(c column) bool { return c.index == leftOut }) {
		summary += fmt.Sprintf("; %d of %d columns fit", len(t.columns)-1, t.schema.NumFields())
	}
	_, _ = fmt.Fprintf(t.out, "(%s)\n", summary) // Flush reports it
	return t.out.Flush()
}

func widest(rows []row, index int) (width int) {
	for _, r := range rows {
		width = max(width, displayWidth(r[index]))
	}
	return width
}

func displayWidth(text []byte) int {
	if utf8.RuneCount(text) == len(text) {
		return len(text)
	}
	return runewidth.StringWidth(string(text))
}

func pad(line []byte, spaces int) []byte {
	for range spaces {
		line = append(line, ' ')
	}
	return line
}
