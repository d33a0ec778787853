// Package eval evaluates expressions over batches.
//
// A result varies along only the dimensions that its operands do, so
// cos(radians(lat)) is computed once for each latitude of a tile, and not at
// all when the next tile has the same latitudes.
package eval

import (
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Program evaluates a list of expressions, for one goroutine.
type Program struct {
	roots []node
	frame frame
	out   vec.Batch

	// To evaluate again without the masked cells.
	survivors vec.Flattener
	mask      vec.Expander
	cells     []int32
	spread    []vec.Vector
}

// New compiles expressions over batches that have the input's columns.
// Equal subexpressions are evaluated once.
func New(exprs []plan.Expr, input []*plan.Column) *Program {
	c := newCompiler(input)
	p := &Program{roots: c.compileAll(exprs), spread: make([]vec.Vector, len(exprs))}
	c.read(nil, p.roots)
	p.out.Cols = make([]*vec.Vector, len(exprs))
	return p
}

// NewCondition compiles a condition whose reader takes NULL as false. Its
// conjuncts then cause no errors on rows for which an earlier one is NULL.
func NewCondition(cond plan.Expr, input []*plan.Column) *Program {
	p := New([]plan.Expr{plan.And(plan.Conjuncts(cond)...)}, input)
	if logic, ok := p.roots[0].(*logicNode); ok {
		logic.isCondition = true
	}
	return p
}

// Without switches off some shortcuts, and returns p.
func (p *Program) Without(off shortcut.Set) *Program {
	p.frame.off = off
	return p
}

// Run returns a batch with b's shape and mask, and a column for each expression.
// It is valid while b is, until the next call. Masked cells cause no errors.
func (p *Program) Run(b *vec.Batch) (*vec.Batch, error) {
	p.out.Shape, p.out.Mask = b.Shape, b.Mask
	err := p.evaluate(b)
	if err != nil && b.Mask != nil {
		err = p.evaluateUnmasked(b)
	}
	return &p.out, err
}

func (p *Program) evaluate(b *vec.Batch) (err error) {
	p.frame.enter(b)
	for i, root := range p.roots {
		if p.out.Cols[i], err = root.eval(&p.frame); err != nil {
			return err
		}
	}
	return nil
}

// evaluateUnmasked is the exact, slow way, for when a masked cell may be what failed.
func (p *Program) evaluateUnmasked(b *vec.Batch) error {
	all := b.Shape.All()
	p.cells = vec.TrueRows(p.cells[:0], p.mask.Over(b.Mask, b.Shape, all).Bytes())
	if len(p.cells) > 0 {
		if err := p.evaluate(p.survivors.Take(b, p.cells)); err != nil {
			return err
		}
	}
	for i, root := range p.roots {
		spread := &p.spread[i]
		spread.Fill(types.NullOf(root.resultType()), b.Cells())
		if len(p.cells) > 0 {
			scatter(spread, p.out.Cols[i], p.cells)
		}
		spread.Dims, p.out.Cols[i] = all, spread
	}
	return nil
}

// scatter writes values, which are flat or a constant, to some cells of dst.
func scatter(dst, values *vec.Vector, cells []int32) {
	dst.Scatter(new(vec.Expander).Over(values, vec.Shape{len(cells)}, vec.Flat), cells)
}

// Constant evaluates an expression that reads no column.
func Constant(e plan.Expr) (types.Value, error) {
	if constant, ok := e.(*plan.Const); ok {
		return constant.Value, nil
	}
	result, err := New([]plan.Expr{e}, nil).Run(vec.Table(1))
	if err != nil {
		return types.Value{}, err
	}
	return result.Cols[0].Value(0), nil
}
