package rowfile

import (
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
)

// A Cell appends one row of a column, which is not NULL, as text.
type Cell func(dst []byte, row int) []byte

// Text returns a column's cells as a cast to VARCHAR spells them.
func Text(column arrow.Array) Cell {
	switch a := column.(type) {
	case *array.String:
		return func(dst []byte, row int) []byte { return append(dst, a.Value(row)...) }
	case *array.Binary:
		return func(dst []byte, row int) []byte { return appendBlob(dst, a.Value(row)) }
	case *array.Boolean:
		return func(dst []byte, row int) []byte { return strconv.AppendBool(dst, a.Value(row)) }
	case *array.Int8:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Int16:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Int32:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Int64:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Uint8:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Uint16:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Uint32:
		return counts(a.Values(), types.Of(types.Int64), 1)
	case *array.Uint64:
		return counts(a.Values(), types.Of(types.Uint64), 1)
	case *array.Float32:
		return floats(a.Values(), types.Of(types.Float32))
	case *array.Float64:
		return floats(a.Values(), types.Of(types.Float64))
	case *array.Timestamp:
		return counts(a.Values(), types.Of(types.Timestamp), 1)
	case *array.Date32:
		return counts(a.Values(), types.Of(types.Date), calendar.Day)
	case *array.Duration:
		return counts(a.Values(), types.Of(types.Duration), 1)
	case *array.MonthDayNanoInterval:
		return func(dst []byte, row int) []byte {
			return types.Value{Type: types.Of(types.Months), Int: int64(a.Value(row).Months)}.Append(dst)
		}
	case *arrowconv.CalendarArray:
		t := types.Type{Kind: types.Timestamp, Calendar: a.ExtensionType().(*arrowconv.CalendarType).Calendar}
		return counts(arrow.GetValues[int64](a.Data(), 1), t, 1)
	default:
		return func(dst []byte, row int) []byte { return append(dst, a.ValueStr(row)...) }
	}
}

// IsNull reports whether a row is NULL. Arrow's own method says no for a column of the NULL type.
func IsNull(column arrow.Array, row int) bool {
	return column.NullN() == column.Len() || column.IsNull(row)
}

// IsNumber reports whether a type's cells are numbers.
func IsNumber(t arrow.DataType) bool { return arrow.IsInteger(t.ID()) || arrow.IsFloating(t.ID()) }

// lastText remembers the text of the latest value, since a grid's outer axes repeat in long runs.
type lastText struct {
	bits uint64
	text []byte
}

func counts[T arrow.IntType | arrow.UintType](values []T, t types.Type, unit int64) Cell {
	var last lastText
	return func(dst []byte, row int) []byte {
		if count := int64(values[row]); last.text == nil || last.bits != uint64(count) {
			last = lastText{uint64(count), types.Value{Type: t, Int: count * unit}.Append(last.text[:0])}
		}
		return append(dst, last.text...)
	}
}

func floats[T float32 | float64](values []T, t types.Type) Cell {
	var last lastText
	return func(dst []byte, row int) []byte {
		if value := float64(values[row]); last.text == nil || last.bits != math.Float64bits(value) {
			last = lastText{math.Float64bits(value), types.Value{Type: t, Float: value}.Append(last.text[:0])}
		}
		return append(dst, last.text...)
	}
}

func appendBlob(dst, blob []byte) []byte {
	const hex = "0123456789ABCDEF"
	for _, b := range blob {
		if b < ' ' || b > '~' || b == '\\' {
			dst = append(dst, '\\', 'x', hex[b>>4], hex[b&15])
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}

// AppendVisible appends text with Go's escapes for whatever could act on a
// terminal: control characters, overrides of direction and bytes that are not UTF-8.
func AppendVisible(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r >= ' ' && r <= '~':
			dst = append(dst, byte(r))
		case r == utf8.RuneError && size == 1:
			dst = fmt.Appendf(dst, `\x%02x`, text[0])
		case actsOnTerminal(r):
			quoted := strconv.AppendQuoteRuneToASCII(dst, r)
			dst = append(quoted[:len(dst)], quoted[len(dst)+1:len(quoted)-1]...)
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}

func actsOnTerminal(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}
