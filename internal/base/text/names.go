package text

import (
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// Labelled returns the encoding that a person means by a name, or nil. As on
// the web, latin1 is Windows-1252, which is what such files really hold.
func Labelled(name string) Encoding {
	if e, err := htmlindex.Get(name); err == nil {
		return e
	}
	return Named(name)
}

// Named returns the encoding that a program wrote under a name, or nil. The name is IANA's or Python's.
func Named(name string) Encoding {
	dashed := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(name))
	bare := strings.ReplaceAll(dashed, "-", "")
	for _, spelling := range []string{unregistered[bare], name, dashed, bare} {
		if e, _ := ianaindex.IANA.Encoding(spelling); e != nil {
			return e
		}
		if e, err := htmlindex.Get(spelling); err == nil {
			return e
		}
	}
	return nil
}

// unregistered is Python's names that neither index has, or that the web takes for Windows-1252.
var unregistered = map[string]string{
	"ascii": "utf-8", "usascii": "utf-8", "latin": "latin1", "iso88591": "latin1", "iso88599": "latin5", "iso885916": "latin10",
	"koi8r": "koi8-r", "koi8u": "koi8-u", "cp858": "ibm00858", "cp874": "windows-874", "cp1047": "ibm1047", "cp1140": "ibm01140",
}
