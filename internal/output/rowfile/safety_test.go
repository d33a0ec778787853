package rowfile

import (
	"encoding/json"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
)

func textColumn(t *testing.T, text string) arrow.Array {
	list, _ := json.Marshal([]string{text})
	return parse(t, arrow.BinaryTypes.String, string(list))
}

func TestTextStaysTextInAnyLocale(t *testing.T) {
	for _, c := range []struct{ delimiter, text, want string }{
		{",", "a;=1+1", `"a;'=1+1"`}, {",", "a\t@x;-b", "\"a\t'@x;'-b\""}, {",", `a; "=1"`, `"a;' ""=1"""`},
		{",", "\nx", "\"'\nx\""}, {",", "a\r\n=1", "\"a\r\n'=1\""}, {",", "＝1", `"'＝1"`}, {";", "a,=1", `"a,'=1"`},
		{",", "a;-5;b=c", "a;-5;b=c"}, {",", "f(a,-b)", `"f(a,-b)"`}, {";", "a,b", "a,b"}, {";", "a;b", `"a;b"`},
	} {
		got := written(t, CSV, Options{Delimiter: c.delimiter, NoHeader: true}, recordOf("a", textColumn(t, c.text)), 1)
		if got != c.want+"\n" {
			t.Errorf("%q between %q: got %q, want %q", c.text, c.delimiter, got, c.want)
		}
	}
}

func TestDelimiterWithinNumbers(t *testing.T) {
	got := written(t, CSV, Options{Delimiter: "."}, recordOf("ab", floatColumn(-1.5), parse(t, arrow.PrimitiveTypes.Int8, "[-2]")), 1)
	if want := "a.b\n\"-1.5\".-2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJSONCannotActOnATerminal(t *testing.T) {
	got := written(t, JSONLines, Options{Terminal: true}, recordOf("\x7f", textColumn(t, "é\x1b\u009b\u202e")), 1)
	if want := `{"\u007f":"é\u001b\u009b\u202e"}` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
