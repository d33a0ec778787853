package grid

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/types"
)

// Slice is a variable in a Go program's memory.
type Slice struct {
	Name string
	Dims []string
	// Shape has a length for each of Dims. It may be nil if there is one dimension.
	Shape []int
	Attrs types.Attrs
	// Values holds the cells in C order: a slice of any integer or float type, bool,
	// string, time.Time or time.Duration. NaN and the zero time.Time are NULL.
	// It is not copied, and must not change while a query reads it. It may also be a Supply, or Unreadable.
	Values any
}

// Supply is the Values of a Slice whose cells come from a function, a chunk at a time.
type Supply struct {
	// Like is an empty slice of the type that Read returns.
	Like any
	// Chunks has the lengths of the chunks along each dimension, of which the last repeats. Nil leaves them to storage.
	Chunks [][]int
	// Quick is set if Read has no latency to hide.
	Quick bool
	Read  func(ctx context.Context, start, shape []int) (cells any, err error)
	// Release takes back what Read has returned.
	Release func(cells any)
}

// Unreadable is the Values of a Slice that is listed, and fails a query that reads it.
type Unreadable struct{ Reason error }
