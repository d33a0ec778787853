package shell

import (
	"strings"
	"unicode"
)

// scanned is what the shell needs to know of SQL that may be unfinished. Quotes
// and comments are as the parser has them.
type scanned struct {
	// oneLine is the text without comments, and with one space for each run of them outside quotes.
	oneLine string
	// open is where a quote or a /* comment begins that has no end, or else -1.
	open int
	// strings are the texts between single quotes.
	strings []string
}

func (s scanned) isBlank() bool { return s.open < 0 && s.oneLine == "" }
func (s scanned) isWhole() bool { return s.open < 0 && strings.HasSuffix(s.oneLine, ";") }

func scan(sql string) scanned {
	s := scanned{open: -1}
	var line []byte
	for at := 0; at < len(sql); {
		size, isSpace := nextPiece(sql[at:])
		if size < 0 {
			s.open = at
			break
		}
		switch piece := sql[at : at+size]; {
		case !isSpace:
			if line = append(line, piece...); piece[0] == '\'' {
				s.strings = append(s.strings, piece[1:size-1])
			}
		case len(line) > 0 && line[len(line)-1] != ' ':
			line = append(line, ' ')
		}
		at += size
	}
	s.oneLine = strings.TrimSuffix(string(line), " ")
	return s
}

// nextPiece measures the comment, quotation, word or other byte that text begins with. The size is -1 if it has no end.
func nextPiece(text string) (size int, isSpace bool) {
	switch first := text[0]; {
	case strings.HasPrefix(text, "--"):
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment), true
	case strings.HasPrefix(text, "/*"):
		return commentSize(text), true
	case first == '\'' || first == '"' || first == '`':
		return quotationSize(text, text[:1]), false // a doubled quote reads as two quotations, to the same effect
	case first == '$':
		if rest := strings.TrimLeftFunc(text[1:], isNamePart); strings.HasPrefix(rest, "$") && !unicode.IsDigit(rune(text[1])) {
			return quotationSize(text, text[:len(text)-len(rest)+1]), false
		}
		return 1, false
	default:
		rest := strings.TrimLeftFunc(text, func(r rune) bool { return isNamePart(r) || r == '$' })
		return max(1, len(text)-len(rest)), first <= ' '
	}
}

func quotationSize(text, quote string) int {
	inside, _, closed := strings.Cut(text[len(quote):], quote)
	if !closed {
		return -1
	}
	return len(inside) + 2*len(quote)
}

// commentSize measures a /* comment, which may hold others.
func commentSize(text string) int {
	for at, depth := 0, 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			if depth, at = depth-1, at+1; depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
