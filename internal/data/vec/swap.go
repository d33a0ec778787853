package vec

import "github.com/ravelsql/ravel/internal/data/types"

// Swap makes v the values of src, which has the shape (a, b, rest), in the shape (b, a, rest).
func (v *Vector) Swap(src *Vector, a, b int) {
	v.Reset(src.Type, src.Len())
	switch v.Type.Layout() {
	case types.AsInt64, types.AsFloat64:
		swap(Values[int64](v), Values[int64](src), a, b)
	case types.AsFloat32:
		swap(Values[float32](v), Values[float32](src), a, b)
	case types.AsByte:
		swap(v.data, src.data, a, b)
	case types.AsString:
		swap(v.strings, src.strings, a, b)
	}
	if src.Nulls != nil {
		swap(v.MakeNulls(), src.Nulls, a, b)
	}
}

func swap[T any](dst, src []T, a, b int) {
	if rest := len(src) / max(a*b, 1); rest > 1 {
		for i := range a {
			for j := range b {
				copy(dst[(j*a+i)*rest:][:rest], src[(i*b+j)*rest:])
			}
		}
		return
	}
	// Eight rows at once fill most of each cache line that they write to.
	i := 0
	for ; i+8 <= a; i += 8 {
		rows := src[i*b:]
		r0, r1, r2, r3 := rows[:b], rows[b:][:b], rows[2*b:][:b], rows[3*b:][:b]
		r4, r5, r6, r7 := rows[4*b:][:b], rows[5*b:][:b], rows[6*b:][:b], rows[7*b:][:b]
		for j := range r0 {
			to := (*[8]T)(dst[j*a+i:])
			to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = r0[j], r1[j], r2[j], r3[j], r4[j], r5[j], r6[j], r7[j]
		}
	}
	for ; i < a; i++ {
		for j, value := range src[i*b:][:b] {
			dst[j*a+i] = value
		}
	}
}
