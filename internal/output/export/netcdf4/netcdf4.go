// Package netcdf4 writes NetCDF-4: HDF5, by the conventions of netCDF-C. Each worker
// shuffles and deflates its own chunks, and the metadata follows them at the end.
package netcdf4

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/version"
	"github.com/ravelsql/ravel/internal/data/compress"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/encode"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/output/export/hdf5"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Store is an encode.Store in a file.
type Store struct {
	file   *hdf5.File
	level  int
	env    gridding.Env
	lanes  []lane
	header *encode.Header

	mu       sync.Mutex
	datasets map[*encode.Array]*hdf5.Dataset
}

type lane struct {
	compressor         compress.Compressor
	whole, planes, out []byte
}

// New returns a store in an empty file. It deflates at a level from 1 to 9, or at 0 not at all.
func New(out io.WriterAt, level int, env gridding.Env) *Store {
	return &Store{file: hdf5.New(out), level: level, env: env, lanes: make([]lane, env.Threads), datasets: map[*encode.Array]*hdf5.Dataset{}}
}

// Format implements encode.Store.
func (*Store) Format() encode.Format { return encode.NetCDF4 }

// Declare implements encode.Store.
func (s *Store) Declare(h *encode.Header) error {
	s.header = h
	return nil
}

func (s *Store) dataset(a *encode.Array) *hdf5.Dataset {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.datasets[a] == nil {
		s.datasets[a] = new(hdf5.Dataset)
	}
	return s.datasets[a]
}

// levelOf leaves out what cannot be filtered: a scalar, and texts, whose chunks only refer to them.
func (s *Store) levelOf(a *encode.Array) int {
	if len(a.Dims) == 0 || a.Stored == types.String {
		return 0
	}
	return s.level
}

// Write implements encode.Store.
func (s *Store) Write(worker int, a *encode.Array, cells encode.Cells) (err error) {
	if err := s.env.Memory.Reserve(hdf5.ChunkMemory, "the index of chunks"); err != nil {
		return err
	}
	lane, data, fill := &s.lanes[worker], cells.Numbers, a.FillCell()
	if a.Stored == types.String {
		if lane.out, err = s.file.WriteTexts(lane.out[:0], cells.Texts); err != nil {
			return err
		}
		data = lane.out
	}
	width := len(data) / gridding.Cells(cells.Shape)
	if fill == nil {
		fill = make([]byte, width)
	}
	data = encode.Padded(&lane.whole, data, fill, cells.Shape, a.Chunk)
	if level := s.levelOf(a); level > 0 {
		lane.planes = vec.Resize(lane.planes, len(data))
		compress.Shuffle(lane.planes, data, width)
		lane.out = lane.compressor.Zlib(lane.out[:0], lane.planes, level)
		data = lane.out
	}
	return s.file.WriteChunk(s.dataset(a), cells.Corner, data)
}

// Finish implements encode.Store.
func (s *Store) Finish() error {
	h := s.header
	datasets, scales := []*hdf5.Dataset{}, make([]*hdf5.Dataset, len(h.Dims))
	for dim := range h.Dims {
		at := slices.IndexFunc(h.Arrays, func(a *encode.Array) bool { return a.Axis && a.Dims[0] == dim })
		if at >= 0 {
			scales[dim] = s.describe(h.Arrays[at])
			scales[dim].ScaleName = h.Dims[dim].Name
		} else {
			scales[dim] = s.bareDimension(dim)
		}
		scales[dim].Attrs = append(scales[dim].Attrs, hdf5.Scalar("_Netcdf4Dimid", typeOf(types.Int32), dimIDs(dim)))
		datasets = append(datasets, scales[dim])
	}
	for _, a := range h.Arrays {
		if a.Axis {
			continue
		}
		d := s.describe(a)
		for _, dim := range a.Dims {
			d.Scales = append(d.Scales, scales[dim])
		}
		datasets = append(datasets, d)
	}
	attrs := append(convert(h.Attributes(encode.NetCDF4)), hdf5.Characters("_NCProperties", "version=2,ravel="+version.String()))
	return s.file.Close(attrs, datasets)
}

func (s *Store) describe(a *encode.Array) *hdf5.Dataset {
	d := s.dataset(a)
	d.Name, d.Type, d.Shape, d.Chunk, d.Fill, d.Deflate = a.Name, typeOf(a.Stored), a.Shape, a.Chunk, a.FillCell(), s.levelOf(a)
	for _, dim := range a.Dims {
		d.Unlimited = append(d.Unlimited, s.isUnlimited(dim))
	}
	if d.Attrs = convert(a.Attributes(encode.NetCDF4)); len(a.Dims) > 0 {
		d.Attrs = append(d.Attrs, hdf5.Numbers("_Netcdf4Coordinates", typeOf(types.Int32), dimIDs(a.Dims...)))
	}
	return d
}

// isUnlimited also holds for an empty dimension, which NetCDF has no other way to say.
func (s *Store) isUnlimited(dim int) bool { return dim == s.header.Time || s.header.Dims[dim].Len == 0 }

// bareDimension returns the dataset that stands for a dimension with no coordinate. Readers know it by its text.
func (s *Store) bareDimension(dim int) *hdf5.Dataset {
	of := s.header.Dims[dim]
	return &hdf5.Dataset{
		Name: of.Name, Type: typeOf(types.Float32), Shape: []int{of.Len}, Chunk: []int{1}, Unlimited: []bool{s.isUnlimited(dim)},
		ScaleName: fmt.Sprintf("This is a netCDF dimension but not a netCDF variable.%10d", of.Len),
	}
}

func dimIDs(dims ...int) (cells []byte) {
	for _, dim := range dims {
		cells = binary.LittleEndian.AppendUint32(cells, uint32(dim))
	}
	return cells
}

func typeOf(kind types.Kind) hdf5.Type {
	switch kind {
	case types.String:
		return hdf5.Text()
	case types.Float32, types.Float64:
		return hdf5.Float(scratch.Width(kind))
	default:
		return hdf5.Integer(scratch.Width(kind), kind < types.Uint8)
	}
}

// reserved is the names of attributes that NetCDF-4 keeps for itself. One from another format gets a _ after it.
var reserved = []string{"CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Dimid", "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"}

func convert(attributes []encode.Attribute) (attrs []hdf5.Attr) {
	for _, a := range attributes {
		for slices.Contains(reserved, a.Name) || slices.ContainsFunc(attrs, func(other hdf5.Attr) bool { return other.Name == a.Name }) {
			a.Name += "_"
		}
		switch len(a.Texts) {
		case 0:
			attrs = append(attrs, hdf5.Numbers(a.Name, typeOf(a.Kind), a.Cells))
		case 1:
			attrs = append(attrs, hdf5.Characters(a.Name, a.Texts[0]))
		default:
			attrs = append(attrs, hdf5.Texts(a.Name, a.Texts...))
		}
	}
	return attrs
}
