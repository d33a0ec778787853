package crs

import (
	"math"
	"strings"
)

// The keys of the GeoTIFF standard that are read.
const (
	keyModel             = 1024
	keyRaster            = 1025
	keyCitation          = 1026
	keyGeographic        = 2048
	keyGeographicName    = 2049
	keyDatum             = 2050
	keyMeridian          = 2051
	keyEllipsoidUnit     = 2052
	keyAngleUnit         = 2054
	keyEllipsoid         = 2056
	keyMajorAxis         = 2057
	keyMinorAxis         = 2058
	keyInverseFlattening = 2059
	keyMeridianLongitude = 2061
	keyProjected         = 3072
	keyProjectedName     = 3073
	keyConversion        = 3074
	keyMethod            = 3075
	keyUnit              = 3076
	keyUnitSize          = 3077
	keyFirstParallel     = 3078
	keySecondParallel    = 3079
	keyOriginLongitude   = 3080
	keyOriginLatitude    = 3081
	keyFalseEasting      = 3082
	keyFalseNorthing     = 3083
	keyFalseLongitude    = 3084
	keyFalseLatitude     = 3085
	keyOriginEasting     = 3086
	keyOriginNorthing    = 3087
	keyCentreLongitude   = 3088
	keyCentreLatitude    = 3089
	keyCentreEasting     = 3090
	keyCentreNorthing    = 3091
	keyOriginScale       = 3092
	keyCentreScale       = 3093
	keyPoleLongitude     = 3095
	keyVertical          = 4096
)

// The tags that hold the keys, and those of their values that are not codes.
const (
	TagKeys    = 34735
	TagNumbers = 34736
	TagTexts   = 34737
)

// Keys are a file's GeoKeys.
type Keys struct {
	numbers map[int]float64
	texts   map[int]string
}

// ParseKeys reads the three tags. The first is a header and then the keys, each of four numbers:
//
//	| key | the tag that has its value, or 0 | count | the place in that tag, or the value |
//
// It reports false if a value is missing. A text that is cut short is only a name, and does not count.
func ParseKeys(directory, numbers []float64, texts string) (_ Keys, whole bool) {
	k := Keys{map[int]float64{}, map[int]string{}}
	if len(directory) < 4 {
		return k, len(directory) == 0
	}
	rest, whole := directory[4:], true
	for n := directory[3]; n > 0 && len(rest) >= 4; n, rest = n-1, rest[4:] {
		key, count, at := int(uint16(rest[0])), int(uint16(rest[2])), int(uint16(rest[3]))
		switch tag := rest[1]; {
		case tag == 0:
			k.numbers[key] = rest[3]
		case tag == TagTexts:
			k.texts[key] = strings.TrimRight(texts[min(at, len(texts)):min(at+count, len(texts))], "|\x00")
		case tag == TagNumbers && at < len(numbers):
			k.numbers[key] = numbers[at]
		case tag == TagKeys && at < len(directory):
			k.numbers[key] = directory[at]
		default:
			whole = false
		}
	}
	return k, whole
}

// number returns the first of some keys that is there, or NaN.
func (k Keys) number(keys ...int) float64 {
	for _, key := range keys {
		if n, found := k.numbers[key]; found {
			return n
		}
	}
	return math.NaN()
}

// code is number for a key that names something in the EPSG dataset, or may say that it does not.
func (k Keys) code(key int) float64 {
	if n := k.number(key); isCode(n) {
		return n
	}
	return math.NaN()
}

// AtPoints reports whether the file's positions are those of the centres of pixels, not of their corners.
func (k Keys) AtPoints() bool { return k.number(keyRaster) == 2 }

// HasHeights reports whether the system has a vertical part.
func (k Keys) HasHeights() bool { return k.number(keyVertical) > 0 }

// Name returns what the writer calls the system, or "".
func (k Keys) Name() string {
	for _, key := range []int{keyProjectedName, keyCitation, keyGeographicName} {
		if name, _, _ := strings.Cut(k.texts[key], "|"); name != "" && !strings.HasPrefix(name, wktPrefix) {
			return strings.TrimPrefix(strings.TrimPrefix(name, "GCS Name = "), "PCS Name = ")
		}
	}
	return ""
}

// wktPrefix starts the text in which GDAL and ArcGIS write a system that the keys cannot express.
const wktPrefix = "ESRI PE String = "

func (k Keys) wkt() string {
	for _, key := range []int{keyProjectedName, keyCitation, keyGeographicName} {
		if _, text, found := strings.Cut(k.texts[key], wktPrefix); found {
			return text
		}
	}
	return ""
}
