package hdf5

import "slices"

// fanOut is the children that a node has room for, where the superblock does not say otherwise.
const fanOut = 64

// chunk is an entry of a B-tree: a chunk, or the node that begins with it.
type chunk struct {
	corner  []int
	size    int
	address uint64
}

// writeIndex writes a dataset's B-tree, from the leaves up.
func (f *File) writeIndex(d *Dataset) (err error) {
	entries := d.chunks
	if d.index = undefined; len(entries) == 0 {
		return nil
	}
	slices.SortFunc(entries, func(a, b chunk) int { return slices.Compare(a.corner, b.corner) })
	// The key that bounds the tree lies one chunk past the last in every dimension, the cell's own included.
	last := fields{}.zeros(8)
	for dim, at := range entries[len(entries)-1].corner {
		last = last.u64(uint64(at + d.Chunk[dim]))
	}
	last = last.u64(uint64(d.Type.size))
	for level := byte(0); len(entries) > 1 || level == 0 && len(d.Shape) > 0; level++ {
		if entries, err = f.writeLevel(level, entries, last); err != nil {
			return err
		}
	}
	d.index = entries[0].address
	return nil
}

// writeLevel writes nodes side by side, and returns an entry for each.
//
//	node: | "TREE" | 1, for chunks | level | children: 2 | left sibling | right sibling | key | child | key | … | key | unused room |
//	key:  | size of the chunk: 4 | filters skipped: 4 | its corner | 0 |
func (f *File) writeLevel(level byte, entries []chunk, last fields) (nodes []chunk, err error) {
	nodeBytes := 24 + fanOut*8 + (fanOut+1)*len(last)
	var node fields
	for len(entries) > 0 {
		children, left, right := entries[:min(fanOut, len(entries))], uint64(undefined), uint64(undefined)
		if len(nodes) > 0 {
			left = nodes[len(nodes)-1].address
		}
		bound := last
		if entries = entries[len(children):]; len(entries) > 0 {
			right, bound = f.end()+uint64(nodeBytes), entries[0].appendKey(nil)
		}
		node = append(node[:0], "TREE"...).u8(1, level).u16(len(children)).u64(left, right)
		for _, child := range children {
			node = child.appendKey(node).u64(child.address)
		}
		node = node.u8(bound...)
		entry := children[0]
		if entry.address, err = f.append(node.zeros(nodeBytes - len(node))); err != nil {
			return nil, err
		}
		nodes = append(nodes, entry)
	}
	return nodes, nil
}

func (c chunk) appendKey(f fields) fields {
	f = f.u32(c.size).u32(0)
	for _, at := range c.corner {
		f = f.u64(uint64(at))
	}
	return f.u64(0)
}
