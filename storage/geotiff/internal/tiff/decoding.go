package tiff

import (
	"encoding/binary"
	"strconv"

	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
)

// The compressions that are read.
const (
	compressionNone       = 1
	compressionLZW        = 5
	compressionJPEG       = 7
	compressionDeflate    = 8
	compressionPackBits   = 32773
	compressionOldDeflate = 32946
	compressionLZMA       = 34925
	compressionZstandard  = 50000
)

const photometricYCbCr = 6

// plainChunkBytes is about the most of an uncompressed block that is one chunk.
const plainChunkBytes = 1 << 20

// decoding is how a chunk becomes cells, band after band.
type decoding struct {
	codecs     string
	compressor codec.Stage // nil for none
	stages     []codec.Stage
	rowBytes   int64 // as the compressor leaves them

	// A chunk at the bottom may hold only the rows that are in the image.
	full, bottom *codec.Chain
}

func (m *Image) seekable() bool { return m.full != nil && m.full.Seekable() && m.samples == 1 }

func (m *Image) readDecoding(r *Fields) (err error) {
	row, compression := codec.Row{Pixels: m.blockWidth, Samples: m.samples, Size: m.element.Size}, r.Int(tagCompression, compressionNone)
	m.rowBytes = (int64(m.blockWidth)*int64(m.samples)*int64(m.bits) + 7) / 8
	if m.compressor, err = m.compressorOf(r, compression, row); err != nil {
		return err
	}
	if err := m.checkColours(r.Int(tagPhotometric, 1), compression); err != nil {
		return err
	}
	predictor := r.Int(tagPredictor, 1)
	if compression == compressionNone || compression == compressionPackBits || compression == compressionJPEG {
		predictor = 1 // libtiff ignores it with these
	}
	if m.stages, err = m.stagesOf(predictor, row); err != nil {
		return err
	}
	var fillOrder codec.Stage
	if r.Int(tagFillOrder, 1) == 2 && compression != compressionJPEG {
		fillOrder = codec.ReversedBits()
	}
	if m.compressor == nil {
		m.chunkHeight = m.plainChunkHeight()
	}
	if m.full, err = m.chain(m.chunkHeight, fillOrder); err != nil {
		return err
	}
	m.bottom, err = m.chain((m.Height-1)%m.chunkHeight+1, fillOrder)
	m.codecs = m.full.String()
	return err
}

// chain returns the decoder of a chunk that holds at least so many rows.
func (m *Image) chain(rows int, fillOrder codec.Stage) (*codec.Chain, error) {
	shape, compressor := []int{m.samples, m.chunkHeight, m.blockWidth}, m.compressor
	if _, err := codec.CountCells(shape, m.element.Size); err != nil {
		return nil, err
	}
	if compressor != nil && rows < m.chunkHeight {
		compressor = codec.Padded(compressor, rows*int(m.rowBytes), m.chunkHeight*int(m.rowBytes))
	}
	var stages []codec.Stage
	if m.samples > 1 {
		stages = append(stages, codec.Transpose(shape, []int{1, 2, 0}))
	}
	return codec.NewChain(shape, m.element.Size, append(append(stages, m.stages...), compressor, fillOrder)...)
}

// plainChunkHeight cuts a block evenly, unless it is the only one from top to bottom.
func (m *Image) plainChunkHeight() int {
	rows := int(min(int64(m.blockHeight), max(1, plainChunkBytes/m.rowBytes)))
	for m.down > 1 && m.blockHeight%rows != 0 {
		rows--
	}
	return rows
}

func (m *Image) compressorOf(r *Fields, compression int, row codec.Row) (codec.Stage, error) {
	switch compression {
	case compressionNone:
		return nil, nil
	case compressionLZW:
		return codec.LZW(), nil
	case compressionDeflate, compressionOldDeflate:
		return codec.Zlib(), nil
	case compressionPackBits:
		return codec.RunLengths(), nil
	case compressionLZMA:
		return codec.LZMA(), nil
	case compressionZstandard:
		return codec.Zstd(), nil
	case compressionJPEG:
		if m.bits != 8 || m.samples == 2 || m.samples > 4 {
			return nil, unsupported("JPEG with %d samples of %d bits is not supported", m.samples, m.bits)
		}
		return codec.JPEG(row, m.blockHeight, r.Bytes(tagJPEGTables), r.Int(tagPhotometric, 1) == photometricYCbCr), nil
	}
	name, known := map[int]string{
		2: "CCITT RLE", 3: "CCITT Group 3", 4: "CCITT Group 4", 6: "old-style JPEG", 32909: "PixarLog", 34676: "SGILog", 34677: "SGILog",
		33003: "JPEG 2000", 33005: "JPEG 2000", 34712: "JPEG 2000", 34887: "LERC", 50001: "WebP", 50002: "JPEG XL", 52546: "JPEG XL",
	}[compression]
	if !known {
		name = strconv.Itoa(compression)
	}
	return nil, unsupported("the compression %s is not supported; convert the file with gdal_translate -co COMPRESS=DEFLATE", name)
}

// checkColours refuses the samples that GDAL would give as other numbers than are stored.
func (m *Image) checkColours(photometric, compression int) error {
	const inks, lab = 5, 8
	switch {
	case photometric == photometricYCbCr && m.Bands > 1 && (compression != compressionJPEG || m.samples != 3):
		return unsupported("YCbCr colours are supported only as JPEG, with three bands side by side")
	case photometric == inks && m.Bands == 4 && m.bits == 8:
		return unsupported("CMYK colours are not supported")
	case photometric == lab:
		return unsupported("CIELab colours are not supported")
	}
	return nil
}

// stagesOf returns what the writer did to a row before compressing it.
func (m *Image) stagesOf(predictor int, row codec.Row) ([]codec.Stage, error) {
	const none, differences, floats = 1, 2, 3
	var order codec.Stage
	if m.file.order == binary.BigEndian {
		order = codec.BigEndian(row.Size)
	}
	switch packed := m.bits != 8*row.Size; {
	case packed && predictor == none && m.bits == 24 && order != nil:
		return []codec.Stage{codec.PackedRows(row, m.bits), codec.BigEndian(3)}, nil // libtiff swaps them, and GDAL then unpacks them
	case packed && predictor == none:
		return []codec.Stage{codec.PackedRows(row, m.bits)}, nil
	case predictor == none:
		return []codec.Stage{order}, nil
	case predictor == differences && !packed:
		return []codec.Stage{codec.Predictor(row), order}, nil
	case predictor == floats && m.element.Class == format.Float:
		return []codec.Stage{codec.FloatPredictor(row)}, nil
	}
	return nil, unsupported("the predictor %d is not supported for these samples of %d bits", predictor, m.bits)
}
