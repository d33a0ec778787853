package delimited

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
)

// readings is a set of ways to read a value.
type readings uint8

const (
	boolean readings = 1 << iota
	decimalPoint
	decimalComma
	dayFirst
	monthFirst
	yearFirst

	anyDecimal = decimalPoint | decimalComma
	anyOrder   = dayFirst | monthFirst | yearFirst
	anyReading = boolean | anyDecimal | anyOrder
)

func (r readings) mark() byte {
	if r == decimalComma {
		return ','
	}
	return '.'
}

// several reports whether the set has more than one member.
func (r readings) several() bool { return r&(r-1) != 0 }

// traits are things that some value in a column has.
type traits uint16

const (
	code         traits = 1 << iota // an integer with a leading zero
	beyondBigint                    // an integer
	beyondDouble                    // an integer
	timed
	shortYear
	undotted // a date that needs an order, written with other separators than points
	bareWord // text without quotes, NA aside
)

// witness is a value to show in a message. It has no line if there was no such value.
type witness struct {
	file, value string
	line        int
}

func (w witness) found() bool { return w.line > 0 }

// about starts a message.
func (w witness) about(column string) string {
	return fmt.Sprintf("%s, line %d: %s in column %q", w.file, w.line, excerpt(w.value), column)
}

// evidence is what all the values of a column say about its type.
type evidence struct {
	kind   types.Kind // as an option gives it, or Null
	tried  readings   // those that the options allow
	viable readings   // those that fit each value that fits any
	traits traits
	// The decimal marks by which some value is not an integer, has the mark, or has the other between thousands.
	fractional, marked, grouped readings

	typed, words, gaps int // the values that fit some reading, none, or stand for a missing one

	telling   witness // the last to rule out a reading
	misfit    witness // the first word, or the first value to leave no reading viable
	ambiguous witness // the first that viable readings disagree on
	na        witness // the first for which isNA holds
	quotedNA  bool
}

// enoughWords makes it certain that a column is text, and not numbers with a few slips.
const enoughWords = 100

func newEvidence(column string, o *Options) evidence {
	e := evidence{kind: o.kindOf(column), tried: anyReading}
	switch e.kind {
	case types.String:
		e.tried = 0
	case types.Bool:
		e.tried = boolean
	case types.Int64, types.Float64:
		e.tried = anyDecimal
	case types.Date, types.Timestamp:
		e.tried = anyOrder
	}
	if o.decimal != 0 {
		e.tried &^= anyDecimal &^ o.decimal
	}
	if o.dateOrder != 0 {
		e.tried &^= anyOrder &^ o.dateOrder
	}
	e.viable = e.tried
	return e
}

// observe takes in a column of a sheet. locate returns the witness of a cell.
func (e *evidence) observe(s *sheet, column, width int, nulls []string, locate func(cell) witness) {
	note := func(w *witness, c cell) {
		if !w.found() {
			*w = locate(c)
		}
	}
	for i := column; i < len(s.cells); i += width {
		c := s.cells[i]
		text := unpadded(c, s.text)
		if text == "" || slices.Contains(nulls, text) {
			continue
		}
		var fits readings
		var disagree bool
		if e.words < enoughWords {
			fits, disagree = e.read(text)
		}
		switch {
		case fits != 0:
			if e.typed++; e.viable&^fits != 0 {
				e.viable, e.telling = e.viable&fits, locate(c)
			}
			if e.viable == 0 {
				note(&e.misfit, c)
			} else if disagree {
				note(&e.ambiguous, c)
			}
		case isNA(text):
			e.gaps, e.quotedNA = e.gaps+1, e.quotedNA || c.quoted(s.text)
			note(&e.na, c)
			continue
		case e.words < enoughWords && isGap(text):
			e.gaps++
		default:
			e.words++
			note(&e.misfit, c)
		}
		if e.traits&bareWord == 0 && !c.quoted(s.text) {
			e.traits |= bareWord
		}
	}
}

// unpadded returns a cell without the spaces that quotes may have kept around it.
func unpadded(c cell, text string) string {
	value := c.in(text)
	if value != "" && (value[0] == ' ' || value[len(value)-1] == ' ') {
		return strings.Trim(value, " ")
	}
	return value
}

// read returns the readings that fit a value, and whether viable ones give different results.
func (e *evidence) read(text string) (fits readings, disagree bool) {
	if e.tried&anyDecimal != 0 {
		if fits, disagree = e.readNumber(text); fits != 0 {
			return fits, disagree
		}
	}
	if e.tried&anyOrder != 0 {
		if fits, disagree = e.readDate(text); fits != 0 {
			return fits, disagree
		}
	}
	if _, ok := parseBool(text, e.kind == types.Bool); ok {
		return e.tried & boolean, false
	}
	return 0, false
}

func (e *evidence) readNumber(text string) (fits readings, disagree bool) {
	var n number
	for _, mark := range [...]readings{decimalPoint, decimalComma} {
		if e.tried&mark == 0 || fits != 0 && e.viable&mark == 0 || !n.scan(text, mark.mark()) {
			continue
		}
		_, small := n.bigint()
		if e.kind == types.Int64 && !small {
			continue
		}
		if n.padded && n.integer {
			e.traits |= code
		}
		if n.integer && !small {
			e.traits |= beyondBigint
		}
		if n.outgrowsDouble(text) {
			e.traits |= beyondDouble
		}
		switch {
		case n.marked:
			e.marked |= mark
		case n.grouped:
			e.grouped |= mark
		default:
			mark = e.tried & anyDecimal // neither mark occurs, so both read it alike
		}
		if fits |= mark; !n.integer {
			e.fractional |= mark
		}
		if mark.several() {
			return fits, false
		}
	}
	return fits, (fits & e.viable).several()
}

func (e *evidence) readDate(text string) (fits readings, disagree bool) {
	var d date
	if !d.scan(text, e.kind != types.Null) || e.kind == types.Date && d.clock != 0 {
		return 0, false
	}
	if d.fixed {
		if _, ok := d.instant(d.orders); ok {
			fits = e.tried & anyOrder
		}
	} else {
		var previous int64
		for _, order := range [...]readings{dayFirst, monthFirst, yearFirst} {
			if instant, ok := d.instant(order); ok && e.tried&order != 0 {
				if e.viable&order != 0 {
					disagree, previous = disagree || fits&e.viable != 0 && instant != previous, instant
				}
				fits |= order
			}
		}
	}
	if d.timed {
		e.traits |= timed
	}
	if d.shortYear {
		e.traits |= shortYear
	}
	if !d.fixed && !d.dotted {
		e.traits |= undotted
	}
	return fits, disagree
}

// merge adds the evidence of the same column in a later file.
func (e *evidence) merge(other *evidence) {
	keep := func(first *witness, later witness) {
		if !first.found() {
			*first = later
		}
	}
	keep(&e.misfit, other.misfit)
	keep(&e.ambiguous, other.ambiguous)
	keep(&e.na, other.na)
	keep(&e.telling, other.telling)
	if e.viable &= other.viable; e.viable == 0 {
		keep(&e.misfit, other.telling)
	}
	e.traits, e.quotedNA = e.traits|other.traits, e.quotedNA || other.quotedNA
	e.fractional, e.marked, e.grouped = e.fractional|other.fractional, e.marked|other.marked, e.grouped|other.grouped
	e.typed, e.words, e.gaps = e.typed+other.typed, e.words+other.words, e.gaps+other.gaps
}
