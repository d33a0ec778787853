package arrowconv

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const microsPerDay = 86_400_000_000

// Encoder makes the records of one result. It is safe for concurrent use.
type Encoder struct {
	Schema    *arrow.Schema
	columns   []types.Field
	allocator memory.Allocator
}

// NewEncoder returns an encoder whose records take their memory from an allocator.
func NewEncoder(columns []types.Field, allocator memory.Allocator) *Encoder {
	return &Encoder{Schema(columns), columns, allocator}
}

// Record copies a flat batch.
func (e *Encoder) Record(flat *vec.Batch) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(flat.Cols))
	for i, col := range flat.Cols {
		var err error
		if arrays[i], err = ToArray(col, e.columns[i].Type, e.allocator); err != nil {
			return nil, err
		}
		defer arrays[i].Release()
	}
	return array.NewRecordBatch(e.Schema, arrays, int64(flat.Cells())), nil
}

// ToArray copies a vector to an array of ArrowType(t). The vector has t's layout.
func ToArray(v *vec.Vector, t types.Type, allocator memory.Allocator) (arrow.Array, error) {
	if t.Kind == types.Null {
		return array.NewNull(v.Len()), nil
	}
	b := &builder{Vector: v, allocator: allocator}
	defer func() { memory.ReleaseBuffers(b.buffers) }()
	nulls := b.addValidity()
	if err := b.addValues(t); err != nil {
		return nil, err
	}
	data := array.NewData(ArrowType(t), v.Len(), b.buffers, nil, nulls, 0)
	defer data.Release()
	return array.MakeFromData(data), nil
}

// builder makes the buffers of one array.
type builder struct {
	*vec.Vector
	allocator memory.Allocator
	buffers   []*memory.Buffer
}

func (b *builder) add(size int) []byte {
	buffer := memory.NewResizableBuffer(b.allocator)
	buffer.Resize(size)
	b.buffers = append(b.buffers, buffer)
	return buffer.Bytes()
}

func (b *builder) addValidity() (nulls int) {
	flags := b.nullFlags()
	if nulls = vec.CountTrue(flags); nulls == 0 {
		b.buffers = append(b.buffers, nil)
	} else {
		b.addBits(flags, 0xff)
	}
	return nulls
}

func (b *builder) addBits(flags []uint8, invert byte) {
	bits := b.add(int(bitutil.BytesForBits(int64(len(flags)))))
	for i := range bits {
		var word [8]byte
		copy(word[:], flags[8*i:])
		bits[i] = vec.PackFlags(binary.LittleEndian.Uint64(word[:])) ^ invert
	}
}

func (b *builder) addValues(t types.Type) error {
	switch t.Kind {
	case types.Bool:
		b.addBits(b.Bytes(), 0)
	case types.Int8, types.Uint8:
		addNarrowed[int8](b)
	case types.Int16, types.Uint16:
		addNarrowed[int16](b)
	case types.Int32, types.Uint32:
		addNarrowed[int32](b)
	case types.String, types.Blob, types.Geometry:
		return b.addText()
	case types.Timestamp, types.Date:
		return b.addInstants(t)
	case types.Months:
		intervals := arrow.MonthDayNanoIntervalTraits.CastFromBytes(b.add(b.Len() * arrow.MonthDayNanoIntervalSizeBytes))
		for i, months := range vec.Values[int64](b.Vector) {
			intervals[i] = arrow.MonthDayNanoInterval{Months: int32(months)}
		}
	default:
		copy(b.add(len(b.Bytes())), b.Bytes())
	}
	return nil
}

func addNarrowed[T int8 | int16 | int32](b *builder) {
	narrow := arrow.GetData[T](b.add(b.Len() * int(unsafe.Sizeof(T(0)))))
	for i, value := range vec.Values[int64](b.Vector) {
		narrow[i] = T(value)
	}
}

func (b *builder) addText() error {
	texts, offsets, size := vec.Values[string](b.Vector), arrow.GetData[int32](b.add(4*(b.Len()+1))), 0
	offsets[0] = 0
	for i, text := range texts {
		if !b.IsNull(i) {
			size += len(text)
		}
		offsets[i+1] = int32(size)
	}
	if size > math.MaxInt32 {
		return fault.New(fault.ErrLimit, "%d rows of one text column hold more than 2 GB", b.Len())
	}
	data := b.add(size)
	for i, text := range texts {
		copy(data[offsets[i]:offsets[i+1]], text)
	}
	return nil
}

// addInstants keeps each date's label, which in another calendar is another count from 1970.
func (b *builder) addInstants(t types.Type) error {
	instants := vec.Values[int64](b.Vector)
	if t.Calendar != calendar.Proleptic && hasArrowLabels(t.Calendar) {
		relabelled := make([]int64, len(instants))
		for i, instant := range instants {
			if b.IsNull(i) {
				continue
			}
			if i > 0 && instant == instants[i-1] && !b.IsNull(i-1) {
				relabelled[i] = relabelled[i-1]
				continue
			}
			var ok bool
			if relabelled[i], ok = calendar.Proleptic.Instant(t.Calendar.Fields(instant)); !ok {
				return fault.New(fault.ErrValue, "%s of the %s calendar is not a date in Arrow; cast it to VARCHAR", b.Value(i), t.Calendar)
			}
		}
		instants = relabelled
	}
	if t.Kind == types.Timestamp || !hasArrowLabels(t.Calendar) {
		copy(arrow.GetData[int64](b.add(8*b.Len())), instants)
		return nil
	}
	days := arrow.GetData[int32](b.add(4 * b.Len()))
	for i, instant := range instants {
		days[i] = int32(instant / microsPerDay)
	}
	return nil
}

// nullFlags returns a flag for each NULL, or nil if there is none.
func (b *builder) nullFlags() []uint8 {
	switch b.Type.Layout() {
	case types.AsFloat32:
		return nanFlags(vec.Values[float32](b.Vector))
	case types.AsFloat64:
		return nanFlags(vec.Values[float64](b.Vector))
	default:
		return b.Nulls
	}
}

func nanFlags[T float32 | float64](values []T) []uint8 {
	var piece [1024]uint8 // on the stack, so that a column with no NULL allocates nothing
	var flags []uint8
	for lo := 0; lo < len(values); lo += len(piece) {
		part := piece[:min(len(piece), len(values)-lo)]
		if some := values[lo : lo+len(part)]; simd.Compare(simd.Unordered, part, some, some) && flags == nil {
			flags = make([]uint8, len(values))
		}
		if flags != nil {
			copy(flags[lo:], part)
		}
	}
	return flags
}
