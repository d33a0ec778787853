package parquetmeta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
)

// Decode reads a footer. It keeps no reference to src.
func (f *Footer) Decode(src []byte) error {
	_, err := decode(src, f)
	return err
}

// Decode reads the header at the start of src, and returns its length.
// The error is io.ErrUnexpectedEOF if src is too short.
func (h *PageHeader) Decode(src []byte) (int, error) {
	*h = PageHeader{}
	return decode(src, h)
}

func decode(src []byte, into any) (int, error) {
	d := decoder{rest: src, room: limits.FooterMemory}
	d.value(reflect.ValueOf(into).Elem(), wireStruct)
	return len(src) - len(d.rest), d.err
}

// decoder reads zeros after its first error, which end every loop.
type decoder struct {
	rest []byte
	room int // for what is decoded, since one byte can stand for a large structure
	err  error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.rest, d.err = nil, err
	}
}

func (d *decoder) take(n int) []byte {
	if n > len(d.rest) {
		d.fail(io.ErrUnexpectedEOF)
		return nil
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) byte() byte {
	if taken := d.take(1); taken != nil {
		return taken[0]
	}
	return 0
}

func (d *decoder) unsigned() uint64 {
	value, n := binary.Uvarint(d.rest)
	switch {
	case n == 0:
		d.fail(io.ErrUnexpectedEOF)
	case n < 0:
		d.fail(errors.New("a number has more than 64 bits"))
	default:
		d.rest = d.rest[n:]
	}
	return value
}

func (d *decoder) signed() int64 {
	zigzag := d.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// count reads a number of things that take a byte or more each.
func (d *decoder) count() int {
	n := d.unsigned()
	if n > uint64(len(d.rest)) {
		d.fail(io.ErrUnexpectedEOF)
		return 0
	}
	return int(n)
}

func (d *decoder) listHeader() (n int, wire byte) {
	header := d.byte()
	if n = int(header >> 4); n == longList {
		n = d.count()
	}
	return n, header & 15
}

// fieldHeader returns a wire type of 0 at the end of a structure.
func (d *decoder) fieldHeader(last int64) (number int64, wire byte) {
	header := d.byte()
	if number = last + int64(header>>4); header != 0 && number == last {
		number = d.signed()
	}
	return number, header & 15
}

func (d *decoder) reserve(n int, t reflect.Type) bool {
	if d.room -= n * int(t.Size()); d.room < 0 {
		d.fail(fault.New(fault.ErrLimit, "its footer takes more than %d bytes of memory", limits.FooterMemory))
	}
	return d.err == nil
}

func (d *decoder) value(v reflect.Value, wire byte) {
	if v.Kind() == reflect.Pointer {
		if !d.reserve(1, v.Type().Elem()) {
			return
		}
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch wire {
	case wireTrue, wireFalse:
		v.SetBool(wire == wireTrue)
	case wireInt8:
		v.SetInt(int64(int8(d.byte())))
	case wireInt32, wireInt64:
		v.SetInt(d.signed())
	case wireBytes:
		if content := d.take(d.count()); v.Kind() == reflect.String {
			v.SetString(string(content))
		} else {
			v.SetBytes(bytes.Clone(content))
		}
	case wireList:
		d.list(v)
	case wireStruct:
		d.structure(v)
	}
}

func (d *decoder) list(v reflect.Value) {
	n, wire := d.listHeader()
	if n > 0 && wire != wireOf(v.Type().Elem()) {
		d.fail(fmt.Errorf("a list of %s holds another type", v.Type().Elem().Name()))
	}
	if !d.reserve(n, v.Type().Elem()) {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), n, n))
	for i := 0; i < n && d.err == nil; i++ {
		d.value(v.Index(i), wire)
	}
}

func (d *decoder) structure(v reflect.Value) {
	known := layoutOf(v.Type())
	missing := known.required
	for number, wire := d.fieldHeader(0); wire != 0; number, wire = d.fieldHeader(number) {
		if number > 0 && number < int64(len(known.fields)) {
			if field := known.fields[number]; field.wire == wire || field.wire == wireTrue && wire == wireFalse {
				d.value(v.Field(field.index), wire)
				missing &^= 1 << number
				continue
			}
		}
		d.skip(wire, 0)
	}
	if missing != 0 {
		d.fail(fmt.Errorf("a required field of %s is missing", v.Type().Name()))
	}
}

// skip passes over a field that Ravel does not use.
func (d *decoder) skip(wire byte, depth int) {
	if depth > limits.GroupDepth {
		d.fail(fault.New(fault.ErrLimit, "its metadata is nested more than %d deep", limits.GroupDepth))
		return
	}
	switch wire {
	case wireTrue, wireFalse:
	case wireInt8:
		d.take(1)
	case wireInt16, wireInt32, wireInt64:
		d.unsigned()
	case wireDouble:
		d.take(8)
	case wireUUID:
		d.take(16)
	case wireBytes:
		d.take(d.count())
	case wireList, wireSet:
		n, item := d.listHeader()
		d.skipItems(n, depth, item)
	case wireMap:
		if n := d.count(); n > 0 {
			both := d.byte()
			d.skipItems(n, depth, both>>4, both&15)
		}
	case wireStruct:
		for _, field := d.fieldHeader(0); field != 0; _, field = d.fieldHeader(0) {
			d.skip(field, depth+1)
		}
	default:
		d.fail(fmt.Errorf("a field has the unknown type %d", wire))
	}
}

func (d *decoder) skipItems(n, depth int, wires ...byte) {
	for ; n > 0 && d.err == nil; n-- {
		for _, wire := range wires {
			if wire == wireTrue || wire == wireFalse {
				wire = wireInt8 // outside a field, a Boolean takes a byte
			}
			d.skip(wire, depth+1)
		}
	}
}
