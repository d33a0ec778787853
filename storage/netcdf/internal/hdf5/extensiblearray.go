package hdf5

// extensibleArray is the index of appendix C.4. Its first entries are in the index block.
// The rest are in tiers, each twice as large as the last, by doubling in turn the
// size and the number of its data blocks. The index block points to the data blocks of
// the first tiers, and to a secondary block for each later tier.
type extensibleArray struct {
	chunkArray
	offsetSize         int // of a block's own position, which is not needed
	inline             int // entries in the index block
	firstBlockBits     int // the logarithm of the entries in the smallest data block
	tiers, directTiers int
	indexBlock         Address
}

// extensibleArray reads the header:
//
//	"EAHD" | version 1 | client 1 | entry size 1 | bits of a number 1 | entries in the index block 1
//	least entries in a data block 1 | least data blocks in a secondary block 1 | page bits 1
//	statistics 6×L | index block O | checksum 4
func (r *Reader) extensibleArray(c *Chunking, number uint64) (a extensibleArray, err error) {
	s := r.checkedNode("extensible array header", c.address, uint64(12+6*r.file.lengthSize+r.file.addressSize))
	s.preamble("EAHD")
	s.skip(1)
	entrySize, numberBits, inline, leastEntries, leastBlocks := s.int(1), s.int(1), s.int(1), s.uint(1), s.uint(1)
	a.chunkArray = chunkArray{c, entrySize, s.int(1)}
	s.skip(6 * r.file.lengthSize)
	a.indexBlock, a.inline, a.offsetSize = s.address(), inline, (numberBits+7)/8
	a.firstBlockBits = log2(leastEntries)
	a.tiers, a.directTiers = 1+numberBits-a.firstBlockBits, 2*log2(leastBlocks)
	if !powerOfTwo(leastEntries) || !powerOfTwo(leastBlocks) || a.tiers < max(1, a.directTiers) {
		s.corrupt("the sizes of its blocks are impossible")
	}
	if number>>min(numberBits, maxArrayBits) != 0 {
		s.corrupt("it has no room for entry %d", number)
	}
	return a, s.err
}

// blocksBefore returns the number of data blocks in the tiers below one: 1, 1, 2, 2, 4, 4...
func blocksBefore(tier int) int { return (2+tier%2)<<(tier/2) - 2 }

// findInExtensibleArray looks up a chunk. The content of the blocks is
//
//	"EAIB": entries | data blocks O each | secondary blocks O each
//	"EASB": offset | a bitmap of all its data blocks' pages | data blocks O each
//	"EADB": offset | entries, unless it has pages
func (r *Reader) findInExtensibleArray(c *Chunking, number uint64) (Extent, error) {
	a, err := r.extensibleArray(c, number)
	if err != nil || a.indexBlock == undefined {
		return Extent{Absent: true}, err
	}
	addressSize, directBlocks := r.file.addressSize, blocksBefore(a.directTiers)
	s := r.arrayBlock("extensible array index block", "EAIB", a.indexBlock,
		a.inline*a.entrySize+(directBlocks+a.tiers-a.directTiers)*addressSize)
	i := int(number)
	if i < a.inline {
		return a.entryAt(s, i)
	}
	s.skip(a.inline * a.entrySize)

	i -= a.inline
	tier := log2(uint64(i>>a.firstBlockBits + 1))
	i -= (1<<tier - 1) << a.firstBlockBits
	blocks, entries := 1<<(tier/2), 1<<((tier+1)/2+a.firstBlockBits)
	block, pages := i/entries, a.pages(entries)
	i %= entries

	if tier < a.directTiers {
		s.skip(blocksBefore(tier) * addressSize)
	} else {
		s.skip((directBlocks + tier - a.directTiers) * addressSize)
		secondary := s.address()
		if s.err != nil || secondary == undefined {
			return Extent{Absent: true}, s.err
		}
		bitmapSize := blocks * ((pages + 7) / 8)
		s = r.arrayBlock("extensible array secondary block", "EASB", secondary, a.offsetSize+bitmapSize+blocks*addressSize)
		s.skip(a.offsetSize)
		if bitmap := s.part(s.what, bitmapSize); pages > 0 && !pageWritten(&bitmap, block*pages+i>>a.pageBits) {
			return Extent{Absent: true}, bitmap.err
		}
	}
	s.skip(block * addressSize)
	address := s.address()
	if s.err != nil || address == undefined {
		return Extent{Absent: true}, s.err
	}
	return r.dataBlockEntry(&a, address, entries, i)
}

func (r *Reader) dataBlockEntry(a *extensibleArray, address Address, entries, i int) (Extent, error) {
	const what = "extensible array data block"
	if a.pages(entries) > 0 {
		block := r.arrayBlock(what, "EADB", address, a.offsetSize)
		return r.pagedEntry(&a.chunkArray, &block, entries, i)
	}
	block := r.arrayBlock(what, "EADB", address, a.offsetSize+entries*a.entrySize)
	block.skip(a.offsetSize)
	return a.entryAt(block, i)
}
