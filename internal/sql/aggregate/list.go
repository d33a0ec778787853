package aggregate

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// lists is a field that has any number of values for each group. It exports each
// list as a Blob: numbers as they lie in memory, and strings each after its length as a uvarint.
type lists[T vec.Element] struct {
	of      [][]T
	held    int64 // by all lists
	largest int64 // by one, which is held twice while it grows
	spare   []T   // the memory of an only list, for the next: a tile that is one group has a long one
}

func (l *lists[T]) grow(n int) {
	if l.of = extend(l.of, n); n > 0 && l.of[0] == nil {
		l.of[0], l.spare = l.spare, nil
	}
}

func (l *lists[T]) reset() {
	spare := l.spare
	if len(l.of) == 1 && !isText[T]() {
		spare = l.of[0][:0]
	}
	clear(l.of)
	*l = lists[T]{of: l.of[:0], spare: spare, held: sliceBytes(spare)}
}

func (l *lists[T]) stateType() types.Type { return types.Of(types.Blob) }

func (l *lists[T]) bytes() int64 { return sliceBytes(l.of) + l.held + l.largest }

// room makes space for n more values in a list.
func (l *lists[T]) room(group int32, n int) {
	list := l.of[group]
	if len(list)+n <= cap(list) {
		return
	}
	before := sliceBytes(list)
	l.of[group] = append(make([]T, 0, len(list)+max(n, len(list)/2)), list...)
	after := sliceBytes(l.of[group])
	l.held, l.largest = l.held+after-before, max(l.largest, after)
}

func (l *lists[T]) add(group int32, value T) {
	if len(l.of[group]) == cap(l.of[group]) {
		l.room(group, 4)
	}
	if isText[T]() {
		value = keep(value)
		l.held += textBytes(value)
	}
	l.of[group] = append(l.of[group], value)
}

// addNumbers adds those of the values that are not NaN.
func (l *lists[T]) addNumbers(group int32, values []T) {
	l.room(group, len(values))
	held := len(l.of[group])
	added, n := l.of[group][held:held+len(values)], 0
	for _, value := range values {
		added[n] = value
		n += int(simd.Flag(!isNaN(value)))
	}
	l.of[group] = l.of[group][:held+n]
}

// addBlob adds the values of an exported list, and returns their number.
func (l *lists[T]) addBlob(group int32, blob string) int {
	before := len(l.of[group])
	l.room(group, len(blob)/int(unsafe.Sizeof(l.of[0][0])))
	if isText[T]() {
		for _, value := range decodeList[T](nil, blob) {
			l.add(group, value)
		}
	} else {
		l.of[group] = decodeList(l.of[group], blob)
	}
	return len(l.of[group]) - before
}

func (l *lists[T]) export(dst *vec.Vector, groups []int32) {
	dst.Reset(l.stateType(), len(groups))
	for i, group := range groups {
		vec.Values[string](dst)[i] = encodeList(l.of[group])
	}
}

func memoryOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}

// encodeList returns a Blob. That of numbers shares their memory.
func encodeList[T vec.Element](values []T) string {
	var blob []byte
	if texts, ok := any(values).([]string); ok {
		for _, text := range texts {
			blob = append(binary.AppendUvarint(blob, uint64(len(text))), text...)
		}
	} else {
		blob = memoryOf(values)
	}
	return unsafe.String(unsafe.SliceData(blob), len(blob))
}

// decodeList appends a Blob's values to dst.
func decodeList[T vec.Element](dst []T, blob string) []T {
	texts, ok := any(&dst).(*[]string)
	if !ok {
		held, n := len(dst), len(blob)/int(unsafe.Sizeof(dst[0]))
		dst = slices.Grow(dst, n)[:held+n]
		copy(memoryOf(dst[held:]), blob)
		return dst
	}
	for blob != "" {
		length, width := binary.Uvarint([]byte(blob[:min(len(blob), binary.MaxVarintLen64)]))
		if width <= 0 || length > uint64(len(blob)-width) {
			break
		}
		*texts, blob = append(*texts, blob[width:][:length]), blob[width+int(length):]
	}
	return dst
}
