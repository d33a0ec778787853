package sortkey

import (
	"bytes"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Threshold finds the values that sort before a bound.
type Threshold struct {
	key   plan.SortKey
	bound vec.Vector
	ties  bool
	flags vec.Vector
}

// Set makes a value of col the bound. With ties, values equal to it are admitted too.
func (t *Threshold) Set(key plan.SortKey, col *vec.Vector, row int32, ties bool) {
	t.key, t.ties = key, ties
	t.bound.Gather(col, []int32{row})
}

// IsSet reports whether there is a bound.
func (t *Threshold) IsSet() bool { return t.bound.Len() > 0 }

// Admit returns a Bool vector over col's dimensions that is 1 at the admitted
// values, or nil if a quick look finds none. It is valid until the next call.
func (t *Threshold) Admit(col *vec.Vector) *vec.Vector {
	t.flags.Reset(types.Of(types.Bool), col.Len())
	t.flags.Dims = col.Dims
	if !kindOf(col.Type).admit(t.flags.Bytes(), t, col) {
		return nil
	}
	return &t.flags
}

func (kindFor[T]) admit(flags []uint8, t *Threshold, col *vec.Vector) bool {
	values, bound := vec.Values[T](col), vec.Values[T](&t.bound)[0]
	if boundNull := t.bound.IsNull(0); boundNull || t.key.NullsFirst {
		smaller, present := signs(t.key)
		for i, x := range values {
			c := order(x, bound, marked(col.Nulls, i), boundNull, smaller, present)
			flags[i] = flag(c < 0 || c == 0 && t.ties)
		}
		return true
	}
	// NULLs are out, and every comparison with a NaN is false.
	relation, lower, higher := simd.Less, values, vec.Values[T](&t.bound)
	if t.ties {
		relation = simd.LessOrEqual
	}
	if t.key.Desc {
		lower, higher = higher, lower
	}
	simd.CompareAny(relation, flags, lower, higher)
	if col.Nulls != nil {
		vec.AndNot(flags, flags, col.Nulls)
	}
	return bytes.IndexByte(flags, 1) >= 0
}

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}
