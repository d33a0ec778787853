package group

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// numberSteps makes an axis of a key that is no axis of the grid, if the tile has it in a small range of whole steps.
// The number of a spell is such a key, and so is a time less a row's number.
func (l *local) numberSteps(a int) bool {
	tile, key, own := l.worker.tile, l.worker.keys[a], &l.dense.node.Dense[a]
	if l.env.Off.Has(shortcut.IntegerSlots) {
		return false
	}
	live := l.worker.shadow.over(tile.Mask, tile.Shape, dimsOf(tile.Shape, key))
	steps, unit := inSteps(l.steps[a], key, live)
	if steps == nil {
		return false
	}
	least, most := rangeOf(vec.Values[int64](steps), live)
	if uint64(most-least) >= uint64(2*tile.Cells()) {
		return false
	}
	own.Size, l.worker.axes[a].base, l.worker.keys[a] = int(most-least)+1, least, steps
	own.Codes = span(own.Codes, 0, own.Size)
	own.Values[0].Reset(key.Type, own.Size)
	for i := range own.Size {
		if step := least + int64(i); key.Type.IsFloat() {
			own.Values[0].Set(i, types.FloatValue(float64(step)))
		} else {
			vec.Values[int64](own.Values[0])[i] = step * unit
		}
	}
	return true
}

// inSteps returns a key as counts of a unit, perhaps in dst, or nil if some live value is not a whole one.
func inSteps(dst, key *vec.Vector, live []uint8) (steps *vec.Vector, unit int64) {
	for i, null := range key.Nulls {
		if null != 0 && (live == nil || live[i] != 0) {
			return nil, 0
		}
	}
	if key.Type.IsInteger() {
		return key, 1
	}
	dst.Reset(types.Of(types.Int64), key.Len())
	counts := vec.Values[int64](dst)
	switch dst.Dims = key.Dims; {
	case key.Type.Kind == types.Float32 && areWhole(counts, vec.Values[float32](key), live),
		key.Type.Kind == types.Float64 && areWhole(counts, vec.Values[float64](key), live):
		return dst, 1
	case key.Type.IsInstant():
		for _, unit := range []int64{calendar.Day, calendar.Hour} {
			if divides(counts, vec.Values[int64](key), unit, live) {
				return dst, unit
			}
		}
	}
	return nil, 0
}

func areWhole[T float32 | float64](counts []int64, values []T, live []uint8) bool {
	const exact = 1 << 24 // up to which each whole number is a FLOAT
	for i, value := range values {
		counts[i] = int64(value)
		if (T(counts[i]) != value || uint64(counts[i]+exact) > 2*exact) && (live == nil || live[i] != 0) {
			return false
		}
	}
	return true
}

func divides(counts, values []int64, unit int64, live []uint8) bool {
	inverse := 1 / float64(unit) // a guess that is then checked costs less than a division
	for i, value := range values {
		counts[i] = int64(math.RoundToEven(float64(value) * inverse))
		if counts[i]*unit != value && (live == nil || live[i] != 0) {
			return false
		}
	}
	return true
}

// rangeOf returns the extremes of the live values, of which there are some.
func rangeOf(values []int64, live []uint8) (least, most int64) {
	least, most = math.MaxInt64, math.MinInt64
	if live == nil {
		for _, value := range values {
			if uint64(value-least) > uint64(most-least) || least > most { // seldom, so that no step waits for the last
				least, most = min(least, value), max(most, value)
			}
		}
		return least, most
	}
	for i, flag := range live {
		dead := int64(flag) - 1 // no branch, since a mask can be a coin's toss
		least, most = min(least, values[i]&^dead|math.MaxInt64&dead), max(most, values[i]&^dead|math.MinInt64&dead)
	}
	return least, most
}
