package hdf5

// symbolTable reads a group of the older kind, from its message (IV.A.2.r):
//
//	version 1 B-tree O | local heap O
func (r *Reader) symbolTable(message fields) ([]Link, error) {
	tree, heap := message.address(), message.address()
	if message.err != nil {
		return nil, message.err
	}
	t := symbolWalk{r: r, names: r.localHeap(heap), seen: visits{}}
	if t.names.err != nil {
		return nil, t.names.err
	}
	err := t.tree(tree, anyLevel)
	return t.links, err
}

// localHeap returns the data of section III.D:
//
//	"HEAP" | version 1 | reserved 3 | size L | free list L | data O
func (r *Reader) localHeap(address Address) fields {
	s := r.read("local heap", address, uint64(8+2*r.file.lengthSize+r.file.addressSize))
	s.preamble("HEAP")
	s.skip(3)
	size, _, data := s.length(), s.length(), s.address()
	if s.err != nil {
		return s
	}
	return r.read("local heap", data, size)
}

type symbolWalk struct {
	r     *Reader
	names fields
	seen  visits
	links []Link
}

func (t *symbolWalk) tree(address Address, level int) error {
	node := t.r.btree1Node(address, groupNodes, t.r.file.lengthSize, level, nil)
	t.seen.first(&node.fields)
	for i := 0; i < node.children && node.err == nil; i++ {
		if child := node.child(i); node.level > 0 {
			node.adopt(t.tree(child, node.level-1))
		} else {
			node.adopt(t.symbols(child))
		}
	}
	return node.err
}

// symbols reads a node of section III.B and its entries, of III.C:
//
//	"SNOD" | version 1 | reserved 1 | count 2
//	count × (name's offset L | object O | cache type 4 | reserved 4 | scratch 16)
func (t *symbolWalk) symbols(address Address) error {
	const what, headerSize, cachedSoftLink = "symbol table node", 8, 2
	f := t.r.file
	s := t.r.read(what, address, headerSize)
	s.signature("SNOD")
	s.version(1, 1)
	s.skip(1)
	count := s.int(2)
	if !t.seen.first(&s) {
		return s.err
	}
	s = t.r.read(what, address, uint64(headerSize+count*(f.lengthSize+f.addressSize+24)))
	s.skip(headerSize)
	for ; count > 0 && s.adopt(t.names.err); count-- {
		l := Link{Name: t.text(s.int(f.lengthSize)), address: s.address()}
		cacheType, _, pathOffset := s.int(4), s.int(4), s.int(4)
		s.skip(12)
		if cacheType == cachedSoftLink {
			l.kind, l.path = softLink, t.text(pathOffset)
		}
		t.links = append(t.links, l)
	}
	s.adopt(t.names.err)
	return s.err
}

func (t *symbolWalk) text(offset int) string {
	t.names.seek(offset)
	text := untilNUL(t.names.bytes(t.names.remaining()))
	t.r.spend(&t.names, uint64(len(text)))
	return string(text)
}
