// Package suggest finds the names that a user may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxSuggestions = 3
	maxListed      = 12
	// longestName bounds the quadratic cost of comparing two names.
	longestName = 128
)

// Near returns the few candidates that are most like name, best first.
func Near(name string, candidates []string) []string {
	typed := []rune(strings.ToLower(name))
	if len(typed) > longestName {
		return nil
	}
	tolerance := (len(typed) + 2) / 3
	scores := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		if _, seen := scores[candidate]; seen {
			continue
		}
		if score, ok := similarity(typed, strings.ToLower(candidate), tolerance); ok {
			scores[candidate] = score
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int { return cmp.Or(scores[a]-scores[b], cmp.Compare(a, b)) })
	near = slices.DeleteFunc(slices.Clone(near), func(s string) bool { return scores[s] > scores[near[0]] })
	return near[:min(len(near), maxSuggestions)]
}

// Hint returns `; did you mean "x"?` to end a message with, or "" if nothing is near.
func Hint(name string, candidates []string) string {
	near := Near(name, candidates)
	if len(near) == 0 {
		return ""
	}
	return `; did you mean "` + strings.Join(near, `" or "`) + `"?`
}

// HintOrList is Hint, but if nothing is near it lists the candidates, under a plural noun.
func HintOrList(name, noun string, candidates []string) string {
	if hint := Hint(name, candidates); hint != "" || len(candidates) == 0 {
		return hint
	}
	return "; the " + noun + " are " + List(candidates)
}

// List joins names with commas, and cuts a long list short.
func List(names []string) string {
	if len(names) > maxListed {
		return strings.Join(names[:maxListed], ", ") + ", …"
	}
	return strings.Join(names, ", ")
}

// similarity scores a candidate, lower for better. One name inside the other, as
// "temp" is in "temperature", ranks after the misspellings.
func similarity(typed []rune, candidate string, tolerance int) (score int, ok bool) {
	letters := []rune(candidate)
	if gap := len(letters) - len(typed); max(gap, -gap) <= tolerance {
		if edits := distance(typed, letters); edits <= tolerance && edits < len(typed) {
			return edits, true
		}
	}
	related := strings.Contains(candidate, string(typed)) || strings.HasPrefix(string(typed), candidate)
	return tolerance + 1, related && min(len(typed), len(letters)) >= 3
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, last, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			change := last[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}
