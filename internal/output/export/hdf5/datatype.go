package hdf5

import (
	"unicode/utf8"
)

// Type is a datatype.
//
//	| version and class | the class's bits: 3 | size: 4 | the class's properties |
type Type struct {
	size    int
	encoded fields
}

// The classes.
const (
	integerClass   = 0
	floatClass     = 1
	stringClass    = 3
	compoundClass  = 6
	referenceClass = 7
	sequenceClass  = 9
)

// utf8Set is the character set of names and of texts of any length.
const utf8Set = 1

func newType(class byte, bits [3]byte, size int, properties fields) Type {
	const version = 1 << 4
	return Type{size, fields{version | class}.u8(bits[:]...).u32(size).u8(properties...)}
}

// Integer returns the type of integers of some bytes.
func Integer(size int, signed bool) Type {
	var bits [3]byte
	if signed {
		bits[0] = 1 << 3
	}
	return newType(integerClass, bits, size, fields{}.u16(0).u16(8*size))
}

// Float returns the IEEE type of 4 or 8 bytes.
func Float(size int) Type {
	exponent, mantissa := byte(8), byte(23)
	if size == 8 {
		exponent, mantissa = 11, 52
	}
	const impliedLeadingBit = 2 << 4
	// The offset and precision, the place and size of the exponent and of the mantissa, and the bias.
	properties := fields{}.u16(0).u16(8*size).u8(mantissa, exponent, 0, mantissa).u32(1<<(exponent-1) - 1)
	return newType(floatClass, [3]byte{impliedLeadingBit, exponent + mantissa}, size, properties)
}

// Text returns the type of UTF-8 texts of any length, whose cells File.WriteTexts makes.
func Text() Type {
	const ofCharacters = 1
	return newType(sequenceClass, [3]byte{ofCharacters, utf8Set}, heapIDBytes, Integer(1, false).encoded)
}

// characters marks a text as UTF-8 only if it must: netCDF-C writes ASCII, and h5py needs to be told of anything else.
func characters(text string) Type {
	var bits [3]byte
	if utf8.RuneCountInString(text) < len(text) {
		bits[0] = utf8Set << 4
	}
	return newType(stringClass, bits, len(text), nil)
}

func reference() Type           { return newType(referenceClass, [3]byte{}, 8, nil) }
func sequenceOf(item Type) Type { return newType(sequenceClass, [3]byte{}, heapIDBytes, item.encoded) }

// scaleUseType is the type of the items of a REFERENCE_LIST.
//
//	member: | name, padded | offset: 4 | 28 bytes that once made it an array | type |
func scaleUseType() Type {
	member := func(name string, offset int, t Type) fields {
		return fields{}.cString(name).padded().u32(offset).zeros(28).u8(t.encoded...)
	}
	return newType(compoundClass, [3]byte{2}, 16, append(member("dataset", 0, reference()), member("dimension", 8, Integer(4, true))...))
}
