package hdf5

import (
	"bytes"
	"strings"
)

// Dataset is an array.
type Dataset struct {
	Type     Datatype
	Space    Dataspace
	Fill     []byte   // one cell as stored, or nil if none was chosen
	FillText string   // what Fill points to, in a VarString
	Filters  []Filter // in the order in which they were applied

	// The cells are in one of these, or in none if they were never written.
	Compact    []byte
	Contiguous *Extent
	Chunking   *Chunking

	// Err is why the cells cannot be read. Type and Space still hold.
	Err error
}

// Filter is one step in the encoding of chunks.
type Filter struct {
	ID         int
	Name       string // may be empty
	Parameters []uint32
}

// Dataset decodes the header of a dataset. It reads nothing of the chunk index.
func (r *Reader) Dataset(o *Object) (*Dataset, error) {
	typeFields, spaceFields := r.message(o, datatypeMessage, "datatype"), r.message(o, dataspaceMessage, "dataspace")
	d := &Dataset{Type: datatype(&typeFields), Space: dataspace(&spaceFields)}
	size := d.Space.size(&spaceFields, d.Type.Size)
	if !typeFields.adopt(spaceFields.err) {
		return nil, typeFields.err
	}
	decode := func(kind int, what string, read func(*fields)) {
		if d.Err == nil && (o.has(kind) || kind == layoutMessage) {
			s := r.message(o, kind, what)
			read(&s)
			d.Err = s.err
		}
	}
	decode(externalFilesMessage, "dataset", func(s *fields) { s.unsupported("cells in external files") })
	if o.has(fillMessage) {
		decode(fillMessage, "fill value", d.fill)
	} else {
		decode(oldFillMessage, "fill value", d.fillValue)
	}
	decode(pipelineMessage, "filter pipeline", d.pipeline)
	decode(layoutMessage, "data layout", func(s *fields) { d.layout(s, size) })
	if d.Err == nil && d.Type.Class == VarString {
		var text []string
		text, d.Err = r.Strings(d.Fill)
		d.FillText = strings.Clone(strings.Join(text, ""))
	}
	return d, nil
}

// fill reads section IV.A.2.f:
//
//	1 or 2 | when to allocate 1 | when to fill 1 | defined 1 | value?
//	3 | flags 1 | value?
func (d *Dataset) fill(s *fields) {
	const hasValue = 0x20
	var defined bool
	if s.version(1, 3) == 3 {
		defined = s.int(1)&hasValue != 0
	} else {
		s.skip(2)
		defined = s.int(1) != 0
	}
	if defined {
		d.fillValue(s)
	}
}

// fillValue reads
//
//	size 4 | cell
func (d *Dataset) fillValue(s *fields) {
	size := int(int32(s.uint(4)))
	if size <= 0 {
		return
	}
	if size != d.Type.Size {
		s.corrupt("it has %d bytes, and a cell has %d", size, d.Type.Size)
	}
	d.Fill = bytes.Clone(s.bytes(size))
}

// pipeline reads section IV.A.2.l. Version 1 pads the parameters to 8 bytes,
// and version 2 has no name for the library's own filters.
//
//	version 1 | count 1 | reserved 6 in version 1
//	count × (ID 2 | name's size 2? | flags 2 | parameters 2 | name | parameters 4 each)
func (d *Dataset) pipeline(s *fields) {
	const mostFilters, firstThirdParty = 32, 256
	version, count := s.version(1, 2), s.int(1)
	if count > mostFilters {
		s.corrupt("it has %d filters", count)
	}
	if version == 1 {
		s.skip(6)
	}
	for ; count > 0 && s.err == nil; count-- {
		filter, nameSize := Filter{ID: s.int(2)}, 0
		if version == 1 || filter.ID >= firstThirdParty {
			nameSize = s.int(2)
		}
		s.skip(2)
		parameters := s.int(2)
		filter.Name = string(untilNUL(s.bytes(nameSize)))
		for i := 0; i < parameters && s.err == nil; i++ {
			filter.Parameters = append(filter.Parameters, uint32(s.uint(4)))
		}
		if version == 1 {
			s.skip(parameters % 2 * 4)
		}
		d.Filters = append(d.Filters, filter)
	}
}
