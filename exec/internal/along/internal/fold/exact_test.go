//go:build linux || darwin

package fold

import (
	"math"
	"testing"

	"github.com/ravelsql/ravel/internal/testing/fence"
)

func TestSpecialValuesKeepTheirBitsAndKernelsTheirBounds(t *testing.T) {
	signalling := math.Float64frombits(0x7FF0000000000001)
	special := []float64{0, math.Copysign(0, -1), 5e-324, -1, math.Inf(1), math.Inf(-1), math.NaN(), signalling}
	var as, bs []float64
	for _, a := range special {
		for _, b := range special {
			as, bs = append(as, a), append(bs, b)
		}
	}
	moves := []Move{{Out(0), In(0), Carried(0)}}
	for op := Add; op <= Later; op++ {
		for lanes := 1; lanes <= len(as); lanes++ {
			want := Layers{as[:lanes], make([]float64, lanes), bs[:lanes]}
			got := Layers{fence.Copy(t, want[0]), fence.Copy(t, want[1]), fence.Copy(t, want[2])}
			Run(op, got, moves, lanes)
			runPortable(op, &want, moves, lanes, 0, lanes)
			for i, y := range want[1] {
				if x := got[1][i]; math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
					t.Fatalf("operation %d of %v and %v in %d lanes gave %v, want %v", op, as[i], bs[i], lanes, x, y)
				}
			}
		}
	}
}
