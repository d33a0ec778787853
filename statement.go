package ravel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ravelsql/ravel/exec"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/job"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner"
	"github.com/ravelsql/ravel/storage"
)

// execution is one run of one statement.
type execution struct {
	*script
	scope    catalog.Scope
	meter    *meter.Query
	opened   map[string]*grid.Dataset // the quoted sources
	planned  plan.Node                // the statement's query, if it has one
	warnings []string
	expired  func() error // the Err of the caller's context
}

func (s *script) run(ctx context.Context, statement ast.Statement) (*Result, error) {
	return s.runPlan(ctx, statement, func(ctx context.Context, x *execution) (plan.Node, error) { return x.plan(ctx, statement) })
}

func (s *script) runPlan(ctx context.Context, statement ast.Statement, planOf func(context.Context, *execution) (plan.Node, error)) (_ *Result, err error) {
	if s.life.Err() != nil {
		return nil, errClosed
	}
	x := s.newExecution(s.newMeter(ctx, statement))
	x.expired = ctx.Err
	ctx, cancel := context.WithCancel(x.meter.Attach(ctx))
	ctx, releaseAxes := budget.WithAxes(chore.With(ctx, &s.chores), s.memory)
	ctx, recallLoans := budget.WithLoans(ctx, s.memory)
	unhook := context.AfterFunc(s.life, cancel)
	end := func() {
		unhook()
		cancel()
		releaseAxes()
		recallLoans()
		x.warnings = append(x.warnings, axisLosses(x.planned)...)
		x.closeSources()
	}
	defer func() {
		if err != nil {
			end()
			x.publish(&err)
			err = x.meter.End(err)
		}
	}()
	defer fault.Contain(&err)
	root, err := planOf(ctx, x)
	if err != nil {
		return nil, err
	}
	return x.start(ctx, root, end), nil
}

func (s *script) newExecution(counters *meter.Query) *execution {
	s.mu.Lock()
	defer s.mu.Unlock()
	x := &execution{script: s, scope: s.names, meter: counters, opened: map[string]*grid.Dataset{}}
	x.scope.Params, x.scope.NamedParams, x.scope.Now, x.scope.Open = s.params.numbered, s.params.named, time.Now(), x.open
	return x
}

// publish reports a deadline as such. A worker that meets it cancels the others, whose error may come first.
func (x *execution) publish(err *error) {
	if errors.Is(*err, context.Canceled) {
		*err = cmp.Or(x.expired(), *err)
	}
	publish(err, x.sql)
}

// start runs a plan, and calls end once its workers have stopped.
func (x *execution) start(ctx context.Context, root plan.Node, end func()) *Result {
	resources, release := x.resources(ctx)
	records := exec.Run(ctx, root, resources)
	return newResult(x, records, func() {
		records.Close()
		release()
		end()
	})
}

// resources returns what a plan runs with, and what frees them once its workers have stopped.
func (x *execution) resources(ctx context.Context) (_ job.Resources, release func()) {
	memory, end := x.memory.Query()
	session := storage.NewSession(memory)
	counters := x.meter
	if counters.Ended() { // the statement has done its work, and these rows only report on it
		counters = new(meter.Query)
	}
	counters.Start(memory)
	resources := job.Resources{
		Slots: x.slots, Memory: memory, TempDir: x.options.TempDir, Session: session, Allocator: x.options.Allocator, Meter: counters,
	}
	if len(x.scope.Functions) > 0 && insideFunction() { // whose thread is idle meanwhile, and may be the last
		resources.Slots = make(chan struct{}, 1)
	}
	return resources, func() {
		x.warnings = append(x.warnings, session.Close()...)
		chores := chore.Of(ctx)
		if chores.Then(end); x.life.Err() != nil { // a closed engine will wait for nothing
			ctx = context.WithoutCancel(ctx)
		}
		chores.Wait(ctx)
	}
}

// axisLosses warns of the axes that a plan uses, which are read outside its session.
func axisLosses(root plan.Node) (warnings []string) {
	if root == nil {
		return nil
	}
	seen := map[*grid.Variable]bool{nil: true}
	check := func(v *grid.Variable) {
		if !seen[v] && v.OnAxis() {
			seen[v], warnings = true, append(warnings, storage.Losses(v)...)
		}
	}
	for n := range plan.Walk(root) {
		if scan, ok := n.(*plan.Scan); ok {
			for _, read := range slices.Concat(scan.Reads, scan.Unread) {
				check(read.Variable)
			}
		}
	}
	return warnings
}

// plan returns what computes a statement's result. A statement that has no rows to compute takes effect here.
func (x *execution) plan(ctx context.Context, statement ast.Statement) (plan.Node, error) {
	switch s := statement.(type) {
	case *ast.Query:
		return x.planQuery(ctx, s)
	case *ast.Explain:
		root, err := x.planQuery(ctx, s.Query)
		if err != nil {
			return nil, err
		}
		if s.Analyze {
			return x.analyze(ctx, root)
		}
		return textLines("plan", plan.Explain(root)), nil
	case *ast.ShowTables:
		return showTables(&x.scope), nil
	case *ast.Describe:
		return x.describe(ctx, s)
	case *ast.ShowAttributes:
		return x.showAttributes(ctx, s.Table)
	case *ast.CreateView:
		return &plan.Values{}, fault.At(s.Offset(), x.createView(ctx, s))
	case *ast.DropView:
		return &plan.Values{}, fault.At(s.Offset(), x.dropView(s))
	case *ast.Copy:
		return x.copyTo(ctx, s)
	default:
		return nil, fault.New(fault.ErrInternal, "internal error: no way to run %T", s)
	}
}

func (x *execution) planQuery(ctx context.Context, query *ast.Query) (root plan.Node, err error) {
	defer x.meter.Planning()()
	root, x.warnings, err = planner.Plan(ctx, query, &x.scope)
	x.planned = root
	return root, err
}

// open opens a quoted source, once however often the statement names it.
func (x *execution) open(ctx context.Context, source string, options []ast.Option) (_ *grid.Dataset, err error) {
	if !x.options.AllowPaths {
		return nil, fault.New(fault.ErrPermission, "SQL may not name paths here: register %s, or set Options.AllowPaths", storage.Redact(source))
	}
	settings := settingsOf(options)
	key := fmt.Sprintf("%q%q", source, settings)
	if x.opened[key] == nil {
		defer meter.Opening(ctx, storage.Redact(source))()
		dataset, err := x.opener.Open(ctx, source, nil, settings)
		if err != nil {
			return nil, err
		}
		x.opened[key] = dataset
	}
	return x.opened[key], nil
}

func settingsOf(options []ast.Option) map[string]string {
	settings := map[string]string{}
	for _, option := range options {
		settings[option.Name] = strings.Join(option.Values, ",")
	}
	return settings
}

func (x *execution) closeSources() {
	for _, dataset := range x.opened {
		if dataset.Release != nil {
			dataset.Release()
		}
	}
}
