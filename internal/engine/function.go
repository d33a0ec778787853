package engine

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/arrowconv"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Function is a scalar function of the user's. It has either Eval or PlainEval.
type Function struct {
	Args      []arrow.DataType
	Result    arrow.DataType
	Eval      func(context.Context, memory.Allocator, []arrow.Array) (arrow.Array, error)
	PlainEval func(memory.Allocator, []arrow.Array) (arrow.Array, error)
	Volatile  bool
}

// RegisterFunction makes a function callable from SQL.
func (e *Engine) RegisterFunction(name string, f Function) error {
	u := &userFunction{Function: f, name: strings.ToLower(name), allocator: e.options.Allocator}
	if f.PlainEval != nil {
		u.Eval = u.evalPlainly
		e.walksStacks.Store(true)
	}
	switch {
	case name == "" || u.Eval == nil || f.Result == nil || len(f.Args) == 0:
		return fault.New(fault.ErrQuery, "function %q needs a name, Args, Result and Eval", name)
	case function.Exists(u.name) || aggregate.Exists(u.name):
		return fault.New(fault.ErrQuery, "%q is the name of a built-in function", name)
	}
	for _, arrowType := range append([]arrow.DataType{f.Result}, f.Args...) {
		t, err := arrowconv.TypeOf(arrowType)
		if err != nil || !arrow.TypeEqual(arrowconv.ArrowType(t), arrowType) {
			return fault.New(fault.ErrUnsupported, "function %s: %s is not a type that results have", name, arrowType)
		}
		u.signature = append(u.signature, t)
	}
	return e.names.change(func(names catalog.Namespace) error {
		names.Functions[u.name] = u.bind
		return nil
	})
}

type userFunction struct {
	Function
	name      string
	signature []types.Type // the result, then the arguments
	allocator memory.Allocator
}

func (u *userFunction) bind(ctx context.Context, args []plan.Expr) (plan.Expr, error) {
	if len(args) != len(u.Args) {
		return nil, fault.New(fault.ErrQuery, "%s takes %d arguments, not %d", u.name, len(u.Args), len(args))
	}
	ctx = caller.InFunction(ctx)
	kernel := func(out *vec.Vector, args []*vec.Vector) error { return u.evaluate(ctx, out, args) }
	call := &plan.Call{Name: u.name, Type: u.signature[0], Kernel: kernel, Volatile: u.Volatile}
	for i, arg := range args {
		cast, err := function.Cast(arg, u.signature[i+1], false)
		if err != nil {
			return nil, fmt.Errorf("argument %d of %s: %w", i+1, u.name, err)
		}
		call.Args = append(call.Args, cast)
	}
	return call, nil
}

func (u *userFunction) evaluate(ctx context.Context, out *vec.Vector, args []*vec.Vector) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.ErrInternal, "function %s panicked: %v", u.name, cause)
		}
	}()
	arrays := make([]arrow.Array, len(args))
	for i, arg := range args {
		if arrays[i], err = arrowconv.ToArray(arg, arg.Type, u.allocator); err != nil {
			return err
		}
		defer arrays[i].Release()
	}
	result, err := u.Eval(ctx, u.allocator, arrays)
	if result != nil {
		defer result.Release()
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fault.New(fault.ErrValue, "function %s: %w", u.name, err)
	case result == nil || result.Len() != out.Len() || !arrow.TypeEqual(result.DataType(), u.Result):
		return fault.New(fault.ErrInternal, "function %s must return %d values of type %s", u.name, out.Len(), u.Result)
	}
	return arrowconv.FromArray(out, result)
}

// evalPlainly has the frame that insideFunction looks for.
//
//go:noinline
func (u *userFunction) evalPlainly(_ context.Context, allocator memory.Allocator, args []arrow.Array) (arrow.Array, error) {
	return u.PlainEval(allocator, args)
}

// insideFunction reports whether the caller is running within a PlainEval.
// Only the stack can tell, as that is given no context to pass on.
func insideFunction() bool {
	callers := make([]uintptr, 64)
	for runtime.Callers(0, callers) == len(callers) {
		callers = make([]uintptr, 2*len(callers))
	}
	evaluate := reflect.ValueOf((*userFunction).evalPlainly).Pointer()
	return slices.ContainsFunc(callers, func(pc uintptr) bool { return pc != 0 && runtime.FuncForPC(pc-1).Entry() == evaluate })
}
