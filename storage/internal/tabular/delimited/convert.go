package delimited

import (
	"math"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// convert makes dst a column of a sheet. The survey saw the same text,
// so a value that does not parse is one that stands for NULL.
func (v *verdict) convert(dst *vec.Vector, s *sheet, column, width int, nulls []string) {
	dst.Reset(v.Type, s.rows)
	texts := func(row int) string {
		if text := unpadded(s.cells[row*width+column], s.text); !slices.Contains(nulls, text) {
			return text
		}
		return ""
	}
	var n number
	var d date
	mark := v.reading.mark()
	switch v.Type.Kind {
	case types.Float64:
		doubles := vec.Values[float64](dst)
		for row := range doubles {
			if text := texts(row); n.scan(text, mark) {
				doubles[row] = n.double(text)
			} else {
				doubles[row] = math.NaN()
			}
		}
	case types.Int64:
		parseAll(dst, func(row int) (int64, bool) {
			if !n.scan(texts(row), mark) {
				return 0, false
			}
			return n.bigint()
		})
	case types.Date, types.Timestamp:
		parseAll(dst, func(row int) (int64, bool) {
			if !d.scan(texts(row), true) {
				return 0, false
			}
			return d.instant(v.reading)
		})
	case types.Bool:
		parseAll(dst, func(row int) (uint8, bool) {
			value, ok := parseBool(texts(row), true)
			if value {
				return 1, ok
			}
			return 0, ok
		})
	default:
		v.convertText(dst, s, column, width, nulls)
	}
}

func parseAll[T vec.Element](dst *vec.Vector, parse func(row int) (T, bool)) {
	values := vec.Values[T](dst)
	for row := range values {
		var ok bool
		if values[row], ok = parse(row); !ok {
			dst.MakeNulls()[row] = 1
		}
	}
}

// convertText copies all the values into one allocation, since the sheet's memory is used again.
func (v *verdict) convertText(dst *vec.Vector, s *sheet, column, width int, nulls []string) {
	size := 0
	for row := range s.rows {
		size += len(s.cells[row*width+column].in(s.text))
	}
	var copied strings.Builder
	copied.Grow(size)
	parseAll(dst, func(row int) (string, bool) {
		value := s.cells[row*width+column].value(s.text)
		if value == "" || slices.Contains(nulls, value) || v.naIsNull && isNA(value) {
			return "", false
		}
		copied.WriteString(value)
		return copied.String()[copied.Len()-len(value):], true
	})
}
