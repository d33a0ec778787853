package hdf5

import (
	"context"
	"math"
	"math/bits"
)

// The types of chunk index, from appendix C.
const (
	btree1Index = iota
	singleIndex
	implicitIndex
	fixedArrayIndex
	extensibleArrayIndex
	btree2Index
)

// Extent is where some cells are stored. It lies inside the file.
type Extent struct {
	Absent         bool
	Offset, Length int64
	// Skipped has a bit for each filter that was not applied, from the first.
	Skipped uint32
}

// Chunking is a dataset's grid of chunks and their index. It is safe for concurrent use.
type Chunking struct {
	Shape []int
	Size  int // of one chunk, decoded

	file            *File
	space           *Dataspace
	filtered        bool
	unfilteredEdges bool // chunks that pass the dataset's edge skip every filter
	index           int
	address         Address

	steps                  []uint64 // between the numbers of neighbouring chunks
	singleSize, singleMask uint64
}

// Find looks up a chunk by its place in the grid. It reads only the parts of the index on the way.
func (c *Chunking) Find(ctx context.Context, index []int) (Extent, error) {
	edge := false
	for d, i := range index {
		inside := c.space.Shape[d] - i*c.Shape[d]
		if inside <= 0 {
			return Extent{Absent: true}, nil
		}
		edge = edge || inside < c.Shape[d]
	}
	if c.address == undefined {
		return Extent{Absent: true}, nil
	}
	found, err := c.file.Reader(ctx).find(c, index)
	if edge && c.unfilteredEdges {
		found.Skipped = math.MaxUint32
	}
	return found, err
}

func (r *Reader) find(c *Chunking, index []int) (Extent, error) {
	var number uint64
	for d, step := range c.steps {
		number += uint64(index[d]) * step
	}
	s := fields{file: r.file, what: "chunk", start: c.address}
	switch c.index {
	case btree1Index:
		return r.findInBtree1(c, index)
	case btree2Index:
		return r.findInBtree2(c, index)
	case fixedArrayIndex:
		return r.findInFixedArray(c, number)
	case extensibleArrayIndex:
		return r.findInExtensibleArray(c, number)
	case implicitIndex:
		return extent(&s, c.address+Address(number*uint64(c.Size)), uint64(c.Size), 0)
	default:
		return extent(&s, c.address, c.singleSize, c.singleMask)
	}
}

// number prepares for an index that numbers chunks: in C order over the dataset's
// greatest shape, except that an unlimited dimension comes first.
func (c *Chunking) number(s *fields) {
	c.steps = make([]uint64, len(c.Shape))
	count, growing := uint64(1), -1
	extend := func(d int, length uint64) {
		var overflow uint64
		c.steps[d] = count
		if overflow, count = bits.Mul64(count, (max(length, 1)-1)/uint64(c.Shape[d])+1); overflow != 0 {
			s.corrupt("it has too many chunks to number")
		}
	}
	for d := len(c.Shape) - 1; d >= 0; d-- {
		if c.space.Unlimited(d) && c.index == extensibleArrayIndex && growing < 0 {
			growing = d
		} else {
			extend(d, c.space.most[d])
		}
	}
	if growing >= 0 {
		extend(growing, uint64(c.space.Shape[growing]))
	}
	if c.index == singleIndex && count != 1 {
		s.corrupt("it has an index of one chunk for %d", count)
	}
	if c.index == implicitIndex && c.address != undefined {
		if overflow, size := bits.Mul64(count, uint64(c.Size)); overflow != 0 || !c.file.holds(c.address, size) {
			s.corrupt("its %d chunks pass the end of the file", count)
		}
	}
}

// entry decodes what the newer indexes hold for a chunk, where the size takes whatever room is left:
//
//	address O | if filtered: size, filter mask 4
func (c *Chunking) entry(s fields) (Extent, error) {
	address, size, mask := s.address(), uint64(c.Size), uint64(0)
	if c.filtered {
		size, mask = s.uint(s.remaining()-4), s.uint(4)
	}
	if s.remaining() != 0 {
		s.corrupt("its entries have %d bytes", len(s.data))
	}
	return extent(&s, address, size, mask)
}

// extent checks a range that a structure points to.
func extent(s *fields, address Address, size, mask uint64) (Extent, error) {
	if address == undefined || s.err != nil {
		return Extent{Absent: true}, s.err
	}
	if !s.file.holds(address, size) {
		s.corrupt("%d bytes of cells at offset %d pass the end of the file, at offset %d", size, uint64(s.file.base)+uint64(address), s.file.size)
		return Extent{}, s.err
	}
	return Extent{Offset: s.file.base + int64(address), Length: int64(size), Skipped: uint32(mask)}, nil
}
