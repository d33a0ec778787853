package grid

import (
	"time"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Encoding is what decoding has undone, as far as a writer may want to do it again. The zero value says nothing.
type Encoding struct {
	// Packed, unless it is Null, is the kind of the integers that stand for stored*Scale + Offset.
	Packed        types.Kind
	Scale, Offset float64
	// Fill is the packed integer of a missing cell, if Masked is set.
	Fill   int64
	Masked bool
	// Tick is the unit in which times are counted.
	Tick time.Duration
}

// Uniform is the Cells of a variable that may have one encoding throughout.
type Uniform interface{ Encoding() Encoding }

// Encoding returns what holds for all of the variable's cells.
func (v *Variable) Encoding() Encoding {
	if cells, ok := v.Cells.(Uniform); ok {
		return cells.Encoding()
	}
	return Encoding{}
}
