// Package bind resolves the names and types of a query, and builds its plain logical plan.
//
// Each SELECT block is done in two passes. The first binds every clause to
// expressions over the FROM clause's columns; an aggregate, a window call or a
// subquery is set aside, and the column of its result stands in for it. The
// second stacks the operators in SQL's order of evaluation, and joins each
// subquery just below its first use.
package bind

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Query binds q. The columns of the plan's root carry the result's names.
func Query(ctx context.Context, state *statement.State, q *ast.Query, scope *catalog.Scope) (plan.Node, error) {
	return newBinder(ctx, state, scope).query(q, env{})
}

func newBinder(ctx context.Context, state *statement.State, scope *catalog.Scope) *binder {
	return &binder{
		ctx:         ctx,
		state:       state,
		scope:       scope,
		datasets:    map[*grid.Dataset]*datasetIndex{},
		views:       map[*catalog.View]*definition{},
		scanOf:      map[*plan.Column]*gridScan{},
		setOf:       map[*plan.Column]*gridScan{},
		searched:    map[*grid.Variable]*vec.Vector{},
		instability: map[plan.Node]bool{},
		homes:       map[*ast.Name]*block{},
		settled:     function.Settled{},
		literals:    map[*plan.Column]*plan.Const{},
		grids:       map[[2]*grid.Variable]*placed{},
		counters:    map[*grid.Dim]*grid.Variable{},
	}
}

// The work of binding is counted in expressions. CTEs, views and aliases are bound
// again where they are used, so a short text can ask for any amount of it.
const queryWork = 500

// binder is the state of one statement.
type binder struct {
	ctx      context.Context
	state    *statement.State
	scope    *catalog.Scope
	datasets map[*grid.Dataset]*datasetIndex
	views    map[*catalog.View]*definition
	scanOf   map[*plan.Column]*gridScan
	setOf    map[*plan.Column]*gridScan // the scans of sets' outlines
	// literals holds the select items that are bare literals, whose types a set operation may still choose.
	literals map[*plan.Column]*plan.Const
	// searched holds the axes of nearest, so that calls which are written alike are equal.
	searched map[*grid.Variable]*vec.Vector
	// scanned holds the datasets in order, grids their places by latitude and longitude, and counters their positions.
	scanned  []*grid.Dataset
	grids    map[[2]*grid.Variable]*placed
	counters map[*grid.Dim]*grid.Variable
	// instability holds what unstable has found, until sharing changes the plans.
	instability map[plan.Node]bool
	settled     function.Settled
	tries       function.Tries
	// homes holds the names in the arguments of the macros being bound, with the blocks that they were written in.
	homes       map[*ast.Name]*block
	depth, work int
}

// env is what a query sees around it.
type env struct {
	ctes  *withClause
	outer *boundary // nil outside subqueries
}

// descend enters a query or a macro, at some cost in work. Even if it fails, ascend must follow.
func (b *binder) descend(work int) error {
	b.depth, b.work = b.depth+1, b.work+work
	switch {
	case b.depth > limits.Nesting:
		return fault.New(fault.ErrLimit, "queries, views, macros and CTEs are nested more than %d deep", limits.Nesting)
	case b.work > limits.ExpandedTerms:
		return fault.New(fault.ErrLimit, "the query is too large once its views, macros, CTEs and aliases are written out")
	}
	return b.ctx.Err()
}

func (b *binder) ascend() { b.depth-- }

func (b *binder) query(q *ast.Query, around env) (node plan.Node, err error) {
	defer func() { err = fault.At(q.Offset(), err) }()
	defer b.ascend()
	if err := b.descend(queryWork); err != nil {
		return nil, err
	}
	if around, err = around.with(q.With); err != nil {
		return nil, err
	}
	switch body := q.Body.(type) {
	case *ast.Select:
		node, err = b.newBlock(around).selection(body, q)
	case *ast.SetOp:
		node, err = b.setOperation(body, around)
	case *ast.Values:
		node, err = b.newBlock(around).valuesList(body)
	case *ast.Query:
		node, err = b.query(body, around)
	}
	if _, sorted := q.Body.(*ast.Select); err == nil && !sorted && (q.OrderBy != nil || q.OrderByAll != nil) {
		node, err = b.newBlock(around).sorted(node, q)
	}
	if err != nil {
		return nil, err
	}
	return b.limit(node, q)
}

// invalid returns an error in the query's names or types.
func invalid(offset int, format string, args ...any) error {
	return fault.At(offset, fault.New(fault.ErrQuery, format, args...))
}
