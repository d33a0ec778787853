package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"unsafe"

	pq "github.com/apache/arrow-go/v18/parquet"

	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// batchRows is how many values are decoded at a time, so that they stay in the cache.
const batchRows = 4096

// decoder skips some rows, then fills dst.
type decoder func(c *cursor, skip int64, dst *vec.Vector) error

type chunkReader[P any] interface {
	Skip(rows int64) (int64, error)
	ReadBatch(rows int64, values []P, definitions, repetitions []int16) (int64, int, error)
}

// decodeWith returns the decoder of a column of physical type P.
func decodeWith[P any, V vec.Element](convert func(dst []V, src []P)) decoder {
	return func(c *cursor, skip int64, dst *vec.Vector) error {
		name := c.chunk.Descriptor().Name()
		reader, ok := c.chunk.(chunkReader[P])
		if !ok {
			return fmt.Errorf("the types of column %q contradict each other", name)
		}
		if skip > 0 {
			if _, err := reader.Skip(skip); err != nil {
				return err
			}
		}
		stored, ok := c.values.([]P)
		if !ok {
			stored = make([]P, min(batchRows, dst.Len()))
			c.values, c.levels = stored, make([]int16, len(stored))
		}
		for at := 0; at < dst.Len(); at += len(stored) {
			n := min(len(stored), dst.Len()-at)
			rows, present, err := reader.ReadBatch(int64(n), stored, c.levels, nil)
			if err = cmp.Or(err, c.chunk.Err()); err != nil {
				return fmt.Errorf("column %q: %w", name, err)
			}
			if int(rows) != n || present < n && countPresent(c.levels[:n]) != present {
				return fmt.Errorf("column %q has fewer values than rows", name)
			}
			if convert(vec.Values[V](dst)[at:at+present], stored[:present]); present < n {
				spread[V](dst, at, c.levels[:n], present)
			}
		}
		return nil
	}
}

func countPresent(levels []int16) (n int) {
	for _, level := range levels {
		n += int(level)
	}
	return n
}

// spread moves the values that were stored, from position at, to the rows that are not NULL.
func spread[V vec.Element](dst *vec.Vector, at int, levels []int16, present int) {
	var missing V
	switch missing := any(&missing).(type) {
	case *float32:
		*missing = float32(math.NaN())
	case *float64:
		*missing = math.NaN()
	default:
		nulls := dst.MakeNulls()[at:]
		for i, level := range levels {
			nulls[i] = uint8(1 - level)
		}
	}
	values := vec.Values[V](dst)[at:]
	for i := len(levels) - 1; i >= present; i-- {
		if levels[i] == 0 {
			values[i] = missing
		} else {
			present--
			values[i] = values[present]
		}
	}
}

func integers(physical pq.Type) decoder {
	if physical == pq.Types.Int32 {
		return decodeWith(widen)
	}
	return decodeWith(same[int64])
}

func same[T any](dst, src []T) { copy(dst, src) }

func widen(dst []int64, src []int32) {
	for i, value := range src {
		dst[i] = int64(value)
	}
}

func widenUnsigned(dst []int64, src []int32) {
	for i, value := range src {
		dst[i] = int64(uint32(value))
	}
}

func fromBools(dst []uint8, src []bool) {
	for i, value := range src {
		if dst[i] = 0; value {
			dst[i] = 1
		}
	}
}

// fromText needs no copy: ReadBatch returns bytes that nothing else holds.
func fromText(dst []string, src []pq.ByteArray) {
	for i, value := range src {
		dst[i] = unsafe.String(unsafe.SliceData(value), len(value))
	}
}

func fromUUIDs(dst []string, src []pq.FixedLenByteArray) {
	for i, value := range src {
		id := []byte(value)
		dst[i] = fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	}
}

func fromHalves(dst []float32, src []pq.FixedLenByteArray) {
	for i, value := range src {
		dst[i] = arrowconv.HalfToFloat(binary.LittleEndian.Uint16(value))
	}
}

// fromInt96 reads the timestamps of Impala and Spark:
//
//	nanoseconds since midnight, int64 | Julian day number, int32
func fromInt96(dst []int64, src []pq.Int96) {
	const unixEpoch = 2440588
	for i, value := range src {
		nanos, day := int64(binary.LittleEndian.Uint64(value[:8])), int32(binary.LittleEndian.Uint32(value[8:]))
		dst[i] = (int64(day)-unixEpoch)*calendar.Day + nanos/1000
	}
}

func decimals(physical pq.Type, scale int) decoder {
	switch physical {
	case pq.Types.Int32:
		return decodeDecimals(scale, func(z *big.Int, value int32) { z.SetInt64(int64(value)) })
	case pq.Types.Int64:
		return decodeDecimals(scale, func(z *big.Int, value int64) { z.SetInt64(value) })
	case pq.Types.ByteArray:
		return decodeDecimals(scale, setSigned[pq.ByteArray])
	default:
		return decodeDecimals(scale, setSigned[pq.FixedLenByteArray])
	}
}

func decodeDecimals[P any](scale int, set func(*big.Int, P)) decoder {
	return decodeWith(func(dst []float64, src []P) {
		var unscaled big.Int
		for i, value := range src {
			set(&unscaled, value)
			dst[i] = arrowconv.DecimalToFloat(&unscaled, scale)
		}
	})
}

// setSigned reads big-endian two's complement, and spoils value.
func setSigned[B ~[]byte](z *big.Int, value B) {
	if len(value) == 0 || value[0] < 0x80 {
		z.SetBytes(value)
		return
	}
	for i := range value {
		value[i] = ^value[i]
	}
	z.Not(z.SetBytes(value))
}
