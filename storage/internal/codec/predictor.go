package codec

import (
	"io"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/run/pool"
	"github.com/ravelsql/ravel/storage/internal/codec/shuffle"
)

// wordsOf sees little-endian bytes, of which there is at least one word, as words.
func wordsOf[W simd.Word](data []byte) []W {
	return unsafe.Slice((*W)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(W(0))))
}

// predictor may decode in place.
type predictor struct {
	Row
	floats bool
}

// Predictor is TIFF's predictor 2: each sample of a row less that of the pixel before it.
func Predictor(row Row) Stage { return predictor{Row: row} }

// FloatPredictor is TIFF's predictor 3: a row's bytes in planes, the most significant
// first whatever the file's order, and then each byte less that of the pixel before it.
func FloatPredictor(row Row) Stage { return predictor{row, true} }

func (p predictor) Name() string {
	if p.floats {
		return "floating-point predictor"
	}
	return "predictor"
}

func (predictor) EncodedSize(n int) int { return n }

func (p predictor) Decode(dst, src []byte) (int, error) {
	length := p.Bytes()
	if len(src) > len(dst) {
		return 0, io.ErrShortBuffer
	}
	if len(src)%length != 0 {
		return 0, io.ErrUnexpectedEOF
	}
	if p.floats {
		p.decodeFloats(dst, src)
		return len(src), nil
	}
	for at := 0; at < len(src); at += length {
		switch out, in := dst[at:][:length], src[at:][:length]; p.Size {
		case 1:
			accumulate(out, in, p.Samples)
		case 2:
			accumulate(wordsOf[uint16](out), wordsOf[uint16](in), p.Samples)
		case 4:
			accumulate(wordsOf[uint32](out), wordsOf[uint32](in), p.Samples)
		default:
			accumulate(wordsOf[uint64](out), wordsOf[uint64](in), p.Samples)
		}
	}
	return len(src), nil
}

func (p predictor) decodeFloats(dst, src []byte) {
	var scratch pool.Buffer
	defer scratch.Release()
	row, n := scratch.Take(p.Bytes()), p.Pixels*p.Samples
	var planes shuffle.Planes
	for plane := p.Size - 1; plane >= 0; plane-- {
		planes.Add(row[plane*n:][:n])
	}
	for at := 0; at < len(src); at += len(row) {
		accumulate(row, src[at:][:len(row)], p.Samples)
		planes.Read(dst[at:][:len(row)], 0)
	}
}

// accumulate makes running sums of the words that lie stride apart. It keeps
// each sum in a register, since a load of what was just stored takes five times as long.
func accumulate[W simd.Word](dst, src []W, stride int) {
	if stride == 1 {
		simd.RunningSums(dst, src)
		return
	}
	dst = dst[:len(src)]
	for first := range stride {
		var sum W
		for i := first; i < len(src); i += stride {
			sum += src[i]
			dst[i] = sum
		}
	}
}
