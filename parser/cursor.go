package parser

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/sql/lex"
)

// cursor steps through tokens. After the first error it stays at the end of
// the input, so that every loop stops and callers need not check each step.
type cursor struct {
	sql    string
	tokens []token
	at     int
	depth  int
	err    error
}

func (c *cursor) peek() *token { return &c.tokens[c.at] }

func (c *cursor) ahead(n int) *token { return &c.tokens[min(c.at+n, len(c.tokens)-1)] }

func (c *cursor) next() *token {
	t := c.peek()
	c.at = min(c.at+1, len(c.tokens)-1)
	return t
}

// sees reports whether the next tokens are these words and symbols.
func (c *cursor) sees(keys ...string) bool {
	for i, key := range keys {
		if c.ahead(i).Key != key {
			return false
		}
	}
	return true
}

func (c *cursor) seesAny(keys ...string) bool { return slices.Contains(keys, c.peek().Key) }

func (c *cursor) accept(keys ...string) bool {
	if !c.sees(keys...) {
		return false
	}
	c.at += len(keys)
	return true
}

func (c *cursor) acceptAny(keys ...string) bool { return c.seesAny(keys...) && c.accept(c.peek().Key) }

func (c *cursor) expect(keys ...string) {
	for _, key := range keys {
		c.require(c.accept(key))
	}
}

// require reports a syntax error at the next token unless ok.
func (c *cursor) require(ok bool) {
	if !ok && c.err == nil {
		c.fail(c.syntaxError(c.peek()))
	}
}

// take consumes the next token, which is a syntax error unless ok.
func (c *cursor) take(ok bool) *token {
	c.require(ok)
	return c.next()
}

func (c *cursor) name() string  { return c.take(c.peek().isName()).Text }
func (c *cursor) label() string { return c.take(c.peek().isLabel()).Text }

// each calls item for every entry of a list with commas, which may have one after its last entry.
func (c *cursor) each(item func()) {
	for item(); c.accept(",") && !c.endsList(); {
		item()
	}
}

func (c *cursor) endsList() bool {
	return c.peek().Kind == lex.End || continuesQuery(c.peek().Key) ||
		c.seesAny(")", "]", "}", ";", "from", "where", "group", "having", "window", "qualify")
}

// labels reads (a, b, …).
func (c *cursor) labels() []string {
	var labels []string
	c.expect("(")
	c.each(func() { labels = append(labels, c.label()) })
	c.expect(")")
	return labels
}

// optionalLabels reads (a, b, …) if it comes next.
func (c *cursor) optionalLabels() []string {
	if !c.sees("(") {
		return nil
	}
	return c.labels()
}

// qualified reads the rest of a dotted name that starts with first. It stops before ".*".
func (c *cursor) qualified(first string) []string {
	parts := []string{first}
	for !c.sees(".", "*") && c.accept(".") {
		parts = append(parts, c.label())
	}
	return parts
}

// refuse fails if one of the phrases, in upper case with single spaces, comes next.
func (c *cursor) refuse(phrases ...string) {
	for _, phrase := range phrases {
		if c.seesPhrase(phrase) {
			c.reject(phrase)
		}
	}
}

func (c *cursor) seesPhrase(phrase string) bool {
	for i := 0; phrase != ""; i++ {
		var word string
		word, phrase, _ = strings.Cut(phrase, " ")
		if !strings.EqualFold(c.ahead(i).Key, word) {
			return false
		}
	}
	return true
}

// reject fails at the next token, because what starts there is not implemented.
func (c *cursor) reject(what string) { c.fail(unsupported(c.peek().pos(), what)) }

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.tokens) - 1
}

// descend enters a nested construct; ascend leaves it.
func (c *cursor) descend() {
	if c.depth++; c.depth > limits.Nesting {
		c.fail(tooDeep(c.peek().pos()))
	}
}

func (c *cursor) ascend() { c.depth-- }

func (c *cursor) syntaxError(t *token) error {
	place := "the end of the query"
	if t.Kind != lex.End && t.Key != ";" {
		place = excerpt(c.sql[t.Start:t.End])
	}
	return fault.At(int(t.Start), fault.New(fault.ErrSyntax, "syntax error at %s", place))
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string { return fmt.Sprintf("%.60q", text) }
