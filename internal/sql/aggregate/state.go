package aggregate

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/pages"
)

// field is one part of the state of every group.
type field interface {
	grow(n int)
	reset()
	export(dst *vec.Vector, groups []int32)
	stateType() types.Type
	bytes() int64
}

// state is an accumulator's fields. Embedded, it provides the methods that treat them all alike.
type state []field

func (s state) Grow(n int) {
	for _, f := range s {
		f.grow(n)
	}
}

func (s state) Reset() {
	for _, f := range s {
		f.reset()
	}
}

func (s state) StateTypes() []types.Type {
	stateTypes := make([]types.Type, len(s))
	for i, f := range s {
		stateTypes[i] = f.stateType()
	}
	return stateTypes
}

func (s state) Export(states []*vec.Vector, groups []int32) {
	for i, f := range s {
		f.export(states[i], groups)
	}
}

func (s state) Bytes() (total int64) {
	for _, f := range s {
		total += f.bytes()
	}
	return total
}

// column is a field of values that are never marked NULL.
type column[T vec.Element] struct {
	of      []T // by group
	typ     types.Type
	initial T
	text    atomic.Int64 // the bytes of its strings
}

// addColumn makes c, which is new, a field of s.
func addColumn[T vec.Element](s *state, c *column[T], t types.Type, initial T) {
	c.typ, c.initial = t, initial
	*s = append(*s, c)
}

func (s *state) addIntegers(columns ...*column[int64]) {
	for _, c := range columns {
		addColumn(s, c, types.Of(types.Int64), 0)
	}
}

func (s *state) addDoubles(columns ...*column[float64]) {
	for _, c := range columns {
		addColumn(s, c, types.Of(types.Float64), 0)
	}
}

// extend lengthens a slice with zeros. Its first size is exact, since a dense aggregate grows only once.
func extend[T any](values []T, n int) []T {
	switch {
	case n <= len(values):
		return values
	case n <= cap(values):
		clear(values[len(values):n])
		return values[:n]
	case cap(values) == 0:
		return pages.Make[T](n)
	}
	longer := make([]T, n, max(n, cap(values)*3/2))
	copy(longer, values)
	return longer
}

func (c *column[T]) grow(n int) {
	var zero T
	old := len(c.of)
	if c.of = extend(c.of, n); c.initial != zero {
		for i := old; i < n; i++ {
			c.of[i] = c.initial
		}
	}
}

func (c *column[T]) reset() {
	if c.text.Swap(0) > 0 {
		clear(c.of)
	}
	c.of = c.of[:0]
}

func (c *column[T]) export(dst *vec.Vector, groups []int32) {
	dst.Reset(c.typ, len(groups))
	values, of := vec.Values[T](dst)[:len(groups)], c.of
	for i, group := range groups {
		values[i] = of[group]
	}
}

func (c *column[T]) stateType() types.Type { return c.typ }

func (c *column[T]) bytes() int64 { return sliceBytes(c.of) + c.text.Load() }

// put stores a value that came from a batch.
func (c *column[T]) put(group int32, value T) {
	if isText[T]() {
		value = keep(value)
		c.text.Add(textBytes(value) - textBytes(c.of[group]))
	}
	c.of[group] = value
}

func sliceBytes[T any](values []T) int64 { return int64(cap(values)) * int64(unsafe.Sizeof(values[0])) }

func isText[T vec.Element]() bool {
	_, text := any((*T)(nil)).(*string)
	return text
}

// keep returns a value that shares no memory with its batch.
func keep[T vec.Element](value T) T {
	if text, ok := any(&value).(*string); ok {
		*text = strings.Clone(*text)
	}
	return value
}

func textBytes[T vec.Element](value T) int64 {
	text, _ := any(value).(string)
	return int64(len(text))
}

// nullWhereZero makes NULL the results, which are not floats, of the groups whose count is 0.
func nullWhereZero[T int64 | uint8](out *vec.Vector, groups []int32, counts []T) {
	for i, group := range groups {
		if counts[group] == 0 {
			out.MakeNulls()[i] = 1
		}
	}
}

// doubleResults readies out for a DOUBLE for each group.
func doubleResults(out *vec.Vector, groups []int32) []float64 {
	out.Reset(types.Of(types.Float64), len(groups))
	return vec.Values[float64](out)[:len(groups)]
}

// addAt adds each of a state's values to its group's.
func addAt[T int64 | float64](totals []T, groups []int32, state *vec.Vector) {
	for i, value := range vec.Values[T](state)[:len(groups)] {
		totals[groups[i]] += value
	}
}
