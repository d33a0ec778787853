package function

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

var (
	errFewValues = errors.New("the format needs more values")
	errBadFormat = errors.New("the format is malformed, or does not suit the type of a value")
)

// formatter defines a function of a format and any values.
func formatter(write func(format string, values []types.Value) ([]byte, error)) builder {
	return func(name string, args []plan.Expr) (_ plan.Expr, err error) {
		if len(args) == 0 || !accepts(varchar, args[0]) {
			return nil, errMismatch
		}
		if args[0], err = convert(args[0], types.Of(varchar)); err != nil {
			return nil, err
		}
		return strict(name, types.Of(varchar), func(out *vec.Vector, args []*vec.Vector) error {
			values := make([]types.Value, len(args))
			return eachRow(out, args, func(i int) error {
				for n, arg := range args {
					values[n] = arg.Value(i)
				}
				text, err := write(values[0].Text, values[1:])
				vec.Values[string](out)[i] = string(text)
				return err
			})
		}, args...), nil
	}
}

// printf fills in C's conversions, such as %5.2f.
func printf(format string, values []types.Value) (dst []byte, err error) {
	for err == nil {
		text, rest, found := strings.Cut(format, "%")
		if dst = append(dst, text...); !found {
			break
		}
		after := strings.TrimLeft(rest, "+-# .0123456789")
		spec := rest[:len(rest)-len(after)]
		switch after = strings.TrimLeft(after, "lh"); {
		case after == "":
			return nil, errBadFormat
		case after[0] == '%':
			dst = append(dst, '%')
		case len(values) == 0:
			return nil, errFewValues
		default:
			dst, err = appendFormatted(dst, spec, after[0], values[0])
			values = values[1:]
		}
		format = after[1:]
	}
	return dst, err
}

// braceFormat fills in Python's fields, such as {}, {0} and {:>8.2f}.
func braceFormat(format string, values []types.Value) (dst []byte, err error) {
	for next := 0; format != "" && err == nil; {
		if format[0] != '{' || strings.HasPrefix(format, "{{") {
			if strings.HasPrefix(format, "{{") || strings.HasPrefix(format, "}}") {
				format = format[1:]
			}
			dst, format = append(dst, format[0]), format[1:]
			continue
		}
		field, rest, closed := strings.Cut(format[1:], "}")
		index, spec, _ := strings.Cut(field, ":")
		if index != "" {
			next, err = strconv.Atoi(index)
		}
		if !closed || err != nil || next < 0 {
			return nil, errBadFormat
		}
		if next >= len(values) {
			return nil, errFewValues
		}
		dst, err = appendField(dst, spec, values[next])
		format, next = rest, next+1
	}
	return dst, err
}

// appendField translates a field's specification to printf's.
func appendField(dst []byte, spec string, v types.Value) ([]byte, error) {
	verb := byte('s')
	if last := len(spec) - 1; last >= 0 && spec[last] >= 'A' {
		spec, verb = spec[:last], spec[last]
	} else if v.Type.IsInteger() {
		verb = 'd'
	} else if v.Type.IsFloat() && strings.ContainsAny(spec, ".+") {
		verb = 'g'
	}
	spec, toRight := strings.CutPrefix(spec, ">")
	spec, toLeft := strings.CutPrefix(spec, "<")
	if toLeft || !toRight && !v.Type.IsNumeric() {
		spec = "-" + spec
	}
	return appendFormatted(dst, spec, verb, v)
}

func appendFormatted(dst []byte, spec string, verb byte, v types.Value) ([]byte, error) {
	const mostDigits = 4 // of a width or a precision
	width, precision, hasPrecision := strings.Cut(strings.TrimLeft(spec, "+-# 0"), ".")
	if max(len(width), len(precision)) > mostDigits || strings.Trim(width+precision, "0123456789") != "" {
		return nil, errBadFormat
	}
	var operand any
	switch {
	case verb == 's':
		operand = v.String()
	case strings.IndexByte("dixXobc", verb) >= 0 && v.Type.Kind == ubigint:
		operand = uint64(v.Int)
	case strings.IndexByte("dixXobc", verb) >= 0 && (v.Type.IsInteger() || v.Type.Kind == boolean):
		operand = v.Int
	case strings.IndexByte("feEgG", verb) >= 0 && v.Type.IsFloat():
		if operand = v.Float; math.IsInf(v.Float, 0) {
			return append(dst, v.String()...), nil
		}
		if !hasPrecision {
			spec += ".6"
		}
	default:
		return nil, errBadFormat
	}
	if verb == 'i' {
		verb = 'd'
	}
	dst = fmt.Appendf(dst, "%"+spec+string(verb), operand)
	return dst, checkLength(int64(len(dst)), 1)
}
