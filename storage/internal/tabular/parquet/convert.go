package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	meta "github.com/ravelsql/ravel/internal/data/parquetmeta"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// converter writes a batch to dst, from a position on.
type converter func(dst *vec.Vector, at int, src *batch) error

// plainValues converts n values in the plain encoding.
func (c *column) plainValues(data []byte, n int) (*vec.Vector, error) {
	values := &batch{n: n, width: c.width}
	decode, err := newDecoder(meta.Plain, c.physical, c.width, data)
	if err == nil {
		err = decode(values)
	}
	if err != nil {
		return nil, err
	}
	converted := vec.New(c.typ, n)
	return converted, c.convert(converted, 0, values)
}

// asStored is for values that a vector holds as the file does.
func asStored(dst *vec.Vector, at int, src *batch) error {
	copy(dst.Bytes()[at*src.width:], src.fixed)
	return nil
}

func fromSigned(dst *vec.Vector, at int, src *batch) error {
	if src.width == 8 {
		return asStored(dst, at, src)
	}
	values := vec.Values[int64](dst)[at:][:src.n]
	for i := range values {
		values[i] = int64(int32(binary.LittleEndian.Uint32(src.fixed[4*i:])))
	}
	return nil
}

func fromUnsigned(dst *vec.Vector, at int, src *batch) error {
	if src.width == 8 {
		return asStored(dst, at, src)
	}
	values := vec.Values[int64](dst)[at:][:src.n]
	for i := range values {
		values[i] = int64(binary.LittleEndian.Uint32(src.fixed[4*i:]))
	}
	return nil
}

func fromText(dst *vec.Vector, at int, src *batch) error {
	copy(vec.Values[string](dst)[at:], src.texts)
	return nil
}

// each makes a converter of a function of one fixed value.
func each[V vec.Element](convert func(stored []byte) V) converter {
	return func(dst *vec.Vector, at int, src *batch) error {
		values := vec.Values[V](dst)[at:][:src.n]
		for i := range values {
			values[i] = convert(src.fixed[i*src.width:][:src.width])
		}
		return nil
	}
}

func fromUUID(id []byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func fromHalf(stored []byte) float32 {
	return arrowconv.HalfToFloat(binary.LittleEndian.Uint16(stored))
}

// fromInt96 reads a timestamp of Impala or Spark:
//
//	nanoseconds since midnight, int64 | Julian day number, int32
func fromInt96(stored []byte) int64 {
	const unixEpoch = 2440588
	nanos, day := int64(binary.LittleEndian.Uint64(stored)), int32(binary.LittleEndian.Uint32(stored[8:]))
	return (int64(day)-unixEpoch)*calendar.Day + nanos/1000
}
