// Package statement holds the state of one running statement. The engine makes it before
// binding, gives it to the planner, the operators and the writers, and closes it once.
package statement

import (
	"context"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/chore"
	"github.com/ravelsql/ravel/internal/run/meter"
)

// Host is what the statements of one engine share.
type Host struct {
	// Life ends when the engine closes, and with it every statement.
	Life       context.Context
	Slots      chan struct{}
	Memory     *budget.Budget
	TempDir    string
	Allocator  memory.Allocator
	Chores     chore.Backlog
	NewSession func(*State) grid.Session
}

// State is all that one statement holds. Its fields do not change once planning has begun.
type State struct {
	// Slots has a capacity of the engine's threads. A worker holds one while it
	// computes, so that concurrent statements share the threads.
	Slots     chan struct{}
	Memory    *budget.Budget
	TempDir   string
	Allocator memory.Allocator // of the result's buffers
	Meter     *meter.Query
	Chores    *chore.List
	// Session reads the statement's axes and chunks.
	Session grid.Session
	Knobs   Knobs
	// Off is the shortcuts that the knobs leave out.
	Off shortcut.Set

	release func()

	mu       sync.Mutex
	warnings []string
}

// Begin returns a new statement's state, and the context to do its work under, which ends at Close.
// A memoryLimit above zero is the statement's own.
func (h *Host) Begin(ctx context.Context, counters *meter.Query, knobs Knobs, memoryLimit int64) (context.Context, *State) {
	ctx, cancel := context.WithCancel(counters.Attach(ctx))
	unhook := context.AfterFunc(h.Life, cancel)
	account, closeAccount := h.Memory.Query(memoryLimit)
	s := &State{
		Slots: h.Slots, Memory: account, TempDir: h.TempDir, Allocator: h.Allocator,
		Meter: counters, Chores: chore.NewList(ctx, &h.Chores), Knobs: knobs, Off: shortcut.Where(knobs.SkipRule),
	}
	s.Session = h.NewSession(s)
	s.release = func() {
		s.Chores.Then(closeAccount)
		if h.Life.Err() != nil { // a closed engine will wait for nothing
			s.Chores.Wait(context.Background())
		} else {
			s.Chores.Wait(ctx)
		}
		unhook()
		cancel()
	}
	return ctx, s
}

// Close frees what the statement holds, once its workers have stopped. If it
// was cancelled, what is slow to free is left to the engine's backlog.
func (s *State) Close() {
	s.Warn(s.Session.Close()...)
	s.release()
}

// Warn notes what the user should know, unless it has been said.
func (s *State) Warn(messages ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range messages {
		if !slices.Contains(s.warnings, message) {
			s.warnings = append(s.warnings, message)
		}
	}
}

// Warnings returns those so far, in the order in which they came.
func (s *State) Warnings() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.warnings)
}
