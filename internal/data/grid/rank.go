package grid

// Nth returns the selected cell of a block that has n others before it in C order.
// It counts whole spans, and so costs the spans of s, not the cells. There must be such a cell.
func (s *Selection) Nth(block []Range, n int64) []int {
	counts, cell := &counter{block: block}, make([]int, len(block))
	for dim, bounds := range block {
		for sp := range s.within(dim, bounds) {
			each := int64(counts.count(sp.rest, dim+1))
			if all := each * int64(sp.Len()); n >= all {
				n -= all
				continue
			}
			cell[dim], n, s = sp.Lo+int(n/each), n%each, sp.rest
			break
		}
	}
	return cell
}

// Between selects the cells of the chunks from first to last, both included, in C order.
func Between(edges []Edges, first, last []int) *Selection {
	from, upTo := Everything, Everything
	for d := len(edges) - 1; d >= 0; d-- {
		lo, hi := edges[d].Chunk(first[d]), edges[d].Chunk(last[d])
		later, earlier := builder{dim: d}, builder{dim: d}
		later.add(lo, from)
		if lo.Hi < edges[d].Len {
			later.add(Range{lo.Hi, edges[d].Len}, Everything)
		}
		if hi.Lo > 0 {
			earlier.add(Range{0, hi.Lo}, Everything)
		}
		earlier.add(hi, upTo)
		from, upTo = later.done(), earlier.done()
	}
	return Intersect(from, upTo)
}
