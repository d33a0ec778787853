package plot

import (
	"strings"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
)

// typeface is the font at each size of text, in pixels.
type typeface struct{ faces map[float64]font.Face }

func newTypeface() (*typeface, error) {
	parsed, err := opentype.Parse(goregular.TTF)
	t := &typeface{faces: map[float64]font.Face{}}
	for _, size := range []float64{textSize, titleSize} {
		if err == nil {
			t.faces[size], err = opentype.NewFace(parsed, &opentype.FaceOptions{Size: size, DPI: 72 * pixelsPerPoint})
		}
	}
	return t, err
}

// width returns a text's width in points.
func (t *typeface) width(text string, size float64) float64 {
	return float64(font.MeasureString(t.faces[size], text).Ceil()) / pixelsPerPoint
}

// fit returns a text on one line, cut short if it is wider than there is room for.
func (t *typeface) fit(text string, size, room float64) string {
	const longest = 200
	text = strings.Join(strings.FieldsFunc(text, unicode.IsControl), " ")
	short := shorten(text, longest)
	for most := len([]rune(short)) - 1; most > 0 && t.width(short, size) > room; most-- {
		short = shorten(text, most)
	}
	return short
}
