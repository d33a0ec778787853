package types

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

// Field is what a result says of one of its columns.
type Field struct {
	Name  string
	Type  Type
	Attrs Attrs
}
