package encode

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Format is what a Store can hold.
type Format uint8

// The formats. NetCDF of either kind has no booleans.
const (
	Zarr Format = iota
	// Classic NetCDF needs its header before any cell, and has no way to leave a chunk out.
	Classic
	// NetCDF4 keeps the packing of a variable that passes through unchanged.
	NetCDF4
)

// Store is a file format.
type Store interface {
	Format() Format
	// Declare is called once, and Finish once after all else.
	Declare(*Header) error
	// Write is called by several workers at once.
	Write(worker int, a *Array, cells Cells) error
	Finish() error
}

// Header describes a file.
type Header struct {
	Dims   []gridding.Dim
	Arrays []*Array
	Attrs  types.Attrs
	// Time is the first dimension that is time, or -1.
	Time int
}

// Array is a variable as it is stored.
type Array struct {
	gridding.Variable
	// Stored is Bool, String, or a kind of number.
	Stored types.Kind
	// Masked is set if a cell that holds Fill, FillFloat or FillText is missing. NaN always is.
	Masked    bool
	Fill      int64
	FillFloat float64
	FillText  string
	TextBytes int // of the longest text, at least 1

	packing  *grid.Encoding // that makes integers of its floats, or nil
	relative *Array         // its bounds, or what it bounds, which must count time in the same units
	tick     int64          // the microseconds in a stored unit of time, or 0
	settled  bool

	mu      sync.Mutex
	survey  survey
	written bool // a chunk went out before the array was settled
}

func (a *Array) isTime() bool {
	return a.Type.IsInstant() || strings.Contains(a.Attrs.Text("units"), " since ")
}

// FillCell returns the little-endian number in a missing cell, or nil if there is none.
func (a *Array) FillCell() []byte {
	switch {
	case a.Stored == types.Float32:
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(a.FillFloat)))
	case a.Stored == types.Float64:
		return binary.LittleEndian.AppendUint64(nil, math.Float64bits(a.FillFloat))
	case a.Masked && a.Stored != types.String:
		return scratch.AppendIntegers(nil, []int64{a.Fill}, scratch.Width(a.Stored))
	default:
		return nil
	}
}

// Cells are a chunk's stored values in C order: little-endian numbers, or texts. A Store may change them.
type Cells struct {
	Corner, Shape []int
	Numbers       []byte
	Texts         []string
}

// Padded returns a chunk at an edge of the grid in its full shape, in *buffer. A cell is as many items as fill is.
func Padded[T any](buffer *[]T, cells, fill []T, shape, full []int) []T {
	width := len(fill)
	size := gridding.Cells(full) * width
	if len(cells) == size {
		return cells
	}
	whole := slices.Grow((*buffer)[:0], size)[:size]
	for done := copy(whole, fill); done < size; {
		done += copy(whole[done:], whole[:done])
	}
	for r := range vec.Stretches(shape, nil, full) {
		copy(whole[r.Outer*width:], cells[r.Inner*width:][:r.Len*width])
	}
	*buffer = whole
	return whole
}
