package hdf5

import (
	"bytes"
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/run/cache"
)

// Reader is one task's access to a file, and belongs to one goroutine. All that it
// reads counts against limits.MetadataBytes, which bounds the time and the memory
// that a small file can cost by pointing at the same structure many times.
type Reader struct {
	ctx        context.Context
	file       *File
	budget     uint64
	attributes []Attribute
	groups     map[Address]map[string]Link // those that soft links have led through
	// Most reads are in the block of the one before, which is then not looked for in the cache.
	lastNumber int64
	lastBlock  []byte
	// While evidence is taken, structures are read even if they are in the cache.
	evidence *Evidence
}

// Reader begins a task.
func (f *File) Reader(ctx context.Context) *Reader {
	return &Reader{ctx: ctx, file: f, budget: limits.MetadataBytes}
}

// spend charges the budget for bytes that come out of a structure.
func (r *Reader) spend(s *fields, size uint64) bool {
	if size > r.budget {
		s.fail(fault.ErrLimit, "there are more than %d bytes of metadata", limits.MetadataBytes)
		return false
	}
	r.budget -= size
	return s.err == nil
}

// read returns a structure's bytes, which may be a view of a cached block.
func (r *Reader) read(what string, address Address, size uint64) fields {
	s := fields{file: r.file, what: what, start: address}
	switch {
	case address == undefined:
		s.start = 0
		s.corrupt("its address is undefined")
	case !r.file.holds(address, size):
		s.corrupt("its %d bytes pass the end of the file, at offset %d", size, r.file.size)
	case r.spend(&s, size):
		s.data, s.err = r.bytesAt(r.file.base+int64(address), int64(size))
	}
	if r.evidence != nil {
		r.evidence.note(address, s.data)
	}
	return s
}

func (r *Reader) bytesAt(offset, size int64) ([]byte, error) {
	if err := r.ctx.Err(); err != nil {
		return nil, err
	}
	blockSize := r.file.options.BlockSize
	if size > blockSize || size == 0 {
		data := make([]byte, size)
		return data, r.file.source.ReadAt(r.ctx, data, offset)
	}
	block, err := r.block(offset / blockSize)
	if err != nil {
		return nil, err
	}
	first := block[offset%blockSize:]
	if size <= int64(len(first)) {
		return first[:size:size], nil
	}
	if block, err = r.block(offset/blockSize + 1); err != nil {
		return nil, err
	}
	return append(append(make([]byte, 0, size), first...), block[:size-int64(len(first))]...), nil
}

func (r *Reader) block(number int64) ([]byte, error) {
	if r.lastBlock != nil && r.lastNumber == number {
		return r.lastBlock, nil
	}
	f := r.file
	block, err := f.blocks.Get(r.ctx, inFile[int64]{f, number}, func(h *cache.Handle[[]byte]) error {
		offset := number * f.options.BlockSize
		h.Value = make([]byte, min(f.options.BlockSize, f.size-offset))
		h.Keep(int64(len(h.Value)))
		return f.source.ReadAt(r.ctx, h.Value, offset)
	})
	if err == nil {
		r.lastNumber, r.lastBlock = number, block
	}
	return block, err
}

// nodeKey names a structure that has been read and verified.
type nodeKey struct {
	what    string
	address Address
	size    uint64 // as far as the caller knows it
}

// node returns a structure that is used often, such as part of an index.
// load reads and verifies it, unless it is in the cache.
func (r *Reader) node(key nodeKey, load func() fields) fields {
	if r.evidence != nil {
		s := load()
		return fields{file: r.file, what: key.what, start: key.address, data: s.data, err: s.err}
	}
	data, err := r.file.nodes.Get(r.ctx, inFile[nodeKey]{r.file, key}, func(h *cache.Handle[[]byte]) error {
		s := load()
		h.Value = bytes.Clone(s.data) // a view would keep its whole block alive
		h.Keep(int64(len(s.data)))
		return s.err
	})
	return fields{file: r.file, what: key.what, start: key.address, data: data, err: err}
}

// checkedNode is node for size bytes that are followed by their checksum.
func (r *Reader) checkedNode(what string, address Address, size uint64) fields {
	return r.node(nodeKey{what, address, size}, func() fields {
		s := r.read(what, address, size+checksumSize)
		s.trimChecksum()
		return s
	})
}

// visits finds cycles, and branches that meet, in what should be a tree.
type visits map[Address]bool

// first records a structure, and fails it if it was seen before.
func (v visits) first(s *fields) bool {
	if v[s.start] {
		s.corrupt("it is reached twice, as in a cycle")
	}
	v[s.start] = true
	return s.err == nil
}
