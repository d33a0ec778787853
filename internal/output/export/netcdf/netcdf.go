// Package netcdf writes classic NetCDF: CDF-2, or CDF-5 where sizes or 64-bit integers need it.
//
// There is no record dimension, so each variable is one block of big-endian
// cells in C order, and any chunk can be written as soon as the header is known.
package netcdf

import (
	"math/bits"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Store is an encode.Store in a file.
type Store struct {
	file   *os.File
	begins map[*encode.Array]int64
}

// New returns a store in an empty file.
func New(file *os.File) *Store { return &Store{file: file, begins: map[*encode.Array]int64{}} }

// Classic implements encode.Store.
func (*Store) Classic() bool { return true }

// Declare implements encode.Store.
func (s *Store) Declare(h *encode.Header) error {
	for _, dim := range h.Dims {
		if dim.Len == 0 {
			return fault.New(fault.ErrUnsupported, "the result is empty, and NetCDF cannot give the dimension %s a length of 0", dim.Name)
		}
	}
	header := newHeader(h)
	// Offsets have a fixed width, so the header's own size does not depend on them.
	end := int64(len(header.bytes()))
	for i, a := range h.Arrays {
		v := &header.variables[i]
		s.begins[a], v.begin, end = end, end, end+v.size
	}
	if _, err := s.file.WriteAt(header.bytes(), 0); err != nil {
		return err
	}
	// The last variable's padding. A chunk that reaches it is written later.
	if len(h.Arrays) == 0 {
		return nil
	}
	_, err := s.file.WriteAt([]byte{0}, end-1)
	return err
}

// cellBytes is the size of a number, or of the characters of a text.
func cellBytes(a *encode.Array) int {
	if a.Stored == types.String {
		return a.TextBytes
	}
	return scratch.Width(a.Stored)
}

// Write implements encode.Store.
func (s *Store) Write(_ int, a *encode.Array, cells encode.Cells) (err error) {
	width := cellBytes(a)
	if a.Stored != types.String {
		swapBytes(cells.Numbers, width)
	}
	for r := range gridding.Runs(cells.Shape, cells.Corner, a.Shape) {
		at := s.begins[a] + int64(r.Outer)*int64(width)
		if a.Stored == types.String {
			err = s.writeTexts(cells.Texts[r.Inner:][:r.Len], width, at)
		} else {
			_, err = s.file.WriteAt(cells.Numbers[r.Inner*width:][:r.Len*width], at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// writeTexts pads texts a few at a time, since one long text makes them all long.
func (s *Store) writeTexts(texts []string, width int, at int64) error {
	const bufferBytes = 256 << 10
	var buffer []byte
	for some := range slices.Chunk(texts, max(1, bufferBytes/width)) {
		buffer = append(buffer[:0], make([]byte, len(some)*width)...)
		for i, text := range some {
			copy(buffer[i*width:], text)
		}
		if _, err := s.file.WriteAt(buffer, at); err != nil {
			return err
		}
		at += int64(len(buffer))
	}
	return nil
}

func swapBytes(data []byte, width int) {
	switch width {
	case 2:
		words := arrow.GetData[uint16](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes16(word)
		}
	case 4:
		words := arrow.GetData[uint32](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	case 8:
		words := arrow.GetData[uint64](data)
		for i, word := range words {
			words[i] = bits.ReverseBytes64(word)
		}
	}
}
