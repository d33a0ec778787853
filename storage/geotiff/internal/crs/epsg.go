package crs

import (
	_ "embed" // for the table
	"math"
	"strconv"
	"strings"
)

// epsg is searched where it lies, so it costs nothing until a file names a code. generate.py describes its lines.
//
//go:embed epsg.txt
var epsg string

// The kinds of lines.
const (
	ofUnit       = "U"
	ofEllipsoid  = "E"
	ofMeridian   = "M"
	ofDatum      = "D"
	ofGeographic = "G"
	ofConversion = "C"
	ofProjected  = "P"
)

// record is the numbers of a line, with NaN for those that it lacks.
type record [8]float64

// lookUp returns a record of NaN for a code that is not known, or is itself NaN.
func lookUp(kind string, code float64) (r record) {
	var line string
	if isCode(code) {
		_, line, _ = strings.Cut(epsg, kind+strconv.Itoa(int(code))+" ") // only a line starts with a capital
		line, _, _ = strings.Cut(line, "\n")
	}
	for i := range r {
		var field string
		var err error
		field, line, _ = strings.Cut(line, " ")
		if r[i], err = strconv.ParseFloat(field, 64); err != nil {
			r[i] = math.NaN()
		}
	}
	return r
}

// userDefined is the code of what other keys spell out.
const userDefined = 32767

func isCode(code float64) bool { return code > 0 && code < 1<<20 && code != userDefined }

func known(n float64) bool { return !math.IsNaN(n) }

// first returns the first number that is known, or NaN.
func first(numbers ...float64) float64 {
	for _, n := range numbers {
		if known(n) {
			return n
		}
	}
	return math.NaN()
}
