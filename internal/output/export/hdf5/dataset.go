package hdf5

import "sync"

// Dataset is an array, which is chunked unless it is a scalar. WriteChunk needs none of the fields,
// which may be set until the file is closed.
type Dataset struct {
	Name         string
	Type         Type
	Shape, Chunk []int
	Unlimited    []bool
	// Fill is the cell of a chunk that was never written, or nil for zeros.
	Fill []byte
	// Deflate, unless it is 0, is the level at which chunks were compressed, after a shuffle.
	Deflate int
	Attrs   []Attr
	// ScaleName makes the dataset a dimension scale. Any other may have Scales: one for each dimension.
	ScaleName string
	Scales    []*Dataset

	mu      sync.Mutex
	chunks  []chunk
	index   uint64 // the address of the B-tree, or of a scalar's cell
	address uint64 // of the header
}

// ChunkMemory is about the bytes that a dataset holds for each chunk until the file is closed.
const ChunkMemory = 128

// WriteChunk stores the chunk that begins at a corner, as its filters have left it.
func (f *File) WriteChunk(d *Dataset, corner []int, data []byte) error {
	address, err := f.append(data)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.chunks = append(d.chunks, chunk{append([]int{}, corner...), len(data), address})
	return err
}

func (d *Dataset) messages() []message {
	messages := []message{
		{kind: dataspaceMessage, body: dataspace(d.Shape, d.Unlimited)},
		{kind: datatypeMessage, body: d.Type.encoded},
		{kind: fillMessage, body: d.fill()},
		{kind: layoutMessage, body: d.layout()},
	}
	if d.Deflate == 0 {
		return messages
	}
	// A filter is | identifier: 2 | flags: 2 | number of parameters: 2 | parameters: 4 each |
	const version, filters, shuffle, deflate, optional = 2, 2, 2, 1, 1
	pipeline := fields{version, filters}.u16(shuffle).u16(optional).u16(1).u32(d.Type.size).u16(deflate).u16(optional).u16(1).u32(d.Deflate)
	return append(messages, message{kind: filtersMessage, body: pipeline})
}

func (d *Dataset) fill() fields {
	const version, allocateLate, allocateByChunk, writeIfSet, isSet = 3, 2, 3, 2 << 2, 1 << 5
	flags := byte(allocateByChunk | writeIfSet)
	if len(d.Shape) == 0 {
		flags = allocateLate | writeIfSet
	}
	if d.Fill == nil {
		return fields{version, flags}
	}
	return fields{version, flags | isSet}.u32(len(d.Fill)).u8(d.Fill...)
}

// layout counts the bytes of a cell as one more dimension of a chunk.
func (d *Dataset) layout() fields {
	const version, contiguous, chunked = 3, 1, 2
	if len(d.Shape) == 0 {
		return fields{version, contiguous}.u64(d.index, uint64(d.Type.size))
	}
	layout := fields{version, chunked, byte(len(d.Chunk) + 1)}.u64(d.index)
	for _, length := range d.Chunk {
		layout = layout.u32(length)
	}
	return layout.u32(d.Type.size)
}
