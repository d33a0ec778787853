package child

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/bench/compare/internal/report"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/parser"
	"github.com/ravelsql/ravel/planner"
	"github.com/ravelsql/ravel/storage"
)

const (
	// taskCells is the size above which a seekable chunk is shared among threads.
	taskCells = 2 << 20
	// queuedTasks lets requests to a server run far ahead of the threads.
	queuedTasks = 4096
)

// floor times the reading and decompressing of what a query scans. Opening and
// planning, which tell it what that is, are done before the clock starts.
func floor(ctx context.Context, job Job, sample *report.Sample) error {
	memory := budget.Unlimited()
	opener := storage.NewOpenerIn(cache.New(memory), "")
	defer opener.Close()
	host := &statement.Host{Life: ctx, Memory: memory, NewSession: opener.NewSession}
	ctx, state := host.Begin(ctx, new(meter.Query), statement.Knobs{}, 0)
	defer state.Close()
	scans, err := scansOf(ctx, state, opener, job)
	if err != nil {
		return err
	}
	var wants []grid.Want
	for _, scan := range scans {
		cells := scan.Selection.Count(scan.Bounds())
		if scan.Enough > 0 {
			cells = min(cells, float64(scan.Enough))
		}
		sample.Rows += int64(cells)
		for _, v := range scan.Variables() {
			if !slices.Equal(v.Dims, scan.Dims) {
				return fmt.Errorf("the floor cannot read %s, which is broadcast", v.Name)
			}
			for box := range boxes(scan, v) {
				wants = append(wants, grid.Want{Variable: v, Box: box})
			}
		}
	}
	began := time.Now()
	sample.Bytes, err = skim(ctx, state.Session, wants, job.Threads)
	sample.InProcess = time.Since(began)
	return err
}

func scansOf(ctx context.Context, state *statement.State, opener *storage.Opener, job Job) (scans []*plan.Scan, err error) {
	scope := catalog.Scope{Namespace: catalog.Namespace{Datasets: map[string]*grid.Dataset{}}}
	for name, source := range job.Tables {
		use, err := opener.Quote(ctx, storage.Request{Location: source, Settings: job.Settings})
		if err != nil {
			return nil, err
		}
		scope.Datasets[name] = use.Dataset()
	}
	statements, err := parser.Statements(job.SQL)
	if err != nil {
		return nil, err
	}
	root, err := planner.Plan(ctx, state, statements[0].(*ast.Query), &scope)
	if err != nil {
		return nil, err
	}
	for node := range plan.Walk(root) {
		if scan, ok := node.(*plan.Scan); ok {
			scans = append(scans, scan)
		}
	}
	return scans, nil
}

// boxes yields what a scan selects of a variable, a chunk or a part of one at a time.
func boxes(scan *plan.Scan, v *grid.Variable) iter.Seq[grid.Box] {
	return func(yield func(grid.Box) bool) {
		chunks, all := scan.Selection.Chunks(v.Chunks)
		block, cells := make([]grid.Range, len(v.Chunks)), int64(0)
		for index := range chunks.Each(all) {
			for d, i := range index {
				block[d] = v.Chunks[d].Chunk(i)
			}
			for _, part := range slabs(block, v.Seekable) {
				for box := range scan.Selection.Boxes(part) {
					if cells += int64(box.Cells()); !yield(box) || scan.Enough > 0 && cells >= scan.Enough {
						return
					}
				}
			}
		}
	}
}

// slabs cuts a large chunk along its first dimension, if parts of it can be read alone.
func slabs(chunk []grid.Range, seekable bool) (parts [][]grid.Range) {
	step := chunk[0].Len()
	if seekable {
		step = taskCells
		for _, r := range chunk[1:] {
			step = max(1, step/r.Len())
		}
	}
	for lo := chunk[0].Lo; lo < chunk[0].Hi; lo += step {
		parts = append(parts, append([]grid.Range{{Lo: lo, Hi: min(lo+step, chunk[0].Hi)}}, chunk[1:]...))
	}
	return parts
}

type task struct {
	grid.Want
	done func()
}

// skim is the bare loop. It returns the size of the decompressed cells.
func skim(ctx context.Context, session grid.Session, wants []grid.Want, threads int) (int64, error) {
	var total atomic.Int64
	tasks := make(chan task, queuedTasks)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(tasks)
		for i, want := range wants {
			done, err := session.ReadAhead(ctx, wants[i:i+1])
			if err != nil {
				return err
			}
			select {
			case tasks <- task{want, done}:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range threads {
		group.Go(func() error { return work(ctx, session, tasks, &total) })
	}
	err := group.Wait()
	return total.Load(), err
}

func work(ctx context.Context, session grid.Session, tasks <-chan task, total *atomic.Int64) error {
	readers := map[*grid.Variable]grid.Reader{}
	for t := range tasks {
		if readers[t.Variable] == nil {
			readers[t.Variable] = session.NewReader(t.Variable, grid.Once, nil)
		}
		skimmer, ok := readers[t.Variable].(grid.Skimmer)
		if !ok {
			return fmt.Errorf("the floor cannot read %s, which is not a stored array", t.Variable.Name)
		}
		n, err := skimmer.Skim(ctx, t.Box)
		readers[t.Variable].Close()
		if t.done(); err != nil {
			return err
		}
		total.Add(n)
	}
	return nil
}
