package cf

import (
	"strings"
	"testing"
)

func TestSpellingsOfUnits(t *testing.T) {
	seen := map[string]string{}
	for _, spellings := range []string{
		"K|kelvin|Kelvin|degK|degrees_K", "degC|Celsius|degrees_C|degree_Celsius|°C|deg C", "degF|fahrenheit", "m|meters|metre", "mm", "Mm", "km",
		"m/s|m s-1|m s**-1|m.s^-1|meters per second|m s⁻¹", "m s", "ms", "kg m-2 s-1|kg/m2/s|kg/m^2/s", "kg m-2", "mm/day|mm d-1",
		"Pa", "hPa|mb|millibars", "%|percent", "1|kg/kg|dimensionless", "1e-3|0.001", "g/kg", "degrees_north|degree_N|degrees",
		"months since 2000-01-01|months since 2000-1-1 00:00:00", "months since 2001-01-01", "years since 2000-01-01",
	} {
		first, _, _ := strings.Cut(spellings, "|")
		for spelling := range strings.SplitSeq(spellings, "|") {
			if UnitKey(spelling) != UnitKey(first) {
				t.Errorf("%s is %s, but %s is %s", first, UnitKey(first), spelling, UnitKey(spelling))
			}
		}
		if other, taken := seen[UnitKey(first)]; taken {
			t.Errorf("%s is taken for %s", first, other)
		}
		seen[UnitKey(first)] = first
	}
}

func FuzzUnitKey(f *testing.F) {
	f.Add("kg m-2 s**-1 / 1e3")
	f.Add("days since 2000-01-01")
	f.Fuzz(func(t *testing.T, units string) {
		if UnitKey(units) != UnitKey(" "+units+" ") {
			t.Errorf("spaces round %q change it", units)
		}
	})
}
