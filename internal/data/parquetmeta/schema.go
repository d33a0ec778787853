package parquetmeta

import "fmt"

// Element is a node of the schema: a group if it has children, and otherwise a column.
type Element struct {
	Physical   *Physical   `thrift:"1"`
	Length     *int32      `thrift:"2"` // of a FixedLenByteArray
	Repetition *Repetition `thrift:"3"`
	Name       string      `thrift:"4"`
	Children   *int32      `thrift:"5"`
	Converted  *int32      `thrift:"6"` // the older form of Logical, with the next two
	Scale      *int32      `thrift:"7"`
	Precision  *int32      `thrift:"8"`
	Logical    *Logical    `thrift:"10"`
}

// Physical is how a value is stored.
type Physical int32

// The physical types.
const (
	Boolean Physical = iota
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

func (p Physical) String() string {
	names := [...]string{"boolean", "int32", "int64", "int96", "float", "double", "byte_array", "fixed_len_byte_array"}
	if p < 0 || int(p) >= len(names) {
		return fmt.Sprint("type ", int32(p))
	}
	return names[p]
}

// Repetition is how many values a field has in a row.
type Repetition int32

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

// Flag is a member of a union that says all by being there.
type Flag struct{}

// Logical is what a value means. One member is set, or none if it is not among these.
type Logical struct {
	String    *Flag    `thrift:"1"`
	Enum      *Flag    `thrift:"4"`
	Decimal   *Decimal `thrift:"5"`
	Date      *Flag    `thrift:"6"`
	Time      *Time    `thrift:"7"`
	Timestamp *Time    `thrift:"8"`
	Int       *Int     `thrift:"10"`
	Null      *Flag    `thrift:"11"`
	JSON      *Flag    `thrift:"12"`
	BSON      *Flag    `thrift:"13"`
	UUID      *Flag    `thrift:"14"`
	Float16   *Flag    `thrift:"15"`
	Geometry  *Flag    `thrift:"17"`
	Geography *Flag    `thrift:"18"`
	Interval  *Flag    `thrift:"9"` // a number that is only reserved: files have the older form
}

// Decimal is an integer of some digits, over ten to the power of its scale.
type Decimal struct {
	Scale     int32 `thrift:"1"`
	Precision int32 `thrift:"2"`
}

// Time is a count of some unit.
type Time struct {
	UTC  bool     `thrift:"1"`
	Unit TimeUnit `thrift:"2"`
}

// TimeUnit has one member set.
type TimeUnit struct {
	Millis *Flag `thrift:"1"`
	Micros *Flag `thrift:"2"`
	Nanos  *Flag `thrift:"3"`
}

// Int is an integer of some width.
type Int struct {
	Bits   int8 `thrift:"1"`
	Signed bool `thrift:"2"`
}

// Meaning returns an element's logical type, in whichever form the file has it, or nil.
func (e *Element) Meaning() *Logical {
	if e.Logical != nil && *e.Logical != (Logical{}) || e.Converted == nil {
		return e.Logical
	}
	flag := new(Flag)
	millis, micros := &Time{true, TimeUnit{Millis: flag}}, &Time{true, TimeUnit{Micros: flag}}
	switch converted := *e.Converted; {
	case converted == convertedDecimal:
		return &Logical{Decimal: &Decimal{Scale: Or(e.Scale, 0), Precision: Or(e.Precision, 0)}}
	case converted >= convertedUint8 && converted < convertedInt8+4:
		return &Logical{Int: &Int{Bits: 8 << ((converted - convertedUint8) % 4), Signed: converted >= convertedInt8}}
	default:
		return new(map[int32]Logical{
			convertedString: {String: flag}, 4: {Enum: flag}, convertedDate: {Date: flag},
			7: {Time: millis}, 8: {Time: micros}, 9: {Timestamp: millis}, 10: {Timestamp: micros},
			19: {JSON: flag}, 20: {BSON: flag}, 21: {Interval: flag},
		}[converted])
	}
}

// SetMeaning sets the logical type of an element, and the older form of those that Ravel writes.
func (e *Element) SetMeaning(logical *Logical) {
	e.Logical = logical
	switch {
	case logical == nil:
	case logical.String != nil:
		e.Converted = new(convertedString)
	case logical.Date != nil:
		e.Converted = new(convertedDate)
	case logical.Int != nil:
		converted := convertedUint8
		if logical.Int.Signed {
			converted = convertedInt8
		}
		for bits := logical.Int.Bits; bits > 8; bits /= 2 {
			converted++
		}
		e.Converted = &converted
	}
}

// Values of Element.Converted. The three wider integers follow each one of 8 bits.
const (
	convertedString  int32 = 0
	convertedDecimal int32 = 5
	convertedDate    int32 = 6
	convertedUint8   int32 = 11
	convertedInt8    int32 = 15
)

// Or returns an optional field's value, or another if it is absent.
func Or[T any](field *T, absent T) T {
	if field == nil {
		return absent
	}
	return *field
}
