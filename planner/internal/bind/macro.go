package bind

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// partWork is charged for each part of a macro's arguments, which can double from one macro to the next.
const partWork = 16

// macroCall binds a scalar macro, as its body with the arguments written in.
func (s site) macroCall(e *ast.Call, macro *catalog.Macro) (plan.Expr, error) {
	if clause := cmp.Or(aggregateClause(e), windowClause(e)); clause != "" {
		return nil, fault.New(fault.ErrUnsupported, "%s is a macro, so it cannot take %s", e.Name, clause)
	}
	// The names in the arguments are the caller's, even where the body puts them in a subquery.
	names := slices.DeleteFunc(namesIn(e.Args...), func(name *ast.Name) bool { return s.homes[name] != nil })
	for _, name := range names {
		s.homes[name] = s.block
	}
	defer func() {
		for _, name := range names {
			delete(s.homes, name)
		}
	}()
	return expand(s.binder, macro, e.Args, e.Offset(), s.expr)
}

func (b *block) tableMacro(call *ast.TableCall, macro *catalog.Macro) (plan.Node, error) {
	return expand(b.binder, macro, call.Args, call.Offset(), func(q *ast.Query) (plan.Node, error) { return b.query(q, b.env) })
}

// expand binds a macro's body. Positions in its text mean nothing in this statement's, so its errors point to the use.
func expand[Body ast.Node, Bound any](b *binder, macro *catalog.Macro, args []ast.Expr, offset int, bind func(Body) (Bound, error)) (bound Bound, err error) {
	values, err := argumentsOf(macro, args)
	if err != nil {
		return bound, err
	}
	if b.scope.UsedMacro != nil {
		b.scope.UsedMacro(macro)
	}
	err = b.descend(partWork * (1 + len(partsOf(args...))))
	defer b.ascend()
	if err == nil {
		bound, err = bind(substituted(macro.Body.(Body), values))
	}
	return bound, within("macro "+macro.Name, offset, err)
}

// substituted returns a tree with values in place of some names, which are in lower case.
func substituted[T ast.Node](tree T, values map[string]ast.Expr) T {
	return ast.Rewrite(tree, func(e ast.Expr) ast.Expr {
		if name, ok := e.(*ast.Name); ok && len(name.Parts) == 1 {
			return values[strings.ToLower(name.Parts[0])]
		}
		return nil
	})
}

// argumentsOf matches a call's arguments to a macro's parameters.
func argumentsOf(macro *catalog.Macro, args []ast.Expr) (map[string]ast.Expr, error) {
	var names []string
	for _, param := range macro.Params {
		names = append(names, param.Name)
	}
	misfit := func(format string, args ...any) error {
		return fault.New(fault.ErrQuery, "the macro %s(%s) %s", macro.Name, strings.Join(names, ", "), fmt.Sprintf(format, args...))
	}
	if len(args) > len(names) {
		return nil, misfit("is given %d arguments", len(args))
	}
	values := map[string]ast.Expr{}
	for i, arg := range args {
		name := names[i]
		if named, ok := arg.(*ast.Named); ok {
			name, arg = named.Name, named.Value
		}
		switch {
		case !slices.Contains(names, name):
			return nil, misfit("has no parameter %s", name)
		case values[name] != nil:
			return nil, misfit("is given %s twice", name)
		}
		values[name] = arg
	}
	for _, param := range macro.Params {
		if values[param.Name] = cmp.Or(values[param.Name], param.Value); values[param.Name] == nil {
			return nil, misfit("needs a value for %s", param.Name)
		}
	}
	return values, nil
}
