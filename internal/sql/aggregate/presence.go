package aggregate

import (
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// presence finds the rows that count: those that are not masked, and have no NULL argument.
type presence struct{ flags, one []uint8 }

// of returns a flag for each row, or nil if all count.
func (p *presence) of(rows *Rows) []uint8 {
	present := rows.Mask
	for _, arg := range rows.Args {
		if own := p.ofValues(arg); own != nil {
			if present == nil && len(rows.Args) == 1 {
				return own
			}
			p.flags = vec.Resize(p.flags, len(own))
			if present == nil {
				present = own
			}
			vec.And(p.flags, present, own)
			present = p.flags
		}
	}
	return present
}

func (p *presence) ofValues(v *vec.Vector) []uint8 {
	if !v.Type.IsFloat() && v.Nulls == nil {
		return nil
	}
	p.one = vec.Resize(p.one, v.Len())
	someNull := true
	switch v.Type.Layout() {
	case types.AsFloat32:
		someNull = simd.Compare(simd.Equal, p.one, vec.Values[float32](v), vec.Values[float32](v))
	case types.AsFloat64:
		someNull = simd.Compare(simd.Equal, p.one, vec.Values[float64](v), vec.Values[float64](v))
	default:
		simd.Combine(simd.Xor, p.one, v.Nulls, []uint8{1})
	}
	if !someNull {
		return nil
	}
	return p.one
}
