package convert

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/x448/float16"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// Takes reports whether values of a type can be stored by the rule, if they are in its range.
func (r *Rule) Takes(t types.Type) bool {
	switch {
	case t.Kind == types.Null:
		return true
	case r.Ticks != nil && (r.Ticks.Months != 0 || r.Ticks.Clock != Even):
		return false
	case r.Type.IsInstant():
		return t.IsInstant() && t.Calendar.CountsAs(r.Type.Calendar)
	case r.Type.IsNumeric():
		return t.IsNumeric() || t.Kind == types.Bool
	default:
		return t.Kind == r.Type.Kind
	}
}

// Store appends the fixed-width cells that stand for values. One that the cells would
// change, by more than the rounding of a float or of packing, is an error that shows it.
func (r *Rule) Store(dst []byte, values *vec.Vector) ([]byte, error) {
	size, start := r.Element.Size, len(dst)
	if values.Type.IsFloat() && values.Type == r.Type && r.Packing == nil && size == r.Type.Layout().Width() && r.missesOnlyNaN() {
		return append(dst, values.Bytes()...), nil
	}
	dst = slices.Grow(dst, size*values.Len())[:start+size*values.Len()]
	for i := range values.Len() {
		cell, value := dst[start+i*size:][:size], values.Value(i)
		if problem := r.store(cell, value); problem != "" {
			return nil, refuse(value, problem)
		}
	}
	return dst, nil
}

func refuse(value types.Value, problem string) error {
	if value.Null {
		return fault.New(fault.ErrValue, "a cell is missing, and the store has no value to mark it with")
	}
	return fault.New(fault.ErrValue, "the value %.80s %s", value, problem)
}

const (
	outOfRange    = "is out of the range that the store can hold"
	readAsMissing = "would be stored as the one that marks a missing cell"
)

func (r *Rule) missesOnlyNaN() bool {
	for cell := range slices.Chunk(r.Missing, r.Element.Size) {
		if r.Element.Size == 4 && !math.IsNaN(float64(view[float32](cell)[0])) || r.Element.Size == 8 && !math.IsNaN(view[float64](cell)[0]) {
			return false
		}
	}
	return true
}

// store fills a cell, or returns what is wrong with its value.
func (r *Rule) store(cell []byte, value types.Value) (problem string) {
	switch {
	case r.Type.Kind == types.String:
		return r.storeText(cell, value)
	case value.Null && len(r.Missing) > 0:
		copy(cell, r.Missing)
		return ""
	case value.Null && r.Element.Class == format.Float:
		return r.putFloat(cell, math.NaN())
	case value.Null && r.Ticks != nil && r.Element.Size == 8:
		return r.putInteger(cell, notATime, false)
	case value.Null:
		return outOfRange
	case r.Ticks != nil:
		problem = r.storeTime(cell, value.Int)
	case value.Type.IsFloat():
		problem = r.storeFloat(cell, value.Float)
	case r.Packing == nil && r.Element.Class != format.Float:
		problem = r.putInteger(cell, value.Int, value.Type.Kind == types.Uint64)
	case value.Type.Kind == types.Uint64:
		problem = r.storeFloat(cell, float64(uint64(value.Int)))
	default:
		problem = r.storeFloat(cell, float64(value.Int))
	}
	for at := 0; problem == "" && at < len(r.Missing); at += len(cell) {
		if string(r.Missing[at:][:len(cell)]) == string(cell) {
			return readAsMissing
		}
	}
	return problem
}

func (r *Rule) storeFloat(cell []byte, value float64) (problem string) {
	if r.Packing != nil {
		value = (value - r.Packing.Offset) / r.Packing.Scale
	}
	whole := math.RoundToEven(value)
	switch {
	case r.Element.Class == format.Float:
		return r.putFloat(cell, value)
	case whole != value && r.Packing == nil:
		return "is not whole, and the store holds integers"
	case whole >= 1<<63 && whole < 1<<64:
		return r.putInteger(cell, int64(uint64(whole)), true)
	case whole >= -1<<63 && whole < 1<<63:
		return r.putInteger(cell, int64(whole), false)
	default:
		return outOfRange
	}
}

