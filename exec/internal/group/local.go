package group

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// InBlocks is the operator for a node whose groups close with each block, tile or run of its input.
// A worker has states for just those groups, which it merges with no other's.
func InBlocks(node *plan.Aggregate, env *pipe.Env, input pipe.Source) pipe.Source {
	env.Meter.SetStrategy(plan.Method(node))
	if node.Closing == plan.ByRun {
		return pipe.Stream(input, env, func() pipe.Stage { return newRunCloser(node, env).take })
	}
	workers := newPerWorker(env, func() *local { return newLocal(node, env) })
	return pipe.Wrap(input, func(p pipe.Partition) pipe.Partition {
		run, region := p.Run, p.Region
		p.Cells = node.IsDense()
		p.Run = func(ctx context.Context, w *pipe.Worker, push pipe.Push) error {
			own := workers.of(w.ID)
			defer own.drop()
			charged := func(work func() error) error {
				defer w.Clock.Enter(w.Clock.Enter(&env.Meter.Lanes[w.ID].Time))
				return work()
			}
			err := run(ctx, w, func(b *vec.Batch) error {
				return charged(func() error {
					if node.Closing == plan.ByBlock {
						return own.add(ctx, w, b, region.Box)
					}
					if err := own.add(ctx, w, b, w.Tile.Box); err != nil {
						return err
					}
					return own.close(ctx, push)
				})
			})
			if err != nil {
				return err
			}
			return charged(func() error { return own.close(ctx, push) })
		}
		return p
	})
}

// local is one worker's aggregate. It is a dense one over the slots of the current box, or failing that a hashed one.
type local struct {
	node *plan.Aggregate
	env  *pipe.Env

	open   bool
	hashed *hashed

	dense  dense
	worker denseWorker
	sheet  sheet
	writer *tileWriter
	// numbered holds the positions that each of the node's dense axes has been numbered at.
	numbered []grid.Ranges
	steps    []*vec.Vector // by key, for those that are no axis
	held     int64
}

func newLocal(node *plan.Aggregate, env *pipe.Env) *local {
	l := &local{node: node, env: env, numbered: make([]grid.Ranges, len(node.Dense))}
	own := *node
	own.Dense = nil
	for _, axis := range node.Dense {
		own.Dense = append(own.Dense, plan.DenseAxis{Keys: axis.Keys, Codes: make([]int32, len(axis.Codes)), Values: vec.Vectors(len(axis.Keys))})
	}
	for _, key := range node.HashedKeys() {
		own.Dense = append(own.Dense, plan.DenseAxis{Keys: []int{key}, Values: vec.Vectors(1)})
	}
	l.sheet.states = newAccumulators(node.Calls, 0)
	l.dense = dense{node: &own, env: env, shape: make(vec.Shape, len(own.Dense)), sheets: []*sheet{&l.sheet}}
	l.worker = denseWorker{input: newInput(node, env.Off), axes: make([]axisCodes, len(own.Dense))}
	l.writer, l.steps = newTileWriter(&l.dense), vec.Vectors(len(own.Dense))
	return l
}

func (l *local) add(ctx context.Context, w *pipe.Worker, b *vec.Batch, box grid.Box) error {
	if l.hashed != nil {
		return l.hashed.Consume(ctx, w, b)
	}
	if hasRows, err := l.worker.read(w, b); !hasRows {
		return err
	}
	if !l.open && !l.begin(box) {
		l.hashed = newHashed(l.node, l.env.Inline(w))
		return l.hashed.Consume(ctx, w, b)
	}
	if err := l.worker.add(&l.dense, &l.sheet); err != nil {
		return err
	}
	return l.env.Hold(&l.held, l.sheet.states.bytes()+int64(cap(l.sheet.seen)), operatorName)
}

// begin makes a slot for each group of a box, unless some key has no small range, or some call needs a table of its own.
func (l *local) begin(box grid.Box) bool {
	if slices.ContainsFunc(l.node.Calls, aggregate.Deduplicates) || !l.node.IsDense() && l.node.Closing != plan.ByTile {
		return false
	}
	slots := 1.0
	for a := range l.dense.shape {
		if a < len(l.node.Dense) {
			l.numberAxis(a, box[l.node.Dense[a].Axis])
		} else if !l.numberSteps(a) {
			return false
		}
		l.dense.shape[a], l.worker.axes[a].from, l.writer.shown[a] = l.dense.node.Dense[a].Size, vec.Stamp{}, -1
		slots *= float64(l.dense.shape[a])
	}
	if !l.node.IsDense() && slots > float64(2*l.worker.tile.Cells()) {
		return false
	}
	_, takesCells := l.node.Input.(*plan.Blocks)
	for c, states := range l.sheet.states {
		states.Reset()
		if states.Grow(int(slots)); takesCells {
			l.worker.feeds[c].rows.Expected = box.Cells() / int(slots)
		}
	}
	l.sheet.seen = vec.Resize(l.sheet.seen, int(slots))
	clear(l.sheet.seen)
	l.open = true
	return true
}

// numberAxis numbers the groups that some positions of a dense axis have, from 0.
func (l *local) numberAxis(a int, positions grid.Ranges) {
	if slices.Equal(l.numbered[a], positions) {
		return
	}
	whole, own := &l.node.Dense[a], &l.dense.node.Dense[a]
	var codes []int32
	numbers := map[int32]int32{}
	for _, r := range positions {
		for position := r.Lo; position < r.Hi; position++ {
			code := whole.Codes[position]
			if n := len(codes); n == 0 || code > codes[n-1] && len(numbers) == 0 {
				codes = append(codes, code)
			} else if code != codes[n-1] || len(numbers) > 0 {
				own.Codes[position], codes = numberOf(code, codes, numbers)
				continue
			}
			own.Codes[position] = int32(len(codes) - 1)
		}
	}
	for i, values := range whole.Values {
		own.Values[i].Gather(values, codes)
	}
	own.Size, l.numbered[a] = len(codes), positions
}

// numberOf finds a code among those so far, or appends it. The map is filled only once codes have stopped rising.
func numberOf(code int32, codes []int32, numbers map[int32]int32) (int32, []int32) {
	for number := len(numbers); number < len(codes); number++ {
		numbers[codes[number]] = int32(number)
	}
	if _, known := numbers[code]; !known {
		numbers[code], codes = int32(len(codes)), append(codes, code)
	}
	return numbers[code], codes
}

// close pushes the groups so far, which are complete.
func (l *local) close(ctx context.Context, push pipe.Push) error {
	defer l.drop()
	if l.hashed != nil {
		groups, err := l.hashed.Finish(ctx)
		if err != nil {
			return err
		}
		return l.hashed.env.Crew.Drain(ctx, groups, func(_ context.Context, _ *pipe.Worker, b *vec.Batch) error { return push(b) })
	}
	if !l.open {
		return nil
	}
	tiles := newTiling(l.dense.shape, l.env.BatchCells)
	for number := range tiles.count {
		if err := l.writer.write(tiles, number, push); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (l *local) drop() {
	if h := l.hashed; h != nil {
		h.env.Then(func() {
			h.Close()
			h.env.Memory.ReleaseAll()
		})
	}
	l.open, l.hashed = false, nil
}
