package stats

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// scaled writes a value to three digits, in the first of some units, 1000 apart, that it fits.
func scaled(value float64, units ...string) string {
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	decimals := 0
	if value < 9.995 {
		decimals = 2
	} else if value < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + units[0]
}

func duration(d time.Duration) string {
	if micros := d.Round(time.Microsecond).Microseconds(); micros < 1000 {
		return fmt.Sprint(micros, " µs")
	}
	return scaled(d.Seconds()*1000, " ms", " s")
}

func size(bytes int64) string {
	if bytes < 1000 {
		return counted(bytes, "byte", "bytes")
	}
	return scaled(float64(bytes)/1000, " kB", " MB", " GB", " TB", " PB")
}

// brief writes a count in at most seven characters.
func brief(n int64) string {
	if n < 1e6 {
		return exact(n)
	}
	return scaled(float64(n)/1e6, "M", "G", "T", "P", "E")
}

func exact(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", exact(n/1000), n%1000)
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return exact(n) + " " + many
}

func fraction(part, whole time.Duration) float64 {
	return max(0, min(1, float64(part)/float64(max(1, whole))))
}

func percent(part, whole time.Duration) string {
	return fmt.Sprintf("%.0f%%", 100*fraction(part, whole))
}

// printable makes one line of text that may come from a file, so that it cannot steer a terminal.
func printable(text string) []rune {
	return []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " "))
}

func shorten(text string, width int) string {
	runes := printable(text)
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}

// listed joins words as in "a, b and c".
func listed(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
