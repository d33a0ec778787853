package keys

import (
	"math"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// directSpan is the widest range of values that get a slot each.
	directSpan = 1 << 16
	// spanPerKey is the range that each key may claim in a table that is short of memory.
	spanPerKey = 4
	// directLimit bounds the floats that get one: a float32 holds every integer below it.
	directLimit = 1 << 24
	trialRows   = 16
	// leastMargin gives a table more slots than a kernel holds in its registers.
	leastMargin = 16
)

// direct finds the number of a single key without hashing, for as long as all
// keys are whole numbers in a small range.
type direct struct {
	on        bool
	base      int64   // the value of slot 0
	ids       []int32 // -1 where there is no key
	low, high int64   // the extreme keys
	null      int32
}

func (d *direct) init(keyTypes []types.Type) {
	*d = direct{on: len(keyTypes) == 1 && keyTypes[0].Layout() != types.AsString, null: -1}
}

// lookup numbers the rows from at until one is absent, and returns that row, or n.
func (d *direct) lookup(col *vec.Vector, at, n int, ids []int32) int {
	// Starting a kernel pays only where absent keys are rare.
	trial := min(n, at+trialRows)
	if at = d.lookupEach(col, at, trial, ids); at < trial || at == n {
		return at
	}
	return d.lookupEach(col, at+lookupFast(d, col, at, ids[at:n]), n, ids)
}

func (d *direct) lookupEach(col *vec.Vector, at, n int, ids []int32) int {
	switch col.Type.Layout() {
	case types.AsFloat32:
		return at + lookupFloats(d, vec.Values[float32](col)[at:n], ids[at:n])
	case types.AsFloat64:
		return at + lookupFloats(d, vec.Values[float64](col)[at:n], ids[at:n])
	case types.AsByte:
		return lookupIntegers(d, col.Bytes()[:n], col.Nulls, at, ids)
	default:
		return lookupIntegers(d, vec.Values[int64](col)[:n], col.Nulls, at, ids)
	}
}

func lookupIntegers[T int64 | uint8](d *direct, values []T, nulls []uint8, at int, ids []int32) int {
	base, slots := d.base, d.ids
	if nulls == nil {
		return at + lookupWhole(base, slots, values[at:], ids[at:])
	}
	for ; at < len(values); at++ {
		if nulls[at] == 0 {
			if lookupWhole(base, slots, values[at:at+1], ids[at:]) == 0 {
				break
			}
		} else if ids[at] = d.null; d.null < 0 {
			break
		}
	}
	return at
}

func lookupWhole[T int64 | uint8](base int64, slots []int32, values []T, ids []int32) int {
	ids = ids[:len(values)]
	for i, value := range values {
		slot := uint64(int64(value) - base)
		if slot >= uint64(len(slots)) || slots[slot] < 0 {
			return i
		}
		ids[i] = slots[slot]
	}
	return len(values)
}

func lookupFloats[T float32 | float64](d *direct, values []T, ids []int32) int {
	base, slots := d.base, d.ids
	for i, value := range values {
		id, whole := int32(-1), int64(value)
		if slot := uint64(whole - base); slot < uint64(len(slots)) && T(whole) == value {
			id = slots[slot]
		} else if math.IsNaN(float64(value)) {
			id = d.null
		}
		if id < 0 {
			return i
		}
		ids[i] = id
	}
	return len(values)
}

// learn records the number of a new key, or gives up if it has no slot.
func (d *direct) learn(col *vec.Vector, row int, id int32, frugal bool) {
	value := col.Value(row)
	if value.Null {
		d.null = id
		return
	}
	key := value.Int
	if col.Type.IsFloat() {
		if key = int64(value.Float); float64(key) != value.Float || math.Abs(value.Float) >= directLimit {
			*d = direct{}
			return
		}
	}
	if d.ids == nil {
		d.low, d.high = key, key
	}
	d.low, d.high = min(d.low, key), max(d.high, key)
	if span := uint64(d.high - d.low); span >= directSpan || frugal && span > spanPerKey*uint64(id+minSlots) {
		*d = direct{}
		return
	}
	if uint64(key-d.base) >= uint64(len(d.ids)) {
		d.widen()
	}
	d.ids[key-d.base] = id
}

// widen makes slots for all keys, and for half their range again on each side.
func (d *direct) widen() {
	margin := (d.high-d.low)/2 + leastMargin
	base, ids := d.low-margin, make([]int32, d.high-d.low+1+2*margin)
	for i := range ids {
		ids[i] = -1
	}
	for i, id := range d.ids {
		if id >= 0 {
			ids[d.base+int64(i)-base] = id
		}
	}
	d.base, d.ids = base, ids
}
