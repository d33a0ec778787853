package parquetmeta

import (
	"encoding/binary"
	"reflect"
	"strconv"
	"sync"
)

// Thrift's compact protocol. A structure is its fields, then a zero byte. A field is
//
//	| its number less the last one's, 4 bits | its wire type, 4 bits | [its number, if the first part is 0] | value |
//
// Integers are zigzag varints, a Boolean is in its field's wire type, and bytes follow their length. A list is
//
//	| its length, 4 bits | its items' wire type, 4 bits | [its length, if the first part is 15] | items |
const (
	wireTrue = 1 + iota
	wireFalse
	wireInt8
	wireInt16
	wireInt32
	wireInt64
	wireDouble
	wireBytes
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID

	longList = 15
)

func wireOf(t reflect.Type) byte {
	switch t.Kind() {
	case reflect.Pointer:
		return wireOf(t.Elem())
	case reflect.Bool:
		return wireTrue
	case reflect.Int8:
		return wireInt8
	case reflect.Int32:
		return wireInt32
	case reflect.Int64:
		return wireInt64
	case reflect.Struct:
		return wireStruct
	case reflect.Slice:
		if t.Elem().Kind() != reflect.Uint8 {
			return wireList
		}
	}
	return wireBytes
}

// layout is a structure's fields, by their numbers.
type layout struct {
	fields [32]struct {
		index int
		wire  byte // 0 if there is no such field
	}
	required uint32 // a bit for each number
}

var layouts sync.Map

func layoutOf(t reflect.Type) *layout {
	if known, ok := layouts.Load(t); ok {
		return known.(*layout)
	}
	made := new(layout)
	for i := range t.NumField() {
		field := t.Field(i)
		number, _ := strconv.Atoi(field.Tag.Get("thrift"))
		made.fields[number].index, made.fields[number].wire = i, wireOf(field.Type)
		if kind := field.Type.Kind(); kind != reflect.Pointer && kind != reflect.Slice {
			made.required |= 1 << number
		}
	}
	layouts.Store(t, made)
	return made
}

// Append appends a page header.
func (h *PageHeader) Append(dst []byte) []byte { return appendValue(dst, reflect.ValueOf(h)) }

// Append appends a footer, and what follows it to the end of the file.
func (f *Footer) Append(dst []byte) []byte {
	start := len(dst)
	dst = appendValue(dst, reflect.ValueOf(f))
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(dst)-start)), Magic...)
}

func appendValue(dst []byte, v reflect.Value) []byte {
	switch v = reflect.Indirect(v); wireOf(v.Type()) {
	case wireTrue:
		return dst
	case wireInt8:
		return append(dst, byte(v.Int()))
	case wireInt32, wireInt64:
		return binary.AppendVarint(dst, v.Int())
	case wireBytes:
		dst = binary.AppendUvarint(dst, uint64(v.Len()))
		if v.Kind() == reflect.String {
			return append(dst, v.String()...)
		}
		return append(dst, v.Bytes()...)
	case wireList:
		dst = append(dst, byte(min(v.Len(), longList))<<4|wireOf(v.Type().Elem()))
		if v.Len() >= longList {
			dst = binary.AppendUvarint(dst, uint64(v.Len()))
		}
		for i := range v.Len() {
			dst = appendValue(dst, v.Index(i))
		}
		return dst
	default:
		return appendStruct(dst, v)
	}
}

func appendStruct(dst []byte, v reflect.Value) []byte {
	fields, last := layoutOf(v.Type()), 0
	for number, field := range fields.fields {
		if field.wire == 0 || fields.required&(1<<number) == 0 && v.Field(field.index).IsNil() {
			continue
		}
		value, wire := reflect.Indirect(v.Field(field.index)), field.wire
		if wire == wireTrue && !value.Bool() {
			wire = wireFalse
		}
		if step := number - last; step < 16 {
			dst = append(dst, byte(step)<<4|wire)
		} else {
			dst = binary.AppendVarint(append(dst, wire), int64(number))
		}
		dst, last = appendValue(dst, value), number
	}
	return append(dst, 0)
}
