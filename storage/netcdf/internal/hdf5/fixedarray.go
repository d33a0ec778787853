package hdf5

// maxArrayBits bounds the logarithm of an array's length, so that no size in bytes overflows.
const maxArrayBits = 48

// chunkArray is what fixed and extensible arrays have in common. Their
// data blocks hold entries either themselves or in pages that follow them.
type chunkArray struct {
	*Chunking
	entrySize int
	pageBits  int
}

// pages returns the number of pages in a data block of count entries, or 0 if it has none.
func (a *chunkArray) pages(count int) int {
	if (count-1)>>a.pageBits <= 0 {
		return 0
	}
	return (count-1)>>a.pageBits + 1
}

// entryAt decodes entry i of those that begin at s's position.
func (a *chunkArray) entryAt(s fields, i int) (Extent, error) {
	s.skip(i * a.entrySize)
	return a.entry(s.part(s.what, a.entrySize))
}

// pagedEntry decodes entry i of count, from the pages after a data block. Each page is
//
//	entries | checksum 4
func (r *Reader) pagedEntry(a *chunkArray, block *fields, count, i int) (Extent, error) {
	if block.err != nil {
		return Extent{}, block.err
	}
	page := i >> a.pageBits
	first := page << a.pageBits
	address := block.start + Address(len(block.data)+checksumSize+first*a.entrySize+page*checksumSize)
	size := min(count-first, 1<<a.pageBits) * a.entrySize
	return a.entryAt(r.checkedNode("chunk index page", address, uint64(size)), i-first)
}

// arrayBlock reads a block of an array, and moves to its size bytes of content:
//
//	signature 4 | version 1 | client 1 | header O | content | checksum 4
func (r *Reader) arrayBlock(what, signature string, address Address, size int) fields {
	s := r.checkedNode(what, address, uint64(6+r.file.addressSize+size))
	s.preamble(signature)
	s.skip(1 + r.file.addressSize)
	return s
}

// pageWritten tests a bit of the bitmap at s's position, counting from the top of each byte.
func pageWritten(s *fields, page int) bool {
	s.skip(page / 8)
	return s.int(1)&(0x80>>(page%8)) != 0
}

// findInFixedArray looks up a chunk in the index of appendix C.3:
//
//	"FAHD" | version 1 | client 1 | entry size 1 | page bits 1 | entries L | data block O | checksum 4
//
// The data block, "FADB", holds the entries or a bitmap of its pages.
func (r *Reader) findInFixedArray(c *Chunking, number uint64) (Extent, error) {
	const what = "fixed array data block"
	s := r.checkedNode("fixed array header", c.address, uint64(8+r.file.lengthSize+r.file.addressSize))
	s.preamble("FAHD")
	s.skip(1)
	a := chunkArray{c, s.int(1), s.int(1)}
	count, address := s.int(r.file.lengthSize), s.address()
	if number >= uint64(count) || uint64(count)>>maxArrayBits != 0 {
		s.corrupt("it has %d entries, and entry %d is needed", count, number)
	}
	if s.err != nil || address == undefined {
		return Extent{Absent: true}, s.err
	}
	i, pages := int(number), a.pages(count)
	if pages == 0 {
		return a.entryAt(r.arrayBlock(what, "FADB", address, count*a.entrySize), i)
	}
	block := r.arrayBlock(what, "FADB", address, (pages+7)/8)
	if !pageWritten(&block, i>>a.pageBits) {
		return Extent{Absent: true}, block.err
	}
	return r.pagedEntry(&a, &block, count, i)
}
