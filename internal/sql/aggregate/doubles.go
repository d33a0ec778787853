package aggregate

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// doubles presents numbers as float64, with NaN for NULL.
type doubles struct{ buffer []float64 }

func (d *doubles) of(v *vec.Vector) []float64 {
	if v.Type.Layout() == types.AsFloat64 {
		return vec.Values[float64](v)
	}
	d.buffer = vec.Resize(d.buffer, v.Len())
	switch v.Type.Kind {
	case types.Float32:
		simd.Widen(d.buffer, vec.Values[float32](v))
	case types.Uint64:
		for i, value := range vec.Values[uint64](v) {
			d.buffer[i] = float64(value)
		}
	default:
		simd.ToDoubles(d.buffer, vec.Values[int64](v))
	}
	if v.Nulls != nil {
		simd.Choose(d.buffer, v.Nulls, []float64{math.NaN()}, d.buffer)
	}
	return d.buffer
}

// ofSmall returns integers for the kernels of floats, or nil unless those are worth calling and would be exact, in a sum too.
func (d *doubles) ofSmall(run []int64) []float64 {
	const mostTerms = 1 << (53 - 31)
	if len(run) < 2*shortRun || len(run) > mostTerms {
		return nil
	}
	if d.buffer = vec.Resize(d.buffer, len(run)); !simd.ToDoubles(d.buffer, run) {
		return nil
	}
	return d.buffer
}
