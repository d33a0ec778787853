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
	case a.IsInstant() && b.IsInstant() && a.Calendar.CountsAs(b.Calendar):
		return types.Type{Kind: types.Timestamp, Calendar: a.Calendar}, true
	case a.IsInstant() && b.IsInstant():
		return types.Type{Kind: types.Timestamp, Calendar: calendar.Mixed}, true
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
	case !t.Calendar.CountsAs(v.Type.Calendar):
		v.Int, _ = t.Calendar.Instant(v.Type.Calendar.Fields(v.Int))
	case !t.IsFloat() || v.Type.IsFloat():
	case v.Type.Kind == types.Uint64:
		v.Int, v.Float = 0, float64(uint64(v.Int))
	default:
		v.Int, v.Float = 0, float64(v.Int)
	}
	v.Type = t
	return v
}

// rough returns what is the same for values that compare as equal.
func rough(v types.Value) types.Value {
	switch {
	case v.Type.IsNumeric():
		v = as(v, types.Of(types.Float64))
		v.Float = float64(float32(v.Float))
	case v.Type.IsInstant():
		v = as(v, types.Type{Kind: types.Timestamp, Calendar: calendar.Mixed})
	}
	if v.Null {
		return types.NullOf(v.Type)
	}
	return v
}

// compare orders values whose types unify, and times by their labels. NULL comes last.
// A float32 is equal to the float64s that round to it, as one grid may be stored either way.
func compare(a, b types.Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null:
		return 1
	case b.Null:
		return -1
	}
	t, _ := unify(a.Type, b.Type)
	single := a.Type.Kind == types.Float32 || b.Type.Kind == types.Float32
	switch a, b = as(a, t), as(b, t); {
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

// identical reports whether two vectors hold the same numbers in the same type.
func identical(a, b *vec.Vector) bool {
	return a.Type == b.Type && a.Bytes() != nil && bytes.Equal(a.Bytes(), b.Bytes()) && slices.Equal(a.Nulls, b.Nulls)
}

// equal reports whether two vectors of one line and length, which may be nil, hold the same values.
func equal(a, b *vec.Vector) bool {
	if a == b || identical(a, b) {
		return true
	}
	for i := range a.Len() {
		if compare(a.Value(i), b.Value(i)) != 0 {
			return false
		}
	}
	return true
}
