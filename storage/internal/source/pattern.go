package source

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// Field is the part of a path that a {name} in a pattern stood for.
type Field struct{ Name, Text string }

// resolvePattern is resolve for a location that may have alternatives, as in {tas,pr}.nc, and fields, as in {model}.nc.
func (r *Resolver) resolvePattern(ctx context.Context, location string, options Options) ([]Location, error) {
	patterns, err := alternatives(location)
	if err != nil {
		return nil, err
	}
	if len(patterns) == 1 && withoutFields(location) == location {
		return r.resolve(ctx, location, options)
	}
	if scheme, _ := splitScheme(location); scheme == "" {
		literal, err := r.resolve(ctx, location, options)
		if err == nil { // the braces are in the files' names
			return literal, nil
		}
	}
	var all []Location
	for _, pattern := range patterns {
		glob := withoutFields(pattern)
		found, err := r.resolve(ctx, glob, options)
		if err != nil && (!errors.Is(err, fault.ErrNotFound) || !strings.ContainsAny(glob, wildcards)) {
			return nil, err
		}
		if glob != pattern {
			if found, err = capture(pattern, found); err != nil {
				return nil, err
			}
		}
		all = append(all, found...)
	}
	if all == nil {
		return nil, fault.New(fault.ErrNotFound, "nothing matches %s", Redact(location))
	}
	return distinct(all), nil
}

// distinct leaves out the locations that have come before.
func distinct(locations []Location) []Location {
	seen := make(map[string]bool, len(locations))
	return slices.DeleteFunc(locations, func(l Location) (repeat bool) {
		repeat, seen[l.Name] = seen[l.Name], true
		return repeat
	})
}

// alternatives writes out each {a,b} in a pattern, as a shell does.
func alternatives(pattern string) ([]string, error) {
	patterns := []string{pattern}
	for i := 0; i < len(patterns); {
		before, choices, after := cutAlternatives(patterns[i])
		if choices == nil {
			i++
			continue
		}
		if len(patterns)+len(choices) > limits.Alternatives {
			return nil, fault.New(fault.ErrLimit, "the pattern has more than %d alternatives", limits.Alternatives)
		}
		for c, choice := range choices {
			choices[c] = before + choice + after
		}
		patterns = slices.Replace(patterns, i, i+1, choices...)
	}
	return patterns, nil
}

// cutAlternatives finds the first braces to close that have commas of their own.
func cutAlternatives(pattern string) (before string, choices []string, after string) {
	var open [][]int // for each brace, its place and those of its commas
	for i := range len(pattern) {
		switch last := len(open) - 1; {
		case pattern[i] == '{':
			open = append(open, []int{i})
		case last < 0:
		case pattern[i] == ',':
			open[last] = append(open[last], i)
		case pattern[i] == '}' && len(open[last]) == 1:
			open = open[:last]
		case pattern[i] == '}':
			cuts := append(open[last], i)
			for c := range cuts[1:] {
				choices = append(choices, pattern[cuts[c]+1:cuts[c+1]])
			}
			return pattern[:cuts[0]], choices, pattern[i+1:]
		}
	}
	return pattern, nil, ""
}

// cutField returns the name in a {name} at the start of a pattern, or "".
func cutField(pattern string) (name, rest string) {
	if !strings.HasPrefix(pattern, "{") {
		return "", pattern
	}
	end := 1 + strings.IndexFunc(pattern[1:], func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if end < 2 || pattern[end] != '}' || unicode.IsDigit(rune(pattern[1])) {
		return "", pattern
	}
	return pattern[1:end], pattern[end+1:]
}

// withoutFields returns a glob that matches at least what a pattern does.
func withoutFields(pattern string) string {
	var glob strings.Builder
	for pattern != "" {
		if name, rest := cutField(pattern); name != "" {
			glob.WriteString("?*")
			pattern = rest
		} else {
			glob.WriteByte(pattern[0])
			pattern = pattern[1:]
		}
	}
	return glob.String()
}

// capture gives the matches of a pattern's glob their fields. A name that comes twice must stand for one text.
func capture(pattern string, matches []Location) (kept []Location, err error) {
	if slices.ContainsFunc(matches, func(l Location) bool { return l.key == "" }) {
		return nil, fault.New(fault.ErrUnsupported, "%s has a {name}, but a web server cannot list its files; write them as {a,b}", Redact(pattern))
	}
	folder, _ := splitGlob(withoutFields(pattern))
	pattern = pattern[len(folder):]
	loose, names, err := fieldMatcher(pattern, nil)
	for i := 0; i < len(matches) && err == nil; i++ {
		match := matches[i]
		texts := loose.FindStringSubmatch(match.key)
		known := map[string]string{}
		for n := 0; n < len(names) && texts != nil; n++ {
			if _, repeat := known[names[n]]; !repeat {
				known[names[n]], match.Fields = texts[n+1], append(match.Fields, Field{names[n], texts[n+1]})
			}
		}
		exact := loose
		if texts != nil && len(known) < len(names) {
			exact, _, err = fieldMatcher(pattern, known)
		}
		if err == nil && texts != nil && (exact == loose || exact.MatchString(match.key)) {
			kept = append(kept, match)
		}
	}
	return kept, err
}

// fieldMatcher translates a pattern. A field that is not known takes as little as it can.
func fieldMatcher(pattern string, known map[string]string) (_ *regexp.Regexp, names []string, err error) {
	expression := "(?s)^"
	elements := slices.DeleteFunc(strings.Split(pattern, "/"), func(element string) bool { return element == "" || element == "." })
	for rest := strings.Join(elements, "/"); rest != ""; {
		name, after := cutField(rest)
		part, length := regexp.QuoteMeta(rest[:1]), 1
		switch class := strings.IndexByte(rest, ']'); {
		case name != "":
			part, length, names = "([^/]+?)", len(rest)-len(after), append(names, name)
			if text, ok := known[name]; ok {
				part = regexp.QuoteMeta(text)
			}
		case strings.HasPrefix(rest, "**/"):
			part, length = "(?:.*/)?", 3
		case rest == "**":
			part, length = ".*", 2
		case rest[0] == '*':
			part = "[^/]*"
		case rest[0] == '?':
			part = "[^/]"
		case rest[0] == '[' && class > 1:
			part, length = strings.Replace(rest[:class+1], "[!", "[^", 1), class+1
		}
		expression, rest = expression+part, rest[length:]
	}
	matcher, err := regexp.Compile(expression + "$")
	if err != nil {
		return nil, nil, fault.New(fault.ErrQuery, "the pattern %s is malformed", pattern)
	}
	return matcher, names, nil
}

// InPartition reports whether a glob has found the location below one of Hive's folders, such as year=2020.
func (l Location) InPartition() bool {
	return l.key != "" && strings.Contains(l.Name[:strings.LastIndexByte(l.Name, '/')+1], "=")
}
