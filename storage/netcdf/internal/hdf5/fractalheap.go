package hdf5

import "slices"

// fractalHeap is the heap of section III.G. Its space is a table of blocks, whose
// first two rows are of one size and whose later rows each double. A block too large
// to be direct is an indirect block: a smaller table of the same kind.
type fractalHeap struct {
	checksummed            bool
	hugeIndex              Address
	widthBits, startBits   int // the logarithms of the blocks in a row, and of the first one's size
	directRows             int
	offsetSize, lengthSize int // in a heap ID
	root                   Address
	rootRows               int // 0 if the root is a direct block
}

// fractalHeap reads the header:
//
//	"FRHP" | version 1 | ID size 2 | filters' size 2 | flags 1 | largest managed object 4
//	next huge ID L | huge objects' B-tree O | statistics 9×L + O
//	width 2 | first block size L | largest direct block L | bits of an offset 2 | first rows 2
//	root O | root's rows 2 | checksum 4
func (r *Reader) fractalHeap(address Address) (*fractalHeap, error) {
	const directChecksums, largestBlock = 0x02, 1 << 40
	f := r.file
	s := r.read("fractal heap header", address, uint64(26+12*f.lengthSize+3*f.addressSize))
	s.preamble("FRHP")
	s.skip(2)
	if s.int(2) != 0 {
		s.unsupported("compressed heaps")
	}
	h := &fractalHeap{checksummed: s.int(1)&directChecksums != 0}
	largestObject := s.uint(4)
	s.length()
	h.hugeIndex = s.address()
	s.skip(9*f.lengthSize + f.addressSize)
	width, start, largest, offsetBits := s.uint(2), s.length(), s.length(), s.int(2)
	s.skip(2)
	h.root, h.rootRows = s.address(), s.int(2)
	s.checksum()
	if !powerOfTwo(width) || !powerOfTwo(start) || !powerOfTwo(largest) || start > largest || largest > largestBlock || offsetBits > 64 {
		s.corrupt("its table of blocks is impossible")
	}
	h.widthBits, h.startBits = log2(width), log2(start)
	h.directRows = log2(largest) - h.startBits + 2
	h.offsetSize, h.lengthSize = (offsetBits+7)/8, min((log2(largest)+7)/8, bytesFor(largestObject))
	return h, s.err
}

// heapObject returns the object with an ID, whose first byte tells its kind:
//
//	0x00 | offset | length           managed: in a direct block
//	0x10 | address O | length L      huge: on its own in the file
//	0x10 | key                       huge, where the ID has no room for that
//	0x20 + length - 1 | the object   tiny
func (r *Reader) heapObject(h *fractalHeap, id fields, what string) (object fields) {
	switch first := id.int(1); first >> 4 {
	case 0:
		offset, length := id.int(h.offsetSize), id.int(h.lengthSize)
		if id.err != nil {
			return id
		}
		block := r.managedBlock(h, uint64(offset))
		r.spend(&block, uint64(length))
		return block.part(what, length)
	case 1:
		return r.hugeObject(h, id, what)
	case 2:
		return id.part(what, first&0xf+1)
	default:
		id.corrupt("a heap ID begins with %#x", first)
		return id
	}
}

// hugeObject reads an object whose ID, or else whose record in a B-tree, is
//
//	address O | length L | key L, in a record
func (r *Reader) hugeObject(h *fractalHeap, id fields, what string) fields {
	if id.remaining() < r.file.addressSize+r.file.lengthSize {
		key := id.int(min(id.remaining(), 8))
		index, err := r.btree2(h.hugeIndex, hugeObjectRecords)
		if !id.adopt(err) {
			return id
		}
		record, found := r.search(&index, []int{key}, r.file.lengthSize)
		if !found {
			id.adopt(record.err)
			id.corrupt("the heap has no huge object %d", key)
			return id
		}
		id = record
	}
	address, length := id.address(), id.length()
	if id.err != nil {
		return id
	}
	return r.read(what, address, length)
}

// managedBlock returns the direct block that holds an offset, positioned there.
// An indirect block has fewer rows than its parent, so the descent ends. It is
//
//	"FHIB" | version 1 | header O | offset in the heap | rows × width × child O | checksum 4
func (r *Reader) managedBlock(h *fractalHeap, offset uint64) fields {
	prefix := 5 + r.file.addressSize + h.offsetSize
	address, rows, sizeBits := h.root, h.rootRows, h.startBits
	for rows > 0 {
		s := r.checkedNode("fractal heap indirect block", address, uint64(prefix+rows<<h.widthBits*r.file.addressSize))
		s.preamble("FHIB")
		row := 0
		if sizeBits = h.startBits; offset>>(h.startBits+h.widthBits) > 0 {
			row = log2(offset>>(h.startBits+h.widthBits)) + 1
			sizeBits += row - 1
			offset -= 1 << (sizeBits + h.widthBits)
		}
		if row >= rows {
			s.corrupt("an object is in row %d of %d", row, rows)
		}
		s.seek(prefix + (row<<h.widthBits+int(offset>>sizeBits))*r.file.addressSize)
		if address = s.address(); s.err != nil {
			return s
		}
		offset &= 1<<sizeBits - 1
		if rows = 0; row >= h.directRows {
			rows = row - h.widthBits
		}
	}
	block := r.directBlock(h, address, 1<<sizeBits, prefix)
	block.seek(int(offset))
	return block
}

// directBlock reads a block whose checksum covers all of it, with zeros in its own place:
//
//	"FHDB" | version 1 | header O | offset in the heap | checksum 4? | objects
func (r *Reader) directBlock(h *fractalHeap, address Address, size uint64, prefix int) fields {
	const what = "fractal heap direct block"
	return r.node(nodeKey{what, address, size}, func() fields {
		s := r.read(what, address, size)
		s.preamble("FHDB")
		s.seek(prefix)
		if stored := s.uint(checksumSize); h.checksummed && s.err == nil {
			covered := slices.Clone(s.data)
			clear(covered[prefix:s.at])
			s.verify(covered, stored)
		}
		return s
	})
}
