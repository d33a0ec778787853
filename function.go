package ravel

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/engine"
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
	// It must not wait for a query that another goroutine makes of the same engine;
	// a [ContextFunction] may.
	Eval func(allocator memory.Allocator, args []arrow.Array) (arrow.Array, error)
	// Volatile is for a function whose result does not follow from its arguments.
	// It is then called for every cell.
	Volatile bool
}

// RegisterFunction makes a function callable from SQL, under a name that no built-in one has.
func (e *Engine) RegisterFunction(name string, f Function) (err error) {
	defer publish(&err, "")
	return e.core.RegisterFunction(name, engine.Function{Args: f.Args, Result: f.Result, PlainEval: f.Eval, Volatile: f.Volatile})
}

// ContextFunction is a [Function] that is given a context.
type ContextFunction struct {
	Args   []arrow.DataType
	Result arrow.DataType
	// Eval is called as a Function's is. The context has the values of the query's, and ends
	// when the query is cancelled or its result is released. Eval must pass it to any query
	// that it makes or waits for, from any goroutine, which then needs no thread of the engine's.
	Eval     func(ctx context.Context, allocator memory.Allocator, args []arrow.Array) (arrow.Array, error)
	Volatile bool
}

// RegisterContextFunction is [Engine.RegisterFunction] for a function that takes a context.
func (e *Engine) RegisterContextFunction(name string, f ContextFunction) (err error) {
	defer publish(&err, "")
	return e.core.RegisterFunction(name, engine.Function{Args: f.Args, Result: f.Result, Eval: f.Eval, Volatile: f.Volatile})
}
