package function

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Positions and lengths count characters, and the first position is 1.

func (r registry) addText() {
	transform := func(f func(string) string) builder { return total(def(varchar, total1(f), varchar)) }
	test := func(f func(text, part string) bool) builder {
		return total(def(boolean, total2(func(text, part string) uint8 { return simd.Flag(f(text, part)) }), varchar, varchar))
	}
	trim := func(characters func(string, string) string, spaces func(string, func(rune) bool) string) builder {
		return either(def(varchar, total2(characters), varchar, varchar), transform(func(text string) string {
			return spaces(text, func(c rune) bool { return unicode.Is(unicode.Zs, c) })
		}))
	}
	r.add("upper", transform(strings.ToUpper), "ucase")
	r.add("lower", transform(strings.ToLower), "lcase")
	r.add("reverse", transform(reverse))
	r.add("length", total(def(bigint, total1(length), varchar)), "len", "char_length", "character_length")
	r.add("strlen", def(bigint, total1(func(text string) int64 { return int64(len(text)) }), varchar), "octet_length")
	r.add("ascii", def(types.Int32, total1(firstCodePoint), varchar))
	r.add("chr", def(varchar, lift1(character), bigint))
	r.add("contains", test(strings.Contains))
	r.add("starts_with", test(strings.HasPrefix), "prefix")
	r.add("ends_with", test(strings.HasSuffix), "suffix")
	r.add("strpos", def(bigint, total2(position), varchar, varchar), "instr", "position")
	r.add("trim", trim(strings.Trim, strings.TrimFunc), "btrim")
	r.add("ltrim", trim(strings.TrimLeft, strings.TrimLeftFunc))
	r.add("rtrim", trim(strings.TrimRight, strings.TrimRightFunc))
	r.add("substr", optional(3, types.IntValue(farthest), def(varchar, lift3(substring), varchar, bigint, bigint)), "substring")
	r.add("left", def(varchar, total2(left), varchar, bigint))
	r.add("right", def(varchar, total2(right), varchar, bigint))
	r.add("lpad", stretching(paddedBytes, optional(3, types.TextValue(" "), def(varchar, lift3(pad(true)), varchar, bigint, varchar))))
	r.add("rpad", stretching(paddedBytes, optional(3, types.TextValue(" "), def(varchar, lift3(pad(false)), varchar, bigint, varchar))))
	r.add("repeat", stretching(repeatedBytes, def(varchar, lift2(repeat), varchar, bigint)))
	r.add("replace", stretching(replacedBytes, def(varchar, lift3(replace), varchar, varchar, varchar)))
	r.add("translate", def(varchar, lift3(translate), varchar, varchar, varchar))
	r.add("split_part", def(varchar, lift3(splitPart), varchar, varchar, bigint))
	r.add("||", arity(2, asText(def(varchar, lift2(func(a, b string) (string, error) {
		return a + b, checkLength(int64(len(a)+len(b)), 1)
	}), varchar, varchar))))
	r.add("concat_ws", asText(joinTexts))
	r.add("concat", asText(func(_ string, args []plan.Expr) (plan.Expr, error) {
		return joinTexts("concat_ws", slices.Insert(args, 0, plan.Expr(&plan.Const{Value: types.TextValue("")})))
	}))
	r.add("printf", formatter(printf))
	r.add("format", formatter(braceFormat))
}

// checkLength refuses a text of count pieces of some size, if that is too long.
func checkLength(size, count int64) error {
	if size > 0 && count > limits.TextBytes/size {
		return fmt.Errorf("%w: the limit is %d bytes", errTooLong, limits.TextBytes)
	}
	return nil
}

// asText casts every argument to VARCHAR.
func asText(build builder) builder {
	return func(name string, args []plan.Expr) (_ plan.Expr, err error) {
		for i, arg := range args {
			if args[i], err = convert(arg, types.Of(varchar)); err != nil {
				return nil, err
			}
		}
		return build(name, args)
	}
}

