package ravel

import (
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
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/catalog"
	"github.com/ravelsql/ravel/internal/sql/function"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Function is a scalar function of the program's own.
type Function struct {
	// Args are the types that the arguments are cast to. There is at least one.
	Args   []arrow.DataType
	Result arrow.DataType
	// Eval returns a value for each row of its arguments, which may hold NULLs. The
	// engine releases the result. Workers call Eval concurrently, and also for cells
	// that a filter has dropped; a function of an axis is called for the axis alone.
	// It holds one of the engine's threads, which it lends to any query that it makes.
	// It must not wait for a query that another goroutine makes of the same engine.
	Eval func(allocator memory.Allocator, args []arrow.Array) (arrow.Array, error)
	// Volatile is for a function whose result does not follow from its arguments.
	// It is then called for every cell.
	Volatile bool
}

// RegisterFunction makes a function callable from SQL, under a name that no built-in one has.
func (e *Engine) RegisterFunction(name string, f Function) (err error) {
	defer publish(&err, "")
	u := &userFunction{Function: f, name: strings.ToLower(name), allocator: e.options.Allocator}
	switch {
	case name == "" || f.Eval == nil || f.Result == nil || len(f.Args) == 0:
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
	return e.changeNames(func(names *catalog.Scope) error {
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

func (u *userFunction) bind(args []plan.Expr) (plan.Expr, error) {
	if len(args) != len(u.Args) {
		return nil, fault.New(fault.ErrQuery, "%s takes %d arguments, not %d", u.name, len(u.Args), len(args))
	}
	call := &plan.Call{Name: u.name, Type: u.signature[0], Kernel: u.evaluate, Volatile: u.Volatile}
	for i, arg := range args {
		cast, err := function.Cast(arg, u.signature[i+1], false)
		if err != nil {
			return nil, fmt.Errorf("argument %d of %s: %w", i+1, u.name, err)
		}
		call.Args = append(call.Args, cast)
	}
	return call, nil
}

func (u *userFunction) evaluate(out *vec.Vector, args []*vec.Vector) (err error) {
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
	result, err := u.Eval(u.allocator, arrays)
	if result != nil {
		defer result.Release()
	}
	switch {
	case err != nil:
		return fault.New(fault.ErrValue, "function %s: %w", u.name, err)
	case result == nil || result.Len() != out.Len() || !arrow.TypeEqual(result.DataType(), u.Result):
		return fault.New(fault.ErrInternal, "function %s must return %d values of type %s", u.name, out.Len(), u.Result)
	}
	return arrowconv.FromArray(out, result)
}

// insideFunction reports whether the caller is running within a Function's Eval.
// Only the stack can tell, as Eval is given no context to pass on.
func insideFunction() bool {
	callers := make([]uintptr, 64)
	for runtime.Callers(0, callers) == len(callers) {
		callers = make([]uintptr, 2*len(callers))
	}
	evaluate := reflect.ValueOf((*userFunction).evaluate).Pointer()
	return slices.ContainsFunc(callers, func(pc uintptr) bool { return pc != 0 && runtime.FuncForPC(pc-1).Entry() == evaluate })
}
