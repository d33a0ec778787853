package delimited

import (
	"slices"
	"strings"
)

// class is roughly what a value is.
type class uint8

const (
	missing class = iota
	wordy
	numeric
	temporal
	logical
	classes
)

func (s *sample) classOf(c cell) class {
	text, e := unpadded(c, s.text), evidence{tried: anyReading, viable: anyReading}
	switch fits, _ := e.read(text); {
	case isGap(text) || slices.Contains(s.nulls, text):
		return missing
	case fits&anyDecimal != 0:
		return numeric
	case fits&anyOrder != 0:
		return temporal
	case fits != 0:
		return logical
	default:
		return wordy
	}
}

// likeness is what a row seems to hold, by the rows below it.
type likeness uint8

const (
	maybeNames  likeness = iota // words above words
	surelyNames                 // such as a word above numbers
	values
)

// classesBelow counts the values of each class in a column, in the rows that follow row i.
func (s *sample) classesBelow(i, column int) (counts [classes]int) {
	const enoughRows = 20
	for _, r := range s.rows[i+1 : min(len(s.rows), i+1+enoughRows)] {
		if column < len(r.cells) && s.fits(r) {
			counts[s.classOf(r.cells[column])]++
		}
	}
	counts[missing] = 0
	return counts
}

func (s *sample) judge(i int) likeness {
	last := i == len(s.rows)-1
	var alike, unlike, words int
	for column, c := range s.rows[i].cells {
		own, counts := s.classOf(c), s.classesBelow(i, column)
		switch usual := class(slices.Index(counts[:], slices.Max(counts[:]))); {
		case own == missing:
		case own != wordy && (own == usual || last):
			alike++
		case usual > wordy && counts[own] == 0:
			unlike++
		case own == wordy:
			words++
		}
	}
	switch {
	case unlike > 0 || alike > 0 && s.hasYears(s.rows[i]):
		return surelyNames
	case alike > 0 && (!last || words == 0):
		return values
	default:
		return maybeNames
	}
}

// hasYears recognises a header such as "country,1990,2000": words, then rising years.
func (s *sample) hasYears(r row) bool {
	cells := r.cells[:used(r.cells)]
	first := slices.IndexFunc(cells, func(c cell) bool { return s.classOf(c) > wordy })
	if first < 1 || len(cells)-first < 2 {
		return false
	}
	previous := "1499"
	for _, c := range cells[first:] {
		year := c.in(s.text)
		if len(year) != 4 || leadingDigits(year) != 4 || year <= previous || year > "2500" {
			return false
		}
		previous = year
	}
	return true
}

// mayBeTitle reports whether a row has the shape of something above a table.
func (s *sample) mayBeTitle(i int) bool {
	r := s.rows[i]
	if r.comment || !s.fits(r) {
		return true
	}
	padded := used(r.cells) < s.used && 2*r.filled <= s.used
	apart := i+1 < len(s.rows) && s.rows[i+1].afterBlank && s.judge(i+1) == surelyNames && s.classOf(r.cells[0]) == wordy
	return padded || apart
}

// findTop returns the table's first row. Rows are passed over only if they are comments,
// or if what follows can be taken for a header: a ragged table must not lose its top in silence.
func (s *sample) findTop(o *Options) int {
	uncommented := slices.IndexFunc(s.rows, func(r row) bool { return !r.comment })
	if uncommented < 0 {
		return 0
	}
	top := uncommented
	for o.skip == nil && top < len(s.rows) && s.mayBeTitle(top) {
		top++
	}
	switch {
	case top == 0 || top == len(s.rows):
		return uncommented
	case o.header != nil && !*o.header:
		return uncommented
	}
	switch likeness := s.judge(top); {
	case likeness == surelyNames:
		return top
	case likeness == values && s.fits(s.rows[top-1]) && (top > uncommented || s.width > 1):
		return s.firstOfRun(top-1, uncommented)
	case likeness == values || top == len(s.rows)-1:
		return uncommented
	case s.rows[top].afterBlank || !slices.ContainsFunc(s.rows[uncommented:top], func(r row) bool { return r.filled > 1 }):
		return top
	default:
		return uncommented
	}
}

// firstOfRun goes up from a sparse row to the header, past rows of values that are sparse too.
func (s *sample) firstOfRun(i, limit int) int {
	for i > limit && s.fits(s.rows[i-1]) && s.judge(i) != surelyNames {
		i--
	}
	return i
}

func (s *sample) dialect(o *Options) *dialect {
	if len(s.rows) == 0 {
		return nil
	}
	top := s.findTop(o)
	first := s.rows[top]
	d := &dialect{layout: layout{s.splitter, len(first.cells), min(len(first.cells), s.used)}, start: first.start, title: -1}
	if i := slices.IndexFunc(s.rows[:top], func(r row) bool { return !r.comment }); i >= 0 {
		d.title = s.rows[i].start
	}
	d.names, d.headerless = make([]string, d.width), o.header == nil && s.judge(top) == values
	if d.headerless || o.header != nil && !*o.header || first.misquoted {
		return d
	}
	for i, c := range first.cells {
		d.names[i] = strings.Clone(strings.TrimSpace(c.value(s.text)))
	}
	if name, found := strings.CutPrefix(d.names[0], "# "); found { // as NumPy writes a header
		d.names[0] = name
	}
	d.start, d.least = first.end, max(d.least, used(first.cells))
	if o.header == nil {
		if d.units = s.unitsBelow(top); d.units != nil {
			d.unitsAt, d.start = s.rows[top+1].start, s.rows[top+1].end
		}
	}
	return d
}
