package tiff

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/text"
)

// Tag is the number of a field.
type Tag uint16

// The types of fields that are not unsigned integers.
const (
	typeRational       = 5
	typeSignedByte     = 6
	typeSignedShort    = 8
	typeSignedLong     = 9
	typeSignedRational = 10
	typeFloat          = 11
	typeDouble         = 12
	typeSignedLong8    = 17
)

// sizeOfType returns 0 for a type that is not known, whose field is skipped.
func sizeOfType(kind uint16) int64 {
	sizes := [...]int64{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8}
	if int(kind) >= len(sizes) {
		return 0
	}
	return sizes[kind]
}

// entry says where a field's values are, which may be in the entry itself.
type entry struct {
	kind      uint16
	count, at int64
}

// entryMemory is about what an entry takes in its directory's map.
const entryMemory = 64

// Directory is the fields of one image.
type Directory struct {
	file    *File
	at      int64
	entries map[Tag]entry
}

func (f *File) readDirectory(ctx context.Context, at int64) (_ *Directory, next int64, err error) {
	countBytes, entryBytes := int64(2), 4+2*f.word
	if f.Big() {
		countBytes = 8
	}
	data, err := f.read(ctx, at, countBytes)
	if err != nil {
		return nil, 0, err
	}
	count := f.offset(data)
	if count <= 0 || count > math.MaxUint16 {
		return nil, 0, f.Damaged("the directory at offset %d has %d entries", at, uint64(count))
	}
	if data, err = f.read(ctx, at+countBytes, count*entryBytes+f.word); err != nil {
		return nil, 0, err
	}
	d := &Directory{f, at, map[Tag]entry{}}
	for i := count - 1; i >= 0; i-- { // of a repeated tag, the first counts
		raw := data[i*entryBytes:][:entryBytes]
		e := entry{kind: f.order.Uint16(raw[2:]), count: f.offset(raw[4:][:f.word]), at: at + countBytes + (i+1)*entryBytes - f.word}
		if e.count < 0 || e.count > f.size {
			e.count = f.size + 1 // it cannot be read, and its size does not overflow
		}
		size := e.count * sizeOfType(e.kind)
		if size > f.word {
			e.at = f.offset(raw[4+f.word:])
		}
		if size > 0 {
			d.entries[Tag(f.order.Uint16(raw))] = e
		}
	}
	return d, f.offset(data[count*entryBytes:]), nil
}

// Fields reads a directory's values, and keeps the first failure. A field that is absent has none.
type Fields struct {
	*Directory
	ctx context.Context
	Err error
}

// Fields returns a reader for one goroutine.
func (d *Directory) Fields(ctx context.Context) *Fields { return &Fields{Directory: d, ctx: ctx} }

// Has reports whether there is a field.
func (d *Directory) Has(tag Tag) bool { return d.entries[tag].count > 0 }

// Bytes returns a field as it is stored.
func (r *Fields) Bytes(tag Tag) []byte {
	e := r.entries[tag]
	data, err := r.file.read(r.ctx, e.at, e.count*sizeOfType(e.kind))
	r.Err = cmp.Or(r.Err, err)
	return data
}

// Text returns a field up to its first NUL, without space around it.
func (r *Fields) Text(tag Tag) string {
	stored, _, _ := bytes.Cut(r.Bytes(tag), []byte{0})
	return strings.TrimSpace(text.Value(string(stored), nil))
}

// Numbers returns a field of any numeric type.
func (r *Fields) Numbers(tag Tag) (numbers []float64) {
	e := r.entries[tag]
	if e.count > limits.MetadataBytes/8 && e.count <= r.file.size {
		r.Err = cmp.Or(r.Err, fault.New(fault.ErrLimit, "%s: tag %d is over the limit of %d bytes", r.file.Name(), tag, limits.MetadataBytes))
		return nil
	}
	for data, size := r.Bytes(tag), sizeOfType(e.kind); len(data) > 0; data = data[size:] {
		numbers = append(numbers, r.file.number(e.kind, data[:size]))
	}
	return numbers
}

// Int returns the first of a field's numbers, which must be a count or a code.
func (r *Fields) Int(tag Tag, otherwise int) int {
	e, found := r.entries[tag]
	if !found {
		return otherwise
	}
	data, err := r.file.read(r.ctx, e.at, sizeOfType(e.kind))
	if err != nil {
		r.Err = cmp.Or(r.Err, err)
		return otherwise
	}
	n := r.file.number(e.kind, data)
	if !(n >= 0) {
		r.Err = cmp.Or(r.Err, r.file.Damaged("tag %d of the directory at offset %d is %v", tag, r.at, n))
		return otherwise
	}
	return int(min(n, math.MaxInt32))
}

func (f *File) number(kind uint16, data []byte) float64 {
	switch bits := f.unsigned(data); kind {
	case typeRational:
		return float64(f.order.Uint32(data)) / float64(f.order.Uint32(data[4:]))
	case typeSignedRational:
		return float64(int32(f.order.Uint32(data))) / float64(int32(f.order.Uint32(data[4:])))
	case typeSignedByte, typeSignedShort, typeSignedLong, typeSignedLong8:
		unused := 64 - 8*len(data)
		return float64(int64(bits) << unused >> unused)
	case typeFloat:
		return float64(math.Float32frombits(uint32(bits)))
	case typeDouble:
		return math.Float64frombits(bits)
	default:
		return float64(bits)
	}
}
