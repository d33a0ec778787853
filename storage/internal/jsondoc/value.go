package jsondoc

import (
	"encoding/json"
	"errors"
	"iter"
	"math"
	"strconv"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A missing value is Null.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// Value is a place in a document. Asking it for what it does not hold gives a zero result.
type Value struct {
	doc   *document
	index uint32
}

// Raw is the value as written.
func (v Value) Raw() string {
	if v.doc == nil {
		return "null"
	}
	t := v.doc.tokens[v.index]
	return v.doc.text[t.start:t.end]
}

// String is the value on one short line, for messages.
func (v Value) String() string {
	const longest = 80
	raw := v.Raw()
	text := strings.Join(strings.Fields(raw[:min(len(raw), 16*longest)]), " ")
	if len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	switch v.Raw()[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Text returns a string's content.
func (v Value) Text() string {
	raw := v.Raw()
	switch {
	case raw[0] != '"':
		return ""
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(raw), &text) // Parse has validated it
	return text
}

// numeral is the digits of a number, which some writers put in quotes.
func (v Value) numeral() string {
	switch v.Kind() {
	case Number:
		return v.Raw()
	case String:
		return v.Text()
	}
	return ""
}

// Float returns a number, or a string that spells one.
func (v Value) Float() (float64, bool) {
	value, err := strconv.ParseFloat(v.numeral(), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// Int is Float for a whole number, which it keeps exact.
func (v Value) Int() (int64, bool) {
	if value, err := strconv.ParseInt(v.numeral(), 10, 64); !errors.Is(err, strconv.ErrSyntax) {
		return value, err == nil
	}
	value, ok := v.Float()
	return int64(value), ok && value == math.Trunc(value) && value >= math.MinInt64 && value < math.MaxInt64
}

// Uint is Int for a number that is not negative.
func (v Value) Uint() (uint64, bool) {
	if value, err := strconv.ParseUint(v.numeral(), 10, 64); err == nil {
		return value, true
	}
	value, ok := v.Int()
	return uint64(value), ok && value >= 0
}

// Items yields the values of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.Kind() != Array {
			return
		}
		tokens := v.doc.tokens
		for i := v.index + 1; i < tokens[v.index].next && yield(Value{v.doc, i}); {
			i = tokens[i].next
		}
	}
}

// Len is the number of values in an array.
func (v Value) Len() int {
	n := 0
	for range v.Items() {
		n++
	}
	return n
}

// Members yields the keys and values of an object, in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Kind() != Object {
			return
		}
		tokens := v.doc.tokens
		for i := v.index + 1; i < tokens[v.index].next && yield(Value{v.doc, i}.Text(), Value{v.doc, i + 1}); {
			i = tokens[i+1].next
		}
	}
}

// Get returns the value of an object's key; the last, as in Python, if it is repeated.
func (v Value) Get(key string) Value {
	var found Value
	for name, value := range v.Members() {
		if name == key {
			found = value
		}
	}
	return found
}

// Any converts the value as encoding/json does, except that an integer is an int64 or a uint64 if it fits.
func (v Value) Any() any {
	switch v.Kind() {
	case Bool:
		return v.Raw() == "true"
	case String:
		return v.Text()
	case Number:
		if value, err := strconv.ParseInt(v.Raw(), 10, 64); err == nil {
			return value
		}
		if value, err := strconv.ParseUint(v.Raw(), 10, 64); err == nil {
			return value
		}
		value, _ := v.Float()
		return value
	case Array:
		items := make([]any, 0, v.Len())
		for item := range v.Items() {
			items = append(items, item.Any())
		}
		return items
	case Object:
		members := map[string]any{}
		for key, value := range v.Members() {
			members[key] = value.Any()
		}
		return members
	}
	return nil
}
