package packing

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/ravelsql/ravel/storage/grib/internal/octets"
	"github.com/ravelsql/ravel/storage/internal/bitstream"
)

// decodePNG takes all the bits of a pixel, whatever its channels, as one integer.
// Package image/png would rescale narrow pixels, and hold a second copy of the field as an image.
func decodePNG(ctx context.Context, dst []uint32, data []byte) error {
	header, stream, err := splitPNG(data)
	if err != nil {
		return err
	}
	width, height := header.Uint(1, 4), header.Uint(5, 4)
	bits := header.Byte(9) * map[int]int{0: 1, 2: 3, 4: 2, 6: 4}[header.Byte(10)]
	if bits == 0 || bits > 32 || header.Byte(13) != 0 {
		return unsupported("a PNG that is interlaced, or has a palette or over 32 bits")
	}
	if uint64(width)*uint64(height) != uint64(len(dst)) {
		return fmt.Errorf("an image of %d by %d is not %d values", width, height, len(dst))
	}
	rows, err := zlib.NewReader(stream)
	if err != nil {
		return err
	}
	stride := 1 + int((width*int64(bits)+7)/8)
	const spare = 16 // lets the reader of bits take whole words to the end of a row
	for row, above := make([]byte, stride, stride+spare), make([]byte, stride, stride+spare); len(dst) > 0; row, above, dst = above, row, dst[width:] {
		if _, err := io.ReadFull(rows, row); err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), unfilter(row[0], row[1:], above[1:], max(bits/8, 1))); err != nil {
			return err
		}
		in := bitstream.New(row[1:cap(row)])
		in.Fill(dst[:width], uint(bits))
	}
	// The checksum is verified at the end of the stream.
	if _, err := io.CopyN(io.Discard, rows, 1); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("it has more rows than its height"))
	}
	return nil
}

// splitPNG returns the image's header, and its compressed pieces as one stream.
func splitPNG(data []byte) (header octets.Section, stream io.Reader, err error) {
	const framing = 12 // a length, a type and a checksum
	data, ok := bytes.CutPrefix(data, []byte("\x89PNG\r\n\x1a\n"))
	if !ok {
		return nil, nil, errors.New("it lacks the signature")
	}
	var pieces []io.Reader
	for len(data) >= framing {
		length := octets.Section(data).Uint(1, 4)
		if length > int64(len(data)-framing) {
			break
		}
		switch body := data[8 : 8+length]; string(data[4:8]) {
		case "IHDR":
			header = body
		case "IDAT":
			pieces = append(pieces, bytes.NewReader(body))
		case "IEND":
			return header, io.MultiReader(pieces...), nil
		}
		data = data[framing+length:]
	}
	return nil, nil, io.ErrUnexpectedEOF
}

// unfilter adds to each byte what was predicted from those a pixel to its left and above it.
func unfilter(filter byte, row, above []byte, pixel int) error {
	switch filter {
	case 0:
	case 1:
		for i := pixel; i < len(row); i++ {
			row[i] += row[i-pixel]
		}
	case 2:
		for i, up := range above {
			row[i] += up
		}
	case 3:
		for i, up := range above[:pixel] {
			row[i] += up / 2
		}
		for i := pixel; i < len(row); i++ {
			row[i] += byte((int(row[i-pixel]) + int(above[i])) / 2)
		}
	case 4:
		for i, up := range above[:pixel] {
			row[i] += up
		}
		for i := pixel; i < len(row); i++ {
			row[i] += paeth(int(row[i-pixel]), int(above[i]), int(above[i-pixel]))
		}
	default:
		return fmt.Errorf("a row has the unknown filter %d", filter)
	}
	return nil
}

// paeth returns the neighbour that is nearest to the plane through all three.
func paeth(left, up, corner int) byte {
	distance := func(to int) int { return max(left+up-corner-to, to+corner-left-up) }
	nearest := left
	if distance(up) < distance(nearest) {
		nearest = up
	}
	if distance(corner) < distance(nearest) {
		nearest = corner
	}
	return byte(nearest)
}
