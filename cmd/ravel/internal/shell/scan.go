package shell

import (
	"strings"
	"unicode"

	"github.com/ravelsql/ravel/internal/sql/lex"
)

// scanned is what the shell needs to know of SQL that may be unfinished.
type scanned struct {
	// oneLine is the text without comments, and with one space for each run of them outside quotes.
	oneLine string
	// open is where a quote or a /* comment begins that has no end, or else -1.
	open int
	// strings are the texts of the string literals.
	strings []string
}

func (s scanned) isBlank() bool { return s.open < 0 && s.oneLine == "" }
func (s scanned) isWhole() bool { return s.open < 0 && strings.HasSuffix(s.oneLine, ";") }

func scan(sql string) scanned {
	s := scanned{open: -1}
	var line strings.Builder
	var end int32
	for t := range lex.Tokens(sql) { // the parser reports the faults, once the statement is whole
		switch t.Kind {
		case lex.Unclosed:
			s.open = int(t.Start)
			continue
		case lex.String:
			s.strings = append(s.strings, t.Text)
		}
		if end > 0 && t.Start > end {
			line.WriteByte(' ')
		}
		line.WriteString(sql[t.Start:t.End])
		end = t.End
	}
	s.oneLine = line.String()
	return s
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
