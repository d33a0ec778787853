//go:build amd64 && !noasm && !ravel_portable

package zstandard

// literalsMargin is how far the kernel may read past the last literal.
const literalsMargin = 64

// readLiterals decodes the first section of the block src[at:]: | kind, 2 bits | format, 2 bits | sizes | content |
func (d *decoder) readLiterals(src []byte, at int) (literals, rest []byte, ok bool) {
	block := src[at:]
	if len(block) == 0 {
		return nil, nil, false
	}
	kind, format := block[0]&3, block[0]>>2&3
	header := littleEndian(block[:min(len(block), 5)])
	var start, size, stored int
	switch {
	case kind >= compressed:
		width := [...]int{10, 10, 14, 18}[format]
		start, size, stored = (4+2*width)/8, header>>4&(1<<width-1), header>>(4+width)&(1<<width-1)
	case format&1 == 0:
		start, size = 1, int(block[0]>>3)
	case format == 1:
		start, size = 2, header&0xFFFF>>4
	default:
		start, size = 3, header&0xFFFFFF>>4
	}
	switch kind {
	case raw:
		stored = size
	case run:
		stored = 1
	}
	if size > maxBlockBytes || start+stored > len(block) {
		return nil, nil, false
	}
	literals, content, rest := d.literals[:size], block[start:start+stored], block[start+stored:]
	switch {
	case kind == raw && len(rest) >= literalsMargin:
		return content, rest, true
	case kind == raw:
		copy(literals, content)
	case kind == run:
		fill(literals, content[0])
	default:
		return literals, rest, d.decodeHuffman(literals, src[:at+start+stored], at+start, kind == compressed, format != 0)
	}
	return literals, rest, true
}

func (d *decoder) decodeHuffman(literals, src []byte, at int, hasTable, fourStreams bool) bool {
	if hasTable {
		at, d.hasHuffman = d.huffman.read(src, at)
	}
	if fourStreams {
		return d.hasHuffman && d.huffman.decodeFour(literals, src, at)
	}
	return d.hasHuffman && d.huffman.decodeOne(literals, src, at)
}
