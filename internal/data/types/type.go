// Package types defines SQL types and single values.
package types

import "github.com/ravelsql/ravel/internal/data/calendar"

// Kind is a type without its calendar.
type Kind uint8

// The kinds.
const (
	Null Kind = iota // of a bare NULL, until its context gives it a type
	Bool
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	String
	Blob      // opaque bytes, such as the partial state of a median
	Timestamp // microseconds since 1970 in the type's calendar
	Date      // a Timestamp that is always at midnight
	Duration  // microseconds
	Months    // an interval of whole months
	Geometry  // a shape, as WKB
)

// Type is the type of a column or an expression. Types compare with ==.
type Type struct {
	Kind     Kind
	Calendar calendar.Calendar // of a Timestamp or a Date
}

// Of returns the type of a kind, in the SQL calendar.
func Of(kind Kind) Type { return Type{Kind: kind} }

// Layout is how values are held in memory. Narrow integers are widened when
// read and narrowed again for output, so kernels exist for these few only.
type Layout uint8

// The layouts.
const (
	AsInt64   Layout = iota // integers, times and Null; a Uint64 keeps its bits
	AsFloat32               // NaN is NULL
	AsFloat64               // NaN is NULL
	AsByte                  // Bool: 0 or 1
	AsString
)

// Layout returns how the type's values are held.
func (t Type) Layout() Layout {
	switch t.Kind {
	case Bool:
		return AsByte
	case Float32:
		return AsFloat32
	case Float64:
		return AsFloat64
	case String, Blob, Geometry:
		return AsString
	default:
		return AsInt64
	}
}

// Width returns the bytes that one value takes; for a string, those of its header.
func (l Layout) Width() int { return [...]int{8, 4, 8, 1, 16}[l] }

// IsInteger reports whether t is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t.Kind >= Int8 && t.Kind <= Uint64 }

// IsFloat reports whether t is a float.
func (t Type) IsFloat() bool { return t.Kind == Float32 || t.Kind == Float64 }

// IsNumeric reports whether t is an integer or a float.
func (t Type) IsNumeric() bool { return t.IsInteger() || t.IsFloat() }

// IsInstant reports whether t is a Timestamp or a Date.
func (t Type) IsInstant() bool { return t.Kind == Timestamp || t.Kind == Date }

var kindNames = [...]string{
	"NULL", "BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT",
	"FLOAT", "DOUBLE", "VARCHAR", "BLOB", "TIMESTAMP", "DATE", "INTERVAL", "INTERVAL MONTH", "GEOMETRY",
}

// String returns the type's name in SQL, with the calendar if it is not a Gregorian one.
func (t Type) String() string {
	if t.Calendar > calendar.Standard {
		return kindNames[t.Kind] + "(" + t.Calendar.String() + ")"
	}
	return kindNames[t.Kind]
}
