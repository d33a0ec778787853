package geometry

import (
	"encoding/hex"
	"strings"
	"testing"
)

func TestEncodingsAgree(t *testing.T) {
	for _, text := range []string{
		"POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 2 1, 1 2, 1 1))", "MULTIPOLYGON (((0 0, 1 0, 0 1, 0 0)), EMPTY)",
		"POINT (1.5 -2)", "POINT EMPTY", "LINESTRING EMPTY", "POLYGON EMPTY", "MULTIPOINT (1 2, 3 4)",
		"MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))", "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (0 0, 1 1))",
	} {
		g, err := ParseWKT(strings.ToLower(text))
		if err == nil {
			g, err = ParseWKB(g.WKB())
		}
		if err != nil || g.String() != text {
			t.Errorf("%s came back as %s, %v", text, &g, err)
		}
	}
	for _, encoded := range []string{ // big-endian; ISO with a height; PostGIS with a height and an SRID
		"00000000013ff00000000000004000000000000000",
		"01e9030000000000000000f03f00000000000000400000000000000840",
		"01010000a0e6100000000000000000f03f00000000000000400000000000000840",
	} {
		wkb, _ := hex.DecodeString(encoded)
		if g, err := ParseWKB(string(wkb)); err != nil || g.String() != "POINT (1 2)" {
			t.Errorf("%s is %s, %v", encoded, &g, err)
		}
	}
}

func TestBadText(t *testing.T) {
	for text, says := range map[string]string{
		"": "a kind of geometry", "CIRCLE (1 2)": "CIRCLE", "POINT (1)": "a number", "POINT (1 2) x": "the end", "POINT (nan 1)": "finite",
		"POLYGON ((0 0, 1 1, 0 0))": "three corners", "LINESTRING (0 0)": "two points", strings.Repeat("GEOMETRYCOLLECTION (", 99): "nested",
	} {
		if _, err := ParseWKT(text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
