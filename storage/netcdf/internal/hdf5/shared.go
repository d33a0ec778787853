package hdf5

// sharedHeap holds the messages of some kinds that several objects have in common.
type sharedHeap struct {
	kinds   uint64 // a bit for each
	address Address
}

// sharedTable reads the message
//
//	version 1 | address O | count 1
//
// and the table of section III.I that it points to:
//
//	"SMTB" | count × (version 1 | index type 1 | kinds 2 | tuning 10 | index O | heap O) | checksum 4
func (r *Reader) sharedTable(body *fields) {
	body.version(0, 0)
	address, count := body.address(), body.int(1)
	if body.err != nil {
		return
	}
	s := r.checkedNode("shared message table", address, uint64(4+count*(14+2*r.file.addressSize)))
	s.signature("SMTB")
	for range count {
		s.skip(2)
		kinds := s.uint(2)
		s.skip(10 + r.file.addressSize)
		r.file.sharedHeaps = append(r.file.sharedHeaps, sharedHeap{kinds, s.address()})
	}
	body.adopt(s.err)
}

// unshare returns a message's body, which if shared is only a pointer to it (IV.A.2):
//
//	1 | place 1 | reserved 6 | unused L | object O
//	2 | place 1 | object O
//	3 | place 1 | heap ID 8 if the place is 1, or else object O
func (r *Reader) unshare(s fields, shared bool, kind int, what string) fields {
	if s.what = what; !shared {
		return s
	}
	version, place := s.version(1, 3), s.int(1)
	if version == 3 && place == 1 {
		return r.sharedMessage(s.part(what, 8), kind)
	}
	if version == 1 {
		s.skip(6 + r.file.lengthSize)
	}
	address := s.address()
	if s.err != nil {
		return s
	}
	owner, err := r.Object(address)
	if !s.adopt(err) {
		return s
	}
	if i := owner.find(kind); i >= 0 && owner.messages[i].flags&messageShared == 0 {
		return r.unshare(r.body(&owner.messages[i]), false, kind, what)
	}
	s.corrupt("the object that should hold it does not")
	return s
}

func (r *Reader) sharedMessage(id fields, kind int) fields {
	for _, shared := range r.file.sharedHeaps {
		if shared.kinds&(1<<kind) == 0 {
			continue
		}
		heap, err := r.fractalHeap(shared.address)
		if !id.adopt(err) {
			return id
		}
		return r.heapObject(heap, id, id.what)
	}
	id.corrupt("it is shared, but the file has no heap for it")
	return id
}
