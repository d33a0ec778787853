package rowfile

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
)

// addValues adds the rows from lo whose levels are 1.
func (c *parquetColumn) addValues(values arrow.Array, lo int, levels []uint8) {
	switch id := values.DataType().ID(); {
	case id == arrow.NULL:
	case c.physical == meta.ByteArray:
		c.addTexts(values, lo, levels)
	case id == arrow.FLOAT32:
		addFloats[float32](c, values, lo, levels)
	case id == arrow.FLOAT64:
		addFloats[float64](c, values, lo, levels)
	case id == arrow.BOOL:
		c.addBooleans(values.(*array.Boolean), lo, levels)
	case id == arrow.INT8:
		addIntegers[int8](c, values, lo, levels)
	case id == arrow.INT16:
		addIntegers[int16](c, values, lo, levels)
	case id == arrow.INT32 || id == arrow.DATE32:
		addIntegers[int32](c, values, lo, levels)
	case id == arrow.UINT8:
		addIntegers[uint8](c, values, lo, levels)
	case id == arrow.UINT16:
		addIntegers[uint16](c, values, lo, levels)
	case id == arrow.UINT32:
		addIntegers[uint32](c, values, lo, levels)
	case id == arrow.UINT64:
		addIntegers[uint64](c, values, lo, levels)
	default:
		addIntegers[int64](c, values, lo, levels)
	}
}

func (c *parquetColumn) addBooleans(values *array.Boolean, lo int, levels []uint8) {
	least, most := uint8(1), uint8(0)
	for i, level := range levels {
		var flag uint8
		if values.Value(lo + i) {
			flag = 1
		}
		if level != 0 {
			least, most, c.numbers = min(least, flag), max(most, flag), append(c.numbers, uint32(flag))
		}
	}
	if least <= most {
		widen(&c.bounds, least, most, func(flag uint8) []byte { return []byte{flag} })
	}
}

func addIntegers[T arrow.IntType | arrow.UintType](c *parquetColumn, values arrow.Array, lo int, levels []uint8) {
	var least, most T
	present := c.scratch.integers[:0]
	for i, value := range arrow.GetValues[T](values.Data(), 1)[lo:][:len(levels)] {
		if levels[i] == 0 {
			continue
		}
		if len(present) == 0 {
			least, most = value, value
		}
		least, most, present = min(least, value), max(most, value), append(present, int64(value))
	}
	if c.scratch.integers = present; len(present) == 0 {
		return
	}
	widen(&c.bounds, least, most, func(value T) []byte { return c.appendInteger(nil, int64(value)) })
	c.addIntegers(present)
}

func (c *parquetColumn) addIntegers(values []int64) {
	var number uint32
	for i, value := range values {
		if !c.indexing {
			c.plain = c.appendInteger(c.plain, value)
			continue
		}
		if i == 0 || value != values[i-1] { // a grid's outer axes repeat in long runs
			var known bool
			if number, known = c.dictionary.integers[value]; !known {
				number = uint32(c.dictionary.len())
				c.dictionary.integers[value], c.dictionary.plain = number, c.appendInteger(c.dictionary.plain, value)
			}
		}
		c.numbers = append(c.numbers, number)
	}
}

func (c *parquetColumn) appendInteger(dst []byte, value int64) []byte {
	if c.physical == meta.Int32 {
		return binary.LittleEndian.AppendUint32(dst, uint32(value))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(value))
}

func addFloats[T float32 | float64](c *parquetColumn, values arrow.Array, lo int, levels []uint8) {
	floats, least, most := arrow.GetValues[T](values.Data(), 1)[lo:][:len(levels)], T(math.Inf(1)), T(math.Inf(-1))
	for start := 0; start < len(floats); start++ {
		end := start
		for ; end < len(floats) && levels[end] != 0; end++ {
			if floats[end] < least { // and not min, which would keep a NaN
				least = floats[end]
			}
			if floats[end] > most {
				most = floats[end]
			}
		}
		c.plain, start = append(c.plain, arrow.GetBytes(floats[start:end])...), end
	}
	// The format asks for bounds that hold both zeros.
	if least == 0 {
		least = T(math.Copysign(0, -1))
	}
	if most == 0 {
		most = 0
	}
	if least <= most {
		widen(&c.bounds, least, most, func(value T) []byte { return arrow.GetBytes([]T{value}) })
	}
}

func (c *parquetColumn) addTexts(values arrow.Array, lo int, levels []uint8) {
	cell := Text(values)
	if blobs, ok := values.(interface{ Value(int) []byte }); ok {
		cell = func(dst []byte, row int) []byte { return append(dst, blobs.Value(row)...) }
	}
	var text []byte
	for i, level := range levels {
		if level == 0 {
			continue
		}
		text = cell(text[:0], lo+i)
		if !c.indexing {
			c.plain = appendSized(c.plain, text)
			c.bounds.widenText(text)
			continue
		}
		number, known := c.dictionary.texts[string(text)]
		if !known {
			number = uint32(c.dictionary.len())
			c.dictionary.texts[string(text)], c.dictionary.plain = number, appendSized(c.dictionary.plain, text)
			c.bounds.widenText(text)
		}
		c.numbers = append(c.numbers, number)
	}
}

func appendSized(dst, text []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
}

// bounds are a chunk's least and greatest values, by which readers skip it.
type bounds struct {
	min, max    []byte // as stored, or nil if there is no value yet
	least, most any    // of numbers, in their own type
}

func widen[T arrow.IntType | arrow.UintType | float32 | float64](b *bounds, least, most T, encode func(T) []byte) {
	if known, ok := b.least.(T); !ok || least < known {
		b.least, b.min = least, encode(least)
	}
	if known, ok := b.most.(T); !ok || most > known {
		b.most, b.max = most, encode(most)
	}
}

func (b *bounds) widenText(text []byte) {
	if b.min == nil {
		b.min, b.max = append([]byte{}, text...), append([]byte{}, text...)
	}
	if bytes.Compare(text, b.min) < 0 {
		b.min = append(b.min[:0], text...)
	}
	if bytes.Compare(text, b.max) > 0 {
		b.max = append(b.max[:0], text...)
	}
}

func (b *bounds) statistics(nulls int64) *meta.Statistics {
	const longest = 4096 // so that the footer stays small
	if len(b.min) > longest || len(b.max) > longest {
		return &meta.Statistics{Nulls: &nulls}
	}
	return &meta.Statistics{Nulls: &nulls, Min: b.min, Max: b.max}
}
