package pipe

import (
	"github.com/ravelsql/ravel/internal/budget"
	"github.com/ravelsql/ravel/internal/meter"
)

// Env is what an operator is given to work with.
type Env struct {
	Threads int
	// BatchCells is the size to aim for in batches that the operator makes. Those
	// that it is given may be larger.
	BatchCells int
	// TempDir is where to make spill files.
	TempDir string
	// Memory is the operator's own account. Whatever is left in it is released after Close.
	Memory *budget.Budget
	Meter  *meter.Operator
}

// Worker is a goroutine that runs partitions.
type Worker struct {
	ID int // below Env.Threads
	// Partition is the number of the one that is running. Each worker's ascend.
	Partition int
	Clock     *meter.Clock
}
