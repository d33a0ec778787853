// Package planner turns a syntax tree into a plan: it resolves names and types,
// then applies the rewrite rules. It reads axes, but never a variable's chunks.
//
// It is a part of the engine, not of the API, and may change in any release. Programs use package ravel.
package planner

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/planner/internal/bind"
	"github.com/ravelsql/ravel/planner/internal/rules"
)

// Plan returns a query's plan, and what its user should be warned of.
func Plan(ctx context.Context, query *ast.Query, scope *catalog.Scope) (root plan.Node, warnings []string, err error) {
	if root, err = bind.Query(ctx, query, scope); err != nil {
		return nil, nil, err
	}
	fetchRemoteAxes(ctx, root)
	if root, err = rules.Apply(ctx, root); err != nil {
		return nil, nil, err
	}
	for n := range plan.Walk(root) {
		switch n := n.(type) {
		case *plan.Scan:
			more, err := checkScan(n)
			if err != nil {
				return nil, nil, err
			}
			warnings = append(warnings, more...)
		case *plan.Join:
			warnings = append(warnings, nearMisses(ctx, n)...)
		}
	}
	plan.Show(ctx, root)
	seen := map[string]bool{}
	return root, slices.DeleteFunc(warnings, func(warning string) bool {
		defer func() { seen[warning] = true }()
		return seen[warning]
	}), nil
}

// checkScan refuses a variable that cannot be read, now that unused ones are gone.
func checkScan(scan *plan.Scan) (warnings []string, err error) {
	warnings = slices.Clone(scan.Dataset.Warnings)
	for _, column := range append(scan.Columns(), plan.ColumnsOf(scan.Pushed...)...) {
		if read, _ := scan.ReadOf(column); read.Variable != nil {
			if read.Variable.Unsupported != nil {
				return nil, read.Variable.Unsupported
			}
			warnings = append(warnings, read.Variable.Warnings...)
		}
	}
	return warnings, nil
}
