package text

import (
	"io"
	"strings"
	"testing"
)

// The expected values are those of Python's bytes.decode.
func TestValue(t *testing.T) {
	for _, c := range [][3]string{
		{"utf-8", "Zür", "Zür"}, {"UTF8", "Z\xfcr\x80", "Zür\u0080"}, {"ascii", "Zür", "Zür"},
		{"latin-1", "\xc3\xbc\x80", "Ã¼\u0080"}, {"iso8859_1", "\x80", "\u0080"}, {"ISO-8859-1", "\xff\xfe", "ÿþ"},
		{"cp1252", "\x80", "€"}, {"windows_1250", "\xf8", "ř"}, {"Windows 1251", "\xe6", "ж"}, {"iso8859_2", "\xf8", "ř"},
		{"iso8859_15", "\xa4", "€"}, {"iso8859_16", "\xaa", "Ș"}, {"koi8_r", "\xd6", "ж"}, {"macintosh", "\x9f", "ü"},
		{"cp437", "\x81", "ü"}, {"cp850", "\x9b", "ø"}, {"cp858", "\xd5", "€"}, {"cp866", "\xa6", "ж"}, {"cp874", "\xa1", "ก"},
		{"cp037", "\xc1", "A"}, {"cp1140", "\x9f", "€"}, {"shift_jis", "\x93\x8c", "東"},
	} {
		if e := Named(c[0]); e == nil || Value(c[1], e) != c[2] {
			t.Errorf("%q in %s (%v) is %q, not %q", c[1], c[0], e, Value(c[1], e), c[2])
		}
	}
	if Named("klingon") != nil || Labelled("") != nil {
		t.Error("an unknown name has an encoding")
	}
}

func TestAMarkWins(t *testing.T) {
	for _, file := range []string{"\xef\xbb\xbfa€", "\xff\xfea\x00\xac\x20", "\xfe\xff\x00a\x20\xac"} {
		if got := Document(file); got != "a€" {
			t.Errorf("%q is %q", file, got)
		}
	}
	for _, file := range []string{"\xef\xbb\xbfa€", "\xff\xfea\x00\xac\x20", "a\x80"} {
		if got, err := io.ReadAll(Reader(strings.NewReader(file), Labelled("latin1"))); string(got) != "a€" {
			t.Errorf("%q is %q, %v", file, got, err)
		}
	}
}

func TestValidPrefix(t *testing.T) {
	long := strings.Repeat("é", 5000)
	for stored, want := range map[string]string{"": "", "é\xffa": "é", "a\xc3": "a", "a" + long + "\xe9 ": "a" + long} {
		if got := ValidPrefix(stored); got != want {
			t.Errorf("got %d bytes, want %d", len(got), len(want))
		}
	}
}
