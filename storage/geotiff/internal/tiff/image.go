package tiff

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// The tags that say how pixels are stored.
const (
	tagSubfileType     Tag = 254
	tagWidth           Tag = 256
	tagHeight          Tag = 257
	tagBitsPerSample   Tag = 258
	tagCompression     Tag = 259
	tagPhotometric     Tag = 262
	tagFillOrder       Tag = 266
	tagStripOffsets    Tag = 273
	tagSamplesPerPixel Tag = 277
	tagRowsPerStrip    Tag = 278
	tagStripLengths    Tag = 279
	tagPlanar          Tag = 284
	tagPredictor       Tag = 317
	tagTileWidth       Tag = 322
	tagTileHeight      Tag = 323
	tagTileOffsets     Tag = 324
	tagTileLengths     Tag = 325
	tagExtraSamples    Tag = 338
	tagSampleFormat    Tag = 339
	tagJPEGTables      Tag = 347
)

// maxBands is what the tag's type holds.
const maxBands = 1<<16 - 1

// Outline is what tells an image's part in its file.
type Outline struct {
	*Directory
	Width, Height, Bands int
	Reduced, Mask        bool // an overview, and a mask, of another image
}

// Outline reads it.
func (d *Directory) Outline(ctx context.Context) (Outline, error) {
	const reduced, mask = 1, 4
	r := d.Fields(ctx)
	kind := r.Int(tagSubfileType, 0)
	o := Outline{d, r.Int(tagWidth, 0), r.Int(tagHeight, 0), r.Int(tagSamplesPerPixel, 1), kind&reduced != 0, kind&mask != 0}
	return o, r.Err
}

// Image is the pixels of one directory.
type Image struct {
	Outline
	// LastIsAlpha is set if the last band is opacity.
	LastIsAlpha bool

	element     format.Element
	bits        int
	unsupported error

	// A block is a tile or a strip. It has one band if there are planes, and otherwise all.
	tiled                   bool
	blockWidth, blockHeight int
	across, down            int
	planes, samples         int
	offsets, lengths        entry

	// A chunk is a block or, of one that is large and not compressed, some of its rows.
	chunkHeight int
	decoding
}

// Image reads how the pixels are stored. A way that is not supported fails only the reading of its bands.
func (o Outline) Image(ctx context.Context) (*Image, error) {
	m, r := &Image{Outline: o, planes: 1, samples: o.Bands}, o.Fields(ctx)
	if r.Int(tagPlanar, 1) == 2 {
		m.planes, m.samples = o.Bands, 1
	}
	if extra := r.Numbers(tagExtraSamples); len(extra) > 0 {
		const associated, unassociated = 1, 2
		m.LastIsAlpha = extra[len(extra)-1] == associated || extra[len(extra)-1] == unassociated
	}
	if err := m.readBlocks(r); err != nil {
		return nil, err
	}
	if m.element, m.unsupported = m.readElement(r); m.unsupported == nil {
		m.unsupported = m.readDecoding(r)
	}
	return m, r.Err
}

func (m *Image) readBlocks(r *Fields) error {
	m.blockWidth, m.blockHeight = m.Width, min(r.Int(tagRowsPerStrip, m.Height), m.Height)
	m.offsets, m.lengths = m.entries[tagStripOffsets], m.entries[tagStripLengths]
	if m.tiled = m.Has(tagTileWidth); m.tiled {
		m.blockWidth, m.blockHeight = r.Int(tagTileWidth, 0), r.Int(tagTileHeight, 0)
	}
	if m.Has(tagTileOffsets) {
		m.offsets, m.lengths = m.entries[tagTileOffsets], m.entries[tagTileLengths]
	}
	switch {
	case r.Err != nil:
		return r.Err
	case min(m.Width, m.Height, m.Bands, m.blockWidth, m.blockHeight) == 0 || m.Bands > maxBands:
		return m.file.Damaged("the image at offset %d has %d bands of %d by %d pixels, in blocks of %d by %d",
			m.at, m.Bands, m.Width, m.Height, m.blockWidth, m.blockHeight)
	case max(m.Width, m.Height, m.blockWidth, m.blockHeight) > limits.AxisLength:
		return fault.New(fault.ErrLimit, "%s has an image or a tile whose side is over the limit of %d pixels", m.file.Name(), limits.AxisLength)
	}
	m.across, m.down, m.chunkHeight = (m.Width-1)/m.blockWidth+1, (m.Height-1)/m.blockHeight+1, m.blockHeight
	for _, index := range []entry{m.offsets, m.lengths} {
		if index.count/int64(m.planes) < int64(m.across)*int64(m.down) {
			return m.file.Damaged("the image at offset %d lists %d blocks, but has %d by %d in %d planes", m.at, index.count, m.across, m.down, m.planes)
		}
		if err := m.file.holds(index.at, index.count*sizeOfType(index.kind)); err != nil {
			return err
		}
	}
	return nil
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}

func (m *Image) readElement(r *Fields) (none format.Element, _ error) {
	const unsigned, signed, float, untyped, complexInteger, complexFloat = 1, 2, 3, 4, 5, 6
	for _, tag := range []Tag{tagBitsPerSample, tagSampleFormat} {
		if each := r.Numbers(tag); len(slices.Compact(each[:min(len(each), m.Bands)])) > 1 {
			return none, unsupported("bands of different types are not supported")
		}
	}
	m.bits = r.Int(tagBitsPerSample, 1)
	whole := slices.Contains([]int{8, 16, 32, 64}, m.bits)
	switch kind := r.Int(tagSampleFormat, unsigned); {
	case kind == complexInteger || kind == complexFloat:
		return none, unsupported("complex samples are not supported")
	case kind == float && whole && m.bits > 8:
		return format.Element{Class: format.Float, Size: m.bits / 8}, nil
	case kind == float:
		return none, unsupported("floats of %d bits are not supported", m.bits)
	case kind < unsigned || kind > untyped:
		return none, unsupported("the sample format %d is not supported", kind)
	case kind == signed && whole:
		return format.Element{Class: format.Int, Size: m.bits / 8}, nil
	case kind == signed:
		return none, unsupported("signed integers of %d bits are not supported", m.bits)
	case m.bits == 0 || m.bits > 32 && !whole:
		return none, unsupported("integers of %d bits are not supported", m.bits)
	}
	size := 1
	for 8*size < m.bits {
		size *= 2
	}
	return format.Element{Class: format.Uint, Size: size}, nil
}

// Band returns a band, counted from 0, as an array of rows and columns that has yet to be named.
func (m *Image) Band(band int) *format.Array {
	return &format.Array{
		Shape: []int{m.Height, m.Width}, Element: m.element, ChunkShape: []int{m.chunkHeight, m.blockWidth},
		Codecs: m.codecs, Seekable: m.seekable(), Plain: m.seekable(), Chunks: locator{m, band}, Unsupported: m.unsupported,
	}
}
