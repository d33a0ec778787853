package delimited

import (
	"slices"
	"strings"
)

// unitsBelow returns the units in the row under a header, or nil if that row may hold values.
// A row of units has no number or date above those of its columns, and no plain word above text.
func (s *sample) unitsBelow(header int) []string {
	if header+2 >= len(s.rows) || !s.fits(s.rows[header+1]) {
		return nil
	}
	r := s.rows[header+1]
	units, signs := make([]string, len(r.cells)), 0
	for column, c := range r.cells {
		text, counts := c.value(s.text), s.classesBelow(header+1, column)
		unit := strings.Trim(text, "[]() ")
		bracketed := len(text) > 2 && strings.Contains("[(", text[:1]) && strings.Contains("])", text[len(text)-1:])
		switch own := s.classOf(c); {
		case text == "":
		case own > wordy || own == missing && text != "-" || slices.Contains(s.nulls, text):
			return nil
		case counts[wordy] == 0 && bracketed:
			signs += 2
		case counts[wordy] == 0:
			signs++
		case text != "-" && !bracketed:
			return nil
		}
		if unit != "-" {
			units[column] = strings.Clone(unit)
		}
	}
	if signs < 2 {
		return nil
	}
	return units
}

// isTotal reports whether a row's first cell is what spreadsheets put before their sums.
func isTotal(text string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.ToLower(strings.TrimSuffix(text, ":")))
}
