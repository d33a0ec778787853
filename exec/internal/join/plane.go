package join

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// plane is a value of fixed width at each address of a layout, in memory or in a region of a file. It starts as zeros.
type plane struct {
	kind    types.Type
	held    *vec.Vector
	file    *scratch.File
	region  scratch.Ref
	written atomic.Bool
}

func (p *plane) width() int { return p.kind.Layout().Width() }

func (p *plane) write(at places, values []byte) error {
	p.written.Store(true)
	width := p.width()
	return at.each(func(cell, address, n int) error {
		run := values[cell*width:][:n*width]
		if p.held == nil {
			return p.file.WriteAt(run, p.region.At+int64(address*width))
		}
		copy(p.held.Bytes()[address*width:], run)
		return nil
	})
}

// planeReader is the memory that one worker reads a plane into.
type planeReader struct {
	out, window, both vec.Vector
	shifted           []int32
}

// windowCells is how many cells can be read from a file for the cost of asking for one more run.
const windowCells = 256

// read returns the values at some places, without a copy if they are one run in memory.
func (r *planeReader) read(p *plane, at places) (_ *vec.Vector, err error) {
	width, from := p.width(), p.held
	if from == nil {
		lo, hi := slices.Min(at.starts), int(slices.Max(at.starts))+at.length
		if span := hi - int(lo); span <= min(at.cells()+windowCells*len(at.starts), max(at.cells(), maxFetchCells)) {
			r.window.Reset(p.kind, span)
			_, err = p.file.ReadAt(r.window.Bytes(), p.region.At+int64(lo)*int64(width))
			r.shifted = r.shifted[:0]
			for _, start := range at.starts {
				r.shifted = append(r.shifted, start-lo)
			}
			from, at.starts = &r.window, r.shifted
		}
	}
	switch {
	case from != nil && len(at.starts) == 1:
		r.out.View(from, int(at.starts[0]), int(at.starts[0])+at.length)
	case from != nil && at.length == 1:
		r.out.Gather(from, at.starts)
	default:
		r.out.Reset(p.kind, at.cells())
		err = cmp.Or(err, at.each(func(cell, address, n int) (err error) {
			if run := r.out.Bytes()[cell*width:][:n*width]; from != nil {
				copy(run, from.Bytes()[address*width:])
			} else {
				_, err = p.file.ReadAt(run, p.region.At+int64(address*width))
			}
			return err
		}))
	}
	r.out.Dims = at.dims
	return &r.out, err
}

// readFlags is read for a plane of Bools, which are false for the cells that were not found.
func (r *planeReader) readFlags(p *plane, at places) (*vec.Vector, error) {
	flags, err := r.read(p, at)
	if err != nil || at.found == nil {
		return flags, err
	}
	r.both.Reset(p.kind, flags.Len())
	r.both.Dims = at.dims
	vec.And(r.both.Bytes(), flags.Bytes(), at.found.Bytes())
	return &r.both, nil
}
