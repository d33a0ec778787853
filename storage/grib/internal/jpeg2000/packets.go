package jpeg2000

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/bits"
)

// packets reads a tile's packets: each a header of bits, and then the bytes that it announces.
type packets struct {
	data    []byte
	current byte
	left    int // bits of current
	overrun bool
}

// bit gives zeros past the end. A byte after 0xff has only seven bits, so that none looks like a marker.
func (p *packets) bit() int {
	if p.left == 0 {
		if len(p.data) == 0 {
			p.overrun = true
			return 0
		}
		if p.left = 8; p.current == 0xff {
			p.left = 7
		}
		p.current, p.data = p.data[0], p.data[1:]
	}
	p.left--
	return int(p.current >> p.left & 1)
}

func (p *packets) bits(n int) (value int) {
	for range n {
		value = value<<1 | p.bit()
	}
	return value
}

func (p *packets) readRun(ctx context.Context, run []precinct, layers int) error {
	for layer := range layers {
		for _, precinct := range run {
			if err := p.read(precinct, layer); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (p *packets) read(precinct precinct, layer int) error {
	type piece struct {
		*block
		length int
	}
	var pieces []piece
	if len(p.data) >= 6 && bytes.HasPrefix(p.data, []byte{0xff, 0x91}) { // the packet's number
		p.data = p.data[6:]
	}
	if p.bit() == 0 {
		precinct = nil
	}
	for _, part := range precinct {
		for i := range part.blocks {
			length, err := p.readBlock(&part, i, layer)
			if err != nil {
				return err
			}
			pieces = append(pieces, piece{&part.blocks[i], length})
		}
	}
	if p.left = 0; p.current == 0xff {
		p.bit()
	}
	p.current, p.left, p.data = 0, 0, bytes.TrimPrefix(p.data, []byte{0xff, 0x92}) // the end of the header
	for _, piece := range pieces {
		if piece.length > len(p.data) {
			return io.ErrUnexpectedEOF
		}
		piece.data, p.data = join(piece.data, p.data[:piece.length]), p.data[piece.length:]
	}
	if p.overrun {
		return io.ErrUnexpectedEOF
	}
	return nil
}

// readBlock returns how many bytes the packet has for a block.
func (p *packets) readBlock(part *share, i, layer int) (int, error) {
	b, x, y := &part.blocks[i], i%part.across, i/part.across
	switch {
	case b.lengthBits > 0:
		if p.bit() == 0 {
			return 0, nil
		}
	case part.included.read(p, x, y, layer+1) > layer:
		return 0, nil
	default:
		b.planes, b.lengthBits = part.planes-part.absent.read(p, x, y, part.planes), 3
	}
	passes := p.passes()
	for b.passes += passes; p.bit() == 1; {
		b.lengthBits++
	}
	width := b.lengthBits + bits.Len(uint(passes)) - 1
	if width > 31 || b.planes > 31 || b.passes > 3*b.planes-2 {
		return 0, errors.New("a code block is impossible")
	}
	return p.bits(width), nil
}

// passes reads fields of growing widths until one is not all ones.
func (p *packets) passes() int {
	passes := 1
	for _, width := range [...]int{1, 1, 2, 5, 7} {
		value := p.bits(width)
		if passes += value; value != 1<<width-1 {
			break
		}
	}
	return passes
}

// tagTree codes a number for each block. A node is the least of the four below it, and each is coded in unary from its parent.
type tagTree []tagLevel

type tagLevel struct {
	across int
	nodes  []tagNode
}

type tagNode struct {
	atLeast int32
	known   bool
}

func newTagTree(across, down int) (tree tagTree) {
	for across*down > 0 {
		if tree = append(tree, tagLevel{across, make([]tagNode, across*down)}); across*down == 1 {
			break
		}
		across, down = (across+1)/2, (down+1)/2
	}
	return tree
}

// read returns a block's number, or else something no less than a bound.
func (t tagTree) read(in *packets, x, y, bound int) int {
	value := int32(0)
	for level := len(t) - 1; level >= 0; level-- {
		node := &t[level].nodes[(y>>level)*t[level].across+x>>level]
		for node.atLeast = max(node.atLeast, value); !node.known && int(node.atLeast) < bound; {
			if node.known = in.bit() == 1; !node.known {
				node.atLeast++
			}
		}
		value = node.atLeast
	}
	return int(value)
}
