package grid

import "github.com/ravelsql/ravel/internal/data/vec"

// Extent is what a file says of the values in a chunk. The zero value says nothing.
type Extent struct {
	// Ends, if it is set, is two values of the variable's type, which no others are below or above.
	Ends               *vec.Vector
	NoNulls, OnlyNulls bool
}
