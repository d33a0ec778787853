package hdf5

import (
	"cmp"
	"sort"
)

// The types of record in a version 2 B-tree.
const (
	hugeObjectRecords    = 1
	linkNameRecords      = 5
	attributeNameRecords = 8
	chunkRecords         = 10
	filteredChunkRecords = 11
)

const (
	// btree2Overhead is a node's signature, version, type and checksum.
	btree2Overhead = 10
	// btree2Depth is deeper than any tree whose records can be counted in 64 bits.
	btree2Depth = 64
)

// btree2 is a version 2 B-tree, of section III.A.2.
type btree2 struct {
	recordType, recordSize int
	root                   btree2Pointer
	countSize              int                // of a child's number of records
	totalSize              [btree2Depth]uint8 // of the number in all its subtree, by its depth
}

// btree2Pointer leads to a node. Depth falls by one at each step, so a descent ends.
type btree2Pointer struct {
	address        Address
	records, depth int
}

// btree2 reads the header:
//
//	"BTHD" | version 1 | type 1 | node size 4 | record size 2 | depth 2 | tuning 2
//	root O | root's records 2 | all records L | checksum 4
func (r *Reader) btree2(address Address, recordType int) (btree2, error) {
	s := r.checkedNode("version 2 B-tree header", address, uint64(18+r.file.addressSize+r.file.lengthSize))
	t := btree2{recordType: recordType}
	t.preamble(&s, "BTHD")
	room := s.int(4) - btree2Overhead
	t.recordSize, t.root.depth = s.int(2), s.int(2)
	s.skip(2)
	t.root.address, t.root.records = s.address(), s.int(2)
	if t.recordSize == 0 || room < t.recordSize || t.root.depth >= btree2Depth {
		s.corrupt("its sizes or its depth are impossible")
	}
	if s.err != nil {
		return t, s.err
	}
	// The sizes of counts are not stored: they follow from how much each level can hold.
	total := uint64(room / t.recordSize)
	t.countSize = bytesFor(total)
	for depth := 1; depth < t.root.depth; depth++ {
		pointer := t.pointerSize(r.file, depth)
		most := uint64(max(0, room-pointer) / (t.recordSize + pointer))
		total = (most+1)*total + most
		t.totalSize[depth] = uint8(bytesFor(total))
	}
	return t, nil
}

func (t *btree2) preamble(s *fields, signature string) {
	s.preamble(signature)
	if found := s.int(1); found != t.recordType {
		s.corrupt("its records are of type %d instead of %d", found, t.recordType)
	}
}

func (t *btree2) pointerSize(f *File, depth int) int {
	return f.addressSize + t.countSize + int(t.totalSize[depth-1])
}

// btree2Node is a leaf or an internal node, in which child i comes before record i.
//
//	"BTLF" | version 1 | type 1 | records | checksum 4
//	"BTIN" | version 1 | type 1 | records | children: address O, records, all records? | checksum 4
type btree2Node struct {
	fields
	btree2Pointer
	recordSize, countSize, pointerSize int
}

const btree2Records = 6 // their offset in a node

func (r *Reader) btree2Node(t *btree2, p btree2Pointer) btree2Node {
	n := btree2Node{btree2Pointer: p, recordSize: t.recordSize, countSize: t.countSize}
	signature := "BTLF"
	if p.depth > 0 {
		signature, n.pointerSize = "BTIN", t.pointerSize(r.file, p.depth)
	}
	n.fields = r.checkedNode("version 2 B-tree node", p.address, uint64(btree2Records+p.records*t.recordSize+(p.records+1)*n.pointerSize))
	t.preamble(&n.fields, signature)
	return n
}

func (n *btree2Node) record(i int) fields {
	n.seek(btree2Records + i*n.recordSize)
	return n.part("version 2 B-tree record", n.recordSize)
}

func (n *btree2Node) child(i int) btree2Pointer {
	n.seek(btree2Records + n.records*n.recordSize + i*n.pointerSize)
	return btree2Pointer{n.fields.address(), n.int(n.countSize), n.depth - 1}
}

// walk visits every record below a pointer.
func (r *Reader) walk(t *btree2, p btree2Pointer, seen visits, visit func(record fields) error) error {
	if p.address == undefined && p.records == 0 {
		return nil
	}
	node := r.btree2Node(t, p)
	seen.first(&node.fields)
	for i := 0; i <= p.records && node.err == nil; i++ {
		if p.depth > 0 {
			node.adopt(r.walk(t, node.child(i), seen, visit))
		}
		if i < p.records && node.err == nil {
			node.adopt(visit(node.record(i)))
		}
	}
	return node.err
}

// search finds the record that ends with a key: numbers of keySize bytes each.
func (r *Reader) search(t *btree2, key []int, keySize int) (record fields, found bool) {
	for p := t.root; p.address != undefined || p.records > 0; {
		node := r.btree2Node(t, p)
		i, found := sort.Find(p.records, func(i int) (order int) {
			record = node.record(i)
			record.seek(t.recordSize - len(key)*keySize)
			for d := 0; d < len(key) && order == 0; d++ {
				order = cmp.Compare(uint64(key[d]), record.uint(keySize))
			}
			node.adopt(record.err)
			return order
		})
		if found {
			record = node.record(i)
			return record, record.err == nil
		}
		if p.depth == 0 || node.err != nil {
			return node.fields, false
		}
		p = node.child(i)
	}
	return fields{}, false
}

// findInBtree2 looks up a chunk. A record is an index entry, then the chunk's place in the grid.
func (r *Reader) findInBtree2(c *Chunking, index []int) (Extent, error) {
	recordType := chunkRecords
	if c.filtered {
		recordType = filteredChunkRecords
	}
	t, err := r.btree2(c.address, recordType)
	if err != nil {
		return Extent{}, err
	}
	record, found := r.search(&t, index, 8)
	if !found {
		return Extent{Absent: true}, record.err
	}
	return c.entry(record.part(record.what, t.recordSize-8*len(index)))
}
