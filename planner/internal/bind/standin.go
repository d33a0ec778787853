package bind

import (
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// While a statement is only checked, the types of its parameters are learnt from where they stand.

func isParam(e ast.Expr) bool {
	_, ok := e.(*ast.Param)
	return ok
}

// typeBeside returns the type of the first operand that has one and is no parameter.
func typeBeside(written []ast.Expr, bound []plan.Expr) types.Type {
	for i, e := range written {
		if t := bound[i].ResultType(); !isParam(e) && t.Kind != types.Null {
			return t
		}
	}
	return types.Of(types.Null)
}

// learnAlike is for operands that are compared, or that are alternatives.
func (b *binder) learnAlike(written []ast.Expr, bound []plan.Expr) {
	if b.scope.StandIns == nil {
		return
	}
	t := typeBeside(written, bound)
	for _, e := range written {
		b.scope.StandIns.Learn(e, t)
	}
}

// learnArguments gives the parameters of a call the first type that the function takes.
// A DOUBLE comes before a BIGINT, so that no client cuts the fraction off the value for n * $1.
func (b *binder) learnArguments(call *ast.Call, args []plan.Expr) {
	if b.scope.StandIns == nil || !slices.ContainsFunc(call.Args, isParam) {
		return
	}
	if slices.Contains([]string{"=", "<>", "<", "<=", ">", ">=", "nearest"}, call.Name) {
		b.learnAlike(call.Args, args)
		return
	}
	kinds := []types.Kind{types.Float64, types.Int64, types.String, types.Duration, types.Timestamp, types.Bool}
	if beside := typeBeside(call.Args, args); !beside.IsNumeric() && slices.Contains(kinds, beside.Kind) {
		kinds = slices.Insert(kinds, 0, beside.Kind)
	}
	for _, kind := range kinds {
		trial := slices.Clone(args)
		for i, e := range call.Args {
			if isParam(e) && args[i].ResultType().Kind == types.Null {
				trial[i] = &plan.Const{Value: catalog.Sample(kind)}
			}
		}
		if _, err := function.Call(call.Name, trial...); err == nil {
			for _, e := range call.Args {
				b.scope.StandIns.Learn(e, types.Of(kind))
			}
			return
		}
	}
}
