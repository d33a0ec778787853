package bind

import (
	"errors"
	"maps"
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/suggest"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// specialForm returns how to bind a call whose arguments are not plain values, or nil.
func specialForm(name string) func(site, *ast.Call) (plan.Expr, error) {
	switch name {
	case "getvariable":
		return func(s site, e *ast.Call) (plan.Expr, error) { return s.givenValue(e) }
	case "unnest":
		return site.unnest
	case "list_contains", "list_has", "array_contains", "array_has":
		return site.listContains
	case "list_value", "range", "generate_series":
		return func(site, *ast.Call) (plan.Expr, error) { return nil, errListValue }
	case "grouping", "grouping_id":
		return site.groupingOf
	case "try":
		return site.try
	}
	return nil
}

// try binds TRY(e), which is NULL where e is an error.
func (s site) try(e *ast.Call) (plan.Expr, error) {
	if len(e.Args) != 1 {
		return nil, fault.New(fault.ErrQuery, "TRY takes one argument")
	}
	operand := e.Args[0]
	if cast, ok := operand.(*ast.Cast); ok { // which has a faster way
		operand = &ast.Cast{Pos: cast.Pos, Expr: cast.Expr, To: cast.To, Try: true}
	}
	bound, err := s.value(operand)
	if errors.Is(err, fault.ErrValue) { // of a constant
		return null(types.Of(types.Null)), nil
	}
	if err != nil {
		return nil, err
	}
	return s.tries.Try(bound), nil
}

// unknownFunction explains a name that Ravel has no function of.
func (b *binder) unknownFunction(name string) error {
	switch {
	case b.scope.TableMacros[name] != nil:
		return fault.New(fault.ErrQuery, "%s is a table macro, so it belongs in FROM", name)
	case function.InDuckDB(name):
		return fault.New(fault.ErrUnsupported, "the function %s is not supported", name)
	}
	known := slices.Concat(function.Names(), aggregate.Names(), windowFunctions(), boundHere(),
		[]string{"getvariable", "unnest", "grouping", "geomean"}, slices.Collect(maps.Keys(b.scope.Functions)), slices.Collect(maps.Keys(b.scope.Macros)))
	return fault.New(fault.ErrQuery, "function %q does not exist%s", name, suggest.Hint(name, known))
}
