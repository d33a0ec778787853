package hdf5

import "bytes"

// Evidence is all the bytes that something was decoded from. Another file that has them in the same places would give the same.
type Evidence struct {
	geometry geometry
	spans    []span
}

// geometry is what the meaning of a file's bytes depends on.
type geometry struct {
	base                    int64
	addressSize, lengthSize int
}

type span struct {
	address Address
	data    []byte
}

func (f *File) geometry() geometry { return geometry{f.base, f.addressSize, f.lengthSize} }

// Witness returns the evidence of what a function reads, or nil if that may depend on more.
func (r *Reader) Witness(decode func()) *Evidence {
	r.evidence = &Evidence{geometry: r.file.geometry()}
	defer func() { r.evidence = nil }()
	if decode(); r.file.sharedHeaps != nil {
		return nil
	}
	return r.evidence
}

func (e *Evidence) note(address Address, data []byte) {
	// The start of a structure is often read first, to learn its size.
	if last := len(e.spans) - 1; last >= 0 && e.spans[last].address == address && len(e.spans[last].data) <= len(data) {
		e.spans = e.spans[:last]
	}
	e.spans = append(e.spans, span{address, bytes.Clone(data)})
}

// Bytes returns about how much memory it takes.
func (e *Evidence) Bytes() (n int64) {
	for _, s := range e.spans {
		n += messageOverhead + int64(len(s.data))
	}
	return n
}

// Adopt returns another file's dataset as this one's, or nil unless this one has the same evidence, and room for the cells.
func (r *Reader) Adopt(d *Dataset, e *Evidence) *Dataset {
	f := r.file
	if e.geometry != f.geometry() || f.sharedHeaps != nil || d.Contiguous != nil && d.Contiguous.Offset+d.Contiguous.Length > f.size {
		return nil
	}
	for _, s := range e.spans {
		if !f.holds(s.address, uint64(len(s.data))) || !bytes.Equal(r.read("object header", s.address, uint64(len(s.data))).data, s.data) {
			return nil
		}
	}
	if d.Chunking == nil {
		return d
	}
	if d.Chunking.index == implicitIndex { // whose chunks were found to be inside the other file
		return nil
	}
	own, chunking := *d, *d.Chunking
	own.Chunking, chunking.file = &chunking, f
	return &own
}
