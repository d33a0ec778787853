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
	// SpillFault is nil outside tests; see package tuning.
	SpillFault func() error
	// Memory is the operator's own account. Whatever is left in it is released after Close.
	Memory *budget.Budget
	Meter  *meter.Operator
	// Crew runs the operator's inputs.
	Crew *Crew
}

// Serially charges to the operator some work that happens outside the workers.
func (e *Env) Serially(work func() error) error {
	defer e.Crew.Meter.Serially(e.Meter)()
	return work()
}
