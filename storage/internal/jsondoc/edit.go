package jsondoc

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Edits holds new texts for values of one document, none of which lies within another.
type Edits map[Value]string

// Apply returns the text of the document that a value is in, with the edits made and all else as it was.
func (e Edits) Apply(in Value) string {
	var out strings.Builder
	done := uint32(0)
	for _, v := range slices.SortedFunc(maps.Keys(e), func(a, b Value) int { return cmp.Compare(a.index, b.index) }) {
		t := in.doc.tokens[v.index]
		out.WriteString(in.doc.text[done:t.start] + e[v])
		done = t.end
	}
	return out.String() + in.doc.text[done:]
}

// Remove takes members out of an object, if it has any of them.
func (e Edits) Remove(object Value, keys ...string) {
	var kept []string
	removed := false
	for key, value := range object.Members() {
		if slices.Contains(keys, key) {
			removed = true
		} else {
			kept = append(kept, Value{value.doc, value.index - 1}.Raw()+": "+value.Raw())
		}
	}
	if removed {
		e[object] = "{" + strings.Join(kept, ", ") + "}"
	}
}
