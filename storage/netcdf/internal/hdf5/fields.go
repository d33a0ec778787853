package hdf5

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/lookup3"
)

const checksumSize = 4

// fields reads the fields of one structure in turn. After the first error every
// read gives zeros, so that a decoder reads like its diagram and checks err once.
type fields struct {
	file  *File
	what  string
	start Address
	data  []byte
	at    int
	err   error
}

func (s *fields) fail(kind error, problem string, args ...any) {
	if s.err == nil {
		s.err = s.file.errorAt(kind, s.what, s.start, problem, args...)
	}
}

func (s *fields) corrupt(problem string, args ...any) { s.fail(fault.ErrCorrupt, problem, args...) }

// unsupported refuses a feature, named in the plural.
func (s *fields) unsupported(features string, args ...any) {
	s.fail(fault.ErrUnsupported, features+" are not supported", args...)
}

// adopt takes over the error of a structure that this one led to, and reports whether all is well.
func (s *fields) adopt(err error) bool {
	if s.err == nil {
		s.err = err
	}
	return s.err == nil
}

func (s *fields) remaining() int { return len(s.data) - s.at }

func (s *fields) bytes(n int) []byte {
	if n < 0 || n > s.remaining() {
		s.corrupt("a field of %d bytes passes its end", n)
	}
	if s.err != nil {
		return nil
	}
	s.at += n
	return s.data[s.at-n : s.at : s.at]
}

func (s *fields) skip(n int) { s.bytes(n) }

// seek moves to an offset from the start.
func (s *fields) seek(offset int) {
	s.at = 0
	s.skip(offset)
}

// part takes the next n bytes as a structure of their own.
func (s *fields) part(what string, n int) fields {
	start := s.start + Address(s.at)
	data := s.bytes(n)
	return fields{file: s.file, what: what, start: start, data: data, err: s.err}
}

func (s *fields) uint(size int) (value uint64) {
	data := s.bytes(size)
	switch len(data) {
	case 1:
		return uint64(data[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 8:
		return binary.LittleEndian.Uint64(data)
	}
	for i, b := range data {
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (s *fields) int(size int) int {
	value := s.uint(size)
	if value > math.MaxInt {
		s.corrupt("the number %d is too large", value)
		return 0
	}
	return int(value)
}

// unlimited is a length with every bit set.
const unlimited = math.MaxUint64

// extended reads a number in which every bit set has a special meaning, whatever its size.
func (s *fields) extended(size int) uint64 {
	if value := s.uint(size); bits.OnesCount64(value) < 8*size {
		return value
	}
	return unlimited
}

func (s *fields) address() Address { return Address(s.extended(s.file.addressSize)) }
func (s *fields) length() uint64   { return s.uint(s.file.lengthSize) }

func (s *fields) signature(want string) {
	if found := s.bytes(len(want)); string(found) != want {
		s.corrupt("its signature is %q instead of %q", string(found), want)
	}
}

// version reads a version number, and returns one in the range even on failure.
func (s *fields) version(oldest, newest int) int {
	version := s.int(1)
	if version < oldest || version > newest {
		s.corrupt("its version is %d, and only %d to %d are known", version, oldest, newest)
		return oldest
	}
	return version
}

// preamble reads the signature and the version, 0, with which most newer structures begin.
func (s *fields) preamble(signature string) {
	s.signature(signature)
	s.version(0, 0)
}

// checksum verifies everything so far against the next field.
func (s *fields) checksum() {
	covered := s.data[:s.at]
	s.verify(covered, s.uint(checksumSize))
}

// trimChecksum verifies the checksum at the end, and drops it.
func (s *fields) trimChecksum() {
	at := s.at
	s.seek(len(s.data) - checksumSize)
	if s.checksum(); s.err == nil {
		s.data = s.data[:len(s.data)-checksumSize]
	}
	s.at = min(at, len(s.data))
}

func (s *fields) verify(data []byte, stored uint64) {
	if s.err == nil && !s.file.options.IgnoreChecksums && uint64(lookup3.Sum(data)) != stored {
		s.corrupt("its checksum does not match")
	}
}

// log2 rounds down. Its argument must not be 0.
func log2(n uint64) int { return bits.Len64(n) - 1 }

func powerOfTwo(n uint64) bool { return bits.OnesCount64(n) == 1 }

// bytesFor returns the size of a field that holds numbers up to n.
func bytesFor(n uint64) int { return max(1, (bits.Len64(n)+7)/8) }

func roundUp8(n int) int { return (n + 7) &^ 7 }
