// Package parity tells whether two engines gave the same answer, from digests that are small enough to save.
package parity

import (
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// tolerance is relative to the sum of a column's magnitudes. It allows for peers that compute in float32.
const tolerance = 2e-6

// Digest sums up a result. The order of rows and columns, and the widths and units of types, do not change it.
type Digest struct {
	Rows    int64             `json:"rows"`
	Columns map[string]Column `json:"columns"`
	// Keys adds up a hash of each row's keys, so keys must match exactly.
	Keys uint64 `json:"keys,string"`
}

// Column holds the checksums of one column's values that are not NULL.
type Column struct {
	Count     int64   `json:"count"`
	Sum       float64 `json:"sum"`
	Magnitude float64 `json:"magnitude"`
	// Keyed weights each value by a hash of its row's keys, between -1 and 1. It changes if values change rows.
	Keyed float64 `json:"keyed"`
}

// Of digests a result, whose rows are told apart by the key columns.
func Of(result array.RecordReader, keys []string) (*Digest, error) {
	d := &Digest{Columns: map[string]Column{}}
	for _, field := range result.Schema().Fields() {
		if _, ok := d.Columns[field.Name]; ok {
			return nil, fmt.Errorf("two columns are named %s", field.Name)
		}
		d.Columns[field.Name] = Column{}
	}
	for result.Next() {
		if err := d.add(result.RecordBatch(), keys); err != nil {
			return nil, err
		}
	}
	return d, result.Err()
}

func (d *Digest) add(batch arrow.RecordBatch, keys []string) error {
	d.Rows += batch.NumRows()
	columns := map[string][]float64{}
	for i, column := range batch.Columns() {
		values, err := numbers(column)
		if err != nil {
			return fmt.Errorf("column %s: %w", batch.ColumnName(i), err)
		}
		columns[batch.ColumnName(i)] = values
	}
	hashes := make([]uint64, batch.NumRows())
	for _, key := range keys {
		for row, value := range columns[key] {
			if value == 0 {
				value = 0 // not -0
			}
			hashes[row] = mix(hashes[row] + math.Float64bits(value) + 1)
		}
	}
	for _, hash := range hashes {
		d.Keys += hash
	}
	for name, values := range columns {
		sums := d.Columns[name]
		for row, value := range values {
			if !math.IsNaN(value) {
				sums.Count++
				sums.Sum += value
				sums.Magnitude += math.Abs(value)
				sums.Keyed += value * float64(int64(hashes[row])) / (1 << 63)
			}
		}
		if math.IsInf(sums.Magnitude, 0) {
			return fmt.Errorf("column %s holds an infinity", name)
		}
		d.Columns[name] = sums
	}
	return nil
}

func mix(x uint64) uint64 {
	for range 3 {
		x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	}
	return x
}

// numbers returns a column with NULL as NaN, times in microseconds, and text as a checksum.
func numbers(column arrow.Array) ([]float64, error) {
	var at func(i int) float64
	switch c := column.(type) {
	case *array.Float64:
		at = c.Value
	case *array.Float32:
		at = widened(c.Value)
	case *array.Int64:
		at = widened(c.Value)
	case *array.Int32:
		at = widened(c.Value)
	case *array.Timestamp:
		at = microseconds(c.Value, c.DataType().(*arrow.TimestampType).Unit)
	case *array.Duration:
		at = microseconds(c.Value, c.DataType().(*arrow.DurationType).Unit)
	case *array.MonthDayNanoInterval:
		at = func(i int) float64 {
			v := c.Value(i)
			return (30*float64(v.Months)+float64(v.Days))*86400e6 + float64(v.Nanoseconds/1000)
		}
	case interface{ Value(int) string }:
		at = func(i int) float64 { return float64(crc32.ChecksumIEEE([]byte(c.Value(i)))) }
	case *array.Dictionary:
		entries, err := numbers(c.Dictionary())
		if err != nil {
			return nil, err
		}
		at = func(i int) float64 { return entries[c.GetValueIndex(i)] }
	default:
		return nil, fmt.Errorf("the type %s has no checksum", column.DataType())
	}
	values := make([]float64, column.Len())
	for i := range values {
		if values[i] = math.NaN(); column.IsValid(i) {
			values[i] = at(i)
		}
	}
	return values, nil
}

func widened[T float32 | int32 | int64](value func(int) T) func(int) float64 {
	return func(i int) float64 { return float64(value(i)) }
}

func microseconds[T ~int64](value func(int) T, unit arrow.TimeUnit) func(int) float64 {
	if unit == arrow.Nanosecond {
		return func(i int) float64 { return float64(value(i) / 1000) }
	}
	return func(i int) float64 { return float64(int64(value(i)) * unit.Multiplier().Microseconds()) }
}

// SameShape returns how two answers differ in their column names or row counts, or nil.
func SameShape(got, want *Digest) error {
	gotNames, wantNames := slices.Sorted(maps.Keys(got.Columns)), slices.Sorted(maps.Keys(want.Columns))
	switch {
	case !slices.Equal(gotNames, wantNames):
		return fmt.Errorf("columns %v against %v", gotNames, wantNames)
	case got.Rows != want.Rows:
		return fmt.Errorf("%d rows against %d", got.Rows, want.Rows)
	}
	return nil
}

// Same returns the first difference between two answers, or nil. The exact columns hold counts, which get no tolerance.
func Same(got, want *Digest, exact ...string) error {
	if err := SameShape(got, want); err != nil {
		return err
	}
	if got.Keys != want.Keys {
		return fmt.Errorf("the keys of the %d rows differ", got.Rows)
	}
	for _, name := range slices.Sorted(maps.Keys(want.Columns)) {
		g, w := got.Columns[name], want.Columns[name]
		allowed := tolerance * w.Magnitude
		if slices.Contains(exact, name) {
			allowed = 1e-12 * w.Magnitude // for the rounding of Keyed
		}
		switch {
		case g.Count != w.Count:
			return fmt.Errorf("column %s has %d values that are not NULL against %d", name, g.Count, w.Count)
		case math.Abs(g.Sum-w.Sum) > allowed:
			return fmt.Errorf("column %s sums to %.12g against %.12g", name, g.Sum, w.Sum)
		case math.Abs(g.Magnitude-w.Magnitude) > allowed:
			return fmt.Errorf("column %s has magnitudes that sum to %.12g against %.12g", name, g.Magnitude, w.Magnitude)
		case math.Abs(g.Keyed-w.Keyed) > allowed:
			return fmt.Errorf("column %s has its values in other rows", name)
		}
	}
	return nil
}
