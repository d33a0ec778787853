package hdf5

import (
	"bytes"
	"cmp"
	"slices"
)

// Attribute is a small named array.
type Attribute struct {
	Name  string
	Type  Datatype
	Space Dataspace
	Data  []byte // its cells as stored, in a view that keeps a larger block alive
	Err   error  // why it cannot be read; its name may be known

	order int
}

// Attributes returns an object's attributes, in order of creation where that is known. The next call reuses the slice.
func (r *Reader) Attributes(o *Object) ([]Attribute, error) {
	all := r.attributes[:0]
	for _, m := range o.messages {
		if m.kind == attributeMessage {
			all = append(all, r.attribute(r.unshare(r.body(&m), m.flags&messageShared != 0, attributeMessage, "attribute"), int(m.order)))
		}
	}
	if o.has(attributeInfoMessage) {
		compact := len(all)
		// A record is: heap ID 8 | message flags 1 | creation order 4 | hash 4
		info := r.message(o, attributeInfoMessage, "attribute info message")
		err := r.denseStorage(&info, 2, attributeNameRecords, func(heap *fractalHeap, record fields) error {
			id, flags, order := record.part("attribute", 8), record.int(1), record.int(4)
			if flags&messageShared != 0 {
				all = append(all, r.attribute(r.sharedMessage(id, attributeMessage), order))
			} else {
				all = append(all, r.attribute(r.heapObject(heap, id, "attribute"), order))
			}
			return record.err
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(all[compact:], func(a, b Attribute) int { return cmp.Compare(a.Name, b.Name) })
	}
	slices.SortStableFunc(all, func(a, b Attribute) int { return cmp.Compare(a.order, b.order) })
	r.attributes = all
	return all, nil
}

// attribute reads section IV.A.2.m. Version 1 pads the name, the type and the space to 8 bytes.
//
//	version 1 | flags 1 | sizes of name 2, type 2 and space 2 | encoding 1 in version 3
//	name | type | space | cells
func (r *Reader) attribute(s fields, order int) Attribute {
	const sharedType, sharedSpace = 0x01, 0x02
	version, flags := s.version(1, 3), s.int(1)
	nameSize, typeSize, spaceSize := s.int(2), s.int(2), s.int(2)
	switch version {
	case 1:
		flags, nameSize, typeSize, spaceSize = 0, roundUp8(nameSize), roundUp8(typeSize), roundUp8(spaceSize)
	case 3:
		s.skip(1)
	}
	a := Attribute{Name: string(untilNUL(s.bytes(nameSize))), order: order}
	typeFields := r.unshare(s.part("", typeSize), flags&sharedType != 0, datatypeMessage, "datatype")
	spaceFields := r.unshare(s.part("", spaceSize), flags&sharedSpace != 0, dataspaceMessage, "dataspace")
	a.Type, a.Space = datatype(&typeFields), dataspace(&spaceFields)
	if s.adopt(typeFields.err) && s.adopt(spaceFields.err) {
		a.Data = s.bytes(a.Space.size(&s, a.Type.Size))
	}
	a.Err = s.err
	return a
}

// denseStorage visits the records of links or attributes that are too many for a
// header. They are in a heap, indexed by name, which this message points to (IV.A.2.c and v):
//
//	version 1 | flags 1 | greatest creation order? | heap O | index O
func (r *Reader) denseStorage(info *fields, orderSize, recordType int, visit func(*fractalHeap, fields) error) error {
	const ordered = 0x01
	info.version(0, 0)
	if info.int(1)&ordered != 0 {
		info.skip(orderSize)
	}
	heapAddress, indexAddress := info.address(), info.address()
	if info.err != nil || heapAddress == undefined {
		return info.err
	}
	heap, err := r.fractalHeap(heapAddress)
	if err != nil {
		return err
	}
	index, err := r.btree2(indexAddress, recordType)
	if err != nil {
		return err
	}
	return r.walk(&index, index.root, visits{}, func(record fields) error {
		if !r.spend(&record, messageOverhead) {
			return record.err
		}
		return visit(heap, record)
	})
}

func untilNUL(text []byte) []byte {
	text, _, _ = bytes.Cut(text, []byte{0})
	return text
}
