package jpeg2000

import (
	"context"
	"errors"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/grib/internal/octets"
)

// style is how a tile is coded. Sizes are powers of two.
type style struct {
	order, layers, levels   int
	blockWidth, blockHeight int
	precincts               octets.Section // a size for each resolution, or nil for the largest
	quantisation            octets.Section
}

// The orders of packets, by what changes most slowly.
const (
	byLayer = iota
	byResolutionAndLayer
	byResolutionAndPlace
	byPlace
	byComponent
)

func (h *header) style() (s style, err error) {
	const reversible, predictableEnds = 1, 0x10
	if len(h.coding) < 10 || h.ownCoding != nil && len(h.ownCoding) < 7 {
		return s, errors.New("it lacks its coding style")
	}
	flags, own := h.coding.Byte(1), h.coding[5:]
	if h.ownCoding != nil {
		flags, own = h.ownCoding.Byte(2), h.ownCoding[2:]
	}
	s = style{
		order: h.coding.Byte(2), layers: int(h.coding.Uint(3, 2)), levels: own.Byte(1),
		blockWidth: own.Byte(2) + 2, blockHeight: own.Byte(3) + 2, quantisation: h.quantisation,
	}
	if flags&1 != 0 {
		s.precincts = own[5:]
	}
	if len(h.ownQuantisation) > 0 {
		s.quantisation = h.ownQuantisation[1:]
	}
	switch {
	case own.Byte(5) != reversible || s.quantisation.Byte(1)&0x1f != 0:
		return s, unsupported("the irreversible wavelet")
	case own.Byte(4)&^predictableEnds != 0:
		return s, unsupported("a special style of code blocks")
	case s.order > byComponent || s.layers == 0 || s.levels > 32 || s.blockWidth+s.blockHeight > 12 || len(s.quantisation) < 2+3*s.levels:
		return s, errors.New("its coding style is impossible")
	}
	return s, nil
}

// band is the coefficients that are high-pass along x, y, both or neither, at a level of the transform.
type band struct {
	level        int
	highX, highY int64
	planes       int
}

// offset returns where the band's coefficients lie among the samples of its level.
func (b *band) offset() (dx, dy int64) { return b.highX << b.level >> 1, b.highY << b.level >> 1 }

type block struct {
	area       // in its band
	planes     int
	passes     int
	lengthBits int // 0 until a packet includes it
	data       []byte
}

// share is the blocks of one band that a precinct has.
type share struct {
	*band
	blocks           []block
	across           int
	included, absent tagTree // the first layer, and the number of empty planes, of each block
}

// precinct is the blocks that one packet of each layer adds to.
type precinct []share

// precinctsOf lays out a resolution. It takes what it makes from an allowance.
func (s *style) precinctsOf(tile area, resolution int, allowance *int64) ([]precinct, error) {
	spend := func(cells area) error {
		if *allowance -= (cells.x1 - cells.x0) * (cells.y1 - cells.y0); *allowance < 0 {
			return fault.New(fault.ErrLimit, "a tile of JPEG 2000 has more than the limit of %d code blocks", limits.CodeBlocks)
		}
		return nil
	}
	w, h := 15, 15
	if s.precincts != nil {
		w, h = s.precincts.Byte(resolution+1)&15, s.precincts.Byte(resolution+1)>>4
	}
	numbers := tile.reduced(s.levels-resolution, 0, 0).cells(w, h)
	bands, first := []band{{level: s.levels}}, 0
	if level := s.levels - resolution + 1; resolution > 0 {
		bands, first = []band{{level: level, highX: 1}, {level: level, highY: 1}, {level: level, highX: 1, highY: 1}}, 3*resolution-2
		w, h = w-1, h-1
	}
	if w < 0 || h < 0 {
		return nil, errors.New("its precincts are impossible")
	}
	for i := range bands {
		bands[i].planes = s.quantisation.Byte(1)>>5 + s.quantisation.Byte(2+first+i)>>3 - 1
	}
	if err := spend(numbers); err != nil {
		return nil, err
	}
	var precincts []precinct
	blockW, blockH := min(s.blockWidth, w), min(s.blockHeight, h)
	for x, y := range numbers.each {
		var p precinct
		for i := range bands {
			dx, dy := bands[i].offset()
			own := tile.reduced(bands[i].level, dx, dy).within(cell(x, y, w, h))
			cells := own.cells(blockW, blockH)
			if err := spend(cells); err != nil {
				return nil, err
			}
			across, down := int(cells.x1-cells.x0), int(cells.y1-cells.y0)
			part := share{band: &bands[i], across: across, included: newTagTree(across, down), absent: newTagTree(across, down)}
			for x, y := range cells.each {
				part.blocks = append(part.blocks, block{area: own.within(cell(x, y, blockW, blockH))})
			}
			p = append(p, part)
		}
		precincts = append(precincts, p)
	}
	return precincts, nil
}

func (a area) each(yield func(x, y int64) bool) {
	for y := a.y0; y < a.y1; y++ {
		for x := a.x0; x < a.x1; x++ {
			if !yield(x, y) {
				return
			}
		}
	}
}

func (t *tile) decode(ctx context.Context, m *image, own area, blocks *blockDecoder) error {
	s, err := t.style()
	if err != nil {
		return err
	}
	// Packets go layer by layer within each run of precincts.
	var runs [][]precinct
	allowance := int64(limits.CodeBlocks)
	for resolution := range s.levels + 1 {
		precincts, err := s.precinctsOf(own, resolution, &allowance)
		switch {
		case err != nil:
			return err
		case s.order >= byPlace && (len(precincts) > 1 || own.x0+own.y0 > 0):
			return unsupported("packets in the order of their places")
		case s.order == byLayer && resolution > 0:
			runs[0] = append(runs[0], precincts...)
		case s.order <= byResolutionAndLayer:
			runs = append(runs, precincts)
		default:
			for i := range precincts {
				runs = append(runs, precincts[i:i+1])
			}
		}
	}
	in := &packets{data: t.data}
	for _, run := range runs {
		if err := in.readRun(ctx, run, s.layers); err != nil {
			return err
		}
		for _, p := range run {
			if err := blocks.decodePrecinct(ctx, m, p); err != nil {
				return err
			}
		}
	}
	for level := s.levels - 1; level >= 0; level-- {
		m.synthesise(own.reduced(level, 0, 0), level)
	}
	return nil
}
