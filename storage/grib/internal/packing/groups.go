package packing

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/internal/bitstream"
)

// groups unpacks complex packing, whose data has these parts, each padded to a byte:
//
//	first values, least difference | references | widths | lengths | values
//	   (if it is differenced)      |     one for each group        | of each group's width
//
// An integer is its group's reference plus its value. With differencing, the integers
// are the first or second differences of those values that are not missing.
type groups struct {
	scale
	data          []byte
	at            uint64 // the next value's place in data, in bits
	referenceBits uint
	missingCodes  uint64 // how many of the highest values of a width mean missing

	order       int
	firsts      []int64 // not yet used
	least       int64
	last, slope int64
}

// groupBatch is how many groups' descriptions are read at a time.
const groupBatch = 512

func (p *Packing) unpackGroups(dst []float32, data []byte) error {
	s := p.section
	count, widthBits, lengthBits := s.Uint(32, 4), uint(s.Byte(37)), uint(s.Byte(47))
	if count == 0 {
		p.constant(dst)
		return nil
	}
	g := &groups{scale: p.scale, data: data, referenceBits: p.bits, missingCodes: uint64(s.Byte(23))}
	if count > int64(len(dst))+1 || widthBits > 32 || lengthBits > 32 || g.missingCodes > 2 {
		return errors.New("its groups are impossible")
	}
	if p.template == differenced {
		if err := g.readFirsts(s.Byte(48), s.Byte(49)); err != nil {
			return err
		}
	}
	references, widths, lengths := g.list(count, p.bits), g.list(count, widthBits), g.list(count, lengthBits)
	leastWidth, leastLength, lengthStep := uint64(s.Byte(36)), uint64(s.Uint(38, 4)), uint64(s.Byte(42))
	var reference, width, length [groupBatch]uint32
	for ; count > 0; count -= groupBatch {
		batch := min(count, groupBatch)
		references.Fill(reference[:batch], p.bits)
		widths.Fill(width[:batch], widthBits)
		lengths.Fill(length[:batch], lengthBits)
		for i := range batch {
			n, bits := leastLength+uint64(length[i])*lengthStep, leastWidth+uint64(width[i])
			if i == count-1 {
				n = uint64(s.Uint(43, 4))
			}
			if n > uint64(len(dst)) || bits > 32 {
				return fmt.Errorf("a group of %d values of %d bits does not fit the field", n, bits)
			}
			end := g.at + n*bits
			if end > 8*uint64(len(data)) {
				return io.ErrUnexpectedEOF
			}
			if g.missingCodes == 0 && len(g.firsts) == 0 && end/8+8 <= uint64(len(data)) {
				g.unpackPlain(dst[:n], int64(reference[i]), bits)
			} else {
				g.unpackAny(dst[:n], int64(reference[i]), bits)
			}
			g.at, dst = end, dst[n:]
		}
	}
	if len(dst) > 0 {
		return fmt.Errorf("its groups lack %d values", len(dst))
	}
	return nil
}

func (g *groups) readFirsts(order, size int) error {
	if order > 2 || size > 4 {
		return unsupported("differences of order %d that start from %d bytes", order, size)
	}
	if g.order = order; order == 0 {
		return nil
	}
	g.firsts, g.at = make([]int64, order), uint64(8*size*(order+1))
	for i := range g.firsts {
		g.firsts[i] = octets.Section(g.data).Uint(1+i*size, size)
	}
	if size > 0 {
		g.least = octets.Section(g.data).Int(1+order*size, size)
	}
	return nil
}

// list returns a reader of the next part, and passes over it.
func (g *groups) list(count int64, bits uint) bitstream.Reader {
	in := bitstream.New(g.data)
	in.Skip(g.at)
	g.at += (uint64(count)*uint64(bits) + 7) &^ 7
	return in
}

// unpackPlain is unpackAny for most groups: no value is missing or among the first, and a word can be read at each.
func (g *groups) unpackPlain(dst []float32, reference int64, bits uint64) {
	s, data, at, base, last, slope := g.scale, g.data, g.at, reference+g.least, g.last, g.slope
	mask, top := uint64(1)<<(bits&63)-1, 64-bits
	next := func() int64 {
		word := binary.BigEndian.Uint64(data[at/8 : at/8+8])
		value := word >> ((top - at%8) & 63) & mask
		at += bits
		return base + int64(value)
	}
	switch g.order {
	case 0:
		for i := range dst {
			dst[i] = s.of(next())
		}
	case 1:
		for i := range dst {
			last += next()
			dst[i] = s.of(last)
		}
	default:
		for i := range dst {
			slope += next()
			last += slope
			dst[i] = s.of(last)
		}
	}
	g.last, g.slope = last, slope
}

func (g *groups) unpackAny(dst []float32, reference int64, bits uint64) {
	firstMissing := 1<<bits - int64(g.missingCodes)
	if bits == 0 { // then the reference says whether the whole group is missing
		if firstMissing = 1; g.missingCodes > 0 && reference >= 1<<g.referenceBits-int64(g.missingCodes) {
			fill(dst, missing())
			return
		}
	}
	in := bitstream.New(g.data)
	in.Skip(g.at)
	in.Fill(integers(dst), uint(bits))
	s, base, last, slope := g.scale, reference+g.least, g.last, g.slope
	for i, value := range integers(dst) {
		switch x := base + int64(value); {
		case int64(value) >= firstMissing:
			dst[i] = missing()
			continue
		case len(g.firsts) > 0:
			last, slope, g.firsts = g.firsts[0], g.firsts[0]-last, g.firsts[1:]
		case g.order == 0:
			last = x
		case g.order == 1:
			last += x
		default:
			slope += x
			last += slope
		}
		dst[i] = s.of(last)
	}
	g.last, g.slope = last, slope
}
