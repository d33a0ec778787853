package types

import "math"

// Value is one value. The field that holds it follows from its type's layout.
type Value struct {
	Type  Type
	Null  bool
	Int   int64   // AsInt64 and AsByte
	Float float64 // AsFloat32 and AsFloat64; never NaN
	Text  string  // AsString
}

// NullOf returns the NULL of a type.
func NullOf(t Type) Value { return Value{Type: t, Null: true} }

// IntValue returns a BIGINT.
func IntValue(i int64) Value { return Value{Type: Of(Int64), Int: i} }

// FloatValue returns a DOUBLE, which is NULL for NaN.
func FloatValue(f float64) Value {
	if math.IsNaN(f) {
		return NullOf(Of(Float64))
	}
	return Value{Type: Of(Float64), Float: f}
}

// TextValue returns a VARCHAR.
func TextValue(s string) Value { return Value{Type: Of(String), Text: s} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{Type: Of(Bool), Int: 1}
	}
	return Value{Type: Of(Bool)}
}
