package hdf5

import "slices"

// The kinds of header message, from section IV.A.2.
const (
	dataspaceMessage     = 0x01
	linkInfoMessage      = 0x02
	datatypeMessage      = 0x03
	oldFillMessage       = 0x04
	fillMessage          = 0x05
	linkMessage          = 0x06
	externalFilesMessage = 0x07
	layoutMessage        = 0x08
	pipelineMessage      = 0x0b
	attributeMessage     = 0x0c
	sharedTableMessage   = 0x0f
	continuationMessage  = 0x10
	symbolTableMessage   = 0x11
	driverMessage        = 0x14
	attributeInfoMessage = 0x15
	cacheImageMessage    = 0x18
)

// The flags of a message.
const (
	messageShared    = 0x02
	messageEssential = 0x80 // a reader that does not know it must fail
)

// The flags of a version 2 header.
const (
	headerSizeWidth = 0x03
	headerOrdered   = 0x04
	headerTuned     = 0x10
	headerTimed     = 0x20
)

// messageOverhead is roughly the memory that a message takes once decoded.
const messageOverhead = 64

// Object is the header of a group, a dataset or a committed type.
type Object struct {
	Address  Address
	messages []message
}

type message struct {
	kind, flags, order uint16
	start              Address
	data               []byte
}

func (r *Reader) body(m *message) fields {
	return fields{file: r.file, what: "header message", start: m.start, data: m.data}
}

// IsGroup reports whether the object has links.
func (o *Object) IsGroup() bool { return o.has(symbolTableMessage) || o.has(linkInfoMessage) }

// IsType reports whether the object is a committed datatype.
func (o *Object) IsType() bool {
	return o.has(datatypeMessage) && !o.has(dataspaceMessage) && !o.has(layoutMessage)
}

func (o *Object) has(kind int) bool { return o.find(kind) >= 0 }

func (o *Object) find(kind int) int {
	return slices.IndexFunc(o.messages, func(m message) bool { return int(m.kind) == kind })
}

// Object reads the header at an address, with its continuations (IV.A.1).
func (r *Reader) Object(address Address) (*Object, error) {
	first, version, ordered := r.firstHeaderBlock(address)
	object := &Object{Address: address, messages: make([]message, 0, 16)}
	seen := visits{}
	for blocks := []fields{first}; len(blocks) > 0; blocks = blocks[1:] {
		s := blocks[0]
		for seen.first(&s); s.err == nil; {
			m, found := nextMessage(&s, version, ordered)
			if !found {
				break
			}
			switch {
			case m.kind == continuationMessage:
				blocks = append(blocks, r.continuation(r.body(&m), version))
				s.adopt(blocks[len(blocks)-1].err)
			case m.kind > cacheImageMessage && m.flags&messageEssential != 0:
				s.unsupported("messages of type %d", m.kind)
			case m.kind != 0 && r.spend(&s, messageOverhead):
				object.messages = append(object.messages, m)
			}
		}
		if s.err != nil {
			return nil, s.err
		}
	}
	return object, nil
}

// firstHeaderBlock returns a header at its first message. The two versions are
//
//	1 | reserved 1 | messages 2 | references 4 | size 4 | padding 4 | messages
//	"OHDR" | 2 | flags 1 | times 16? | tuning 4? | size 1 to 8 | messages | checksum 4
func (r *Reader) firstHeaderBlock(address Address) (s fields, version int, ordered bool) {
	const what, oldPrefix = "object header", 16
	if s = r.read(what, address, 6); s.err != nil {
		return s, 0, false
	}
	if s.data[0] == 1 {
		s = r.read(what, address, oldPrefix)
		s.skip(8)
		if size := s.uint(4); s.err == nil {
			s = r.read(what, address, oldPrefix+size)
			s.skip(oldPrefix)
		}
		return s, 1, false
	}
	s.signature("OHDR")
	s.version(2, 2)
	flags := s.int(1)
	if s.err != nil {
		return s, 0, false
	}
	prefix, width := s.at, 1<<(flags&headerSizeWidth)
	if flags&headerTimed != 0 {
		prefix += 16
	}
	if flags&headerTuned != 0 {
		prefix += 4
	}
	s = r.read(what, address, uint64(prefix+width))
	s.skip(prefix)
	if size := s.int(width); s.err == nil {
		s = r.read(what, address, uint64(prefix+width+checksumSize)+uint64(size))
		s.trimChecksum()
		s.skip(prefix + width)
	}
	return s, 2, flags&headerOrdered != 0
}

// continuation follows a message of
//
//	address O | size L
//
// to more messages, which in version 2 are between "OCHK" and a checksum.
func (r *Reader) continuation(body fields, version int) fields {
	address, size := body.address(), body.length()
	if body.err != nil {
		return body
	}
	s := r.read("object header continuation", address, size)
	if version == 2 {
		s.signature("OCHK")
		s.trimChecksum()
	}
	return s
}

// nextMessage reads a message, unless the rest of the block is too small for one. The two versions are
//
//	kind 2 | size 2 | flags 1 | reserved 3 | body
//	kind 1 | size 2 | flags 1 | creation order 2? | body
func nextMessage(s *fields, version int, ordered bool) (m message, found bool) {
	kindSize, orderSize, reserved := 1, 0, 0
	if version == 1 {
		kindSize, reserved = 2, 3
	} else if ordered {
		orderSize = 2
	}
	if s.remaining() < kindSize+3+orderSize+reserved {
		return m, false
	}
	m.kind = uint16(s.uint(kindSize))
	size := s.int(2)
	m.flags, m.order = uint16(s.uint(1)), uint16(s.uint(orderSize))
	s.skip(reserved)
	m.start = s.start + Address(s.at)
	m.data = s.bytes(size)
	return m, s.err == nil
}

// message returns the body of an object's message, which must be there.
func (r *Reader) message(o *Object, kind int, what string) fields {
	i := o.find(kind)
	if i < 0 {
		s := fields{file: r.file, what: "object header", start: o.Address}
		s.corrupt("it has no %s", what)
		return s
	}
	m := &o.messages[i]
	return r.unshare(r.body(m), m.flags&messageShared != 0, kind, what)
}
