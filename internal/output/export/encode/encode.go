// Package encode applies the CF conventions to a grid on its way to a file: it
// chooses stored types, fill values and units of time, and converts the cells.
//
// Some choices depend on all of a variable's values: a fill value must be one
// that no cell has. Chunks that such a choice affects wait on the shelf until the end.
package encode

import (
	"math"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/calendar"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Encoder is a gridding.Sink that writes to a Store.
type Encoder struct {
	store    Store
	format   Format
	env      gridding.Env
	warn     func(string)
	header   Header
	declared bool
	lanes    []lane

	mu      sync.Mutex
	waiting []waitingChunk
}

type lane struct {
	buffer         []byte
	values, packed vec.Vector
}

type waitingChunk struct {
	gridding.Chunk
	ref scratch.Ref // zero if every cell is missing
}

// New returns an encoder, which tells warn of any name that it has to change.
func New(store Store, env gridding.Env, warn func(string)) *Encoder {
	return &Encoder{store: store, format: store.Format(), env: env, warn: warn, lanes: make([]lane, env.Threads)}
}

// Begin implements gridding.Sink.
func (e *Encoder) Begin(g *gridding.Grid) error {
	e.header = Header{Dims: slices.Clone(g.Dims), Attrs: g.Attrs, Time: -1}
	for _, v := range g.Variables {
		if v.Type.Kind == types.Blob || v.Type.Kind == types.Geometry {
			return fault.New(fault.ErrUnsupported, "%s is a %s, which a grid cannot hold", v.Name, v.Type)
		}
		if v.Type.Calendar == calendar.Mixed {
			return fault.New(fault.ErrUnsupported, "%s comes from files with different calendars, and a grid can have only one; write its year, month and day, or the files of one calendar", v.Name)
		}
		e.header.Arrays = append(e.header.Arrays, newArray(v, e.format))
	}
	if err := e.header.rename(e.warn); err != nil {
		return err
	}
	e.header.link()
	for _, a := range e.header.Arrays {
		if parent := slices.Index(g.Variables, a.Bounds); parent >= 0 && a.Type.IsInstant() {
			a.relative, e.header.Arrays[parent].relative = e.header.Arrays[parent], a
		}
		if a.Values != nil {
			a.observe(a.Values)
		}
		if a.Axis && a.isTime() && e.header.Time < 0 {
			e.header.Time = a.Dims[0]
		}
	}
	for _, a := range e.header.Arrays {
		if !a.isKnown() || a.relative != nil && !a.relative.isKnown() {
			continue
		}
		if err := a.settle(e.format); err != nil {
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
	if a.packing != nil && c.Values != nil {
		if err := a.pack(&lane.packed, c.Values); err != nil {
			return err
		}
		c.Values = &lane.packed
	}
	ready := a.settled
	if !ready {
		ready = !a.observe(c.Values) && e.mayStartEarly(a, c) && a.startEarly()
	}
	if ready && (e.declared || e.format != Classic) {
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

// mayStartEarly keeps back a chunk that reaches past the end of an unlimited
// dimension: the cells out there show once it grows, and must hold the fill value.
func (e *Encoder) mayStartEarly(a *Array, c gridding.Chunk) bool {
	time := slices.Index(a.Dims, e.header.Time)
	return e.format == Zarr || e.format == NetCDF4 && (time < 0 || c.Shape[time] == a.Chunk[time])
}

// Finish implements gridding.Sink.
func (e *Encoder) Finish() error {
	if !e.declared {
		if err := e.writeWaiting(); err != nil {
			return err
		}
	}
	return e.store.Finish()
}

func (e *Encoder) writeWaiting() error {
	for _, a := range e.header.Arrays {
		if err := a.settle(e.format); err != nil {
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
		if e.format == Zarr || e.format == NetCDF4 && a.Stored != types.String { // whose fill value would be a heap of its own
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
	case types.AsFloat32:
		cells.Numbers = filledFloats[float32](v, a.FillFloat)
	default:
		cells.Numbers = filledFloats[float64](v, a.FillFloat)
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

func filledFloats[T float32 | float64](v *vec.Vector, fill float64) []byte {
	if !math.IsNaN(fill) {
		values := vec.Values[T](v)
		for i, value := range values {
			if math.IsNaN(float64(value)) {
				values[i] = T(fill)
			}
		}
	}
	return v.Bytes()
}
