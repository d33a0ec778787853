package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
)

// execution is one run of one statement: it is planned, has its effect if any, gives its rows, and ends.
type execution struct {
	*script
	node   ast.Statement
	caller caller.Options
	outer  context.Context // the caller's
	meter  *meter.Query
	scope  catalog.Scope
	own    catalog.Namespace // the part of the scope that the statement may change
	uses   map[any]grid.Use  // of sources: by their Live if they are registered, and otherwise by their text
	paths  []string          // of the quoted sources that are local

	ctx   context.Context
	state *statement.State
	// planning is the context of the user's functions in the plan. It ends before the workers are waited for.
	planning      context.Context
	stopFunctions context.CancelFunc
	leaveNames    func()
	leaveSession  func()
	written       *int64 // rows, for a statement that counts them
}

// run starts the action that planOf makes of a statement.
func (s *script) run(ctx context.Context, node ast.Statement, planOf func(*execution) (action, error)) (*Result, error) {
	x, err := s.begin(ctx, node)
	if err != nil {
		return nil, err
	}
	var result *Result
	err = x.perform(planOf, func(rows plan.Node) error {
		result = newResult(x, x.start(rows))
		return nil
	})
	if err != nil {
		return nil, x.end(err)
	}
	return result, nil
}

// begin returns an execution, which the caller ends.
func (s *script) begin(ctx context.Context, node ast.Statement) (*execution, error) {
	if err := s.checkOpen(); err != nil {
		return nil, err
	}
	x := &execution{script: s, node: node, caller: caller.Of(ctx), outer: ctx, uses: map[any]grid.Use{}}
	x.meter = s.newMeter(node, x.caller.Hooks)
	x.scope = catalog.Scope{Open: x.open, Latest: x.latest, Params: s.params.numbered, NamedParams: s.params.named, Now: time.Now()}
	x.scope.Namespace, x.own, x.leaveNames = s.names.snapshot()
	x.scope.Finish = func(ctx context.Context, root plan.Node) (plan.Node, error) {
		return planner.Finish(ctx, x.state, root)
	}
	x.scope.Collect = func(ctx context.Context, root plan.Node) ([]*vec.Batch, error) {
		return exec.Collect(ctx, root, x.state)
	}
	x.beginState(x.meter)
	if node == s.statements[len(s.statements)-1] { // whose warnings every client shows
		x.state.Warn(s.params.surplus(s.sql)...)
	}
	return x, nil
}

func (x *execution) beginState(counters *meter.Query) {
	var ctx context.Context
	ctx, x.leaveSession = x.untilClosed(x.outer)
	x.ctx, x.state = x.host.Begin(ctx, counters, x.caller.Knobs, x.caller.MemoryLimit)
	x.planning, x.stopFunctions = context.WithCancel(x.ctx)
	if x.caller.InFunction || x.walksStacks.Load() && insideFunction() { // whose thread is idle meanwhile, and may be the last
		x.state.Slots = make(chan struct{}, 1)
	}
}

// perform plans the statement, has its effect, and gives the plan of its rows to deliver.
func (x *execution) perform(planOf func(*execution) (action, error), deliver func(rows plan.Node) error) (err error) {
	defer fault.Contain(&err)
	a, err := planOf(x)
	if err != nil {
		return err
	}
	if a.effect != nil {
		if err := x.work(a.effect); err != nil {
			return err
		}
		// The statement is over, and its profile whole. Its rows only report on it, with a state of their own.
		err := x.end(nil)
		warnings := x.state.Warnings()
		x.beginState(new(meter.Query))
		x.state.Warn(warnings...)
		if err != nil {
			return err
		}
	}
	if a.report != nil {
		a.report()
	}
	return deliver(a.rows)
}

// work ends planning, and does something that the caller waits for from start to end.
func (x *execution) work(do func() error) error {
	x.state.Meter.Start(x.state.Memory)
	defer x.state.Meter.Asked(meter.Now())
	return do()
}

// start ends planning, and sets the workers going.
func (x *execution) start(root plan.Node) *exec.Records {
	x.state.Meter.Start(x.state.Memory)
	return exec.Run(x.ctx, root, x.state)
}

// end closes the state once the workers have stopped, and returns the statement's error as users see it.
func (x *execution) end(err error) error {
	asked := meter.Now()
	for _, use := range x.uses {
		err = use.End(x.ctx, err)
	}
	clear(x.uses)
	x.state.Close()
	x.leaveSession()
	x.leaveNames()
	x.meter.Asked(asked)
	// A worker that meets a deadline cancels the others, whose error may come first.
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(x.outer.Err(), err)
	}
	x.publish(&err, x.sql)
	err = x.meter.End(err)
	x.publish(&err, x.sql) // a hook may have panicked
	return err
}
