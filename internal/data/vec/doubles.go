package vec

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Doubles returns a vector of numbers as float64, with NaN for NULL: its own values if
// they are that already, and otherwise a copy, in buffer if it fits.
func Doubles(v *Vector, buffer []float64) []float64 {
	if v.Type.Layout() == types.AsFloat64 {
		return Values[float64](v)
	}
	buffer = Resize(buffer, v.Len())
	switch v.Type.Kind {
	case types.Float32:
		widen(buffer, Values[float32](v))
	case types.Uint64:
		widen(buffer, Values[uint64](v))
	case types.Bool:
		widen(buffer, v.Bytes())
	default:
		widen(buffer, Values[int64](v))
	}
	for i, null := range v.Nulls {
		if null != 0 {
			buffer[i] = math.NaN()
		}
	}
	return buffer
}

func widen[T float32 | int64 | uint64 | uint8](dst []float64, src []T) {
	for i, value := range src {
		dst[i] = float64(value)
	}
}
