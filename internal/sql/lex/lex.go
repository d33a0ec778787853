// Package lex splits SQL into tokens by DuckDB's rules, for the parser and for the shell.
package lex

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const byteOrderMark = '\uFEFF'

type lexer struct {
	sql       string
	at        int
	last      Token
	anonymous int // the highest parameter number so far, after which the next ? comes
}

// Tokens yields the tokens of sql, without its spaces and comments. An
// Invalid or Unclosed one comes with an error, and the rest still follow.
func Tokens(sql string) iter.Seq2[Token, error] {
	return func(yield func(Token, error) bool) {
		for l := (lexer{sql: sql}); l.at < len(sql); {
			before := l.last.End
			err := l.scan()
			if l.last.End != before && !yield(l.last, err) {
				return
			}
		}
	}
}

// scan consumes one token, comment or space.
func (l *lexer) scan() error {
	rest := l.sql[l.at:]
	switch first, size := utf8.DecodeRuneInString(rest); {
	case isSpace(first):
		l.at += size
	case strings.HasPrefix(rest, "--"):
		l.at += span(rest, func(r rune) bool { return r != '\n' && r != '\r' })
	case strings.HasPrefix(rest, "/*"):
		return l.comment(rest)
	case first == '\'':
		return l.quoted(rest, String, "string")
	case first == '"' || first == '`':
		return l.quoted(rest, Quoted, "quoted name")
	case isDigit(first) || first == '.' && digits(rest[1:]) > 0:
		return l.number(rest)
	case first == '?' || first == '$':
		return l.parameter(rest)
	case isLetter(first):
		return l.word(rest)
	default:
		size = symbolLength(rest)
		l.add(Symbol, size, rest[:size]).Key = rest[:size]
	}
	return nil
}

func (l *lexer) add(kind Kind, size int, text string) *Token {
	l.last = Token{Kind: kind, Text: text, Start: int32(l.at), End: int32(l.at + size)}
	l.at += size
	return &l.last
}

func (l *lexer) malformed(size int, format string, args ...any) error {
	return fault.At(int(l.add(Invalid, size, "").Start), fault.New(fault.ErrSyntax, "syntax error: "+format, args...))
}

func (l *lexer) unsupported(size int, what string) error {
	return fault.At(int(l.add(Invalid, size, "").Start), fault.New(fault.ErrUnsupported, "%s is not supported", what))
}

func (l *lexer) unclosed(what string) error {
	err := l.malformed(len(l.sql)-l.at, "unterminated %s", what)
	l.last.Kind = Unclosed
	return err
}

func (l *lexer) comment(rest string) error {
	for i, depth := 0, 0; i+1 < len(rest); i++ {
		switch rest[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
		}
		if depth > 0 {
			continue
		}
		if l.last.Key == "select" && strings.HasPrefix(rest, "/*+") {
			return l.unsupported(i+1, "an optimizer hint")
		}
		l.at += i + 1
		return nil
	}
	return l.unclosed("comment")
}

// quoted scans text between quotes, in which a doubled quote stands for one.
func (l *lexer) quoted(rest string, kind Kind, what string) error {
	quote := rest[:1]
	for end := 1; ; end++ {
		length := strings.Index(rest[end:], quote)
		if length < 0 {
			return l.unclosed(what)
		}
		end += length + 1
		if strings.HasPrefix(rest[end:], quote) {
			continue
		}
		if kind == Quoted && end == 2 {
			return l.malformed(end, "a quoted name cannot be empty; strings take single quotes")
		}
		l.add(kind, end, strings.ReplaceAll(rest[1:end-1], quote+quote, quote))
		return nil
	}
}

func (l *lexer) number(rest string) error {
	end := digits(rest)
	if strings.HasPrefix(rest[end:], ".") {
		end += 1 + digits(rest[end+1:])
	}
	if end+1 < len(rest) && (rest[end] == 'e' || rest[end] == 'E') {
		exponent := end + 1
		if rest[exponent] == '+' || rest[exponent] == '-' {
			exponent++
		}
		if n := digits(rest[exponent:]); n > 0 {
			end = exponent + n
		}
	}
	// Read as a number and an alias, 2m_temperature would be a wrong answer.
	if junk := span(rest[end:], isWordPart); junk > 0 {
		return l.malformed(end+junk, "%.60q is not a number; a name that starts with a digit needs double quotes", rest[:end+junk])
	}
	l.add(Number, end, strings.ReplaceAll(rest[:end], "_", ""))
	return nil
}

// parameter scans ?, ?1, $1 or $name, or else a string between $$ or $tag$.
func (l *lexer) parameter(rest string) error {
	if size := 1 + span(rest[1:], isDigit); size > 1 {
		number, err := strconv.ParseInt(rest[1:size], 10, 32)
		if err != nil || number == 0 {
			return l.malformed(size, "%.60q is not a parameter; they are numbered from 1", rest[:size])
		}
		l.anonymous = max(l.anonymous, int(number))
		l.add(Param, size, rest[1:size])
		return nil
	}
	if rest[0] == '?' {
		l.anonymous++
		l.add(Param, 1, strconv.Itoa(l.anonymous))
		return nil
	}
	size := 1 + span(rest[1:], func(r rune) bool { return isLetter(r) || isDigit(r) })
	switch {
	case strings.HasPrefix(rest[size:], "$"):
		tag := rest[:size+1]
		text, _, closed := strings.Cut(rest[len(tag):], tag)
		if !closed {
			return l.unclosed("string")
		}
		l.add(String, len(text)+2*len(tag), text)
	case size == 1:
		return l.malformed(size, "$ needs a number or a name after it")
	default:
		l.add(Param, size, rest[1:size])
	}
	return nil
}

func (l *lexer) word(rest string) error {
	word := rest[:span(rest, isWordPart)]
	if len(word) == 1 && strings.Contains("bBeExX", word) && strings.HasPrefix(rest[1:], "'") {
		return l.unsupported(len(word), "a string with the prefix "+word)
	}
	l.add(Word, len(word), word).Key = strings.ToLower(word)
	return nil
}

func symbolLength(rest string) int {
	for _, symbol := range [...]string{
		"->>", "<=>", "<->", "!~~", "::", ":=", "=>", "//", "**", "||", "<<", ">>",
		"<=", ">=", "<>", "!=", "==", "->", "&&", "~~", "!~", "^@", "@>", "<@",
	} {
		if rest[0] == symbol[0] && strings.HasPrefix(rest, symbol) {
			return len(symbol)
		}
	}
	return 1
}

// span returns the length of the prefix of text whose characters all pass.
func span(text string, passes func(rune) bool) int {
	for i, r := range text {
		if !passes(r) {
			return i
		}
	}
	return len(text)
}

// digits returns the length of the digits that start text, with single underscores between them.
func digits(text string) int {
	end := span(text, isDigit)
	for end > 0 && end+1 < len(text) && text[end] == '_' && isDigit(rune(text[end+1])) {
		end += 1 + span(text[end+1:], isDigit)
	}
	return end
}

func isSpace(r rune) bool    { return unicode.IsSpace(r) || r == byteOrderMark || r == '\u200B' }
func isDigit(r rune) bool    { return '0' <= r && r <= '9' }
func isWordPart(r rune) bool { return isLetter(r) || isDigit(r) || r == '$' }

func isLetter(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || r >= utf8.RuneSelf && !isSpace(r)
}
