package exec

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// bufferedRecords is how far a partition can run ahead of the reader, memory permitting.
	bufferedRecords = 8
	// smallRecord is the size below which batches are gathered, as each record has a fixed cost.
	smallRecord = 8 << 10
)

// Run starts a plan. Its records arrive in the same order on any number of
// threads, and the workers get only a little ahead of whoever reads them.
func Run(ctx context.Context, root plan.Node, state *statement.State) *Records {
	ctx, cancel := context.WithCancel(ctx)
	q := newQuery(ctx, root, state)
	lead := max(4, 2*cap(state.Slots))
	out := &Records{
		env:     q.newEnv("Output", "", 0),
		encoder: arrowconv.NewEncoder(plan.FieldsOf(root.Columns()), state.Allocator),
		ctx:     ctx,
		cancel:  cancel,
		lanes:   make([]outputLane, cap(state.Slots)),
		lead:    lead,
		queue:   make(chan *stretch, lead+pipe.Lookahead),
		memory:  state.Memory.Child(),
	}
	out.env.Meter.Memory = out.memory
	out.moved.Store(new(make(chan struct{})))
	source := q.compile(root, 1)
	go func() {
		defer close(out.queue)
		defer fault.Contain(&out.err)
		defer q.close()
		out.err = q.crew.Drain(ctx, out.inOrder(source), nil)
	}()
	return out
}

// Records is a running query's result, for one goroutine.
// It gives each partition a channel, and the reader takes the channels in order.
type Records struct {
	env     *pipe.Env
	encoder *arrowconv.Encoder
	lanes   []outputLane
	ctx     context.Context
	cancel  context.CancelFunc

	// lead is how many partitions may run ahead of the reader. More are queued, so that their remote chunks are fetched.
	lead    int
	queue   chan *stretch
	current *stretch
	broken  bool  // a stretch was cut short, so the records after it are no part of the result
	err     error // set before queue is closed

	// memory is for the unread records. It is not env's, which is given back when the workers end.
	memory *budget.Budget
	// moved is closed and replaced whenever the reader takes a record or comes to a stretch.
	moved atomic.Pointer[chan struct{}]
}

// stretch is the records of one partition.
type stretch struct {
	records chan unread
	whole   bool          // set before records is closed
	reached chan struct{} // closed when the reader comes to it
}

type unread struct {
	record   arrow.RecordBatch
	reserved int64
}

// isNext reports whether the stretch's next record is the very next that the reader will take.
func (s *stretch) isNext() bool {
	select {
	case <-s.reached:
		return len(s.records) == 0
	default:
		return false
	}
}

type outputLane struct {
	flattener vec.Flattener
	pending   vec.Batch
}

func (o *Records) inOrder(source pipe.Source) pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		gates := make([]chan struct{}, o.lead) // of the next partitions
		return pipe.Forward(ctx, source, func(p pipe.Partition) bool {
			s := &stretch{records: make(chan unread, bufferedRecords), reached: make(chan struct{})}
			gate, run := gates[0], p.Run
			gates = append(gates[1:], s.reached)
			p.Run = func(ctx context.Context, w *pipe.Worker, _ pipe.Push) error {
				err := errorOf(pass(ctx, w, gate), func() error { return o.runInto(ctx, w, run, s) })
				s.whole = err == nil
				return err
			}
			p = p.Then(func() { close(s.records) })
			select {
			case o.queue <- s:
			case <-ctx.Done():
			}
			return offer(p)
		})
	})
}

// pass waits until a gate, which may be nil, is open.
func pass(ctx context.Context, w *pipe.Worker, gate <-chan struct{}) error {
	if gate == nil {
		return nil
	}
	return w.Await(ctx, meter.WaitConsumer, gate)
}

func (o *Records) runInto(ctx context.Context, w *pipe.Worker, run pipe.Run, s *stretch) error {
	lane, counters := &o.lanes[w.ID], &o.env.Meter.Lanes[w.ID]
	lane.pending.Truncate()
	send := func(flat *vec.Batch) error {
		if flat.Cells() == 0 {
			return nil
		}
		var record arrow.RecordBatch
		reserved, err := o.awaitRoom(ctx, w, s, flat.Footprint())
		if err == nil {
			record, err = o.encoder.Record(flat)
		}
		if err != nil {
			o.memory.Release(reserved)
			return err
		}
		counters.Rows, counters.Batches = counters.Rows+record.NumRows(), counters.Batches+1
		s.records <- unread{record, reserved}
		return nil
	}
	flush := func() error {
		defer lane.pending.Truncate()
		return send(&lane.pending)
	}
	converting := func(work func() error) error {
		defer w.Clock.Enter(w.Clock.Enter(&counters.Time))
		w.Clock.Switch(meter.Convert)
		return work()
	}
	err := run(ctx, w, func(b *vec.Batch) error {
		return converting(func() error {
			flat := lane.flattener.Flatten(b)
			if flat.Cells() >= smallRecord {
				return errorOf(flush(), func() error { return send(flat) })
			}
			if lane.pending.Append(flat); lane.pending.Cells() < o.env.BatchCells {
				return nil
			}
			return flush()
		})
	})
	return errorOf(err, func() error { return converting(flush) })
}

// errorOf takes further steps while there is no error.
func errorOf(err error, steps ...func() error) error {
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i]()
	}
	return err
}

// awaitRoom returns when a stretch can take a record of some size without blocking.
// The record that the reader needs next goes even if nothing can be reserved for it, so that a result always advances.
func (o *Records) awaitRoom(ctx context.Context, w *pipe.Worker, s *stretch, bytes int64) (reserved int64, err error) {
	var moved <-chan struct{}
	findRoom := func() bool {
		moved = *o.moved.Load() // first, so that no move is missed
		if len(s.records) < cap(s.records) && o.memory.Used()+bytes <= o.memory.Share(budget.UnreadRecords) && o.memory.TryReserve(bytes) {
			reserved = bytes
			return true
		}
		return s.isNext()
	}
	if findRoom() {
		return reserved, nil
	}
	err = w.Wait(ctx, meter.WaitConsumer, func() error {
		for found := false; !found; found = findRoom() {
			select {
			case <-moved:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	return reserved, err
}

func (o *Records) wakeWorkers() { close(*o.moved.Swap(new(make(chan struct{})))) }

// Schema returns the columns.
func (o *Records) Schema() *arrow.Schema { return o.encoder.Schema }

// Next returns the next record, which the caller releases, or nil at the end or on an error.
func (o *Records) Next() (arrow.RecordBatch, error) {
	for {
		if o.current != nil {
			for next := range o.current.records {
				o.memory.Release(next.reserved)
				o.wakeWorkers()
				if o.broken = o.broken || o.ctx.Err() != nil; !o.broken {
					return next.record, nil
				}
				next.record.Release()
			}
			o.broken = o.broken || !o.current.whole
		}
		var more bool
		if o.current, more = <-o.queue; !more {
			if o.broken && o.err == nil { // cancelled after the workers had ended
				return nil, o.ctx.Err()
			}
			return nil, o.err
		}
		close(o.current.reached)
		o.wakeWorkers()
	}
}

// Close stops the query, and returns when its workers have.
func (o *Records) Close() {
	o.cancel()
	for record, _ := o.Next(); record != nil; record, _ = o.Next() {
		record.Release()
	}
}
