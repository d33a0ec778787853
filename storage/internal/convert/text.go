package convert

import (
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Text makes UTF-8 strings. It is the Converter of every rule whose type is a string.
type Text struct{ rule *Rule }

// Convert implements Converter.
func (c *Text) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	size := c.rule.Element.Size
	all := string(cells) // one allocation, which the values share
	for i := range len(cells) / size {
		c.set(dst, at+i, c.decode(all[i*size:][:size]))
	}
	return 0
}

// ConvertStrings is Convert for cells of any length.
func (c *Text) ConvertStrings(dst *vec.Vector, at int, cells []string) {
	for i, cell := range cells {
		c.set(dst, at+i, c.decode(cell))
	}
}

func (c *Text) decode(stored string) string {
	if c.rule.Element.Class == format.UTF32 {
		return FromUTF32([]byte(stored))
	}
	return text.Value(stored, c.rule.Charset)
}

func (c *Text) set(dst *vec.Vector, at int, text string) {
	text = strings.TrimRight(text, c.rule.Padding)
	vec.Values[string](dst)[at] = text
	if slices.Contains(c.rule.MissingText, text) {
		dst.MakeNulls()[at] = 1
	}
}

// FromUTF32 decodes little-endian code points.
func FromUTF32(cell []byte) string { return string(view[rune](cell)) }
