package hdf5

import "encoding/binary"

const (
	// heapIDBytes is the size of a cell that lies in a heap: | its number of items: 4 | collection | index: 4 |
	heapIDBytes = 16
	// heapHeaderBytes is the size of the header of a collection, and of an object.
	heapHeaderBytes = 16
	// A collection is at least leastCollection bytes. It is closed at fullCollection, well before its indexes run out.
	leastCollection = 4 << 10
	fullCollection  = 256 << 10
)

// heap builds consecutive collections of the global heap, which will lie at an address.
//
//	collection: | "GCOL" | version | 3 zeros | size | objects | free space, as an object of index 0 |
//	object:     | index: 2 | references: 2 | 4 zeros | size | bytes, padded to 8 |
type heap struct {
	address uint64
	out     fields
	start   int // of the open collection
	objects int // in it
}

// add stores an object of some items, and appends the cell that refers to it.
func (h *heap) add(cells fields, object string, items int) fields {
	if len(h.out)-h.start >= fullCollection {
		h.close()
	}
	if h.objects++; h.objects == 1 {
		h.out = append(h.out, "GCOL\x01\x00\x00\x00"...).u64(0)
	}
	h.out = append(h.out.u16(h.objects).zeros(6).u64(uint64(len(object))), object...).padded()
	return cells.u32(items).u64(h.address + uint64(h.start)).u32(h.objects)
}

func (h *heap) close() {
	if h.objects == 0 {
		return
	}
	free := max(heapHeaderBytes, leastCollection-(len(h.out)-h.start))
	h.out = h.out.zeros(8).u64(uint64(free)).zeros(free - heapHeaderBytes)
	binary.LittleEndian.PutUint64(h.out[h.start+8:], uint64(len(h.out)-h.start))
	h.start, h.objects = len(h.out), 0
}

func (h *heap) bytes() []byte {
	h.close()
	return h.out
}

// WriteTexts stores texts, and appends their cells, of the type Text. No two cells share
// an object, since the library frees that of a cell which it overwrites.
func (f *File) WriteTexts(cells []byte, texts []string) ([]byte, error) {
	var h heap
	for len(texts) > 0 {
		first := len(cells)
		for h = (heap{out: h.out[:0]}); len(texts) > 0 && len(h.out) < fullCollection; texts = texts[1:] {
			cells = h.add(cells, texts[0], len(texts[0]))
		}
		address, err := f.append(h.bytes())
		if err != nil {
			return nil, err
		}
		for at := first; at < len(cells); at += heapIDBytes {
			binary.LittleEndian.PutUint64(cells[at+4:], address)
		}
	}
	return cells, nil
}
