package hdf5

import (
	"bytes"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/netcdf/internal/flat"
)

// The classes of layout.
const (
	compactLayout = iota
	contiguousLayout
	chunkedLayout
	virtualLayout
)

// layout reads section IV.A.2.i, for a dataset of size bytes. From version 3 it is
//
//	version 1 | class 1 | compact:    size 2 | cells
//	                    | contiguous: address O | size L
//	                    | chunked, in version 3: rank + 1 in 1 | B-tree O | lengths 4 each
func (d *Dataset) layout(s *fields, size int) {
	version := s.version(1, 5)
	if version < 3 {
		d.oldLayout(s, size)
		return
	}
	switch class := s.int(1); {
	case class == compactLayout:
		d.compact(s, s.int(2), size)
	case class == contiguousLayout:
		address := s.address()
		if stored := s.length(); stored < uint64(size) && address != undefined {
			s.corrupt("it has %d bytes for cells that need %d", stored, size)
		}
		d.contiguous(s, address, size)
	case class == chunkedLayout && version == 3:
		lengths, address := s.int(1), s.address()
		d.chunked(s, lengths, 4).address = address
	case class == chunkedLayout:
		d.indexedChunks(s)
	case class == virtualLayout:
		s.unsupported("virtual datasets")
	default:
		s.corrupt("there is no layout of class %d", class)
	}
}

// oldLayout reads the rest of versions 1 and 2:
//
//	lengths 1 | class 1 | reserved 5 | address O unless compact | lengths 4 each | if compact: size 4, cells
func (d *Dataset) oldLayout(s *fields, size int) {
	lengths, class := s.int(1), s.int(1)
	s.skip(5)
	switch class {
	case compactLayout:
		s.skip(4 * lengths)
		d.compact(s, s.int(4), size)
	case contiguousLayout:
		d.contiguous(s, s.address(), size)
	case chunkedLayout:
		address := s.address()
		d.chunked(s, lengths, 4).address = address
	default:
		s.corrupt("there is no layout of class %d", class)
	}
}

func (d *Dataset) compact(s *fields, stored, size int) {
	if stored != size {
		s.corrupt("it has %d bytes for cells that need %d", stored, size)
	}
	d.Compact = bytes.Clone(s.bytes(size))
}

func (d *Dataset) contiguous(s *fields, address Address, size int) {
	if cells, err := extent(s, address, uint64(size), 0); err == nil && !cells.Absent {
		d.Contiguous = &cells
	}
}

// chunked reads the lengths of a chunk, of which the last is the size of a cell.
func (d *Dataset) chunked(s *fields, lengths, lengthSize int) *Chunking {
	c := &Chunking{file: s.file, space: &d.Space, filtered: len(d.Filters) > 0, Shape: make([]int, len(d.Space.Shape))}
	for i := range c.Shape {
		c.Shape[i] = s.int(lengthSize)
	}
	if cellSize := s.int(lengthSize); lengths != len(c.Shape)+1 || cellSize != d.Type.Size || slices.Contains(c.Shape, 0) {
		s.corrupt("its chunks do not suit a dataset of rank %d with cells of %d bytes", len(c.Shape), d.Type.Size)
	}
	size, fits := flat.Bytes(c.Shape, d.Type.Size)
	if !fits || size > limits.ChunkBytes {
		s.fail(fault.ErrLimit, "a chunk of shape %v is larger than %d bytes", c.Shape, int64(limits.ChunkBytes))
	}
	if c.Size = int(size); s.err == nil {
		d.Chunking = c
	}
	return c
}

// indexedChunks reads the chunked layout of versions 4 and 5:
//
//	flags 1 | rank + 1 in 1 | size of a length 1 | lengths | index type 1 | its parameters | index O
//
// The parameters of the arrays and of the B-tree are repeated in their own headers.
func (d *Dataset) indexedChunks(s *fields) {
	const unfilteredEdges, filteredSingle = 0x01, 0x02
	flags, lengths, lengthSize := s.int(1), s.int(1), s.int(1)
	c := d.chunked(s, lengths, lengthSize)
	c.index, c.unfilteredEdges = s.int(1), flags&unfilteredEdges != 0
	switch c.index {
	case singleIndex:
		if c.singleSize = uint64(c.Size); flags&filteredSingle != 0 {
			c.singleSize, c.singleMask = s.length(), s.uint(4)
		}
	case implicitIndex:
	case fixedArrayIndex:
		s.skip(1)
	case extensibleArrayIndex:
		s.skip(5)
	case btree2Index:
		s.skip(6)
	default:
		s.unsupported("chunk indexes of type %d", c.index)
	}
	c.address = s.address()
	if c.index != btree2Index && s.err == nil {
		c.number(s)
	}
}
