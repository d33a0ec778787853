package eval

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// careful evaluates a CASE, an AND or an OR with each operand seeing only the
// rows that are still undecided. Nodes first try every operand on every cell,
// which is faster, and come here when that fails.
type careful struct {
	expr        plan.Expr
	input       []*plan.Column
	isCondition bool // its reader takes NULL as false
	programs    map[operand]*Program
	rows        vec.Flattener
	exact       vec.Vector
}

// operand is an expression, and whether its NULL is as good as false.
type operand struct {
	plan.Expr
	isCondition bool
}

// attempt evaluates the operands on every cell, and returns nil if the node is to combine
// them. Otherwise it returns the result: the last one if that still holds, or the careful one.
func (c *careful) attempt(f *frame, o *operands) (*vec.Vector, error) {
	if f.wary {
		return c.evalCarefully(f)
	}
	switch stale, err := o.refresh(f); {
	case err != nil:
		return c.evalCarefully(f)
	case stale:
		return nil, nil
	default:
		return &o.out, nil
	}
}

func (c *careful) evalCarefully(f *frame) (*vec.Vector, error) {
	undecided := make([]int32, f.Cells())
	for i := range undecided {
		undecided[i] = int32(i)
	}
	var err error
	switch e := c.expr.(type) {
	case *plan.Case:
		err = c.decideCase(f, e, undecided)
	case *plan.Logic:
		err = c.decideLogic(f, e, undecided)
	}
	c.exact.Dims = f.Shape.All()
	return &c.exact, err
}

func (c *careful) decideCase(f *frame, e *plan.Case, undecided []int32) error {
	c.exact.Fill(types.NullOf(e.ResultType()), len(undecided))
	for arm, cond := range e.Conds {
		holds, err := c.on(f, operand{cond, true}, undecided)
		if err != nil {
			return err
		}
		var chosen, rest []int32
		for i, cell := range undecided {
			if holds.Bytes()[i] != 0 {
				chosen = append(chosen, cell)
			} else {
				rest = append(rest, cell)
			}
		}
		if err := c.assign(f, e.Results[arm], chosen); err != nil {
			return err
		}
		undecided = rest
	}
	return c.assign(f, e.Else, undecided)
}

func (c *careful) assign(f *frame, e plan.Expr, cells []int32) error {
	values, err := c.on(f, operand{e, false}, cells)
	if err == nil {
		c.exact.Scatter(values, cells)
	}
	return err
}

func (c *careful) decideLogic(f *frame, e *plan.Logic, undecided []int32) error {
	neutral := types.BoolValue(!e.Or)
	c.exact.Fill(neutral, len(undecided))
	for _, arg := range e.Args {
		values, err := c.on(f, operand{arg, c.isCondition}, undecided)
		if err != nil {
			return err
		}
		rest := undecided[:0]
		for i, cell := range undecided {
			value := values.Value(i)
			if value != neutral {
				c.exact.Set(int(cell), value)
			}
			if value == neutral || value.Null && (e.Or || !c.isCondition) {
				rest = append(rest, cell)
			}
		}
		undecided = rest
	}
	return nil
}

// on evaluates e at some cells, to a flat vector.
func (c *careful) on(f *frame, e operand, cells []int32) (*vec.Vector, error) {
	if len(cells) == 0 {
		return vec.New(e.ResultType(), 0), nil
	}
	if c.programs == nil {
		c.programs = map[operand]*Program{}
	}
	if c.programs[e] == nil {
		if e.isCondition {
			c.programs[e] = NewCondition(e.Expr, c.input)
		} else {
			c.programs[e] = New([]plan.Expr{e.Expr}, c.input)
		}
		c.programs[e].Without(f.off).frame.wary = true
	}
	result, err := c.programs[e].Run(c.rows.Take(f.Batch, cells))
	if err != nil {
		return nil, err
	}
	return new(vec.Expander).Over(result.Cols[0], result.Shape, vec.Flat), nil
}
