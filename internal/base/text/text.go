// Package text is where bytes become text. The work is golang.org/x/text's.
package text

import (
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is a way to store text.
type Encoding = encoding.Encoding

// The encodings that are assumed where a file names none.
var (
	UTF8        Encoding = unicode.UTF8
	Windows1252 Encoding = charmap.Windows1252
)

// Reader decodes a file as its byte-order mark says, which it drops, and otherwise from an encoding.
func Reader(file io.Reader, e Encoding) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(e.NewDecoder()))
}

// Document is Reader for a file in memory. Without a mark, it is left as it is.
func Document(file string) string {
	decoded, _, _ := transform.String(unicode.BOMOverride(transform.Nop), file) // every byte decodes to something
	return decoded
}

// Value decodes a cell, a name or an attribute. Unless it has another encoding,
// it is UTF-8 if it can be, and otherwise Latin-1, as older NetCDF files are.
func Value(stored string, e Encoding) string {
	if e == nil || e == UTF8 {
		if utf8.ValidString(stored) {
			return stored
		}
		e = charmap.ISO8859_1
	}
	decoded, _ := e.NewDecoder().String(stored)
	return decoded
}

// ValidPrefix returns as much of the start of some bytes as is UTF-8.
func ValidPrefix(stored string) string {
	if utf8.ValidString(stored) {
		return stored // without the copy below
	}
	_, n, _ := transform.String(encoding.UTF8Validator, stored)
	return stored[:n]
}
