package grid

import (
	"context"
	"iter"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Cells is where a variable's values come from: a stored array, the blocks of a table's
// column, values in memory, or other Cells put together. It is safe for concurrent use.
//
// Operators read it through a Session, which lends each call a Worker.
type Cells interface {
	// Type is the type of the values.
	Type() types.Type
	// Edges returns the chunk boundaries along each dimension.
	Edges() []Edges
	// Read is Reader.Read.
	Read(ctx context.Context, w Worker, box Box, dst *vec.Vector) error
	// Remote reports whether any of the cells are slow to come, and so worth reading ahead.
	Remote() bool
	// Arrays yields the stored arrays that a box meets, each with its own part of the box.
	// Their chunks are what is read ahead. Cells that are computed have none.
	Arrays(box Box) iter.Seq2[Cells, Box]
}

// Worker is the reader on whose behalf Cells are read. It keeps a chunk open from one
// call to the next, so Cells that are made of others pass it on to them.
type Worker interface {
	// Clock is charged with time and bytes. It may be nil.
	Clock() *meter.Clock
	// Memory is charged with large buffers.
	Memory() *budget.Budget
}

// NoArrays is the Arrays of Cells that are not stored in arrays.
func NoArrays(func(Cells, Box) bool) {}

// Overlapping is Cells that are made of other Cells, and may come back to their chunks.
type Overlapping interface {
	// Overlaps reports whether they do, so that those chunks are worth caching whatever the Access.
	Overlaps() bool
}
