package stats

import (
	"fmt"
	"strings"
	"time"
)

const (
	width    = 100
	maxLines = 3 // that one note wraps to
)

// page gathers lines of at most width characters.
type page struct{ lines []string }

func (g *page) addf(format string, args ...any) {
	g.lines = append(g.lines, strings.TrimRight(fmt.Sprintf(format, args...), " "))
}

// note adds text after a label, wrapped under itself, unless there is none.
func (g *page) note(label, text string) {
	indent, rest := len(label), printable(text)
	for n := 1; len(rest) > 0; n++ {
		var line string
		if n == maxLines {
			line, rest = shorten(string(rest), width-indent), nil
		} else {
			line, rest = cutLine(rest, width-indent)
		}
		g.addf("%-*s%s", indent, label, line)
		label = ""
	}
}

// cutLine takes what fits in a line, up to the end of a phrase or a word if one is near.
func cutLine(text []rune, room int) (line string, rest []rune) {
	if len(text) <= room {
		return string(text), nil
	}
	line = string(text[:room+1])
	for _, gap := range []string{"; ", ", ", " "} {
		if end := strings.LastIndex(line, gap) + len(gap); end > len(line)/2 {
			return line[:end-1], append([]rune(line[end:]), text[room+1:]...)
		}
	}
	return string(text[:room]), text[room:]
}

// figures gathers phrases, leaving out those whose figure is zero.
type figures []string

func (f *figures) time(label string, d time.Duration) {
	if d >= time.Microsecond {
		*f = append(*f, label+" "+duration(d))
	}
}

func (f *figures) count(n int64, format func(int64) string, label string) {
	if n > 0 {
		*f = append(*f, format(n)+" "+label)
	}
}

func (f *figures) String() string { return strings.Join(*f, ", ") }

func (f *figures) after(whole string) string { return strings.TrimSuffix(whole+": "+f.String(), ": ") }
