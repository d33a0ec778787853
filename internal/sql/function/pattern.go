package function

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

func (r registry) addPatterns() {
	none := types.TextValue("")
	r.add("like", optional(3, none, def(boolean, lift3(like), varchar, varchar, varchar)))
	r.add("ilike", optional(3, none, def(boolean, lift3(func(text, pattern, escape string) (uint8, error) {
		return like(strings.ToLower(text), strings.ToLower(pattern), strings.ToLower(escape))
	}), varchar, varchar, varchar)))
	matches := withRegexp(boolean, func(re *regexp.Regexp, text string, _ types.Value, _ bool) (uint8, error) {
		return simd.Flag(re.MatchString(text)), nil
	})
	r.add("regexp_matches", matches, "regexp_like")
	r.add("regexp_full_match", matches)
	r.add("regexp_extract", optional(3, types.IntValue(0), withRegexp(varchar, extractGroup, bigint)))
	r.add("regexp_replace", withRegexp(varchar, replaceMatches, varchar))
}

var (
	errLongEscape     = errors.New("the escape must be one character")
	errTrailingEscape = errors.New("the pattern ends with its escape character")
	errNoSuchGroup    = errors.New("the pattern has no such group")
)

// like matches without recursion: after a mismatch, only the last % need take one more character.
func like(text, pattern, escape string) (uint8, error) {
	if length(escape) > 1 {
		return 0, errLongEscape
	}
	var retryText, retryPattern string
	for text != "" || pattern != "" {
		symbol := take(pattern, 1)
		pattern = pattern[len(symbol):]
		escaped := symbol == escape && escape != ""
		if escaped {
			if symbol = take(pattern, 1); symbol == "" {
				return 0, errTrailingEscape
			}
			pattern = pattern[len(symbol):]
		}
		switch next := take(text, 1); {
		case symbol == "%" && !escaped:
			if pattern == "" {
				return 1, nil
			}
			retryText, retryPattern = text, pattern
		case next != "" && (symbol == next || symbol == "_" && !escaped):
			text = text[len(next):]
		case retryText != "":
			retryText = skip(retryText, 1)
			text, pattern = retryText, retryPattern
		default:
			return 0, nil
		}
	}
	return 1, nil
}

// matcher computes a row from its text, the argument after the pattern, and the option g.
type matcher[R vec.Element] func(re *regexp.Regexp, text string, extra types.Value, global bool) (R, error)

// withRegexp defines a function of a text, a pattern, perhaps an extra argument, and optional options.
func withRegexp[R vec.Element](result types.Kind, match matcher[R], extra ...types.Kind) builder {
	params := slices.Concat([]types.Kind{varchar, varchar}, extra, []types.Kind{varchar})
	return optional(len(params), types.TextValue(""), arity(len(params), func(name string, args []plan.Expr) (plan.Expr, error) {
		options, err := constantText(name, "options", args[len(args)-1])
		if err != nil {
			return nil, err
		}
		known := pattern{options: options.Text, whole: name == "regexp_full_match"}
		if literalOf(args[1]) == plan.TextLiteral {
			if err := known.compile(constValue(args[1]).Text); err != nil {
				return nil, fault.New(fault.ErrQuery, "%s cannot use the pattern %s: %w", name, quote(constValue(args[1])), err)
			}
		}
		global := strings.Contains(options.Text, "g")
		return def(result, func(out *vec.Vector, args []*vec.Vector) error {
			current := known
			return eachRow(out, args, func(i int) (err error) {
				if err = current.compile(vec.Values[string](args[1])[i]); err == nil {
					vec.Values[R](out)[i], err = match(current.re, vec.Values[string](args[0])[i], args[2].Value(i), global)
				}
				return err
			})
		}, params...)(name, args)
	}))
}

// pattern remembers the last regular expression that it compiled.
type pattern struct {
	options string
	whole   bool
	source  string
	re      *regexp.Regexp
}

var errRegexpOption = errors.New("the options are c, i, l, m, n, p, s and g")

func (p *pattern) compile(source string) (err error) {
	if p.re != nil && p.source == source {
		return nil
	}
	p.source = source
	var flags string
	for _, option := range p.options {
		switch option {
		case 'i', 's':
			flags += "(?" + string(option) + ")"
		case 'c':
			flags += "(?-i)"
		case 'm', 'n', 'p':
			flags += "(?-s)"
		case 'l':
			source = regexp.QuoteMeta(p.source)
		case 'g':
		default:
			return errRegexpOption
		}
	}
	if p.re, err = regexp.Compile(flags + source); err == nil && p.whole {
		p.re, err = regexp.Compile(flags + `\A(?:` + source + `)\z`)
	}
	return err
}

func extractGroup(re *regexp.Regexp, text string, group types.Value, _ bool) (string, error) {
	if group.Int < 0 {
		return "", errNoSuchGroup
	}
	if groups := re.FindStringSubmatch(text); group.Int < int64(len(groups)) {
		return groups[group.Int], nil
	}
	return "", nil
}

// replaceMatches replaces the first match, or all. In the replacement, \1 is the first group.
func replaceMatches(re *regexp.Regexp, text string, replacement types.Value, global bool) (string, error) {
	most := 1
	if global {
		most = -1
	}
	var result []byte
	end := 0
	for _, match := range re.FindAllStringSubmatchIndex(text, most) {
		result, end = append(result, text[end:match[0]]...), match[1]
		for rest := replacement.Text; rest != ""; rest = rest[1:] {
			if len(rest) > 1 && rest[0] == '\\' && rest[1]-'0' <= 9 {
				group := 2 * int(rest[1]-'0')
				if rest = rest[1:]; group >= len(match) {
					return "", errNoSuchGroup
				}
				result = append(result, text[max(match[group], 0):max(match[group+1], 0)]...)
			} else {
				if strings.HasPrefix(rest, `\\`) {
					rest = rest[1:]
				}
				result = append(result, rest[0])
			}
			if err := checkLength(int64(len(result)), 1); err != nil {
				return "", err
			}
		}
	}
	return string(result) + text[end:], nil
}
