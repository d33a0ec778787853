package function

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// SortKey returns a BLOB, never NULL, whose bytes sort as some keys do.
func SortKey(keys []plan.SortKey) plan.Expr {
	var args []plan.Expr
	var directions []string // an argument, since those are a call's identity
	for _, key := range keys {
		args = append(args, key.Expr)
		directions = append(directions, [...]string{"ASC", "DESC"}[simd.Flag(key.Desc)]+[...]string{"", " NULLS FIRST"}[simd.Flag(key.NullsFirst)])
	}
	call := lenient("sort_key", types.Of(types.Blob), func(out *vec.Vector, args []*vec.Vector) error {
		var bytes []byte
		for row := range out.Len() {
			bytes = bytes[:0]
			for k, key := range keys {
				bytes = appendSortable(bytes, args[k].Value(row), key)
			}
			vec.Values[string](out)[row] = string(bytes)
		}
		return nil
	}, append(args, &plan.Const{Value: types.TextValue(strings.Join(directions, ", "))})...)
	call.Inputs, call.Total = len(keys), true
	return call
}

func appendSortable(dst []byte, v types.Value, key plan.SortKey) []byte {
	const sign = 1 << 63
	if dst = append(dst, simd.Flag(v.Null != key.NullsFirst)); v.Null {
		return dst
	}
	start := len(dst)
	switch {
	case v.Type.Layout() == types.AsString: // ended by what sorts before any character, a zero too
		dst = append(append(dst, strings.ReplaceAll(v.Text, "\x00", "\x00\x01")...), 0, 0)
	case v.Type.IsFloat() && v.Float < 0:
		dst = binary.BigEndian.AppendUint64(dst, ^math.Float64bits(v.Float))
	case v.Type.IsFloat():
		dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(v.Float)|sign) // which makes -0 and 0 alike
	case v.Type.Kind == ubigint:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Int))
	default:
		dst = binary.BigEndian.AppendUint64(dst, uint64(v.Int)^sign)
	}
	for i := start; key.Desc && i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	return dst
}
