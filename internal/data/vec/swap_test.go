package vec

import (
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
)

func TestSwapExchangesTheFirstTwoDimensions(t *testing.T) {
	for _, shape := range []Shape{{0, 3, 1}, {1, 1, 1}, {3, 5, 1}, {8, 2, 1}, {19, 7, 1}, {9, 4, 3}} {
		a, b, rest := shape[0], shape[1], shape[2]
		src, dst := New(types.Of(types.Int64), a*b*rest), new(Vector)
		for cell := range src.Len() {
			src.Set(cell, types.Value{Int: int64(cell), Null: cell%5 == 2})
		}
		dst.Swap(src, a, b)
		for cell := range src.Len() {
			i, j, k := cell/rest/b, cell/rest%b, cell%rest
			if got := dst.Value((j*a+i)*rest + k); got.Null != (cell%5 == 2) || !got.Null && got.Int != int64(cell) {
				t.Fatalf("of %v, cell %d became %v", shape, cell, got)
			}
		}
	}
}
