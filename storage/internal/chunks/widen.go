package chunks

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Widen makes dst the values of src in a type that holds them all. Times keep their labels.
func Widen(dst, src *vec.Vector, kind types.Type) {
	dst.Reset(kind, src.Len())
	if src.Type.Layout() == kind.Layout() {
		copyValues(dst, 0, src, 0, src.Len())
		if from := src.Type.Calendar; from != kind.Calendar && !from.CountsAs(kind.Calendar) {
			instants := vec.Values[int64](dst)
			for i, instant := range instants {
				instants[i], _ = kind.Calendar.Instant(from.Fields(instant))
			}
		}
		return
	}
	out := vec.Values[float64](dst)
	switch src.Type.Kind {
	case types.Float32:
		widen(out, vec.Values[float32](src))
	case types.Uint64:
		widen(out, vec.Values[uint64](src))
	default:
		widen(out, vec.Values[int64](src))
	}
	for i, null := range src.Nulls {
		if null != 0 {
			out[i] = math.NaN()
		}
	}
}

func widen[S float32 | int64 | uint64](dst []float64, src []S) {
	for i, v := range src {
		dst[i] = float64(v)
	}
}
