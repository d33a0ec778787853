package slab

import (
	"context"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/scratch"
)

// Who is the name of what slabs hold, for errors about memory.
const Who = "a block of the grid"

const (
	// unaskedBytes is the most that stays in memory unless the query needs all its values whole.
	// The system's page cache takes the rest about as fast, and gives the memory back on demand.
	unaskedBytes = 32 << 20
	// mostBuffer is a size of write beyond which little is gained, and leastBuffer one below which much is lost.
	mostBuffer, leastBuffer = 128 << 10, 1 << 10
	// Buffers shrink to fairBuffer before they take more than fairBuffers in all, so that memory does not grow with the grid.
	fairBuffer, fairBuffers = 16 << 10, 16 << 20
)

// Transposer sorts a grid's cells, which come in any order, into the boxes of a tiling in C order.
type Transposer struct {
	env    *pipe.Env
	form   Form
	tiling *grid.Tiling
	boxes  []box

	disk        *scratch.File // nil if the slabs are in memory
	bufferCells int
	lanes       []lane
}

type box struct {
	mu   sync.Mutex
	slab *Slab
	refs []scratch.Ref
}

// lane is one worker's cells on their way to the disk, by box.
type lane struct {
	parcels []parcel
	decoder scratch.Decoder
	slab    Slab
	held    int64
	runs    []vec.Run
}

// parcel is some runs of one box: their values one after another, and for each its offset in the box and its length.
type parcel struct {
	cols   []*vec.Vector
	places []int64
	cells  int
}

// NewTransposer returns an empty one. If it holds, it may keep a large grid in memory.
func NewTransposer(env *pipe.Env, form Form, whole grid.Box, tiling *grid.Tiling, holds bool) (*Transposer, error) {
	t := &Transposer{env: env, form: form, tiling: tiling, boxes: make([]box, tiling.Count()), lanes: make([]lane, env.Threads)}
	bytes, room := whole.Size()*float64(form.CellBytes()), env.Memory.Share(budget.TransposedGrid)
	if !holds {
		room = min(room, unaskedBytes)
	}
	if bytes <= float64(room) && !hasText(form) && env.Memory.TryReserve(int64(bytes)) {
		return t, nil
	}
	buffers := int64(len(t.boxes) * env.Threads)
	each := max(leastBuffer, min(mostBuffer, max(fairBuffer, fairBuffers/buffers), env.Memory.Share(budget.TransposeBuffers)/buffers))
	t.disk, t.bufferCells = scratch.NewFile(env.Disk()), int(each/max(1, form.CellBytes()))
	return t, env.Memory.Reserve(buffers*each, Who)
}

// hasText reports whether the size of the cells is unknown until they come.
func hasText(form Form) bool {
	for _, t := range form.Types {
		if t.Layout() == types.AsString {
			return true
		}
	}
	return false
}

// Put takes a tile's columns, as a Placer gave them.
func (t *Transposer) Put(w *pipe.Worker, placements []Placement, cols []*vec.Vector) error {
	for _, p := range placements {
		if t.disk == nil {
			t.slabOf(p.Number).Put(cols, p.Runs)
		} else if err := t.post(&t.lanes[w.ID], p, cols); err != nil {
			return err
		}
	}
	return nil
}

func (t *Transposer) slabOf(number int) *Slab {
	b := &t.boxes[number]
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slab == nil {
		b.slab = new(Slab)
		b.slab.Reset(t.form, t.tiling.Box(number).Cells())
	}
	return b.slab
}

// post adds runs to their box's parcel, and writes that whenever it is full.
func (t *Transposer) post(l *lane, p Placement, cols []*vec.Vector) error {
	if l.parcels == nil {
		l.parcels = make([]parcel, len(t.boxes))
	}
	own := &l.parcels[p.Number]
	if own.cols == nil {
		for _, col := range cols {
			own.cols = append(own.cols, vec.New(col.Type, t.bufferCells))
		}
	}
	for runs := p.Runs; len(runs) > 0; {
		for l.runs = l.runs[:0]; len(runs) > 0 && own.cells < t.bufferCells; {
			r := &runs[0]
			n := min(r.Len, int32(t.bufferCells-own.cells))
			l.runs = vec.AddRun(l.runs, vec.Run{From: r.From, To: int32(own.cells), Len: n})
			own.places, own.cells = append(own.places, int64(r.To)<<32|int64(n)), own.cells+int(n)
			if r.From, r.To, r.Len = r.From+n, r.To+n, r.Len-n; r.Len == 0 {
				runs = runs[1:]
			}
		}
		for i, col := range cols {
			own.cols[i].CopyRuns(col, l.runs)
		}
		if own.cells < t.bufferCells && len(own.places) < t.bufferCells/4 {
			continue
		}
		if err := t.write(p.Number, own); err != nil {
			return err
		}
	}
	return nil
}

func (t *Transposer) write(number int, p *parcel) error {
	if p.cells == 0 {
		return nil
	}
	b := vec.Table(p.cells, p.cols...).Slice(0, p.cells)
	b.Cols = append(b.Cols, vec.From(types.Of(types.Int64), p.places...))
	ref, err := t.disk.PutBatch(b)
	p.places, p.cells = p.places[:0], 0
	to := &t.boxes[number]
	to.mu.Lock()
	defer to.mu.Unlock()
	to.refs = append(to.refs, ref)
	return err
}

// Flush writes what the workers still have, after the last Put. It is called from a source.
func (t *Transposer) Flush(ctx context.Context) error {
	if t.disk == nil {
		return nil
	}
	return t.env.Share(ctx, len(t.lanes), func(_ context.Context, _ *pipe.Worker, worker int) error {
		parcels := t.lanes[worker].parcels
		t.lanes[worker].parcels = nil
		for number := range parcels {
			if err := t.write(number, &parcels[number]); err != nil {
				return err
			}
		}
		return nil
	})
}

// Take returns a box's slab, once, or nil if nothing was put in it. It is valid until the worker's next call.
func (t *Transposer) Take(worker, number int) (*Slab, error) {
	b, l := &t.boxes[number], &t.lanes[worker]
	if len(b.refs) == 0 {
		slab := b.slab
		b.slab = nil
		return slab, nil
	}
	cells := t.tiling.Box(number).Cells()
	if err := t.env.Hold(&l.held, int64(cells)*t.form.CellBytes(), Who); err != nil {
		return nil, err
	}
	l.slab.Reset(t.form, cells)
	for _, ref := range b.refs {
		read, err := t.disk.GetBatch(ref, &l.decoder)
		if err != nil {
			return nil, err
		}
		last, from := len(read.Cols)-1, int32(0)
		l.runs = l.runs[:0]
		for _, place := range vec.Values[int64](read.Cols[last]) {
			l.runs, from = vec.AddRun(l.runs, vec.Run{From: from, To: int32(place >> 32), Len: int32(place)}), from+int32(place)
		}
		l.slab.Put(read.Cols[:last], l.runs)
	}
	return &l.slab, nil
}

// Close frees the slabs and the file.
func (t *Transposer) Close() {
	if t.boxes, t.lanes = nil, nil; t.disk != nil {
		t.disk.Close()
	}
}
