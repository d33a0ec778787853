package suggest

import (
	"slices"
	"strings"
	"testing"
)

func TestNear(t *testing.T) {
	names := []string{"time", "lat", "lon", "air", "temperature", "2m_temperature", "x", "air"}
	for typed, want := range map[string][]string{
		"airr":                     {"air"},
		"temprature":               {"temperature"},
		"tmie":                     {"time"},
		"LOT":                      {"lat", "lon"},
		"latitude":                 {"lat"},
		"temper":                   {"2m_temperature", "temperature"},
		"y":                        nil,
		"pressure":                 nil,
		strings.Repeat("air", 100): nil,
	} {
		if got := Near(typed, names); !slices.Equal(got, want) {
			t.Errorf("Near(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestHintOrList(t *testing.T) {
	for typed, want := range map[string]string{
		"lot": `; did you mean "lat" or "lon"?`,
		"zzz": "; the columns are lat, lon",
	} {
		if got := HintOrList(typed, "columns", []string{"lat", "lon"}); got != want {
			t.Errorf("HintOrList(%q) = %q, want %q", typed, got, want)
		}
	}
}
