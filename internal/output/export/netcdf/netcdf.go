// Package netcdf writes classic NetCDF: CDF-2, or CDF-5 where sizes or 64-bit integers need it.
//
// A variable is one block of big-endian cells in C order. Those along time come last, and take
// turns, a record at a time. So any chunk can be written as soon as the header is known.
package netcdf

import (
	"iter"
	"math/bits"
	"os"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Store is an encode.Store in a file.
type Store struct {
	file   *os.File
	env    gridding.Env
	arrays []*array
	byName map[string]*array
	// The records lie from recordsBegin on.
	recordsBegin, recordBytes int64
}

// array is where a variable's cells lie.
type array struct {
	*encode.Array
	begin int64
	// A row is one position of the first dimension. Rows are stride bytes apart.
	rowCells  int
	stride    int64
	inRecords bool
	// shelved, unless it is nil, holds each chunk until the end, to be written in longer runs.
	shelved []scratch.Ref
	tiling  gridding.Tiling
}

// New returns a store in an empty file, which it may also read.
func New(file *os.File, env gridding.Env) *Store {
	return &Store{file: file, env: env, byName: map[string]*array{}}
}

// Format implements encode.Store.
func (*Store) Format() encode.Format { return encode.Classic }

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
	for _, inRecords := range []bool{false, true} {
		s.recordsBegin = end
		for i := range header.variables {
			if v := &header.variables[i]; v.inRecords == inRecords {
				v.begin, end = end, end+v.size
			}
		}
	}
	if s.recordBytes = end - s.recordsBegin; s.recordBytes > 0 {
		// A lone variable's records are not padded. It is the axis.
		if axis := slices.IndexFunc(h.Arrays, func(a *encode.Array) bool { return a.Axis && a.Dims[0] == header.unlimited }); header.variables[axis].size == s.recordBytes {
			s.recordBytes = int64(cellBytes(h.Arrays[axis]))
		}
		end = s.recordsBegin + s.recordBytes*int64(h.Dims[header.unlimited].Len)
	}
	for i, a := range h.Arrays {
		s.add(a, header.variables[i])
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

func (s *Store) add(of *encode.Array, v variable) {
	a := &array{Array: of, begin: v.begin, rowCells: gridding.Cells(of.Shape), inRecords: v.inRecords, tiling: gridding.TilingOf(&of.Variable)}
	if a.inRecords {
		a.rowCells, a.stride = gridding.Cells(of.Shape[1:]), s.recordBytes
	}
	if s.scatters(a) {
		a.shelved = make([]scratch.Ref, a.tiling.Count)
	}
	s.arrays, s.byName[of.Name] = append(s.arrays, a), a
}

// runs yields where the cells of a box lie in the file: Outer counts bytes, and Inner and Len cells.
func (a *array) runs(corner, shape []int) iter.Seq[vec.Stretch] {
	width := cellBytes(a.Array)
	return func(yield func(vec.Stretch) bool) {
		for r := range vec.Stretches(shape, corner, a.Shape) {
			for r.Len > 0 {
				row, at := r.Outer/a.rowCells, r.Outer%a.rowCells
				n := min(r.Len, a.rowCells-at)
				if !yield(vec.Stretch{Inner: r.Inner, Outer: int(a.begin+int64(row)*a.stride) + at*width, Len: n}) {
					return
				}
				r = vec.Stretch{Inner: r.Inner + n, Outer: r.Outer + n, Len: r.Len - n}
			}
		}
	}
}

// Write implements encode.Store.
func (s *Store) Write(_ int, of *encode.Array, cells encode.Cells) (err error) {
	a, width := s.byName[of.Name], cellBytes(of)
	if a.Stored != types.String {
		swapBytes(cells.Numbers, width)
	}
	if a.shelved != nil {
		a.shelved[a.tiling.Number(cells.Corner)], err = s.env.Shelf.Put(cells.Numbers)
		return err
	}
	for r := range a.runs(cells.Corner, cells.Shape) {
		if a.Stored == types.String {
			err = s.writeTexts(cells.Texts[r.Inner:][:r.Len], width, int64(r.Outer))
		} else {
			_, err = s.file.WriteAt(cells.Numbers[r.Inner*width:][:r.Len*width], int64(r.Outer))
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
