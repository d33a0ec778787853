package cf

import (
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// unitFactor is a unit with its power, as in "/m^2", "s-1" and "kg".
var unitFactor = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[ .*]*(/|per )? *([\pL%°_]+|[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)(?:(?:\^|\*\*)?([-+]?[0-9]+))?`)
})

// UnitKey returns a text that is the same for all spellings of a unit: m/s, "m s-1" and "metres s**-1".
func UnitKey(units string) string {
	words := strings.Fields(units)
	rest := strings.Join(words, " ")
	if isDated(rest) {
		return datedKey(words)
	}
	rest = strings.NewReplacer("degrees ", "deg", "degree ", "deg", "Degrees ", "deg", "deg ", "deg", "²", "2", "³", "3", "⁻", "-", "¹", "1").Replace(rest)
	powers := map[string]int{}
	for rest != "" {
		match := unitFactor().FindStringSubmatch(rest)
		if match == nil {
			return strings.Join(words, " ")
		}
		power, err := strconv.Atoi(match[3])
		if err != nil {
			power = 1
		}
		if match[1] != "" {
			power = -power
		}
		powers[unitSymbol(match[2])] += power
		rest = rest[len(match[0]):]
	}
	maps.DeleteFunc(powers, func(symbol string, power int) bool { return symbol == "1" || power == 0 })
	return fmt.Sprint(powers)
}

func datedKey(words []string) string {
	origin := strings.Join(words[2:], " ")
	if instant, ok := parseOrigin(origin, 0); ok {
		origin = strconv.FormatInt(instant, 10)
	}
	return unitSymbol(words[0]) + " since " + origin
}

// unitSymbol returns one name for a unit. Letter case matters in symbols, as in mm and Mm, but not in words.
func unitSymbol(name string) string {
	if number, err := strconv.ParseFloat(name, 64); err == nil {
		return fmt.Sprint(number)
	}
	if name == "C" { // coulombs are rarer than this slip
		return "degC"
	}
	word := strings.ToLower(strings.NewReplacer("_", "", "°", "deg").Replace(name))
	word = strings.Replace(strings.Replace(word, "degrees", "deg", 1), "degree", "deg", 1)
	if len(word) <= 2 && word != "mb" && word != "hr" {
		return name
	}
	word = strings.Replace(strings.TrimSuffix(word, "s"), "metre", "meter", 1)
	for symbol, spellings := range map[string]string{
		"K": "kelvin degk degkelvin", "degC": "degc celsiu degcelsiu centigrade", "degF": "degf fahrenheit degfahrenheit",
		"deg": "degn degnorth dege degeast", "%": "percent", "1": "unitles dimensionles fraction none",
		"m": "meter", "km": "kilometer", "cm": "centimeter", "mm": "millimeter", "g": "gram", "kg": "kilogram",
		"s": "second sec", "h": "hour hr", "d": "day", "min": "minute", "W": "watt", "J": "joule", "N": "newton",
		"Pa": "pascal", "hPa": "hpa hectopascal mb mbar millibar",
	} {
		if strings.Contains(" "+spellings+" ", " "+word+" ") {
			return symbol
		}
	}
	if len(word) > 3 || word == "deg" {
		return word
	}
	return name
}
