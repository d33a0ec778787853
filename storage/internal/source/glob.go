package source

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"golang.org/x/sync/errgroup"
)

const (
	wildcards     = "*?["
	parallelLists = 16
)

// splitGlob cuts a pattern before its first element with a wildcard.
// The folder keeps its final slash, and rest is empty if there is no wildcard.
func splitGlob(pattern string) (folder, rest string) {
	wildcard := strings.IndexAny(pattern, wildcards)
	if wildcard < 0 {
		return pattern, ""
	}
	cut := strings.LastIndexByte(pattern[:wildcard], '/') + 1
	return pattern[:cut], pattern[cut:]
}

// glob returns the keys that match a pattern, sorted. As in a shell, wildcards
// skip names that begin with a dot, and a final slash asks for folders.
func glob(ctx context.Context, store Store, pattern string) ([]Entry, error) {
	elements := strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
	elements = slices.DeleteFunc(elements, func(element string) bool { return element == "." })
	matches := []Entry{{Folder: true}}
	for i := 0; i < len(elements); i++ {
		var err error
		switch {
		case elements[i] != "**":
			matches, err = children(ctx, store, matches, elements[i])
		case i+1 == len(elements):
			matches, err = descendants(ctx, store, matches, "*")
		case elements[i+1] != "**":
			i++
			matches, err = descendants(ctx, store, matches, elements[i])
		}
		if err != nil {
			return nil, err
		}
		matches = sortEntries(matches)
	}
	if strings.HasSuffix(pattern, "/") {
		matches = slices.DeleteFunc(matches, func(e Entry) bool { return !e.Folder })
	}
	return matches, nil
}

// descendants returns what matches an element at any depth below the parents.
func descendants(ctx context.Context, store Store, parents []Entry, element string) ([]Entry, error) {
	var matches []Entry
	for depth := 0; len(parents) > 0; depth++ {
		if depth > limits.GroupDepth {
			return nil, fault.New(fault.ErrLimit, "the folders of %s nest more than %d deep", store.Name(), limits.GroupDepth)
		}
		level, err := listEach(ctx, store, parents, "")
		if err != nil {
			return nil, err
		}
		parents = nil
		for _, entry := range level {
			if matchElement(element, entry.Name) {
				matches = append(matches, entry)
			}
			if entry.Folder && !entry.link && matchElement("*", entry.Name) {
				parents = append(parents, entry)
			}
		}
	}
	return matches, nil
}

// children returns what matches an element directly in the parents.
func children(ctx context.Context, store Store, parents []Entry, element string) ([]Entry, error) {
	prefix := element
	if wildcard := strings.IndexAny(element, wildcards); wildcard >= 0 {
		prefix = element[:wildcard]
	}
	level, err := listEach(ctx, store, parents, prefix)
	return slices.DeleteFunc(level, func(e Entry) bool { return !matchElement(element, e.Name) }), err
}

// prefixLister is a Store that can leave out of a listing the names that lack a prefix.
type prefixLister interface {
	listPrefix(ctx context.Context, folder, prefix string) ([]Entry, error)
}

// listEach lists the folders among parents side by side, and returns whole keys.
// Names without the prefix may be left out.
func listEach(ctx context.Context, store Store, parents []Entry, prefix string) ([]Entry, error) {
	listings := make([][]Entry, len(parents))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLists)
	for i, parent := range parents {
		if !parent.Folder {
			continue
		}
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			if err := ctx.Err(); err != nil {
				return err
			}
			if lister, ok := store.(prefixLister); ok {
				listings[i], err = lister.listPrefix(ctx, parent.Name, prefix)
			} else {
				listings[i], err = store.List(ctx, parent.Name)
			}
			for j := range listings[i] {
				listings[i][j].Name = joinKey(parent.Name, listings[i][j].Name)
			}
			if errors.Is(err, fault.ErrNotFound) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(listings...), err
}

// matchElement matches the last element of a key. A malformed pattern matches only itself.
func matchElement(element, key string) bool {
	name := path.Base(key)
	if (name[0] == '.' || name == "_SUCCESS") && element[0] != name[0] { // the mark that Spark leaves among its files
		return false
	}
	matched, err := path.Match(strings.ReplaceAll(element, "[!", "[^"), name)
	return name == element || matched && err == nil
}
