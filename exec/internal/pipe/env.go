package pipe

import (
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/run/scratch"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// Env is what an operator is given to work with.
type Env struct {
	// State is the statement's. Its Memory and Meter are hidden by the operator's shares of them.
	*statement.State
	Threads int
	// BatchCells is the size to aim for in batches that the operator makes. Those
	// that it is given may be larger.
	BatchCells int
	// Memory is the operator's own account. Whatever is left in it is released after Close.
	Memory *budget.Budget
	Meter  *meter.Operator
	// Crew runs the operator's inputs.
	Crew *Crew
}

// Disk returns where the operator's temporary files go.
func (e *Env) Disk() scratch.Disk {
	return scratch.Disk{Dir: e.TempDir, Chores: e.Chores, Written: &e.Meter.Spilled, Fault: e.Knobs.SpillFault}
}

// Serially charges to the operator some work that happens outside the workers.
func (e *Env) Serially(work func() error) error {
	defer e.Crew.Meter.Serially(e.Meter)()
	return work()
}

// quickBytes is the most that an operator can hold, and still pass over in a few milliseconds.
const quickBytes = 8 << 20

// chores returns the query's list, or for an operator that has always been small, none.
func (e *Env) chores() *chore.List {
	if e.Memory.Peak() < quickBytes {
		return nil
	}
	return e.Chores
}

// Await does work whose time grows with what the operator holds, and that cannot look
// at a context often enough. It is bound by the rules of [chore.List.Await].
func (e *Env) Await(work func() error) error { return e.chores().Await(work) }

// Do is Await for work that cannot fail.
func (e *Env) Do(work func()) error {
	return e.Await(func() error { work(); return nil })
}

// Then frees something that work under Await may still be using.
func (e *Env) Then(free func()) { e.chores().Then(free) }
