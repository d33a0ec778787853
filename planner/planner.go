// Package planner turns a syntax tree into a plan: it resolves names and types,
// then applies the rewrite rules. It reads coordinates, and runs only the queries whose rows decide the plan.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package planner

import (
	"context"

	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/bind"
	"github.com/ravelsql/ravel/planner/internal/rules"
)

// Plan returns a query's plan, and warns its statement of what the user should know.
// The user's functions in the plan are called under ctx.
func Plan(ctx context.Context, state *statement.State, query *ast.Query, scope *catalog.Scope) (root plan.Node, err error) {
	if root, err = bind.Query(ctx, state, query, scope); err != nil {
		return nil, err
	}
	return Finish(ctx, state, root)
}

// Value returns the plan of an expression's one value or, if it is a list, of its items.
func Value(ctx context.Context, state *statement.State, e ast.Expr, scope *catalog.Scope) (root plan.Node, isList bool, err error) {
	if root, isList, err = bind.Value(ctx, state, e, scope); err == nil {
		root, err = Finish(ctx, state, root)
	}
	return root, isList, err
}

// Resolve looks up the name of a table, or opens its sources.
func Resolve(ctx context.Context, state *statement.State, name *ast.TableName, scope *catalog.Scope) (catalog.Entry, error) {
	return bind.Resolve(ctx, state, name, scope)
}

// Finish optimizes a plan that has been bound, and checks what it reads.
func Finish(ctx context.Context, state *statement.State, root plan.Node) (_ plan.Node, err error) {
	fetchRemoteAxes(ctx, state.Session, root)
	if root, err = rules.Apply(ctx, state, root); err != nil {
		return nil, err
	}
	for n := range plan.Walk(root) {
		switch n := n.(type) {
		case *plan.Scan:
			if err := checkScan(state, n); err != nil {
				return nil, err
			}
		case *plan.Join:
			state.Warn(nearMisses(ctx, state.Session, n)...)
		}
	}
	return root, nil
}

// checkScan refuses a variable that cannot be read, now that unused ones are gone.
func checkScan(state *statement.State, scan *plan.Scan) error {
	state.Warn(scan.Dataset.Warnings...)
	for _, column := range append(scan.Columns(), plan.ColumnsOf(scan.Pushed...)...) {
		if read, _ := scan.ReadOf(column); read.Variable != nil {
			if read.Variable.Unsupported != nil {
				return read.Variable.Unsupported
			}
			state.Warn(read.Variable.Warnings...)
		}
	}
	return nil
}

// Fit cuts the work of a plan, or of one task's part of it, to suit the memory and the threads of the statement that runs it.
func Fit(ctx context.Context, state *statement.State, root plan.Node) (plan.Node, error) {
	return rules.Fit(ctx, state, root)
}
