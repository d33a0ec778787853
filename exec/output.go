package exec

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// bufferedRecords is how far a partition can run ahead of the reader.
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
	}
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
}

// stretch is the records of one partition.
type stretch struct {
	records chan arrow.RecordBatch
	whole   bool          // set before records is closed
	reached chan struct{} // closed when the reader comes to it
}

type outputLane struct {
	flattener vec.Flattener
	pending   vec.Batch
}

func (o *Records) inOrder(source pipe.Source) pipe.Source {
	return pipe.Generate(func(ctx context.Context, offer func(pipe.Partition) bool) error {
		gates := make([]chan struct{}, o.lead) // of the next partitions
		return pipe.Forward(ctx, source, func(p pipe.Partition) bool {
			s := &stretch{records: make(chan arrow.RecordBatch, bufferedRecords), reached: make(chan struct{})}
			gate, run := gates[0], p.Run
			gates = append(gates[1:], s.reached)
			p.Run = func(ctx context.Context, w *pipe.Worker, _ pipe.Push) error {
				err := errorOf(pass(ctx, w, gate), func() error { return o.runInto(ctx, w, run, s.records) })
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

func (o *Records) runInto(ctx context.Context, w *pipe.Worker, run pipe.Run, records chan<- arrow.RecordBatch) error {
	lane, counters := &o.lanes[w.ID], &o.env.Meter.Lanes[w.ID]
	lane.pending.Truncate()
	send := func(flat *vec.Batch) error {
		if flat.Cells() == 0 {
			return nil
		}
		record, err := o.encoder.Record(flat)
		if err != nil {
			return err
		}
		counters.Rows, counters.Batches = counters.Rows+record.NumRows(), counters.Batches+1
		return deliver(ctx, w, records, record)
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

func deliver(ctx context.Context, w *pipe.Worker, records chan<- arrow.RecordBatch, record arrow.RecordBatch) error {
	select {
	case records <- record:
		return nil
	default:
	}
	return w.Wait(ctx, meter.WaitConsumer, func() error {
		select {
		case records <- record:
			return nil
		case <-ctx.Done():
			record.Release()
			return ctx.Err()
		}
	})
}

// Schema returns the columns.
func (o *Records) Schema() *arrow.Schema { return o.encoder.Schema }

// Next returns the next record, which the caller releases, or nil at the end or on an error.
func (o *Records) Next() (arrow.RecordBatch, error) {
	for {
		if o.current != nil {
			for record := range o.current.records {
				if o.broken = o.broken || o.ctx.Err() != nil; !o.broken {
					return record, nil
				}
				record.Release()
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
	}
}

// Close stops the query, and returns when its workers have.
func (o *Records) Close() {
	o.cancel()
	for record, _ := o.Next(); record != nil; record, _ = o.Next() {
		record.Release()
	}
}
