package delimited

import (
	"slices"
	"strings"
)

// sampleRows is how many rows, comments aside, show a file's delimiter and header.
const sampleRows = 200

// row is a record of the sample that is not blank.
type row struct {
	start, end int
	cells      []cell
	filled     int // the cells that are not empty
	comment    bool
	misquoted  bool
	afterBlank bool
}

// sample is the first rows of a file, as one delimiter cuts them.
type sample struct {
	*splitter
	text  string
	nulls []string
	rows  []row
	// The commonest number of cells in a row, and how many of those any such row uses.
	width, used int
}

// dialect is how a file is written.
type dialect struct {
	layout
	names      []string // empty where the file gives none
	units      []string // from a row under the header, or nil
	unitsAt    int      // the offset of that row
	start      int      // the offset of the first row of values
	title      int      // the offset of the first line that was taken for a title, or -1
	headerless bool     // by a guess
}

// sniff works out a dialect from the start of a file. It returns nil if that has no rows.
func sniff(text string, final bool, o *Options) *dialect {
	at := len(text) - len(strings.TrimLeft(text, zeroWidth))
	for line := 0; o.skip != nil && line < *o.skip && at < len(text); line++ {
		at = nextLine(text, at)
	}
	delimiter, at := cutDeclaration(text, at)
	if o.delimiter != 0 {
		delimiter = o.delimiter
	}
	cut := func(delimiter byte) *sample { return cutSample(text, at, final, delimiter, o.nulls) }
	if delimiter != 0 {
		return cut(delimiter).dialect(o)
	}
	// Values have commas in them more often than the others, so a comma loses a tie.
	lines := cut(noDelimiter)
	best, most := lines, 0
	for _, delimiter := range []byte("\t;|,") {
		if strings.IndexByte(text[at:], delimiter) < 0 || delimiter == '\t' && lines.padsWithTabs() {
			continue
		}
		if s := cut(delimiter); s.score() > most {
			best, most = s, s.score()
		}
	}
	if best != lines && lines.isOneColumn(best, o) {
		best = lines
	}
	return best.dialect(o)
}

// cutDeclaration reads the line "sep=;" that Excel understands, and may pad with delimiters.
func cutDeclaration(text string, at int) (delimiter byte, next int) {
	next = nextLine(text, at)
	line := strings.ReplaceAll(strings.TrimRight(text[at:next], "\r\n"), `"`, "")
	if len(line) < 5 || !strings.EqualFold(line[:4], "sep=") || line[4] >= 0x80 || strings.Trim(line[5:], line[4:5]+" ") != "" {
		return 0, at
	}
	return line[4], next
}

func cutSample(text string, at int, final bool, delimiter byte, nulls []string) *sample {
	s := &sample{splitter: newSplitter(delimiter), text: text, nulls: nulls}
	for count, afterBlank := 0, false; at < len(text) && count < sampleRows; {
		r, within := row{start: at, comment: text[at] == '#' || strings.HasPrefix(text[at:], `"# `), afterBlank: afterBlank}, text
		if r.comment { // in which a quote means nothing
			within = text[:nextLine(text, at)]
		}
		var result outcome
		if r.cells, r.end, result = s.record(nil, within, at, final || len(within) < len(text)); result == incomplete {
			break
		}
		for _, c := range r.cells {
			if !c.empty() {
				r.filled++
			}
		}
		at, r.misquoted, afterBlank = r.end, result != whole, r.filled == 0 && result == whole
		if afterBlank {
			continue
		}
		if s.rows = append(s.rows, r); !r.comment {
			count++
		}
	}
	s.measure()
	return s
}

// measure finds the usual width. Lines of one cell, as titles are, count only if there are no others.
func (s *sample) measure() {
	onlyComments := !slices.ContainsFunc(s.rows, func(r row) bool { return !r.comment })
	counts := map[int]int{}
	s.width, s.used = 1, 1
	for _, r := range s.rows {
		if n := len(r.cells); n > 1 && !r.misquoted && (!r.comment || onlyComments) {
			if counts[n]++; counts[n] > counts[s.width] || counts[n] == counts[s.width] && n > s.width {
				s.width = n
			}
		}
	}
	for _, r := range s.rows {
		if len(r.cells) == s.width && !r.comment {
			s.used = max(s.used, used(r.cells))
		}
	}
}

// fits reports whether a row has the usual width, give or take trailing delimiters.
func (s *sample) fits(r row) bool {
	return !r.misquoted && len(r.cells) >= s.used && used(r.cells) <= s.width
}

// score counts the rows that the delimiter cuts to the usual width.
func (s *sample) score() (n int) {
	for _, r := range s.rows {
		if len(r.cells) > 1 && s.fits(r) && (!r.comment || len(s.rows) == 1) {
			n++
		}
	}
	return n
}

// isOneColumn reports whether whole lines make more sense than a cut that leaves the first line
// in one piece: where they are numbers such as 1,5, or only a few have the delimiter.
func (s *sample) isOneColumn(cut *sample, o *Options) bool {
	first := slices.IndexFunc(cut.rows, func(r row) bool { return !r.comment })
	if first < 0 || len(cut.rows[first].cells) > 1 {
		return o.decimal == decimalComma && cut.delimiter == ',' && s.allNumbers(s.rows)
	}
	if first+1 < len(s.rows) && s.allNumbers(s.rows[first+1:]) {
		return true
	}
	table := slices.IndexFunc(cut.rows, func(r row) bool { return !r.comment && len(r.cells) > 1 && cut.fits(r) })
	return table < 0 || cut.score() < 2 && table > first+1 || 2*cut.score() <= len(cut.rows)-table && cut.judge(table) != surelyNames
}

func (s *sample) allNumbers(rows []row) bool {
	return !slices.ContainsFunc(rows, func(r row) bool {
		class := s.classOf(r.cells[0])
		return r.misquoted || class != missing && class != numeric
	})
}

// padsWithTabs reports whether tabs only ever come after another delimiter.
func (s *sample) padsWithTabs() bool {
	if len(s.rows) == 0 {
		return false
	}
	text := s.text[s.rows[0].start:s.rows[len(s.rows)-1].end]
	return strings.Count(text, "\t") == strings.Count(text, ",\t")+strings.Count(text, ";\t")
}
