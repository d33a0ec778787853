package pipe

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"unsafe"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/pool"
)

// ask is the engine's request for a box of one of the client's variables.
type ask struct {
	Number   int64  `json:"number"`
	Dataset  int64  `json:"dataset"`
	Variable string `json:"variable"`
	Start    []int  `json:"start"`
	Shape    []int  `json:"shape"`
}

// askFailure is the client's answer that it could not read a box.
type askFailure struct {
	number  int64
	message string
}

func (e *askFailure) Error() string { return e.message }

// answer collects the cells of an ask.
type answer struct {
	size  int // in bytes; 0 for texts
	cells []byte
	texts []string
	err   error
	done  chan struct{}
}

// asker gets cells from the client.
type asker struct {
	send func(*reply)
	ring ring

	mu      sync.Mutex
	last    int64
	waiting map[int64]*answer
}

// ask waits for the cells of a box. They go back through release.
func (a *asker) ask(ctx context.Context, question ask, size int) (*answer, error) {
	pending := &answer{size: size, done: make(chan struct{})}
	a.mu.Lock()
	a.last++
	question.Number = a.last
	a.waiting[question.Number] = pending
	a.mu.Unlock()
	a.send(&reply{Ask: &question})
	select {
	case <-pending.done:
	case <-ctx.Done():
		if a.finish(question.Number, ctx.Err()) {
			a.send(&reply{Withdrawn: question.Number})
		}
	}
	if pending.err != nil {
		a.release(pending.cells)
	}
	return pending, pending.err
}

// finish ends an ask with an error, and reports whether it was still waiting.
func (a *asker) finish(number int64, err error) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	pending := a.waiting[number]
	if pending != nil {
		pending.err = err
		delete(a.waiting, number)
		close(pending.done)
	}
	return pending != nil
}

// receive takes a part of an answer, or all of it. Nobody may be waiting for it any more.
func (a *asker) receive(r *request) {
	lent, whole, err := a.add(r)
	if r.Slot != nil && !lent {
		a.send(&reply{Free: r.Slot})
	}
	if whole || err != nil {
		a.finish(r.Ask, err)
	}
}

// add reports whether the answer has kept the request's slot, and whether it is now whole.
func (a *asker) add(r *request) (lent, whole bool, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	pending, part := a.waiting[r.Ask], r.payload
	switch {
	case pending == nil || r.invalid != nil:
		return false, false, r.invalid
	case r.Failure != nil:
		return false, false, &askFailure{r.Ask, *r.Failure}
	case pending.size == 0:
		return false, true, json.Unmarshal(part, &pending.texts)
	case r.Slot != nil:
		if part, err = a.ring.slot(*r.Slot, r.Length); err != nil {
			return false, false, err
		}
		if len(part) == pending.size && pending.cells == nil && a.ring.borrow() {
			pending.cells = part
			return true, true, nil
		}
	}
	if len(part) > pending.size-len(pending.cells) {
		return false, false, errors.New("the client sent more cells than were asked for")
	}
	if pending.cells == nil {
		pending.cells = pool.Allocator{}.Allocate(pending.size)[:0]
	}
	pending.cells = append(pending.cells, part...)
	return false, len(pending.cells) == pending.size, nil
}

// release gives back the memory of an answer's cells.
func (a *asker) release(cells []byte) {
	if slot, lent := a.ring.giveBack(cells); lent {
		a.send(&reply{Free: &slot})
	} else {
		pool.Allocator{}.Free(cells)
	}
}

// cellType makes the Values of variables that have one type of cell.
type cellType struct {
	given func(data []byte) (any, error)
	lazy  func(d *clientDataset, v *variableEntry) any
}

func cellTypeOf(name string) (cellType, error) {
	t, ok := map[string]cellType{
		"bool": fixed[bool](), "float32": fixed[float32](), "float64": fixed[float64](),
		"int8": fixed[int8](), "int16": fixed[int16](), "int32": fixed[int32](), "int64": fixed[int64](),
		"uint8": fixed[uint8](), "uint16": fixed[uint16](), "uint32": fixed[uint32](), "uint64": fixed[uint64](),
	}[name]
	if !ok {
		return t, fault.New(fault.ErrUnsupported, "there is no type of cell %q", name)
	}
	return t, nil
}

func fixed[T any]() cellType {
	width := int(unsafe.Sizeof(*new(T)))
	given := func(data []byte) (any, error) {
		if len(data)%width != 0 {
			return nil, fault.New(fault.ErrQuery, "%d bytes are not a whole number of cells", len(data))
		}
		cells := make([]T, len(data)/width)
		copy(viewAs[byte](cells), data)
		return cells, nil
	}
	lazy := func(d *clientDataset, v *variableEntry) any {
		read := func(ctx context.Context, box ravel.Box) ([]T, error) {
			got, err := d.ask(ctx, v.Name, box, width)
			if err != nil {
				return nil, err
			}
			return viewAs[T](got.cells), nil
		}
		return ravel.Lazy[T]{Chunks: v.Chunks, Quick: v.Quick, Read: read, Release: func(cells []T) { d.asker.release(viewAs[byte](cells)) }}
	}
	return cellType{given, lazy}
}

func lazyTexts(d *clientDataset, v *variableEntry) any {
	return ravel.Lazy[string]{Chunks: v.Chunks, Read: func(ctx context.Context, box ravel.Box) ([]string, error) {
		got, err := d.ask(ctx, v.Name, box, 0)
		return got.texts, err
	}}
}

// viewAs returns the same memory, and its spare capacity, as cells of another type.
func viewAs[To, From any](cells []From) []To {
	from, to := int(unsafe.Sizeof(*new(From))), int(unsafe.Sizeof(*new(To)))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(cells))), cap(cells)*from/to)[:len(cells)*from/to]
}
