package spill

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
)

// The bounds on the bits of one cut. Parts that are cut again are nearly small enough,
// and several workers may be cutting at once.
const leastBits, mostBits, mostDeeperBits = 2, 7, 4

// Cut assigns rows to parts by some bits of their keys' hash.
type Cut struct{ shift, bits int }

// FirstCut returns the finest cut whose files' buffers an operator can afford.
func FirstCut(env *pipe.Env) Cut {
	files := uint64(env.Memory.Share(budget.SpillBuffers) / BufferBytes)
	return Cut{bits: min(max(bits.Len64(files)-1, leastBits), mostBits)}
}

// Count returns the number of parts.
func (c Cut) Count() int { return 1 << c.bits }

// Deeper returns the cut for one of c's parts.
func (c Cut) Deeper() Cut { return Cut{c.shift + c.bits, min(c.bits, mostDeeperBits)} }

// Divides reports whether the hash has bits left for the cut.
func (c Cut) Divides() bool { return c.shift < 64 }

// Sort appends rows, numbered from first, to the lists of their parts.
func (c Cut) Sort(lists [][]int32, first int, hashes []uint64) {
	for i, hash := range hashes {
		part := hash >> c.shift & uint64(len(lists)-1)
		lists[part] = append(lists[part], int32(first+i))
	}
}

// Parts is rows on disk, divided so that equal keys are in one part. An operator takes
// the parts one by one, and divides one that does not fit by the Deeper cut.
// Several Splitters may write to it at once.
type Parts struct {
	Cut
	env *pipe.Env
	mu  sync.Mutex
	all []*Part
}

// Part is the rows that a cut puts together.
type Part struct {
	*File
	// Mixed is false if all the rows have one hash, so that no cut can divide them.
	Mixed bool
	hash  uint64
}

// NewParts returns empty parts, which the caller closes.
func NewParts(env *pipe.Env, cut Cut) *Parts {
	return &Parts{Cut: cut, env: env, all: make([]*Part, cut.Count())}
}

// At returns a part by its number, once writing has ended. It may have no rows.
func (p *Parts) At(number int) *Part {
	if p.all[number] == nil {
		return &Part{File: NewFile(p.env, BufferBytes)}
	}
	return p.all[number]
}

// Written returns the parts that have rows.
func (p *Parts) Written() []*Part {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.all), func(part *Part) bool { return part == nil })
}

// Close removes the files. It may be called again, and on nil.
func (p *Parts) Close() {
	if p != nil {
		for _, part := range p.Written() {
			part.Close()
		}
	}
}

// admit returns the part that some rows, numbered from first, are about to be written to.
func (p *Parts) admit(number int, rows []int32, first int, hashes []uint64) *Part {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.all[number] == nil {
		p.all[number] = &Part{File: NewFile(p.env, BufferBytes), hash: hashes[int(rows[0])-first]}
	}
	part := p.all[number]
	part.Mixed = part.Mixed || slices.ContainsFunc(rows, func(row int32) bool { return hashes[int(row)-first] != part.hash })
	return part
}

// Splitter writes one goroutine's rows to Parts. The zero value is ready.
type Splitter struct {
	hashes []uint64
	lists  [][]int32
	taken  vec.Flattener
}

// Write divides a flat batch by its keys, which are flat too.
func (s *Splitter) Write(to *Parts, flat *vec.Batch, keyCols []*vec.Vector) error {
	s.hashes = vec.Resize(s.hashes, flat.Cells())
	keys.Hash(keyCols, len(s.hashes), s.hashes)
	return s.Send(to, 0, s.hashes, func(rows []int32, push pipe.Push) error { return push(s.taken.Take(flat, rows)) })
}

// Send divides rows that are not yet in a batch, numbered from first. pack pushes those of one part.
func (s *Splitter) Send(to *Parts, first int, hashes []uint64, pack func(rows []int32, push pipe.Push) error) error {
	s.lists = vec.Resize(s.lists, to.Count())
	for number, rows := range s.lists {
		s.lists[number] = rows[:0]
	}
	to.Sort(s.lists, first, hashes)
	for number, rows := range s.lists {
		if len(rows) == 0 {
			continue
		}
		if err := pack(rows, to.admit(number, rows, first, hashes).Write); err != nil {
			return err
		}
	}
	return nil
}
