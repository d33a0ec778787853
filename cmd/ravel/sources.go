package main

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/suggest"
)

// source is a dataset or a table to register.
type source struct {
	name, location string
	options        []string // its own, as NAME=VALUE
}

// looksLikeSource tells a path, a glob or a URL from SQL.
func looksLikeSource(arg string) bool {
	if !strings.ContainsFunc(arg, unicode.IsSpace) && !strings.ContainsAny(arg, "'(;") && strings.ContainsAny(arg, `./\`) {
		return true
	}
	location, _, _ := strings.Cut(arg, "#")
	_, err := os.Stat(location)
	return err == nil
}

// stem names a source after its file, or after its folder if the file's name is all pattern.
// The name needs no quotes in SQL: data/air-2020.nc is air_2020.
func stem(location string) string {
	location, _, _ = strings.Cut(location, "#")
	if strings.Contains(location, "://") {
		location, _, _ = strings.Cut(location, "?")
	}
	for _, part := range slices.Backward(strings.Split(filepath.ToSlash(location), "/")) {
		part = strings.TrimSuffix(part, path.Ext(part))
		if pattern := strings.IndexAny(part, "*?[{"); pattern >= 0 {
			part = part[:pattern]
		}
		words := strings.FieldsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if name := strings.Join(words, "_"); name != "" {
			if unicode.IsDigit([]rune(name)[0]) {
				return "_" + name
			}
			return name
		}
	}
	return "data"
}

// addSources takes the values of --table, and the arguments that are not SQL.
func (c *config) addSources(tables, locations []string) error {
	for _, table := range tables {
		name, location, _ := strings.Cut(table, "=")
		if name == "" || location == "" || strings.Contains(name, "://") {
			return usagef("--table takes NAME=SOURCE, as in -t air=air.zarr")
		}
		c.sources = append(c.sources, source{name: name, location: location})
	}
	for _, location := range locations {
		if !looksLikeSource(location) {
			return usagef("%q is not a source; the SQL goes last, as one argument in quotes", location)
		}
		if strings.EqualFold(filepath.Ext(location), ".sql") {
			return usagef("%s is not a source; to run it, write ravel < %[1]s", location)
		}
		c.sources = append(c.sources, source{name: stem(location), location: location})
	}
	names := c.sourceNames()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return usagef("two sources are named %q; name each with -t NAME=SOURCE", name)
		}
	}
	return nil
}

func (c *config) sourceNames() []string {
	names := make([]string, len(c.sources))
	for i, source := range c.sources {
		names[i] = source.name
	}
	return names
}

// addOptions takes the values of --option.
func (c *config) addOptions(options []string) error {
	for _, option := range options {
		key, _, hasValue := strings.Cut(option, "=")
		dot := strings.LastIndexByte(key, '.')
		switch {
		case !hasValue || key == "":
			return usagef("--option takes NAME=VALUE, as in --option decode_times=false")
		case len(c.sources) == 0:
			return usagef("--option %s has no source to apply to; register one with -t NAME=SOURCE, or in SQL write read('…', %s = …)", key, key[dot+1:])
		case dot < 0:
			c.options = append(c.options, option)
			continue
		}
		i := slices.Index(c.sourceNames(), key[:dot])
		if i < 0 {
			return usagef("--option %s: no source is named %q%s", key, key[:dot], suggest.HintOrList(key[:dot], "sources", c.sourceNames()))
		}
		c.sources[i].options = append(c.sources[i].options, option[dot+1:])
	}
	return nil
}

// register opens a source. Its own options win over those for every source.
func (s *session) register(ctx context.Context, source source) error {
	defer func(began time.Time) { s.observer.registering += time.Since(began) }(time.Now())
	var settings []ravel.SourceOption
	for _, option := range slices.Concat(s.options, source.options) {
		name, value, _ := strings.Cut(option, "=")
		settings = append(settings, ravel.WithSetting(strings.ToLower(name), value))
	}
	return s.engine.Register(ctx, source.name, source.location, settings...)
}

func (s *session) registerAll(ctx context.Context) error {
	for _, source := range s.sources {
		if err := s.register(ctx, source); err != nil {
			return err
		}
	}
	return nil
}
