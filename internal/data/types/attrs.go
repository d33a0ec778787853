package types

import (
	"reflect"
	"slices"
)

// Attr is an attribute of a variable or a dataset. Its Value is a string, a
// []string, a slice of a numeric Go type (a single number is a slice of one),
// a bool, or whatever else JSON decodes to.
type Attr struct {
	Name  string
	Value any
}

// Attrs are attributes in file order.
type Attrs []Attr

// Get returns the named attribute's value, or nil.
func (a Attrs) Get(name string) any {
	for _, attr := range a {
		if attr.Name == name {
			return attr.Value
		}
	}
	return nil
}

// Text returns the named attribute if it is a string, or "".
func (a Attrs) Text(name string) string {
	text, _ := a.Get(name).(string)
	return text
}

// Numbers returns the named attribute if it is a slice of numbers, or nil.
func (a Attrs) Numbers(name string) (numbers []float64) {
	list := reflect.ValueOf(a.Get(name))
	if list.Kind() != reflect.Slice || !list.Type().Elem().ConvertibleTo(reflect.TypeFor[float64]()) {
		return nil
	}
	for _, item := range list.Seq2() {
		numbers = append(numbers, item.Convert(reflect.TypeFor[float64]()).Float())
	}
	return numbers
}

// With returns a copy in which an attribute has a value, in its old place or else last.
func (a Attrs) With(name string, value any) Attrs {
	with := slices.Clone(a)
	if at := slices.IndexFunc(a, func(attr Attr) bool { return attr.Name == name }); at >= 0 {
		with[at].Value = value
		return with
	}
	return append(with, Attr{name, value})
}

// Without returns a copy that lacks some attributes.
func (a Attrs) Without(names ...string) Attrs {
	return slices.DeleteFunc(slices.Clone(a), func(attr Attr) bool { return slices.Contains(names, attr.Name) })
}

// Field is what a result says of one of its columns.
type Field struct {
	Name  string
	Type  Type
	Attrs Attrs
}
