package budget

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// ParseBytes reads a size of at least one byte, in which MB and M are powers of 1000 and MiB is a power of 1024.
func ParseBytes(text string) (int64, bool) {
	number := strings.TrimRightFunc(text, unicode.IsLetter)
	scale := map[string]float64{
		"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	}[strings.TrimSuffix(strings.ToLower(text[len(number):]), "b")]
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if size := count * scale; err == nil && size >= 1 && size < math.MaxInt64/2 {
		return int64(size), true
	}
	return 0, false
}
