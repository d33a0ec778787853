package kerchunk

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/jsondoc"
)

// A scope gives each name an int64, a string, or a template that can be called.
type scope map[string]any

// A template is text with Jinja's {{ }} in it. It has no loops, and a template that is called
// sees only its arguments, so the work of rendering is bounded by the lengths of the texts.
type template []expression

type expression func(scope) (any, error)

func parseTemplates(section jsondoc.Value) (_ scope, err error) {
	names := scope{}
	for name, value := range section.Members() {
		if names[name] = value.Text(); strings.Contains(value.Text(), "{{") {
			if names[name], err = compile(value.Text()); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

func expand(text string, names scope) (string, error) {
	t, err := compile(text)
	if err != nil {
		return "", err
	}
	return t.render(names)
}

func compile(text string) (t template, err error) {
	if len(text) > limits.TemplateBytes {
		return nil, errLongTemplate()
	}
	if strings.Contains(text, "{%") || strings.Contains(text, "{#") {
		return nil, fault.New(fault.ErrUnsupported, "a template has a statement or a comment of Jinja, which is not supported")
	}
	for {
		literal, rest, found := strings.Cut(text, "{{")
		if t = append(t, constant(literal)); !found {
			return t, nil
		}
		p := &parser{rest: rest}
		t = append(t, p.binary(0))
		if p.expect("}}"); p.failed {
			code, _, _ := strings.Cut(rest, "}}")
			return nil, fault.New(fault.ErrUnsupported,
				"the template {{%s}} is not supported: it may have names, integers, strings, + - * // %% ~, the filter format and calls of templates", code)
		}
		text = p.rest
	}
}

func (t template) render(names scope) (text string, _ error) {
	for _, part := range t {
		value, err := part(names)
		if err != nil {
			return "", err
		}
		if text += spell(value); len(text) > limits.TemplateBytes {
			return "", errLongTemplate()
		}
	}
	return text, nil
}

func errLongTemplate() error {
	return fault.New(fault.ErrLimit, "a template, or what it gives, is over the limit of %d bytes", limits.TemplateBytes)
}

func constant(value any) expression { return func(scope) (any, error) { return value, nil } }

func spell(value any) string {
	if number, ok := value.(int64); ok {
		return strconv.FormatInt(number, 10)
	}
	return value.(string)
}

// apply computes an operator as Python does.
func apply(operator string, left, right any) (any, error) {
	a, leftIsNumber := left.(int64)
	b, rightIsNumber := right.(int64)
	switch {
	case operator == "~", operator == "+" && !leftIsNumber && !rightIsNumber:
		return template{constant(left), constant(right)}.render(nil)
	case operator == "%" && !leftIsNumber:
		return formatted(left.(string), right)
	case !leftIsNumber || !rightIsNumber:
		return nil, corrupt("a template applies %s to text", operator)
	case operator == "+" && math.Abs(float64(a)+float64(b)) < 1<<62:
		return a + b, nil
	case operator == "-" && math.Abs(float64(a)-float64(b)) < 1<<62:
		return a - b, nil
	case operator == "*" && math.Abs(float64(a)*float64(b)) < 1<<62:
		return a * b, nil
	case b != 0 && (operator == "//" || operator == "%"):
		quotient := a / b
		if a%b != 0 && (a < 0) != (b < 0) {
			quotient--
		}
		if operator == "%" {
			return a - quotient*b, nil
		}
		return quotient, nil
	}
	return nil, corrupt("a template computes %d %s %d, which overflows or divides by zero", a, operator, b)
}

// formatted fills in a pattern that has one %s, or one %d with a width of up to two digits.
func formatted(pattern string, value any) (any, error) {
	before, rest, _ := strings.Cut(pattern, "%")
	after := strings.TrimLeft(rest, "0123456789")
	width := rest[:len(rest)-len(after)]
	if _, isNumber := value.(int64); len(width) <= 2 && !strings.Contains(after, "%") {
		if strings.HasPrefix(after, "d") && isNumber {
			return before + fmt.Sprintf("%"+width+"d", value) + after[1:], nil
		}
		if strings.HasPrefix(rest, "s") {
			return template{constant(before), constant(value), constant(after[1:])}.render(nil)
		}
	}
	return nil, fault.New(fault.ErrUnsupported, "the format %q in a template is not supported; it may have one %%s or one %%d, such as %%03d", pattern)
}
