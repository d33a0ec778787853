// Package convert turns stored cells into the values of a vector: it widens,
// masks and unpacks them in one pass, while they are in the cache.
package convert

import (
	"math"
	"time"
	"unsafe"

	"github.com/ravelsql/ravel/internal/base/text"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Rule says what stored cells mean.
type Rule struct {
	Element format.Element
	Type    types.Type

	// Missing holds the numbers that stand for NULL, as stored cells side by side.
	Missing []byte
	// Valid, if set, bounds the stored numbers that are not NULL.
	Valid *Interval
	// Packing, if set, is applied after masking, in the precision of Type.
	Packing *Packing
	// Ticks, if set, makes a time of the unpacked number.
	Ticks *Ticks

	// MissingText holds the texts that stand for NULL.
	MissingText []string
	// Padding holds the characters that are trimmed from the end of a text.
	Padding string
	// Charset is the encoding of text. Without it, text is UTF-8, or else Latin-1.
	Charset text.Encoding
}

// Interval is the numbers from Min to Max, both included.
type Interval struct{ Min, Max float64 }

// Packing stands for stored*Scale + Offset.
type Packing struct{ Scale, Offset float64 }

// Ticks stands for Origin plus so many steps of Length, or of Months.
type Ticks struct {
	Length time.Duration
	Months int
	Origin int64 // in microseconds
	Clock  Clock
}

// Loss is a set of the ways in which values were not kept exactly.
type Loss uint32

// The losses.
const (
	Truncated  Loss = 1 << iota // a time had digits below a microsecond
	OutOfRange                  // a time was too far off to hold, and became NULL
)

// Converter decodes fixed-width cells. It is safe for concurrent use.
type Converter interface {
	// Convert writes the cells' values to dst, from position at. Cells that are as
	// wide as their values may already lie in that place.
	Convert(dst *vec.Vector, at int, cells []byte) Loss
}

// New returns the converter that follows a rule.
func New(rule *Rule) Converter {
	switch {
	case rule.Type.Kind == types.String:
		return &Text{rule}
	case rule.Type.Kind == types.Bool:
		return truths{}
	case rule.Ticks != nil:
		return newClock(rule)
	default:
		return newNumbers(rule, rule.Type.Layout())
	}
}

func newNumbers(rule *Rule, layout types.Layout) Converter {
	type element struct {
		class format.Class
		size  int
	}
	switch (element{rule.Element.Class, rule.Element.Size}) {
	case element{format.Int, 1}:
		return numbersOf[int8](rule, layout)
	case element{format.Int, 2}:
		return numbersOf[int16](rule, layout)
	case element{format.Int, 4}:
		return numbersOf[int32](rule, layout)
	case element{format.Uint, 1}:
		return numbersOf[uint8](rule, layout)
	case element{format.Uint, 2}:
		return numbersOf[uint16](rule, layout)
	case element{format.Uint, 4}:
		return numbersOf[uint32](rule, layout)
	case element{format.Uint, 8}:
		return numbersOf[uint64](rule, layout)
	case element{format.Float, 2}:
		if layout == types.AsFloat32 {
			return newHalves[float32](rule)
		}
		return newHalves[float64](rule)
	case element{format.Float, 4}:
		return numbersOf[float32](rule, layout)
	case element{format.Float, 8}:
		return numbersOf[float64](rule, layout)
	default:
		return numbersOf[int64](rule, layout)
	}
}

func numbersOf[S number](rule *Rule, layout types.Layout) Converter {
	screen := newScreen(view[S](rule.Missing), rule.Valid)
	switch {
	case rule.Element.Size == layout.Width() && screen.passesAll() && rule.Packing == nil &&
		(rule.Element.Class == format.Float) == (layout != types.AsInt64):
		return Verbatim(layout.Width())
	case layout == types.AsFloat32:
		return newFloats[S, float32](screen, rule.Packing)
	case layout == types.AsFloat64:
		return newFloats[S, float64](screen, rule.Packing)
	default:
		return newIntegers(screen)
	}
}

// Verbatim is the converter of cells of this many bytes that are values as they are.
type Verbatim int

// Convert implements Converter.
func (width Verbatim) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	if out := dst.Bytes()[at*int(width):]; unsafe.SliceData(out) != unsafe.SliceData(cells) {
		copy(out, cells)
	}
	return 0
}

// truths reads any byte but zero as true.
type truths struct{}

func (truths) Convert(dst *vec.Vector, at int, cells []byte) Loss {
	out := dst.Bytes()[at:][:len(cells)]
	for i, cell := range cells {
		out[i] = flag(cell != 0)
	}
	return 0
}

func flag(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

// view sees little-endian cells as numbers. They need not be aligned.
func view[S number](cells []byte) []S {
	if len(cells) == 0 { // its pointer may be too near the end of an allocation to be an *S
		return nil
	}
	return unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(cells))), len(cells)/int(unsafe.Sizeof(S(0))))
}

// NoOffset is the Offset that changes nothing: adding +0 would lose the sign of -0.
func NoOffset() float64 { return math.Copysign(0, -1) }
