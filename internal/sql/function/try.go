package function

import (
	"errors"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/eval"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Tries makes the calls of TRY in one statement, so that those of equal expressions are equal. The zero value is ready.
type Tries struct{ operands, calls []plan.Expr }

// Try returns e, with NULL on the rows where it is an error.
func (t *Tries) Try(e plan.Expr) plan.Expr {
	if !MayFail(e) {
		return e
	}
	if i := slices.IndexFunc(t.operands, func(other plan.Expr) bool { return plan.Equal(e, other) }); i >= 0 {
		return t.calls[i]
	}
	// The expression is built into the kernel, where no rule can move a part of it out. The Table is its identity.
	columns := plan.ColumnsOf(e)
	programs := sync.Pool{New: func() any { return eval.New([]plan.Expr{e}, columns) }}
	call := &plan.Call{Name: "try", Type: e.ResultType(), Args: plan.Exprs(columns), Table: vec.New(e.ResultType(), 0), Total: true, Volatile: plan.IsVolatile(e)}
	call.Kernel = func(out *vec.Vector, args []*vec.Vector) error {
		program := programs.Get().(*eval.Program)
		defer programs.Put(program)
		return (&attempt{program: program, out: out, all: vec.Table(out.Len(), args[:len(columns)]...)}).run(0, out.Len())
	}
	if len(columns) == 0 {
		call.Args = []plan.Expr{null(call.Type)} // a call has an argument
	}
	t.operands, t.calls = append(t.operands, e), append(t.calls, call)
	return call
}

// attempt evaluates an expression, and halves the rows until it has found those that fail.
type attempt struct {
	program  *eval.Program
	all      *vec.Batch
	out      *vec.Vector
	expander vec.Expander
	rows     []int32
}

func (a *attempt) run(lo, hi int) error {
	const fewRows = 16 // are tried one by one, since errors come in crowds
	result, err := a.program.Run(a.all.Slice(lo, hi))
	switch {
	case err == nil:
		a.rows = a.rows[:0]
		for row := lo; row < hi; row++ {
			a.rows = append(a.rows, int32(row))
		}
		a.out.Scatter(a.expander.Over(result.Cols[0], result.Shape, vec.Flat), a.rows)
		return nil
	case !errors.Is(err, fault.ErrValue):
		return err
	case hi-lo == 1:
		a.out.Set(lo, types.NullOf(a.out.Type))
		return nil
	}
	step := (hi - lo + 1) / 2
	if hi-lo <= fewRows {
		step = 1
	}
	for ; lo < hi; lo += step {
		if err := a.run(lo, min(lo+step, hi)); err != nil {
			return err
		}
	}
	return nil
}
