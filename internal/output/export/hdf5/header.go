package hdf5

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// The kinds of message.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	fillMessage          = 0x05
	linkMessage          = 0x06
	layoutMessage        = 0x08
	groupInfoMessage     = 0x0a
	filtersMessage       = 0x0b
	attributeMessage     = 0x0c
	attributeInfoMessage = 0x15
)

// orderKept is the flags of link and attribute info: the order of creation is tracked and indexed.
const orderKept = 0b11

type message struct {
	kind  byte
	body  fields
	order int // of an attribute
}

// objectHeader returns the header of a group or a dataset, whose name is for errors.
//
//	header:  | "OHDR" | version | flags | size of the messages: 4 | messages | checksum: 4 |
//	message: | kind | size: 2 | flags | order of creation: 2 | body |
func objectHeader(name string, messages []message, attrs []Attr, values *heap) (fields, error) {
	if len(attrs) >= math.MaxUint16 {
		return nil, fault.New(fault.ErrLimit, "%s has %d attributes, more than NetCDF-4 can hold", name, len(attrs))
	}
	// After the next number in order come the addresses of a heap and two indexes, for attributes that lie outside the header.
	messages = append(messages, message{kind: attributeInfoMessage, body: fields{0, orderKept}.u16(len(attrs)).u64(undefined, undefined, undefined)})
	for i, attr := range attrs {
		body := attr.body(values)
		if len(body) > math.MaxUint16 {
			return nil, fault.New(fault.ErrLimit, "the attribute %s of %s has %d bytes, and at most %d can be written in NetCDF-4; remove it with --attr",
				attr.Name, name, len(body), math.MaxUint16)
		}
		messages = append(messages, message{attributeMessage, body, i})
	}
	var all fields
	for _, m := range messages {
		all = all.u8(m.kind).u16(len(m.body)).u8(0).u16(m.order).u8(m.body...)
	}
	const version, sizeInFourBytes = 2, 0b10
	return fields("OHDR").u8(version, sizeInFourBytes|orderKept<<2).u32(len(all)).u8(all...).summed(), nil
}

// groupMessages links a group to its datasets.
//
//	link: | version | flags | order of creation: 8 | character set | size of the name: 2 | name | address |
func groupMessages(datasets []*Dataset) []message {
	messages := []message{
		{kind: linkInfoMessage, body: fields{0, orderKept}.u64(uint64(len(datasets)), undefined, undefined, undefined)},
		{kind: groupInfoMessage, body: fields{0, 0}},
	}
	const version, sizeInTwoBytes, hasOrder, hasCharacterSet = 1, 0b01, 1 << 2, 1 << 4
	for i, d := range datasets {
		link := fields{version, sizeInTwoBytes | hasOrder | hasCharacterSet}.u64(uint64(i)).u8(utf8Set).u16(len(d.Name))
		messages = append(messages, message{kind: linkMessage, body: link.u8([]byte(d.Name)...).u64(d.address)})
	}
	return messages
}

// dataspace returns an extent, which is a scalar's if it has no dimension. It may grow along those that are marked.
//
//	| version | rank | has limits | 0 for a scalar, else 1 | lengths | limits |
func dataspace(shape []int, unlimited []bool) fields {
	const version = 2
	simple := byte(min(1, len(shape)))
	space, limits := fields{version, byte(len(shape)), simple, simple}, fields{}
	for d, length := range shape {
		limit := uint64(length)
		if unlimited != nil && unlimited[d] {
			limit = undefined
		}
		space, limits = space.u64(uint64(length)), limits.u64(limit)
	}
	return append(space, limits...)
}
