package engine

import (
	"strings"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
)

// action is a statement that has been planned, which has changed nothing yet.
type action struct {
	// rows is the plan of the result. Its columns are known at once.
	rows plan.Node
	// effect is what the statement does besides giving rows, or nil.
	effect func() error
	// report, if set, fills in the rows once the effect is over.
	report func()
}

// plan checks the statement, and works out what it will do.
func (x *execution) plan() (a action, err error) {
	if skip, err := x.permit(); skip || err != nil {
		return action{rows: &plan.Values{}}, fault.At(x.node.Offset(), err)
	}
	switch s := x.node.(type) {
	case *ast.Query:
		a.rows, err = x.planQuery(s)
	case *ast.Explain:
		return x.planExplain(s)
	case *ast.ShowTables:
		a.rows = x.showTables()
	case *ast.Describe:
		a.rows, err = x.describe(s)
	case *ast.ShowAttributes:
		a.rows, err = x.showAttributes(s.Table)
	case *ast.CreateView:
		return x.planCreateView(s)
	case *ast.CreateTable:
		return x.planCreateTable(s)
	case *ast.Insert:
		return x.planInsert(s)
	case *ast.CreateMacro:
		a = x.changeNames(func(names catalog.Namespace) error { return addMacro(names, s, x.textOf(s)) })
	case *ast.SetVariable:
		return x.planSetVariable(s)
	case *ast.Drop:
		a = x.changeNames(func(names catalog.Namespace) error { return drop(names, s) })
	case *ast.Copy:
		return x.planCopy(s)
	default:
		err = fault.New(fault.ErrInternal, "internal error: no way to run %T", s)
	}
	return a, err
}

// planQuery returns a plan for this process to run.
func (x *execution) planQuery(query *ast.Query) (plan.Node, error) {
	root, err := x.planWhole(query)
	if err != nil {
		return nil, err
	}
	return x.fit(root)
}

func (x *execution) fit(root plan.Node) (plan.Node, error) {
	defer x.meter.Planning()()
	return planner.Fit(x.planning, x.state, root)
}

// planWhole returns the plan that every process arrives at, whatever its memory and threads.
func (x *execution) planWhole(query *ast.Query) (plan.Node, error) {
	defer x.meter.Planning()()
	root, err := planner.Plan(x.planning, x.state, query, &x.scope)
	if err == nil && x.caller.Watcher != nil {
		x.caller.Watcher(x.ctx, x.state, x.textOf(x.node), root)
	}
	return root, err
}

// changeNames returns the action of a statement that only edits the names.
func (x *execution) changeNames(edit func(catalog.Namespace) error) action {
	return action{rows: &plan.Values{}, effect: func() error { return fault.At(x.node.Offset(), x.names.change(edit)) }}
}

// countOf returns the result of a statement that writes rows, and the number in it, for its effect to set.
func (x *execution) countOf() (rows plan.Node, count *int64) {
	cell := &plan.Const{Value: types.IntValue(0)}
	x.written = &cell.Value.Int
	return &plan.Values{Out: []*plan.Column{{Name: "count", Type: cell.Value.Type}}, Rows: [][]plan.Expr{{cell}}}, x.written
}

func (x *execution) planExplain(s *ast.Explain) (action, error) {
	root, err := x.planQuery(s.Query)
	if err != nil {
		return action{}, err
	}
	l := catalog.NewListing("plan")
	if !s.Analyze {
		l.AddLines(plan.Explain(root))
		return action{rows: l.Values}, nil
	}
	return action{
		rows:   l.Values,
		effect: func() error { return x.discard(root) },
		report: func() { l.AddLines(strings.Split(x.meter.Profile().String(), "\n")) },
	}, nil
}

// discard runs a plan to its end, and drops the rows.
func (x *execution) discard(root plan.Node) error {
	records := exec.Run(x.ctx, root, x.state)
	defer records.Close()
	for {
		record, err := records.Next()
		if record == nil {
			return err
		}
		record.Release()
	}
}
