// Package axes evaluates expressions along a scan's axes: once for each
// position, with the ordinary evaluator, and without reading a variable's chunks.
package axes

import (
	"context"
	"math"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// MaxListed is the longest axis for which a rule keeps something for each position.
	MaxListed = 1 << 24
	// MaxEvaluated is the longest axis along which an expression is evaluated ahead of the scan.
	MaxEvaluated = 1 << 32
	// listedBytes is about what each of those positions takes, with its key in a table.
	listedBytes = 64
	// maxProduct bounds the cells at which an expression of several axes is evaluated ahead of the scan.
	maxProduct = 1 << 22
	// maxSpans bounds the memory of a selection. One that is cut so finely leaves out few chunks.
	maxSpans = 1 << 19
)

// errScattered is an ErrValue, so that callers leave the condition to a filter.
var errScattered = fault.New(fault.ErrValue, "the condition selects too many separate positions")

// Listable reports whether there is the memory to keep something for each of so many positions.
func Listable(memory *budget.Budget, positions int) bool {
	const always = 1 << 16
	return positions <= always || int64(positions) <= min(MaxListed, memory.Share(budget.AxisLists)/listedBytes)
}

// Affordable reports whether it is cheap to evaluate an expression at every position of some axes.
func Affordable(scan *plan.Scan, axes vec.Dims) bool {
	cells := 1.0
	for d, dim := range scan.Dims {
		if axes.Has(d) {
			cells *= float64(dim.Len)
		}
	}
	if _, single := axes.Only(); single {
		return cells <= MaxEvaluated
	}
	return cells <= maxProduct
}

// Column is a scan's column that depends on one axis.
type Column struct {
	Axis   int
	values *vec.Vector // nil for positions

	out  vec.Vector
	held grid.Ranges
	rows []int32
}

// Load reads the coordinates behind a read, for which Scan.AxisOf must hold.
func Load(ctx context.Context, session grid.Session, scan *plan.Scan, read plan.Read) (column *Column, err error) {
	column = new(Column)
	column.Axis, _ = scan.AxisOf(read)
	if read.Variable != nil && read.Variable.Axis != nil {
		if read.Variable.Unsupported != nil {
			return nil, read.Variable.Unsupported
		}
		column.values, err = session.Axis(ctx, read.Variable)
	}
	return column, err
}

// At returns the values at some positions. The vector keeps its stamp while they stay the same.
func (c *Column) At(positions grid.Ranges) *vec.Vector {
	if c.held != nil && slices.Equal(c.held, positions) {
		return &c.out
	}
	c.held = append(c.held[:0], positions...)
	switch {
	case c.values == nil:
		c.out.Reset(types.Of(types.Int64), positions.Len())
		grid.AppendPositions(vec.Values[int64](&c.out)[:0], positions)
	case len(positions) == 1:
		c.out.View(c.values, positions[0].Lo, positions[0].Hi)
	default:
		c.rows = grid.AppendPositions(c.rows[:0], positions)
		c.out.Gather(c.values, c.rows)
	}
	c.out.Dims = vec.Dim(c.Axis)
	return &c.out
}

// Evaluator evaluates expressions of a scan's axes, for one goroutine.
type Evaluator struct {
	scan    *plan.Scan
	axes    vec.Dims
	columns []*Column
	program *eval.Program
	batch   vec.Batch
	step    int
}

// NewEvaluator loads the axes that the expressions read. Their other columns
// must be among outer, and have one value at a time.
func NewEvaluator(ctx context.Context, session grid.Session, scan *plan.Scan, exprs []plan.Expr, outer []*plan.Column) (*Evaluator, error) {
	e, input := &Evaluator{scan: scan}, slices.Clone(outer)
	for _, used := range plan.ColumnsOf(exprs...) {
		read, ok := scan.ReadOf(used)
		if !ok {
			continue
		}
		column, err := Load(ctx, session, scan, read)
		if err != nil {
			return nil, err
		}
		e.axes |= vec.Dim(column.Axis)
		e.columns, input = append(e.columns, column), append(input, read.Column)
	}
	e.program, e.step = eval.New(exprs, input), eval.BatchCells(exprs...)
	e.batch.Shape = make(vec.Shape, len(scan.Dims))
	return e, nil
}

// At evaluates the expressions over a box. Only its positions on their axes matter.
func (e *Evaluator) At(box grid.Box, outer ...*vec.Vector) (*vec.Batch, error) {
	for d := range e.batch.Shape {
		if e.batch.Shape[d] = 1; e.axes.Has(d) {
			e.batch.Shape[d] = box[d].Len()
		}
	}
	return e.run(box, nil, outer)
}

