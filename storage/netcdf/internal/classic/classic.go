// Package classic reads the classic NetCDF formats: CDF-1, CDF-2 and CDF-5.
//
// All numbers are big-endian, and everything is padded to 4 bytes:
//
//	"CDF" version | number of records | dimensions | attributes | variables
//	each fixed variable, whole
//	record 0: one slab of each record variable
//	record 1: ...
package classic

import (
	"bytes"
	"context"
	"fmt"
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/storage/internal/format"
	"github.com/ravelsql/ravel/storage/internal/source"
	"github.com/ravelsql/ravel/storage/netcdf/internal/flat"
)

// Recognises reports whether a file that starts with head is in a classic format.
func Recognises(head []byte) bool {
	return len(head) >= 4 && bytes.HasPrefix(head, []byte("CDF")) && (head[3] == cdf1 || head[3] == cdf2 || head[3] == cdf5)
}

// File is an open file, which has one group.
type File struct {
	source  source.File
	root    *format.Group
	version byte
}

// Group returns the group at a path of names, or nil if there is none.
func (f *File) Group(_ context.Context, path []string) (*format.Group, error) {
	if len(path) > 0 {
		return nil, nil
	}
	return f.root, nil
}

// Format names the format for users.
func (f *File) Format() string { return fmt.Sprintf("NetCDF classic (CDF-%d)", f.version) }

// Release gives up the descriptor.
func (f *File) Release() { f.source.Release() }

// Open reads the header of a file whose head is recognised.
func Open(ctx context.Context, file source.File, head []byte, size int64) (*File, error) {
	p := &parser{ctx: ctx, file: file, size: size, data: head, at: 4, version: head[3]}
	records := p.records()
	dimensions := list(p, dimensionTag, p.dimension)
	root := &format.Group{Attrs: list(p, attributeTag, p.attribute)}
	variables := list(p, variableTag, func() variable { return p.variable(dimensions) })
	stride := p.measure(variables)
	if p.err != nil {
		return nil, p.err
	}
	if records == streaming {
		records = countRecords(variables, stride, size)
	}
	for _, v := range variables {
		storage := flat.Storage{File: file, Offset: v.begin, Shape: v.Shape, CellSize: v.Element.Size, BigEndian: true}
		slabs := 1
		if v.record {
			v.Shape[0], storage.Stride, slabs = records, stride, records
		}
		if int64(slabs) > v.slabsWithin(size, stride) {
			return nil, fault.New(fault.ErrCorrupt, "%s is truncated: it ends at offset %d, before the end of variable %s, which starts at offset %d",
				file.Name(), size, v.Name, v.begin)
		}
		grid, err := flat.Cut(storage)
		if err != nil {
			return nil, err
		}
		v.ChunkShape, v.Chunks, v.Seekable, v.Plain = grid.ChunkShape, grid, true, grid.Plain()
		root.Arrays = append(root.Arrays, v.Array)
	}
	return &File{file, root, p.version}, nil
}

// measure sets each variable's slab, and returns the distance between records.
func (p *parser) measure(variables []variable) (stride int64) {
	var inRecord []*variable
	names := make(map[string]bool, len(variables))
	for i := 0; i < len(variables) && p.err == nil; i++ {
		v := &variables[i]
		shape := v.Shape
		if v.record {
			shape, inRecord = shape[1:], append(inRecord, v)
		}
		var fits bool
		switch v.slab, fits = flat.Bytes(shape, v.Element.Size); {
		case !fits || v.slab > math.MaxInt64-3-stride:
			p.fail(fault.ErrCorrupt, "variable %s is larger than any file", v.Name)
		case v.begin < int64(p.at):
			p.fail(fault.ErrCorrupt, "variable %s starts at offset %d, before the header ends", v.Name, v.begin)
		case v.Name == "" || names[v.Name]:
			p.fail(fault.ErrCorrupt, "the variable name %q is empty or repeated", v.Name)
		case v.record:
			stride += (v.slab + 3) &^ 3
		}
		names[v.Name] = true
	}
	if len(inRecord) == 1 {
		return inRecord[0].slab // a lone record variable is not padded
	}
	return stride
}

// slabsWithin returns how many of a variable's slabs a file of some size holds whole.
func (v variable) slabsWithin(size, stride int64) int64 {
	switch {
	case v.begin > size || v.slab > size-v.begin:
		return 0
	case !v.record:
		return 1
	}
	return (size-v.begin-v.slab)/stride + 1
}

// countRecords returns the number of records that a file has begun.
func countRecords(variables []variable, stride, size int64) (records int) {
	for _, v := range variables {
		// Up to 3 bytes may be padding, unless they make a whole slab.
		if begun := min(v.slab, 4); v.record && v.begin <= size-begun {
			records = max(records, int((size-v.begin-begun)/stride+1))
		}
	}
	return records
}
