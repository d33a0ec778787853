// Package along computes windows on tiles of a grid, which keep their shape.
//
// A window's partitions run along its line, which is some of the axes. At each position of the others
// is a lane. Lanes share their order and their frames, so those are worked out once, for the line, and a
// kernel then takes each step for a whole layer of lanes. A tile has its lines whole, or in a sweep
// the next part of them; each call then carries over the layers that it will need again.
package along

import (
	"context"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/window"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const who = "a window function"

type operator struct {
	node *plan.Window
	*plan.Along
	env        *pipe.Env
	columns    []*plan.Column // of the input
	onAxes     map[*plan.Column]plan.Expr
	spareBands sync.Pool

	sweptOnce sync.Once
	sweptLine *line
	sweptErr  error
}

// Source passes tiles through a window that has an Along.
func Source(node *plan.Window, env *pipe.Env, tiles pipe.Source) pipe.Source {
	env.Meter.SetStrategy(node.Along.Method())
	o := &operator{node: node, Along: node.Along, env: env, columns: node.Input.Columns(), onAxes: node.Along.Blocks.Grid.OnAxes(node.Input)}
	return pipe.Stream(tiles, env, func() pipe.Stage { return o.newWorker().take })
}

// worker is one worker's scratch memory.
type worker struct {
	*operator
	operands      *eval.Program
	operandCounts []int // by call
	calls         []stepper
	solver        *window.Solver
	line          *line // of the last tile
	whole         *band // for lines that come whole
	closer        closer
	held          int64

	// What each tile needs is made once, since garbage from each would fill the heap of a long query.
	move          move
	taken         vec.Batch // a call's operands
	results       []*vec.Vector
	out, lateRows vec.Batch
	lateTile      pipe.Tile

	restating *axes.Evaluator
	delayed   []*vec.Vector
	spread    []vec.Expander
	allRows   vec.Vector
}

// band is what a window keeps of some lanes from one tile to the next.
type band struct {
	arrived, emitted int // ranks
	calls            []any
	waiting          []history // the input's columns, then its mask
	held             int64
}

func (o *operator) newWorker() *worker {
	own := &worker{operator: o}
	if o.Line == nil {
		return own
	}
	var exprs []plan.Expr
	for c := range o.node.Calls {
		own.calls = append(own.calls, o.newStepper(c))
		operands := o.operandsOf(c)
		exprs, own.operandCounts = append(exprs, operands...), append(own.operandCounts, len(operands))
	}
	own.operands, own.whole = eval.New(append(exprs, o.Splits...), o.columns), o.newBand()
	if o.Splits != nil {
		own.move.parts = newParts(o.Splits, o.env.Off)
	}
	return own
}

func (o *operator) newBand() *band {
	if spare, ok := o.spareBands.Get().(*band); ok {
		spare.arrived, spare.emitted, spare.held = 0, 0, 0
		return spare
	}
	return &band{calls: make([]any, len(o.node.Calls)), waiting: make([]history, len(o.columns)+1)}
}

// operandsOf returns what a call reads of each cell: its values, then its filter if it has one.
func (o *operator) operandsOf(number int) []plan.Expr {
	switch step, call := o.Steps[number], o.node.Calls[number]; {
	case step == plan.Sorted:
		return []plan.Expr{o.node.OrderBy[0].Expr}
	case step == plan.OfLine:
		return nil
	case !call.Aggregate:
		return call.Args[:1]
	case call.Filter != nil:
		return append(slices.Clone(call.Args), call.Filter)
	default:
		return call.Args
	}
}

func (own *worker) take(ctx context.Context, w *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	if b.Cells() > own.env.BatchCells {
		const cellBytes = 32
		if err := own.env.Hold(&own.held, int64(b.Cells()*len(own.node.Calls))*cellBytes, who); err != nil {
			return err
		}
	}
	if !own.Swept && b.Rows() == 0 {
		return push(own.beside(b, own.nulls()))
	}
	gapped := own.Counts && b.Mask != nil
	if own.Line == nil || gapped && !own.ClosesUp {
		return own.byLanes(ctx, w, b, push)
	}
	l, err := own.lineOf(ctx, w)
	switch {
	case err != nil:
		return err
	case l.stepsBack:
		return own.byLanes(ctx, w, b, push)
	case own.Swept:
		return own.sweep(ctx, w, l, b, push)
	}
	own.whole.arrived, own.whole.emitted = 0, 0
	m := &own.move
	m.advance(l, own.whole, b.Shape, own.Axes)
	operands, err := own.operands.Run(b)
	if err != nil {
		return err
	}
	if gapped {
		operands, m = own.closer.closeUp(operands, m), m.layered()
	}
	results, err := own.step(m, own.whole, operands)
	if err != nil {
		return err
	}
	if gapped {
		results = own.closer.spreadOut(results, b.Shape)
	}
	return push(own.beside(b, results))
}

func (own *worker) nulls() (results []*vec.Vector) {
	for _, call := range own.node.Calls {
		results = append(results, nullOf(call))
	}
	return results
}

// byLanes has the window that takes rows compute one tile.
func (own *worker) byLanes(ctx context.Context, w *pipe.Worker, b *vec.Batch, push pipe.Push) error {
	if own.solver == nil {
		own.solver = window.NewSolver(own.node, own.env.Inline(w))
	}
	results, err := own.solver.Solve(ctx, b)
	if err != nil {
		return err
	}
	return push(own.beside(b, results))
}

func (own *worker) beside(b *vec.Batch, results []*vec.Vector) *vec.Batch {
	own.out = vec.Batch{Shape: b.Shape, Mask: b.Mask, Cols: append(append(own.out.Cols[:0], b.Cols...), results...)}
	return &own.out
}

// lineOf returns the line of the worker's tile.
func (own *worker) lineOf(ctx context.Context, w *pipe.Worker) (_ *line, err error) {
	if own.Swept {
		own.sweptOnce.Do(func() { own.sweptLine, own.sweptErr = own.newLine(ctx, w, own.Blocks.Grid.Box) })
		return own.sweptLine, own.sweptErr
	}
	if own.line == nil || !own.line.isOf(w.Tile.Box, own.Axes) {
		own.line, err = own.newLine(ctx, w, w.Tile.Box)
	}
	return own.line, err
}

// step computes each call for the layers that a move gives.
func (own *worker) step(m *move, state *band, operands *vec.Batch) ([]*vec.Vector, error) {
	results, cols, bytes := own.results[:0], operands.Cols, int64(0)
	if m.parts != nil {
		m.parts.number(m, cols[len(cols)-len(own.Splits):])
		bytes += m.parts.bytes()
	}
	for c, call := range own.calls {
		n := own.operandCounts[c]
		own.taken = vec.Batch{Shape: operands.Shape, Mask: operands.Mask, Cols: cols[:n]}
		result, kept, err := call.step(m, &state.calls[c], &own.taken)
		if err != nil {
			return nil, err
		}
		results, cols, bytes = append(results, result), cols[n:], bytes+kept
	}
	for i := range state.waiting {
		bytes += state.waiting[i].bytes()
	}
	own.results = results
	return results, own.env.Hold(&state.held, bytes, who)
}

// sweep takes the next layers of some lanes, and pushes those whose frames are now complete.
func (own *worker) sweep(ctx context.Context, w *pipe.Worker, l *line, b *vec.Batch, push pipe.Push) error {
	tile := w.Tile
	state, begun := tile.Carried[own.env].(*band)
	if !begun {
		state = own.newBand()
		tile.Carried[own.env] = state
	}
	m := &own.move
	m.advance(l, state, b.Shape, own.Axes)
	operands, err := own.operands.Run(b)
	if err != nil {
		return err
	}
	results, err := own.step(m, state, operands)
	if err != nil {
		return err
	}
	if state.emitted == l.n {
		own.env.Memory.Release(state.held)
		delete(tile.Carried, own.env)
		defer own.spareBands.Put(state)
	}
	if !l.waits {
		return push(own.beside(b, results))
	}
	box, axis := append(own.lateTile.Box[:0], tile.Box...), own.Blocks.Tiling.Fastest
	box[axis] = own.Blocks.Grid.Box[axis].Slice(m.givenRows())
	if b, err = own.delay(ctx, m, state, b, box); b == nil {
		return err
	}
	own.lateTile, w.Tile = pipe.Tile{Box: box, Carried: tile.Carried}, &own.lateTile
	defer func() { w.Tile = tile }()
	return push(own.beside(b, results))
}

// delay returns the input's columns at the layers that a move gives, or nil if it gives none, and keeps those that wait.
func (own *worker) delay(ctx context.Context, m *move, state *band, b *vec.Batch, box grid.Box) (_ *vec.Batch, err error) {
	columns := own.columns
	if own.restating == nil {
		var exprs []plan.Expr
		for _, column := range columns {
			if e := own.onAxes[column]; e != nil {
				exprs = append(exprs, e)
			}
		}
		if own.restating, err = axes.NewEvaluator(ctx, own.env.Session, own.Blocks.Grid.Scan, exprs, nil); err != nil {
			return nil, err
		}
		own.delayed, own.spread = vec.Vectors(len(columns)+1), make([]vec.Expander, len(columns)+1)
		own.allRows = *everywhere()
	}
	mask := b.Mask
	if mask == nil {
		mask = &own.allRows
	}
	out := &own.lateRows
	out.Cols = append(append(out.Cols[:0], b.Cols...), mask)
	for i, col := range out.Cols {
		if i == len(columns) || own.onAxes[columns[i]] == nil {
			col = own.spread[i].Over(col, b.Shape, b.Shape.All())
			state.waiting[i].pass(own.delayed[i], col, m, m.line.itself[m.given:m.done], m.line.itself)
		}
	}
	if m.given == m.done {
		return nil, nil
	}
	if mask = own.delayed[len(columns)]; vec.CountTrue(mask.Bytes()) == mask.Len() {
		mask = nil
	}
	restated, err := own.restating.Tile(box, mask)
	if err != nil {
		return nil, err
	}
	*out = vec.Batch{Shape: restated.Shape, Mask: mask, Cols: append(out.Cols[:0], own.delayed[:len(columns)]...)}
	onAxes := restated.Cols
	for i, column := range columns {
		if own.onAxes[column] != nil {
			out.Cols[i], onAxes = onAxes[0], onAxes[1:]
		}
	}
	return out, nil
}