// Tile evaluates the expressions in a batch that has a box's shape. Masked cells cause no errors.
func (e *Evaluator) Tile(box grid.Box, mask *vec.Vector) (*vec.Batch, error) {
	for d, positions := range box {
		e.batch.Shape[d] = positions.Len()
	}
	return e.run(box, mask, nil)
}

func (e *Evaluator) run(box grid.Box, mask *vec.Vector, outer []*vec.Vector) (*vec.Batch, error) {
	e.batch.Cols, e.batch.Mask = append(e.batch.Cols[:0], outer...), mask
	for _, column := range e.columns {
		e.batch.Cols = append(e.batch.Cols, column.At(box[column.Axis]))
	}
	return e.program.Run(&e.batch)
}

// Along evaluates expressions at some positions of the one axis that they depend on, to flat vectors.
func Along(ctx context.Context, session grid.Session, scan *plan.Scan, exprs []plan.Expr, axis int, positions grid.Ranges) ([]*vec.Vector, error) {
	e, err := NewEvaluator(ctx, session, scan, exprs, nil)
	if err != nil {
		return nil, err
	}
	box := make(grid.Box, len(scan.Dims))
	box[axis] = positions
	e.axes = vec.Dim(axis) // even if the expressions are constants
	values, err := e.At(box)
	if err != nil {
		return nil, err
	}
	return new(vec.Flattener).Flatten(values).Cols, nil
}

// Select returns the cells at which the evaluator's one expression is true.
func (e *Evaluator) Select(ctx context.Context, outer ...*vec.Vector) (*grid.Selection, error) {
	return e.selectWithin(ctx, math.MaxInt, outer)
}

// selectWithin is Select, but gives up once the first axis is cut into more than so many spans.
func (e *Evaluator) selectWithin(ctx context.Context, spans int, outer []*vec.Vector) (*grid.Selection, error) {
	box := make(grid.Box, len(e.scan.Dims))
	var dims, extents []int
	inner := 1 // cells for each position of the first axis
	for d, dim := range e.scan.Dims {
		if dim.Len == 0 {
			return grid.Nothing, nil
		}
		if box[d] = (grid.Ranges{{Hi: dim.Len}}); e.axes.Has(d) {
			if len(dims) > 0 {
				inner *= dim.Len
			}
			dims, extents = append(dims, d), append(extents, dim.Len)
		}
	}
	if len(dims) == 0 {
		flags, err := e.flags(box, outer)
		return grid.FromFlags(flags, nil, nil), err
	}
	// The first axis goes in pieces, so that a long one takes little memory.
	whole := grid.NewPieces(dims[0])
	for lo, length := 0, extents[0]; lo < length; lo += extents[0] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		extents[0] = min(max(e.step/inner, 1), length-lo)
		box[dims[0]] = grid.Ranges{{Lo: lo, Hi: lo + extents[0]}}
		flags, err := e.flags(box, outer)
		if err != nil {
			return nil, err
		}
		if whole.Add(grid.FromFlags(flags, dims, extents), box[dims[0]][0]) > spans {
			return nil, errScattered
		}
	}
	return whole.Selection(), nil
}

func (e *Evaluator) flags(box grid.Box, outer []*vec.Vector) ([]uint8, error) {
	result, err := e.At(box, outer...)
	if err != nil {
		return nil, err
	}
	return new(vec.Expander).Over(result.Cols[0], result.Shape, e.axes).Bytes(), nil
}

// Select returns the cells at which a condition on a scan's axes is true.
func Select(ctx context.Context, session grid.Session, scan *plan.Scan, cond plan.Expr) (*grid.Selection, error) {
	e, err := NewEvaluator(ctx, session, scan, []plan.Expr{cond}, nil)
	if err != nil {
		return nil, err
	}
	return e.selectWithin(ctx, maxSpans, nil)
}

// OnLine evaluates expressions at the positions of some axes of a box, and at its first on the others, to a flat batch.
func OnLine(ctx context.Context, session grid.Session, scan *plan.Scan, exprs []plan.Expr, box grid.Box, line vec.Dims) (*vec.Batch, error) {
	e, err := NewEvaluator(ctx, session, scan, exprs, nil)
	if err != nil {
		return nil, err
	}
	box = slices.Clone(box)
	for axis, positions := range box {
		if !line.Has(axis) {
			box[axis] = positions.Slice(0, 1)
		}
	}
	values, err := e.Tile(box, nil)
	if err != nil {
		return nil, err
	}
	return new(vec.Flattener).Flatten(values), nil
}
