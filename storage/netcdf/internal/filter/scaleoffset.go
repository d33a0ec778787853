package filter

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/bitstream"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

// scaleOffset stores each cell as its distance from the chunk's minimum, in as few bits
// as that needs. Floats are first multiplied by a power of ten and rounded.
type scaleOffset struct {
	cellType hdf5.Datatype
	cells    int
	scale    float64
	hasFill  bool // then a code with every bit set is the fill
	fill     uint64
}

// scaleOffsetStage reads the parameters: method, factor, cells, class, size, sign, order, has a fill, the fill.
func scaleOffsetStage(p parameters, t hdf5.Datatype) (codec.Stage, error) {
	const decimalScaling, integerOffset = 0, 2
	method, factor := p.at(0), int(int32(p.at(1)))
	integers := method == integerOffset && (t.Class == hdf5.Signed || t.Class == hdf5.Unsigned)
	floats := method == decimalScaling && t.Class == hdf5.Float && t.Size >= 4
	if !integers && !floats || p.at(4) != t.Size {
		return nil, fault.New(fault.ErrUnsupported, "method %d of the scale-offset filter is not supported for this type", method)
	}
	if integers && factor == 8*t.Size {
		return nil, nil
	}
	s := &scaleOffset{t, p.at(2), math.Pow10(factor), p.at(7) != 0, uint64(p.at(8)) | uint64(p.at(9))<<32}
	return codec.Compressor("scale-offset", s.decode), nil
}

// decode reads, in little-endian numbers,
//
//	bits in a code 4 | size of the minimum 1 | the minimum 16 | codes, from the top bit of each byte
func (s *scaleOffset) decode(dst, src []byte) (int, error) {
	const headerSize = 21
	size := s.cellType.Size
	switch {
	case len(src) < headerSize:
		return 0, io.ErrUnexpectedEOF
	case s.cells > len(dst)/size:
		return 0, io.ErrShortBuffer
	}
	bits, minimum := uint(binary.LittleEndian.Uint32(src)), binary.LittleEndian.Uint64(src[5:])
	dst, src = dst[:s.cells*size], src[headerSize:]
	if bits > uint(8*size) || uint64(s.cells)*uint64(bits) > 8*uint64(len(src)) {
		return 0, errors.New("the codes do not fit the chunk")
	}
	if bits == uint(8*size) { // nothing could be saved
		copy(dst, src)
	} else {
		codes := bitstream.New(src)
		var cell [8]byte
		for at := 0; at < len(dst); at += size {
			code := uint64(codes.Bits(bits/2))<<(bits-bits/2) | uint64(codes.Bits(bits-bits/2))
			value := s.fill
			if !s.hasFill || code != 1<<bits-1 {
				value = s.restore(code, minimum)
			}
			binary.LittleEndian.PutUint64(cell[:], value)
			copy(dst[at:], cell[:size])
		}
	}
	if s.cellType.BigEndian {
		for cell := range slices.Chunk(dst, size) {
			slices.Reverse(cell)
		}
	}
	return len(dst), nil
}

// restore returns the bits of a cell.
func (s *scaleOffset) restore(code, minimum uint64) uint64 {
	switch {
	case s.cellType.Class != hdf5.Float:
		return minimum + code
	case s.cellType.Size == 4:
		return uint64(math.Float32bits(float32(code)/float32(s.scale) + math.Float32frombits(uint32(minimum))))
	default:
		return math.Float64bits(float64(code)/s.scale + math.Float64frombits(minimum))
	}
}
