package hdf5

import (
	"cmp"
	"sort"
)

// The types of node in a version 1 B-tree.
const (
	groupNodes = 0
	chunkNodes = 1
)

// anyLevel is expected of a root. Below it each level must be one less, which rules out cycles.
const anyLevel = -1

// btree1Node is a node of section III.A.1. Child i holds the keys from key i on.
//
//	"TREE" | type 1 | level 1 | children 2 | siblings 2×O | key | child O | key | ... | key
type btree1Node struct {
	fields
	level, children, keySize int
}

// btree1Node reads a node. check, which may be nil, sees it once before it is cached.
func (r *Reader) btree1Node(address Address, nodeType, keySize, level int, check func(btree1Node) error) btree1Node {
	const what = "version 1 B-tree node"
	parse := func(s fields) btree1Node {
		s.signature("TREE")
		if found := s.int(1); found != nodeType {
			s.corrupt("its type is %d instead of %d", found, nodeType)
		}
		level, children := s.int(1), s.int(2)
		return btree1Node{s, level, children, keySize}
	}
	node := parse(r.node(nodeKey{what, address, uint64(keySize)}, func() fields {
		node := parse(r.read(what, address, 8))
		if node.err == nil {
			node = parse(r.read(what, address, uint64(node.keyOffset(node.children)+keySize)))
		}
		if node.err == nil && check != nil {
			node.adopt(check(node))
		}
		return node.fields
	}))
	if level != anyLevel && (node.level != level || node.children == 0) {
		node.corrupt("it has %d children at level %d, below a node of level %d", node.children, node.level, level+1)
	}
	return node
}

func (n *btree1Node) keyOffset(i int) int {
	return 8 + 2*n.file.addressSize + i*(n.keySize+n.file.addressSize)
}

func (n *btree1Node) child(i int) Address {
	n.seek(n.keyOffset(i) + n.keySize)
	child := n.address()
	if child == undefined {
		n.corrupt("the address of child %d is undefined", i)
	}
	return child
}

// findInBtree1 descends to a chunk. Its keys are
//
//	size 4 | filter mask 4 | first cell in each dimension 8 | 0 in 8
func (r *Reader) findInBtree1(c *Chunking, index []int) (Extent, error) {
	keySize := 8 + 8*(len(index)+1)
	for address, level := c.address, anyLevel; ; {
		node := r.btree1Node(address, chunkNodes, keySize, level, c.checkKeys)
		compare := func(i int) int {
			node.seek(node.keyOffset(i) + 8)
			for d, position := range index {
				if order := cmp.Compare(node.uint(8), uint64(position*c.Shape[d])); order != 0 {
					return order
				}
			}
			return cmp.Compare(node.uint(8), 0)
		}
		i := sort.Search(node.children, func(i int) bool { return compare(i) > 0 }) - 1
		if i < 0 || node.level == 0 && compare(i) != 0 {
			return Extent{Absent: true}, node.err
		}
		address, level = node.child(i), node.level-1
		if node.level == 0 || node.err != nil {
			node.seek(node.keyOffset(i))
			size, mask := node.uint(4), node.uint(4)
			return extent(&node.fields, address, size, mask)
		}
	}
}

// checkKeys requires the keys of a leaf to be in order and on the grid of chunks.
// There is no checksum, and a damaged key would make its chunk look unwritten.
func (c *Chunking) checkKeys(node btree1Node) error {
	previous := node
	for i := 0; i < node.children && node.level == 0 && node.err == nil; i++ {
		node.seek(node.keyOffset(i) + 8)
		previous.seek(node.keyOffset(max(i-1, 0)) + 8)
		order, aligned := 0, true
		for _, length := range c.Shape {
			first := node.uint(8)
			order, aligned = cmp.Or(order, cmp.Compare(first, previous.uint(8))), aligned && first%uint64(length) == 0
		}
		if !aligned || node.uint(8) != 0 || i > 0 && order <= 0 {
			node.corrupt("key %d is out of order, or not at the corner of a chunk", i)
		}
	}
	return node.err
}
