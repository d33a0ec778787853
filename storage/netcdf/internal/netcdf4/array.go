package netcdf4

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/codec"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/netcdf/internal/attr"
	"github.com/ravelsql/ravel/storage/netcdf/internal/filter"
	"github.com/ravelsql/ravel/storage/netcdf/internal/flat"
	"github.com/ravelsql/ravel/storage/netcdf/internal/hdf5"
)

func element(t hdf5.Datatype) format.Element {
	switch t.Class {
	case hdf5.Signed:
		return format.Element{Class: format.Int, Size: t.Size}
	case hdf5.Unsigned:
		return format.Element{Class: format.Uint, Size: t.Size}
	case hdf5.Float:
		return format.Element{Class: format.Float, Size: t.Size}
	case hdf5.VarString:
		return format.Element{Class: format.VarText}
	default:
		return format.Element{Class: format.Bytes, Size: t.Size}
	}
}

// array describes a variable whose dimensions are resolved.
func (f *File) array(v *variable, names dimensionNames) *format.Array {
	rank := len(v.dimensions)
	a := &format.Array{
		Name: v.name, Attrs: v.attrs, Element: element(v.dataset.Type), NetCDF: true, Blanks: v.dataset.Type.Blanks,
		Dims: make([]string, rank), Shape: make([]int, rank),
	}
	for i, d := range v.dimensions {
		a.Dims[i], a.Shape[i] = names.of(d), d.length
	}
	for i, label := range v.axisLabels() {
		a.Dims[i] = cmp.Or(strings.TrimSpace(label), a.Dims[i])
	}
	a.Unsupported = f.locateCells(a, v)
	return a
}

// locateCells sets all that is needed to read an array's cells, or returns why they cannot be read.
func (f *File) locateCells(a *format.Array, v *variable) (err error) {
	d := v.dataset
	switch {
	case d.Type.Name != "":
		return fault.New(fault.ErrUnsupported, "%s: the type of variable %s (%s) is not supported", f.source.Name(), a.Name, d.Type.Name)
	case d.Space.Null:
		return fault.New(fault.ErrUnsupported, "%s: variable %s has a null dataspace, and so no cells", f.source.Name(), a.Name)
	case d.Err != nil:
		return d.Err
	}
	if d.Chunking != nil {
		err = f.locateChunks(a, d)
	} else {
		err = f.locateFlat(a, d)
	}
	if err != nil {
		return fmt.Errorf("%s: variable %s: %w", f.source.Name(), a.Name, err)
	}

	fill := slices.Clone(d.Fill)
	if d.Type.BigEndian {
		slices.Reverse(fill)
	}
	if !slices.Equal(a.Shape, d.Space.Shape) {
		if fill == nil {
			fill = defaultFill(a)
		}
		a.Chunks = &paddedLocator{a.Chunks, d.Space.Shape, a.Shape, a.ChunkShape, d.Type.Size, fill}
	}
	switch a.Fill = fill; {
	case d.Type.Class == hdf5.VarString:
		a.Chunks, a.Fill = withCursor(a.Chunks, f.heapStrings(d.Type.Size)), []byte(d.FillText)
	case d.Type.Terminated && d.Type.Size > 1:
		a.Chunks = withCursor(a.Chunks, terminatedStrings(d.Type.Size))
	}
	return nil
}

func (f *File) locateChunks(a *format.Array, d *hdf5.Dataset) error {
	l := &chunkLocator{file: f.source, chunking: d.Chunking, cellType: d.Type}
	for _, stored := range d.Filters {
		stage, err := filter.Stage(stored, d.Type)
		if err != nil {
			return err
		}
		l.filters = append(l.filters, stage)
	}
	var err error
	if l.chain, err = l.newChain(0); err != nil {
		return err
	}
	a.ChunkShape, a.Codecs, a.Chunks = d.Chunking.Shape, codec.Describe(l.filters), l
	a.Seekable, a.Plain = l.chain.Seekable(), l.chain.Plain()
	return nil
}

func (f *File) locateFlat(a *format.Array, d *hdf5.Dataset) error {
	storage := flat.Storage{Inline: d.Compact, Shape: d.Space.Shape, CellSize: d.Type.Size, BigEndian: d.Type.BigEndian}
	if d.Contiguous != nil {
		storage.File, storage.Offset = f.source, d.Contiguous.Offset
	}
	grid, err := flat.Cut(storage)
	if err != nil {
		return err
	}
	a.ChunkShape, a.Chunks, a.Seekable, a.Plain = grid.ChunkShape, grid, true, grid.Plain()
	return nil
}

// defaultFill is what follows the end of a short variable for which HDF5 has no
// fill: its _FillValue, or else NetCDF's default for the type. nil is zeros.
func defaultFill(a *format.Array) []byte {
	const floatFill = 9.969209968386869e36
	if a.Element.Class == format.Bytes || a.Element.Class == format.VarText {
		return nil
	}
	size, declared := a.Element.Size, a.Attrs.Get("_FillValue")
	if reflect.TypeOf(declared) == reflect.TypeOf(attr.Numbers(a.Element, binary.LittleEndian, nil)) {
		if fill, err := binary.Append(nil, binary.LittleEndian, declared); err == nil && len(fill) == size {
			return fill
		}
	}
	var bits uint64
	switch class := a.Element.Class; {
	case class == format.Float && size == 4:
		bits = uint64(math.Float32bits(floatFill))
	case class == format.Float && size == 8:
		bits = math.Float64bits(floatFill)
	case class == format.Int: // -127, -32767, -2147483647 and -9223372036854775806
		bits = 1<<(8*size-1) + 1 + uint64(size/8)
	case class == format.Uint: // the greatest value, less one in 8 bytes
		bits = math.MaxUint64 - uint64(size/8)
	default:
		return nil
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:size]
}
