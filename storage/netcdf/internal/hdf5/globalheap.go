package hdf5

import (
	"strings"

	"github.com/ravelsql/ravel/internal/run/cache"
)

// collection is one part of the global heap, which holds variable-length data.
type collection struct {
	address Address
	text    string
	objects map[uint16][2]int // where each starts and ends in the text
}

func (r *Reader) collection(address Address) (*collection, error) {
	if r.evidence != nil {
		return r.readCollection(address)
	}
	return r.file.collections.Get(r.ctx, address, func(h *cache.Handle[*collection]) (err error) {
		const objectOverhead = 32
		h.Value, err = r.readCollection(address)
		h.Keep(int64(len(h.Value.text) + objectOverhead*len(h.Value.objects)))
		return err
	})
}

// readCollection reads section III.E. The header and each object are padded to 8 bytes.
//
//	"GCOL" | version 1 | reserved 3 | size L
//	objects: number 2 | references 2 | reserved 4 | size L | data
func (r *Reader) readCollection(address Address) (*collection, error) {
	const what = "global heap collection"
	headerSize := roundUp8(8 + r.file.lengthSize)
	s := r.read(what, address, uint64(headerSize))
	s.signature("GCOL")
	s.version(1, 1)
	s.skip(3)
	if size := s.length(); s.err == nil {
		s = r.read(what, address, size)
	}
	s.skip(headerSize)
	c := &collection{address: address, objects: map[uint16][2]int{}}
	for s.remaining() >= headerSize && s.err == nil {
		header := s.part(what, headerSize)
		number, _, size := header.int(2), header.bytes(6), header.int(r.file.lengthSize)
		if number == 0 { // the free space, which is last
			break
		}
		if s.skip(size); s.adopt(header.err) {
			c.objects[uint16(number)] = [2]int{s.at - size, s.at}
			s.skip(min(roundUp8(size)-size, s.remaining()))
		}
	}
	c.text = string(s.data[:s.at])
	return c, s.err
}

func heapPointerSize(f *File) int { return 8 + f.addressSize }

// sequences returns the bytes of variable-length cells, each of which is
//
//	items 4 | collection O | object's number 4
func (r *Reader) sequences(cells []byte, itemSize int) ([]string, error) {
	s := fields{file: r.file, what: "variable-length data", data: cells}
	values := make([]string, len(cells)/heapPointerSize(r.file))
	var current *collection
	for i := range values {
		size, address, number := s.int(4)*itemSize, s.address(), s.uint(4)
		if size == 0 || address == 0 {
			continue
		}
		if current == nil || current.address != address {
			var err error
			if current, err = r.collection(address); err != nil {
				return nil, err
			}
		}
		s.start = address
		span := current.objects[uint16(number)]
		object := current.text[span[0]:span[1]]
		if len(object) < size || number>>16 != 0 {
			s.corrupt("the collection has no object %d of %d bytes", number, size)
		}
		if !r.spend(&s, uint64(size)) {
			return nil, s.err
		}
		values[i] = object[:size]
	}
	return values, nil
}

// Strings returns the text of VarString cells.
func (r *Reader) Strings(cells []byte) ([]string, error) {
	values, err := r.sequences(cells, 1)
	for i, value := range values {
		values[i], _, _ = strings.Cut(value, "\x00")
	}
	return values, err
}

// References returns the objects that each cell of References lists.
func (r *Reader) References(cells []byte) ([][]Address, error) {
	values, err := r.sequences(cells, r.file.addressSize)
	lists := make([][]Address, len(values))
	for i, value := range values {
		for s := (fields{file: r.file, data: []byte(value)}); s.remaining() > 0; {
			lists[i] = append(lists[i], s.address())
		}
	}
	return lists, err
}
