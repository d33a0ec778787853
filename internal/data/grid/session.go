package grid

import (
	"context"

	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Session reads variables for one query, and holds what its workers share:
// decoded chunks and bytes read ahead. It is safe for concurrent use.
type Session interface {
	// Axis returns all the values of a variable that has an Axis, in a vector that
	// nobody may change. They are read once, and charged to the query that does so.
	Axis(ctx context.Context, v *Variable) (*vec.Vector, error)
	// ReadAll reads a scalar, or all of a variable of one dimension, and charges it as an axis.
	ReadAll(ctx context.Context, v *Variable) (*vec.Vector, error)
	// NewReader returns a reader for one worker, which charges clock.
	NewReader(v *Variable, access Access, clock *meter.Clock) Reader
	// ReadAhead starts fetching the chunks of one partition, if they are remote, and
	// returns without waiting for them. It waits only while too many bytes are held
	// for other partitions. The caller calls done when the partition has ended.
	ReadAhead(ctx context.Context, wants []Want) (done func(), err error)
	// Close ends the fetches, frees the memory, and returns what reading gave cause to warn of.
	Close() (warnings []string)
}

// Want is a part of a variable that a partition will read.
type Want struct {
	Variable *Variable
	Box      Box
}

// Access is how a query's readers will come to a variable's chunks. It decides
// only what is worth keeping: any reader gives right values for any box.
type Access uint8

// The patterns of access.
const (
	// Once: a chunk is read by one reader, in consecutive calls, and never again.
	Once Access = iota
	// Split: a large chunk is read in consecutive parts, by several readers at about the same time.
	Split
	// Revisited: readers come back to chunks, so decoded ones are worth caching.
	Revisited
)

// Reader reads one variable for one goroutine.
type Reader interface {
	// Read makes dst the flat vector of the box's cells, in C order. The box is over
	// the variable's own dimensions, is not empty, and may span chunks.
	Read(ctx context.Context, box Box, dst *vec.Vector) error
	// Close lets go of the chunk that is open. The reader can be used again.
	Close()
}

// SparseReader is a Reader that spares the work on cells that were never written.
type SparseReader interface {
	// ReadSparse is Read, except that a box within an absent chunk gives its one value, with no Dims.
	ReadSparse(ctx context.Context, box Box, dst *vec.Vector) error
}

// Skimmer is a Reader that can stop short of making values, which shows what storage alone costs.
type Skimmer interface {
	// Skim reads and decompresses a box's stored cells of fixed width, drops them, and returns their size.
	Skim(ctx context.Context, box Box) (bytes int64, err error)
}
