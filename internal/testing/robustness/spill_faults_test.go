package robustness

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/run/statement"
)

// smallBatches lets a small table have many batches, and spill under a small limit.
const smallBatches = 256

// The first, second, fourth, … write fails, or with -thorough each in turn.
func TestFailureAtEachSpillWrite(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 2, MemoryLimit: tightLimit}).withSample()
	for _, w := range workloads() {
		var writes atomic.Int64
		for at, reached := int64(1), w.spills; reached; at = after(at) {
			writes.Store(0)
			got, err := e.rows(caller.WithKnobs(t.Context(), statement.Knobs{BatchCells: smallBatches, SpillFault: func() error {
				if writes.Add(1) == at {
					return errInjected
				}
				return nil
			}}), w.sql)
			reached = writes.Load() >= at
			if failed := errors.Is(err, errInjected) && errors.Is(err, ravel.ErrIO); !failed && (err != nil || !slices.Equal(got, []string{w.want})) {
				t.Fatalf("%s: a fault at write %d gave %q and the error %v", w.name, at, got, err)
			}
			e.checkClean(w.name)
		}
		if t.Logf("%s: %d writes", w.name, writes.Load()); w.spills && writes.Load() == 0 {
			t.Errorf("%s did not spill", w.name)
		}
	}
}

// expectSpillsToFail checks that the workloads which spill fail, and that the others do not.
func (e *watched) expectSpillsToFail(cause error) {
	e.t.Helper()
	for _, w := range workloads() {
		got, err := e.rows(caller.WithKnobs(e.t.Context(), statement.Knobs{BatchCells: smallBatches}), w.sql)
		if w.spills && (!errors.Is(err, cause) || !errors.Is(err, ravel.ErrIO)) || !w.spills && !slices.Equal(got, []string{w.want}) {
			e.t.Errorf("%s: got %q and the error %v", w.name, got, err)
		}
		e.checkClean(w.name)
	}
}

func TestMissingTemporaryFolder(t *testing.T) {
	options := ravel.Options{Threads: 2, MemoryLimit: tightLimit, TempDir: filepath.Join(t.TempDir(), "absent")}
	newEngine(t, options).withSample().expectSpillsToFail(fs.ErrNotExist)
}
