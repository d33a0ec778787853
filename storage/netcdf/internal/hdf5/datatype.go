package hdf5

import "fmt"

// Class is the family of a datatype.
type Class uint8

// The classes.
const (
	Other       Class = iota // cannot be read
	Signed                   // an integer or an enumeration, of 1, 2, 4 or 8 bytes
	Unsigned                 // likewise, or a bit field
	Float                    // IEEE 754, of 2, 4 or 8 bytes
	FixedString              // as many bytes as the type's size
	VarString                // read with Reader.Strings
	References               // a list of objects, read with Reader.References
)

// Datatype is the type of a cell.
type Datatype struct {
	Class     Class
	Size      int // of a cell as stored
	BigEndian bool
	// Terminated is set if a FixedString ends at its first NUL, whatever follows.
	Terminated bool
	// Blanks is set if a FixedString is padded with spaces, as in Fortran.
	Blanks bool
	// Name says what an Other or References is, such as "compound".
	Name string
}

// The classes as stored.
const (
	fixedPointClass = iota
	floatClass
	timeClass
	stringClass
	bitFieldClass
	opaqueClass
	compoundClass
	referenceClass
	enumClass
	varLengthClass
	arrayClass
	complexClass
)

// datatype reads section IV.A.2.d:
//
//	version and class 1 | class bits 3 | size 4 | properties
func datatype(s *fields) Datatype {
	class, bits, size := typeHeader(s)
	if class == enumClass { // its properties begin with the type of its values
		var baseSize int
		if class, bits, baseSize = typeHeader(s); baseSize != size {
			s.corrupt("an enumeration of %d bytes has values of %d", size, baseSize)
		}
	}
	t := Datatype{Size: size}
	switch class {
	case fixedPointClass, bitFieldClass:
		t.integer(s, bits)
	case floatClass:
		t.float(s, bits)
	case stringClass:
		t.Class, t.Terminated, t.Blanks = FixedString, bits&0xf == 0, bits&0xf == 2
	case varLengthClass:
		t.varLength(s, bits)
	default:
		t.Name = className(class)
	}
	return t
}

func typeHeader(s *fields) (class, bits, size int) {
	first := s.int(1)
	class, bits, size = first&0xf, s.int(3), s.int(4)
	if first>>4 == 0 || class > complexClass || size == 0 {
		s.corrupt("no type has version %d, class %d and size %d", first>>4, class, size)
	}
	return class, bits, size
}

func className(class int) string {
	switch class {
	case timeClass:
		return "time"
	case opaqueClass:
		return "opaque"
	case compoundClass:
		return "compound"
	case referenceClass:
		return "reference"
	case arrayClass:
		return "array"
	case complexClass:
		return "complex"
	}
	return "enumeration"
}

// integer reads
//
//	bit offset 2 | precision 2
func (t *Datatype) integer(s *fields, bits int) {
	const bigEndian, signed = 0x01, 0x08
	offset, precision := s.int(2), s.int(2)
	switch {
	case offset != 0 || precision != 8*t.Size || t.Size > 8 || !powerOfTwo(uint64(t.Size)):
		t.Name = fmt.Sprintf("%d-bit integer", precision)
	case bits&signed != 0:
		t.Class = Signed
	default:
		t.Class = Unsigned
	}
	t.BigEndian = bits&bigEndian != 0
}

// float reads
//
//	bit offset 2 | precision 2 | exponent's place 1 and size 1 | mantissa's place 1 and size 1 | bias 4
func (t *Datatype) float(s *fields, bits int) {
	const bigEndian, vaxOrder, normalisation, impliedBit = 0x01, 0x40, 0x30, 0x20
	found := [...]int{s.int(2), s.int(2), s.int(1), s.int(1), s.int(1), s.int(1), s.int(4), bits >> 8 & 0xff}
	var exponent int
	switch t.Size {
	case 2:
		exponent = 5
	case 4:
		exponent = 8
	case 8:
		exponent = 11
	}
	sign := 8*t.Size - 1
	ieee := [...]int{0, sign + 1, sign - exponent, exponent, 0, sign - exponent, 1<<exponent/2 - 1, sign}
	if found != ieee || bits&(vaxOrder|normalisation) != impliedBit {
		t.Name = fmt.Sprintf("non-standard %d-bit float", found[1])
		return
	}
	t.Class, t.BigEndian = Float, bits&bigEndian != 0
}

// varLength reads the type of a sequence's items. A cell points into a global heap.
func (t *Datatype) varLength(s *fields, bits int) {
	const text, objectReference = 1, 0
	if t.Size != heapPointerSize(s.file) {
		s.corrupt("a variable-length cell has %d bytes", t.Size)
	}
	if bits&0xf == text {
		t.Class = VarString
		return
	}
	t.Name = "variable-length sequence"
	if class, bits, _ := typeHeader(s); class == referenceClass && bits&0xf == objectReference {
		t.Class = References
	}
}
