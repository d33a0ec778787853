package fileset

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// unify returns a type that holds the values of two, or false if there is none.
func unify(a, b types.Type) (types.Type, bool) {
	signed := func(t types.Type) bool { return t.Kind <= types.Int64 }
	switch {
	case a == b:
		return a, true
	case a.Kind == types.Timestamp && b.Kind == types.Timestamp:
		return a, max(a.Calendar, b.Calendar) <= calendar.Standard // both count the same days
	case !a.IsNumeric() || !b.IsNumeric():
		return a, false
	case a.IsFloat() || b.IsFloat():
		return types.Of(types.Float64), true
	case signed(a) == signed(b):
		return types.Of(max(a.Kind, b.Kind)), true
	case max(a.Kind, b.Kind) == types.Uint64:
		return types.Of(types.Float64), true
	default:
		return types.Of(types.Int64), true
	}
}

// as returns a value in a type that unify gave for its own.
func as(v types.Value, t types.Type) types.Value {
	switch {
	case !t.IsFloat() || v.Type.IsFloat():
	case v.Type.Kind == types.Uint64:
		v.Float = float64(uint64(v.Int))
	default:
		v.Float = float64(v.Int)
	}
	v.Type = t
	return v
}

// compare orders values whose types unify. NULL comes last. A float32 is
// equal to the float64s that round to it, as one grid may be stored either way.
func compare(a, b types.Value) int {
	t, _ := unify(a.Type, b.Type)
	single := a.Type.Kind == types.Float32 || b.Type.Kind == types.Float32
	switch a, b = as(a, t), as(b, t); {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return 1
	case b.Null:
		return -1
	case single:
		return cmp.Compare(float32(a.Float), float32(b.Float))
	case t.Kind == types.Uint64:
		return cmp.Compare(uint64(a.Int), uint64(b.Int))
	case t.IsFloat():
		return cmp.Compare(a.Float, b.Float)
	default:
		return cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Text, b.Text))
	}
}

// equal reports whether two vectors, either of which may be nil, hold the same values.
func equal(a, b *vec.Vector) bool {
	if a == b || a == nil || b == nil || a.Len() != b.Len() {
		return a == b
	}
	if a.Type == b.Type && a.Bytes() != nil && bytes.Equal(a.Bytes(), b.Bytes()) && slices.Equal(a.Nulls, b.Nulls) {
		return true
	}
	if _, ok := unify(a.Type, b.Type); !ok {
		return false
	}
	for i := range a.Len() {
		if compare(a.Value(i), b.Value(i)) != 0 {
			return false
		}
	}
	return true
}
