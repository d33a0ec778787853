package grid

import "github.com/ravelsql/ravel/internal/data/types"

// Slice is a variable in a Go program's memory.
type Slice struct {
	Name string
	Dims []string
	// Shape has a length for each of Dims. It may be nil if there is one dimension.
	Shape []int
	Attrs types.Attrs
	// Values holds the cells in C order: a slice of any integer or float type, bool,
	// string, time.Time or time.Duration. NaN and the zero time.Time are NULL.
	// It is not copied, and must not change while a query reads it.
	Values any
}
