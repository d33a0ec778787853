// Package encode applies the CF conventions to a grid on its way to a file: it
// chooses stored types, fill values and units of time, and converts the cells.
//
// Some choices depend on all of a variable's values: a fill value must be one
// that no cell has. Chunks that such a choice affects wait on the shelf until the end.
package encode

import (
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Header describes a file.
type Header struct {
	Dims   []gridding.Dim
	Arrays []*Array
	Attrs  types.Attrs
}

// Array is a variable as it is stored.
type Array struct {
	gridding.Variable
	// Stored is Bool, String, or a kind of number.
	Stored types.Kind
	// Masked is set if missing cells hold Fill or FillText. Those of floats always hold NaN.
	Masked    bool
	Fill      int64
	FillText  string
	TextBytes int // of the longest text, at least 1

	tick    int64 // the microseconds in a stored unit of time, or 0
	settled bool

	mu      sync.Mutex
	survey  survey
	written bool // a chunk went out before the array was settled
}

// Cells are a chunk's stored values in C order: little-endian numbers, or texts. A Store may change them.
type Cells struct {
	Corner, Shape []int
	Numbers       []byte
	Texts         []string
}

// Store is a file format.
type Store interface {
	// Classic reports whether the format is classic NetCDF. It lacks some types, needs its
	// header before any cell, and has no way to leave a chunk out.
	Classic() bool
	// Declare is called once.
	Declare(*Header) error
	// Write is called by several workers at once.
	Write(worker int, a *Array, cells Cells) error
}

// Encoder is a gridding.Sink that writes to a Store.
type Encoder struct {
	store    Store
	env      gridding.Env
	warn     func(string)
	header   Header
	declared bool
	lanes    []lane

	mu      sync.Mutex
	waiting []waitingChunk
}

type lane struct {
	buffer []byte
	values vec.Vector
}

type waitingChunk struct {
	gridding.Chunk
	ref scratch.Ref // zero if every cell is missing
}

// New returns an encoder, which tells warn of any name that it has to change.
func New(store Store, env gridding.Env, warn func(string)) *Encoder {
	return &Encoder{store: store, env: env, warn: warn, lanes: make([]lane, env.Threads)}
}

// Begin implements gridding.Sink.
func (e *Encoder) Begin(g *gridding.Grid) error {
	e.header = Header{Dims: slices.Clone(g.Dims), Attrs: g.Attrs}
	for _, v := range g.Variables {
		if v.Type.Kind == types.Blob || v.Type.Kind == types.Geometry {
			return fault.New(fault.ErrUnsupported, "%s is a %s, which a grid cannot hold", v.Name, v.Type)
		}
		e.header.Arrays = append(e.header.Arrays, &Array{Variable: *v, Stored: v.Type.Kind})
	}
	if err := e.header.rename(e.warn); err != nil {
		return err
	}
	e.header.link()
	for _, a := range e.header.Arrays {
		if a.Axis {
			a.observe(g.Dims[a.Dims[0]].Values)
		} else if !a.Type.IsFloat() {
			continue
		}
		if err := a.settle(e.store.Classic()); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(e.header.Arrays, func(a *Array) bool { return !a.settled }) {
		return nil
	}
	e.declared = true
	return e.store.Declare(&e.header)
}

// Put implements gridding.Sink.
func (e *Encoder) Put(worker int, c gridding.Chunk) (err error) {
	a, lane := e.header.Arrays[c.Variable], &e.lanes[worker]
	ready := a.settled
	if !ready {
		ready = !a.observe(c.Values) && !e.store.Classic() && a.startEarly()
	}
	if ready && (e.declared || !e.store.Classic()) {
		return e.write(worker, c)
	}
	waiting := waitingChunk{Chunk: c}
	if waiting.Values = nil; c.Values != nil {
		lane.buffer = scratch.AppendValues(lane.buffer[:0], c.Values, 0, c.Values.Len())
		waiting.ref, err = e.env.Shelf.Put(lane.buffer)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.waiting = append(e.waiting, waiting)
	return err
}

// Finish implements gridding.Sink.
func (e *Encoder) Finish() error {
	if e.declared {
		return nil
	}
	for _, a := range e.header.Arrays {
		if err := a.settle(e.store.Classic()); err != nil {
			return err
		}
	}
	if err := e.store.Declare(&e.header); err != nil {
		return err
	}
	return e.env.Each(len(e.waiting), func(worker, i int) (err error) {
		c, lane := e.waiting[i], &e.lanes[worker]
		if c.ref.Len > 0 {
			if lane.buffer, err = e.env.Shelf.Get(c.ref, lane.buffer); err != nil {
				return err
			}
			in := scratch.Reader(lane.buffer)
			c.Values = &lane.values
			c.Values.Reset(e.header.Arrays[c.Variable].Type, gridding.Cells(c.Shape))
			in.Values(c.Values, 0, c.Values.Len())
		}
		return e.write(worker, c.Chunk)
	})
}

func (e *Encoder) write(worker int, c gridding.Chunk) error {
	a, lane, v := e.header.Arrays[c.Variable], &e.lanes[worker], c.Values
	if v == nil {
		if !e.store.Classic() {
			return nil
		}
		v = &lane.values
		v.Fill(types.NullOf(a.Type), gridding.Cells(c.Shape))
	}
	cells := Cells{Corner: c.Corner, Shape: c.Shape}
	switch a.Type.Layout() {
	case types.AsString:
		cells.Texts = filled(vec.Values[string](v), v.Nulls, a.FillText)
	case types.AsByte:
		cells.Numbers = filled(v.Bytes(), v.Nulls, uint8(a.Fill))
	case types.AsInt64:
		values := vec.Values[int64](v)
		for i := 0; a.tick > 1 && i < len(values); i++ {
			values[i] /= a.tick
		}
		lane.buffer = scratch.AppendIntegers(lane.buffer[:0], filled(values, v.Nulls, a.Fill), scratch.Width(a.Stored))
		cells.Numbers = lane.buffer
	default:
		cells.Numbers = v.Bytes()
	}
	return e.store.Write(worker, a, cells)
}

func filled[T any](values []T, nulls []uint8, fill T) []T {
	for i, null := range nulls {
		if null != 0 {
			values[i] = fill
		}
	}
	return values
}
