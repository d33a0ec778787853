package budget

import "testing"

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]int64{
		"1": 1, "10B": 10, "256MB": 256e6, "256m": 256e6, "1GiB": 1 << 30, "1.5 kib": 1536, "2TB": 2e12,
		"": 0, "MB": 0, "0": 0, "-1GB": 0, "5 parsecs": 0, "inf": 0, "1e30GB": 0,
	} {
		if got, ok := ParseBytes(text); got != want || ok != (want > 0) {
			t.Errorf("ParseBytes(%q) = %d, %v; want %d", text, got, ok, want)
		}
	}
}

func FuzzParseBytes(f *testing.F) {
	f.Add("1.5GiB")
	f.Fuzz(func(t *testing.T, text string) {
		if size, ok := ParseBytes(text); ok != (size > 0) {
			t.Errorf("ParseBytes(%q) = %d, %v", text, size, ok)
		}
	})
}
