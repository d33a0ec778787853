// Package hdf5 writes one layout of HDF5: a root group of datasets, with attributes and dimension scales.
//
//	| superblock | chunks and heaps of texts, as they come | chunk indexes | heaps | object headers |
//
// The superblock and the object headers are of version 2. They record the order in which links and
// attributes were made, without which netCDF-C will not modify a file. Links and attributes lie in
// the headers, and chunks are indexed by B-trees of version 1, so HDF5 1.8 reads all of it.
// Numbers are little-endian, and addresses and lengths have 8 bytes.
package hdf5

import (
	"encoding/binary"
	"io"
	"math"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/data/lookup3"
)

const (
	superblockBytes = 48
	// undefined is the address of what does not exist, and the length of what has no limit.
	undefined = math.MaxUint64
)

// File is a file that is being written. Chunks and texts may be written by several goroutines at once.
type File struct {
	out  io.WriterAt
	used atomic.Uint64 // the bytes after the superblock
}

// New returns a file that is written to an empty destination.
func New(out io.WriterAt) *File { return &File{out: out} }

func (f *File) end() uint64 { return superblockBytes + f.used.Load() }

// append writes bytes at the end of the file, and returns their address.
func (f *File) append(data []byte) (address uint64, err error) {
	size := uint64(len(data))
	address = superblockBytes + f.used.Add(size) - size
	_, err = f.out.WriteAt(data, int64(address))
	return address, err
}

// Close writes the metadata of the root group and its datasets. It does not close the destination.
func (f *File) Close(attrs []Attr, datasets []*Dataset) error {
	for _, d := range datasets {
		if err := f.writeIndex(d); err != nil {
			return err
		}
	}
	// Headers and heaps hold each other's addresses. Their sizes do not depend on
	// those, so a first draft finds where everything goes, and a second is right.
	if _, _, err := draft(f.end(), attrs, datasets); err != nil {
		return err
	}
	metadata, root, err := draft(f.end(), attrs, datasets)
	if err != nil {
		return err
	}
	if _, err := f.append(metadata); err != nil {
		return err
	}
	const version, addressBytes, lengthBytes, flags = 2, 8, 8, 0
	// The base address, an extension, the end of the file, and the root group.
	superblock := fields("\x89HDF\r\n\x1a\n").u8(version, addressBytes, lengthBytes, flags).u64(0, undefined, f.end(), root)
	_, err = f.out.WriteAt(superblock.summed(), 0)
	return err
}

// draft returns the heaps and headers that would lie at an address, and notes where each dataset's would be.
func draft(address uint64, attrs []Attr, datasets []*Dataset) (metadata []byte, root uint64, err error) {
	values, scales := &heap{address: address}, usesOfScales(datasets)
	headers := make([]fields, len(datasets))
	for i, d := range datasets {
		if headers[i], err = objectHeader(d.Name, d.messages(), d.attributes(scales[d]), values); err != nil {
			return nil, 0, err
		}
	}
	group, err := objectHeader("the file", groupMessages(datasets), attrs, values)
	metadata = values.bytes()
	for i, d := range datasets {
		d.address = address + uint64(len(metadata))
		metadata = append(metadata, headers[i]...)
	}
	return append(metadata, group...), address + uint64(len(metadata)), err
}

// fields is a structure that is being built.
type fields []byte

func (f fields) u8(values ...byte) fields   { return append(f, values...) }
func (f fields) u16(value int) fields       { return binary.LittleEndian.AppendUint16(f, uint16(value)) }
func (f fields) u32(value int) fields       { return binary.LittleEndian.AppendUint32(f, uint32(value)) }
func (f fields) zeros(n int) fields         { return append(f, make([]byte, n)...) }
func (f fields) cString(text string) fields { return append(append(f, text...), 0) }
func (f fields) padded() fields             { return f.zeros(-len(f) & 7) }
func (f fields) summed() fields             { return binary.LittleEndian.AppendUint32(f, lookup3.Sum(f)) }

func (f fields) u64(values ...uint64) fields {
	for _, value := range values {
		f = binary.LittleEndian.AppendUint64(f, value)
	}
	return f
}
