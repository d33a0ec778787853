package robustness

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

// withFunction registers f, which returns its argument if before succeeds.
func (e *watched) withFunction(before func(ctx context.Context, first int64) error) *watched {
	must(e.t, e.RegisterContextFunction("f", ravel.ContextFunction{
		Args: []arrow.DataType{arrow.PrimitiveTypes.Int64}, Result: arrow.PrimitiveTypes.Int64,
		Eval: func(ctx context.Context, _ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
			args[0].Retain()
			return args[0], before(ctx, args[0].(*array.Int64).Value(0))
		},
	}))
	return e
}

// The one thread is inside the function, and no stack leads from it to the nested query.
func TestFunctionThatQueriesFromAnotherGoroutine(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 1}).withSample()
	e.withFunction(func(ctx context.Context, depth int64) error {
		if depth == 0 {
			return nil
		}
		outcome := make(chan error)
		go func() {
			_, err := e.rows(ctx, fmt.Sprintf("SELECT count(f(%d + v - v)) FROM g WHERE y = 0", depth-1))
			outcome <- err
		}()
		return <-outcome
	})
	e.expect("SELECT sum(f(2 + v - v)) FROM g", fmt.Sprint(2*sampleCells))
	e.checkClean("nested queries")
}

func TestFunctionEndsWithItsQuery(t *testing.T) {
	for how, want := range map[string]error{"cancelled": context.Canceled, "closed": context.Canceled, "released": nil} {
		t.Run(how, func(t *testing.T) {
			entered := make(chan struct{})
			enter := sync.OnceFunc(func() { close(entered) })
			e := newEngine(t, ravel.Options{Threads: 2}).withSample().withFunction(func(ctx context.Context, _ int64) error {
				enter()
				<-ctx.Done()
				return errors.New("interrupted")
			})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			result, err := e.Query(ctx, "SELECT f(v) FROM g")
			must(t, err)
			<-entered
			switch how {
			case "cancelled":
				cancel()
			case "closed":
				must(t, e.Close())
			case "released":
				result.Release()
			}
			if result.Next() || !errors.Is(result.Err(), want) {
				t.Errorf("got the error %v, want %v", result.Err(), want)
			}
		})
	}
}
