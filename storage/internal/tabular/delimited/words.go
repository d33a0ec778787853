package delimited

import "strings"

// parseBool reads true and false, and if the column is known to be a BOOLEAN, their other spellings.
func parseBool(text string, known bool) (value, ok bool) {
	spellings := []string{"false", "true", "0", "1", "no", "yes", "off", "on", "f", "t", "n", "y"}
	if !known {
		spellings = spellings[:2]
	}
	for i, spelling := range spellings {
		if len(text) == len(spelling) && strings.EqualFold(text, spelling) {
			return i%2 == 1, true
		}
	}
	return false, false
}

// isNA reports whether text is a word that programs write for a missing value.
func isNA(text string) bool {
	switch text {
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", `\N`, "NaN", "nan", "NaT":
		return true
	}
	return false
}

// isGap reports whether text, among numbers or dates, stands for a missing one.
func isGap(text string) bool {
	if text == "" || isDigit(text[len(text)-1]) {
		return text == ""
	}
	for _, spelling := range [...]string{
		"NA", "N/A", "N.A.", "#N/A", "#NA", "<NA>", "NULL", "(null)", `\N`, "NaN", "-NaN", "NaT", "None", "nil", "missing",
		"-", "--", "---", "\u2013", "\u2014", ".", "..", "...", "?",
	} {
		if len(text) == len(spelling) && strings.EqualFold(text, spelling) {
			return true
		}
	}
	return false
}
