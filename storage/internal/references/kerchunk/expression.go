package kerchunk

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// parser reads the expression between {{ and }}.
type parser struct {
	rest   string
	failed bool
}

func (p *parser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return found && !p.failed
}

func (p *parser) expect(token string) { p.failed = !p.accept(token) }

func (p *parser) word() (word string) {
	p.accept("")
	rest := strings.TrimLeftFunc(p.rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	word, p.rest = p.rest[:len(p.rest)-len(rest)], rest
	p.failed = p.failed || word == ""
	return word
}

// binary reads the operators of a level of precedence, and those that bind tighter.
func (p *parser) binary(level int) expression {
	levels := [][]string{{"+", "-"}, {"~"}, {"*", "//", "%"}}
	if level == len(levels) {
		return p.filtered()
	}
	left := p.binary(level + 1)
	for {
		found := slices.IndexFunc(levels[level], p.accept)
		if found < 0 {
			return left
		}
		left = operation(levels[level][found], left, p.binary(level+1))
	}
}

func (p *parser) filtered() expression {
	value := p.operand()
	for p.accept("|") {
		p.expect("format")
		p.expect("(")
		value = operation("%", value, p.binary(0))
		p.expect(")")
	}
	return value
}

func (p *parser) operand() expression {
	for _, quote := range []string{`'`, `"`} {
		if p.accept(quote) {
			text, rest, closed := strings.Cut(p.rest, quote)
			p.rest, p.failed = rest, !closed || strings.Contains(text, `\`)
			return constant(text)
		}
	}
	if p.accept("-") {
		return operation("-", constant(int64(0)), p.operand())
	}
	if p.accept("(") {
		defer p.expect(")")
		return p.binary(0)
	}
	name := p.word()
	if number, err := strconv.ParseInt(name, 10, 63); err == nil {
		return constant(number)
	}
	if p.accept("(") {
		return p.call(name)
	}
	return func(names scope) (any, error) {
		if _, callable := names[name].(template); callable || names[name] == nil {
			return nil, corrupt("a template uses %s, which has no value", name)
		}
		return names[name], nil
	}
}

// call reads the arguments in name(a=1, b='x').
func (p *parser) call(name string) expression {
	arguments := map[string]expression{}
	for !p.failed && !p.accept(")") {
		parameter := p.word()
		p.expect("=")
		arguments[parameter] = p.binary(0)
		p.accept(",")
	}
	return func(names scope) (_ any, err error) {
		called, callable := names[name].(template)
		if !callable {
			return nil, corrupt("a template calls %s, which is not a template", name)
		}
		given := scope{}
		for parameter, argument := range arguments {
			if given[parameter], err = argument(names); err != nil {
				return nil, err
			}
		}
		return called.render(given)
	}
}

func operation(operator string, left, right expression) expression {
	return func(names scope) (any, error) {
		a, err := left(names)
		if err != nil {
			return nil, err
		}
		b, err := right(names)
		if err != nil {
			return nil, err
		}
		return apply(operator, a, b)
	}
}
