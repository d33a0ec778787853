package types

import (
	"bytes"
	"math"
	"strconv"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/geometry"
)

// String returns the text of CAST(v AS VARCHAR), and "NULL" for NULL.
func (v Value) String() string {
	if v.Type.Layout() == AsString && v.Type.Kind != Geometry && !v.Null {
		return v.Text
	}
	return string(v.Append(make([]byte, 0, 32)))
}

// Append appends the text of String.
func (v Value) Append(dst []byte) []byte {
	if v.Null {
		return append(dst, "NULL"...)
	}
	switch v.Type.Kind {
	case Bool:
		return strconv.AppendBool(dst, v.Int != 0)
	case Uint64:
		return strconv.AppendUint(dst, uint64(v.Int), 10)
	case Float32, Float64:
		return appendFloat(dst, v.Float, 8*v.Type.Layout().Width())
	case String, Blob:
		return append(dst, v.Text...)
	case Geometry:
		g, err := geometry.ParseWKB(v.Text)
		if err != nil {
			return append(dst, "a damaged shape"...)
		}
		return append(dst, g.String()...)
	case Timestamp:
		return v.Type.Calendar.Fields(v.Int).Append(dst)
	case Date:
		return v.Type.Calendar.Fields(v.Int).AppendDate(dst)
	case Duration:
		return appendInterval(dst, 0, v.Int)
	case Months:
		return appendInterval(dst, v.Int, 0)
	default:
		return strconv.AppendInt(dst, v.Int, 10)
	}
}

// appendFloat writes the shortest digits that read back exactly, laid out as Python and DuckDB do.
func appendFloat(dst []byte, f float64, bits int) []byte {
	smallest := 1e-4
	if bits == 32 {
		smallest = float64(float32(1e-4))
	}
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "inf"...)
	case math.IsInf(f, -1):
		return append(dst, "-inf"...)
	case size != 0 && (size < smallest || size >= 1e16):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	}
	start := len(dst)
	if dst = strconv.AppendFloat(dst, f, 'f', -1, bits); bytes.IndexByte(dst[start:], '.') < 0 {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendInterval writes, for example, "1 year 2 months" or "3 days 04:00:00".
func appendInterval(dst []byte, months, micros int64) []byte {
	start, clock := len(dst), micros%calendar.Day
	for _, part := range [...]struct {
		count int64
		unit  string
	}{{months / 12, " year"}, {months % 12, " month"}, {micros / calendar.Day, " day"}} {
		if part.count == 0 {
			continue
		}
		dst = append(strconv.AppendInt(dst, part.count, 10), part.unit...)
		if part.count != 1 && part.count != -1 {
			dst = append(dst, 's')
		}
		dst = append(dst, ' ')
	}
	if clock == 0 && len(dst) > start {
		return dst[:len(dst)-1]
	}
	if clock < 0 {
		dst = append(dst, '-')
	}
	return calendar.AppendClock(dst, uint64(max(clock, -clock)))
}
