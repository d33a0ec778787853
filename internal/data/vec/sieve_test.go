package vec

import (
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/data/types"
)

func TestAMaskHasNoNulls(t *testing.T) {
	cond := From[uint8](types.Of(types.Bool), 1, 0, 0)
	cond.Dims, cond.MakeNulls()[1] = Dim(1), 1
	mask := new(Sieve).Mask(&Batch{Shape: Shape{2, 3}}, cond).Mask
	if mask.Nulls != nil || mask.Dims != Dim(1) || !slices.Equal(mask.Bytes(), []uint8{1, 0, 0}) || !cond.IsNull(1) {
		t.Errorf("the mask is %v along %b with Nulls %v, of a condition with Nulls %v", mask.Bytes(), mask.Dims, mask.Nulls, cond.Nulls)
	}
}
