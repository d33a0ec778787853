// Package jsondoc reads JSON as Python writes it, with bare NaN and Infinity.
// Unlike encoding/json it keeps the order of keys and the digits of numbers, and
// makes one pass and one table for a document, however many values that holds.
package jsondoc

import (
	"encoding/json"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/text"
)

// A token is a value or a key. Those inside an array or an object follow it.
type token struct {
	start, end uint32 // in the text
	next       uint32 // the token after this one and all that it holds
}

type document struct {
	text   string
	tokens []token
}

type parser struct {
	document
	at int
}

// Parse reads a document of at most limits.MetadataBytes.
func Parse(file string) (Value, error) {
	if len(file) > limits.MetadataBytes {
		return Value{}, fault.New(fault.ErrLimit, "JSON of %d bytes is over the limit of %d", len(file), limits.MetadataBytes)
	}
	const typicalBytesPerToken = 16
	p := &parser{document: document{text.Document(file), make([]token, 0, len(file)/typicalBytesPerToken+8)}}
	if err := p.value(0); err != nil {
		return Value{}, err
	}
	if p.peek(); strings.Trim(p.text[p.at:], "\x00") != "" { // some C writers store the terminator
		return Value{}, p.unexpected()
	}
	return Value{doc: &p.document}, nil
}

func (p *parser) unexpected() error {
	if p.at >= len(p.text) {
		return fault.New(fault.ErrCorrupt, "the JSON ends early")
	}
	return fault.New(fault.ErrCorrupt, "invalid JSON on line %d, at %q",
		strings.Count(p.text[:p.at], "\n")+1, p.text[p.at:min(p.at+12, len(p.text))])
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	text := p.text
	for at := p.at; at < len(text); at++ {
		if c := text[at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			p.at = at
			return c
		}
	}
	p.at = len(text)
	return 0
}

func (p *parser) skip(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) value(depth int) (err error) {
	first, index := p.peek(), len(p.tokens)
	p.tokens = append(p.tokens, token{start: uint32(p.at)})
	switch first {
	case '{':
		err = p.members('}', depth+1)
	case '[':
		err = p.members(']', depth+1)
	case '"':
		err = p.quoted()
	default:
		err = p.word()
	}
	p.tokens[index].end, p.tokens[index].next = uint32(p.at), uint32(len(p.tokens))
	return err
}

func (p *parser) members(closer byte, depth int) error {
	if depth > limits.Nesting {
		return fault.New(fault.ErrLimit, "the JSON is nested more than %d deep", limits.Nesting)
	}
	p.at++
	for first := true; !p.skip(closer); first = false {
		if !first && !p.skip(',') {
			return p.unexpected()
		}
		if closer == '}' {
			if p.peek() != '"' {
				return p.unexpected()
			}
			if err := p.value(depth); err != nil {
				return err
			}
			if !p.skip(':') {
				return p.unexpected()
			}
		}
		if err := p.value(depth); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) quoted() error {
	text, escaped := p.text, false
	for at := p.at + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			escaped = true
			at++
		case '"':
			if escaped && !json.Valid([]byte(text[p.at:at+1])) {
				return p.unexpected()
			}
			p.at = at + 1
			return nil
		}
	}
	p.at = len(text)
	return p.unexpected()
}

func (p *parser) word() error {
	rest := p.text[p.at:]
	n := numberLength(rest)
	if n == 0 {
		for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
			if strings.HasPrefix(rest, word) {
				n = len(word)
			}
		}
	}
	if n == 0 {
		return p.unexpected()
	}
	p.at += n
	return nil
}

// numberLength is the length of the number that starts text, or 0.
func numberLength(text string) int {
	at := 0
	skip := func(a, b byte) bool {
		found := at < len(text) && (text[at] == a || text[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		start := at
		for at < len(text) && text[at]-'0' < 10 {
			at++
		}
		return at > start
	}
	if skip('-', '-'); !digits() {
		return 0
	}
	if skip('.', '.') {
		digits() // NCZarr writes "1." for 1.0
	}
	if skip('e', 'E') {
		if skip('+', '-'); !digits() {
			return 0
		}
	}
	return at
}