// storeTime allows a float to be off by less than a millisecond, as most fractions of a day are.
func (r *Rule) storeTime(cell []byte, micros int64) (problem string) {
	nanos := big.NewInt(micros - r.Ticks.Origin)
	ticks := new(big.Rat).SetFrac(nanos.Mul(nanos, big.NewInt(nanosPerMicro)), big.NewInt(int64(r.Ticks.Length)))
	between := "lies between two that the store can hold, which counts in steps of " + r.Ticks.Length.String()
	if r.Element.Class != format.Float && r.Packing == nil {
		switch {
		case !ticks.IsInt():
			return between
		case !ticks.Num().IsInt64():
			return outOfRange
		}
		return r.putInteger(cell, ticks.Num().Int64(), false)
	}
	count, _ := ticks.Float64()
	if problem := r.storeFloat(cell, count); problem != "" {
		return problem
	}
	back := vec.New(r.Type, 1)
	New(r).Convert(back, 0, cell)
	if off := back.Value(0).Int - micros; max(off, -off) >= time.Millisecond.Microseconds() {
		return "would be stored as " + back.Value(0).String()
	}
	return ""
}

func (r *Rule) putFloat(cell []byte, value float64) (problem string) {
	stored := value
	switch len(cell) {
	case 2:
		half := float16.Fromfloat32(float32(value))
		stored = float64(half.Float32())
		binary.LittleEndian.PutUint16(cell, half.Bits())
	case 4:
		stored = float64(float32(value))
		binary.LittleEndian.PutUint32(cell, math.Float32bits(float32(value)))
	default:
		binary.LittleEndian.PutUint64(cell, math.Float64bits(value))
	}
	if math.IsInf(stored, 0) && !math.IsInf(value, 0) {
		return outOfRange
	}
	return ""
}

// putInteger takes the bits of a value that is signed or not.
func (r *Rule) putInteger(cell []byte, value int64, unsigned bool) (problem string) {
	spare := 64 - 8*len(cell)
	fits := value<<spare>>spare == value && (value >= 0 || !unsigned)
	if r.Element.Class == format.Uint {
		fits = uint64(value)<<spare>>spare == uint64(value) && (value >= 0 || unsigned)
	}
	if !fits {
		return outOfRange
	}
	for i := range cell {
		cell[i] = byte(value >> (8 * i))
	}
	return ""
}

// StoreTexts returns the cells of variable length that stand for values.
func (r *Rule) StoreTexts(values *vec.Vector) ([]string, error) {
	texts := make([]string, values.Len())
	for i := range texts {
		var problem string
		if texts[i], problem = r.storedText(values.Value(i)); problem != "" {
			return nil, refuse(values.Value(i), problem)
		}
	}
	return texts, nil
}

func (r *Rule) storedText(value types.Value) (text, problem string) {
	switch text = value.Text; {
	case value.Null && len(r.MissingText) > 0:
		text = r.MissingText[0]
	case value.Null || slices.Contains(r.MissingText, text):
		return "", readAsMissing
	}
	if r.Charset == nil || r.Element.Class == format.UTF32 {
		return text, ""
	}
	text, err := r.Charset.NewEncoder().String(text)
	if err != nil {
		return "", "has a character that the store's encoding lacks"
	}
	return text, ""
}

func (r *Rule) storeText(cell []byte, value types.Value) (problem string) {
	text, problem := r.storedText(value)
	if r.Element.Class == format.UTF32 {
		var units []byte
		for _, character := range text {
			units = binary.LittleEndian.AppendUint32(units, uint32(character))
		}
		text = string(units)
	}
	if len(text) > len(cell) {
		return "is longer than the store's texts"
	}
	clear(cell[copy(cell, text):])
	return problem
}