// joinTexts joins the arguments that are not NULL, with the first between them.
func joinTexts(name string, args []plan.Expr) (plan.Expr, error) {
	if len(args) < 2 {
		return nil, errMismatch
	}
	return lenient(name, types.Of(varchar), func(out *vec.Vector, args []*vec.Vector) error {
		parts := make([]string, 0, len(args))
		return eachRow(out, args[:1], func(i int) error {
			separator, size := vec.Values[string](args[0])[i], 0
			parts = parts[:0]
			for _, arg := range args[1:] {
				if !arg.IsNull(i) {
					parts = append(parts, vec.Values[string](arg)[i])
					size += len(parts[len(parts)-1]) + len(separator)
				}
			}
			if err := checkLength(int64(size), 1); err != nil {
				return err
			}
			vec.Values[string](out)[i] = strings.Join(parts, separator)
			return nil
		})
	}, args...), nil
}

func length(text string) int64 { return int64(utf8.RuneCountInString(text)) }

// skip returns what follows the first n characters.
func skip(text string, n int64) string {
	for i := range text {
		if n <= 0 {
			return text[i:]
		}
		n--
	}
	return ""
}

func take(text string, n int64) string { return text[:len(text)-len(skip(text, n))] }

func left(text string, n int64) string {
	if n < 0 {
		n += length(text)
	}
	return take(text, n)
}

func right(text string, n int64) string {
	if n < 0 {
		return skip(text, -max(n, -farthest))
	}
	return skip(text, length(text)-n)
}

// farthest is a position beyond any text, and far from overflow.
const farthest = 1 << 40

// substring counts a negative start from the end, and a negative count backwards from the start.
func substring(text string, start, count int64) (string, error) {
	start, count = min(max(start, -farthest), farthest), min(max(count, -farthest), farthest)
	if start < 0 {
		start = max(start+length(text), 0)
	} else {
		start--
	}
	low, high := max(min(start, start+count), 0), max(start, start+count)
	return take(skip(text, low), high-low), nil
}

func position(text, part string) int64 {
	if before, _, found := strings.Cut(text, part); found {
		return length(before) + 1
	}
	return 0
}

func reverse(text string) string {
	characters := []rune(text)
	slices.Reverse(characters)
	return string(characters)
}

func firstCodePoint(text string) int64 {
	for _, c := range text {
		return int64(c)
	}
	return 0
}

var (
	errTooLong   = errors.New("the result is too long")
	errCodePoint = errors.New("no character has that code point")
	errNoPadding = errors.New("there is nothing to pad with")
)

func character(code int64) (string, error) {
	if code != int64(rune(code)) || !utf8.ValidRune(rune(code)) {
		return "", errCodePoint
	}
	return string(rune(code)), nil
}

func repeat(text string, count int64) (string, error) {
	if err := checkLength(int64(len(text)), count); err != nil || count <= 0 || text == "" {
		return "", err
	}
	return strings.Repeat(text, int(count)), nil
}

func pad(before bool) func(text string, width int64, fill string) (string, error) {
	return func(text string, width int64, fill string) (string, error) {
		if width <= length(text) {
			return take(text, width), nil
		}
		if fill == "" {
			return "", errNoPadding
		}
		missing := width - length(text)
		padding, err := repeat(fill, (missing-1)/length(fill)+1)
		if before {
			return take(padding, missing) + text, err
		}
		return text + take(padding, missing), err
	}
}

func replace(text, old, with string) (string, error) {
	if old == "" {
		return text, nil
	}
	if err := checkLength(int64(len(with)), int64(strings.Count(text, old))); err != nil {
		return "", err
	}
	return strings.ReplaceAll(text, old, with), nil
}

// translate swaps each character of from for the one at its place in to, or drops it if there is none.
func translate(text, from, to string) (string, error) {
	return strings.Map(func(c rune) rune {
		place := position(from, string(c))
		if place == 0 {
			return c
		}
		if rest := skip(to, place-1); rest != "" {
			return rune(firstCodePoint(rest))
		}
		return -1
	}, text), nil
}

func splitPart(text, separator string, n int64) (string, error) {
	parts := strings.Split(text, separator)
	if n < 0 {
		n += int64(len(parts)) + 1
	}
	if n < 1 || n > int64(len(parts)) {
		return "", nil
	}
	return parts[n-1], nil
}
