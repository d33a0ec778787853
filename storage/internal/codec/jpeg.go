package codec

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	startOfImage, endOfImage = "\xff\xd8", "\xff\xd9"
	// untransformed is Adobe's marker for components that are not YCbCr. The library needs one for four of them.
	untransformed = "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"
)

type jpegStage struct {
	Row
	rows   int
	prefix []byte
	toRGB  bool
}

// JPEG is an image of at most so many rows, of 1, 3 or 4 samples of a byte. Tables holds what all of a file's
// images share, as an image without a scan. With toRGB the components are YCbCr; otherwise they stay as they are.
func JPEG(row Row, rows int, tables []byte, toRGB bool) Stage {
	prefix := []byte(startOfImage)
	if row.Samples == 4 {
		prefix = append(prefix, untransformed...)
	}
	tables = bytes.TrimPrefix(bytes.TrimRight(tables, "\x00"), []byte(startOfImage))
	return &jpegStage{row, rows, append(prefix, bytes.TrimSuffix(tables, []byte(endOfImage))...), toRGB}
}

func (*jpegStage) Name() string        { return "JPEG" }
func (*jpegStage) EncodedSize(int) int { return Varies }

// Scratch is the library's image: the components, and for RGB or CMYK also pixels of four bytes.
func (s *jpegStage) Scratch(n int) int64 {
	if s.Samples == 1 || s.toRGB {
		return int64(n)
	}
	return int64(n) + 4*int64(n/s.Samples)
}

func (s *jpegStage) Decode(dst, src []byte) (int, error) {
	body, found := bytes.CutPrefix(src, []byte(startOfImage))
	if !found {
		return 0, errors.New("it does not start as JPEG does")
	}
	stream := slices.Concat(s.prefix, body)
	config, err := jpeg.DecodeConfig(bytes.NewReader(stream))
	switch {
	case err != nil:
		return 0, jpegFault(err)
	case config.Width != s.Pixels || config.Height > s.rows:
		return 0, fmt.Errorf("it has %d by %d pixels, not %d by %d", config.Width, config.Height, s.Pixels, s.rows)
	case config.Height*s.Bytes() > len(dst):
		return 0, io.ErrShortBuffer
	}
	decoded, err := jpeg.Decode(bytes.NewReader(stream))
	if err != nil {
		return 0, jpegFault(err)
	}
	dst = dst[:config.Height*s.Bytes()]
	return len(dst), s.interleave(dst, decoded)
}

func jpegFault(err error) error {
	if _, unsupported := errors.AsType[jpeg.UnsupportedError](err); unsupported {
		return fault.New(fault.ErrUnsupported, "%v", err)
	}
	return err
}

func (s *jpegStage) interleave(dst []byte, decoded image.Image) error {
	var pixels []byte
	var stride, step, samples int
	var invert byte
	switch m := decoded.(type) {
	case *image.Gray:
		pixels, stride, step, samples = m.Pix, m.Stride, 1, 1
	case *image.RGBA:
		pixels, stride, step, samples = m.Pix, m.Stride, 4, 3
	case *image.CMYK:
		pixels, stride, step, samples, invert = m.Pix, m.Stride, 4, 4, 0xFF // the library takes them for Adobe's inks
	case *image.YCbCr:
		if s.Samples == 3 {
			s.widenColour(dst, m)
			return nil
		}
	}
	if samples != s.Samples {
		return fmt.Errorf("it does not have %d components", s.Samples)
	}
	for y := range len(dst) / s.Bytes() {
		in, out := pixels[y*stride:], dst[y*s.Bytes():]
		for x := range s.Pixels {
			for i := range samples {
				out[x*samples+i] = in[x*step+i] ^ invert
			}
		}
	}
	return nil
}

// widenColour gives each pixel its colour. Where that has half the resolution,
// it is three parts the nearest sample's and one part the next, as in libjpeg.
func (s *jpegStage) widenColour(dst []byte, m *image.YCbCr) {
	width, height := m.Rect.Dx(), m.Rect.Dy()
	halvedY := m.SubsampleRatio == image.YCbCrSubsampleRatio420 || m.SubsampleRatio == image.YCbCrSubsampleRatio440
	halvedX := m.SubsampleRatio == image.YCbCrSubsampleRatio420 || m.SubsampleRatio == image.YCbCrSubsampleRatio422
	next := func(i, length int, halved bool) int {
		if !halved {
			return i
		}
		return max(0, min(length-1, i+2*(i&1)-1))
	}
	columns := make([][2]int, width)
	for x := range columns {
		columns[x] = [2]int{m.COffset(x, 0), m.COffset(next(x, width, halvedX), 0)}
	}
	for y := range height {
		near, far := m.COffset(0, y), m.COffset(0, next(y, height, halvedY))
		blend := func(plane []byte, x [2]int) uint8 {
			return uint8((9*int(plane[near+x[0]]) + 3*(int(plane[near+x[1]])+int(plane[far+x[0]])) + int(plane[far+x[1]]) + 8) >> 4)
		}
		for x, column := range columns {
			a, b, c := m.Y[y*m.YStride+x], blend(m.Cb, column), blend(m.Cr, column)
			if s.toRGB {
				a, b, c = color.YCbCrToRGB(a, b, c)
			}
			dst[0], dst[1], dst[2] = a, b, c
			dst = dst[3:]
		}
	}
}
