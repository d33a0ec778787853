// Package engine is what stands behind package ravel: it keeps the names of sources,
// views and functions, and takes each statement through planning to its effect or its rows.
package engine

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/run/statement"
	"github.com/ravelsql/ravel/storage"
)

// Options are ravel.Options.
type Options struct {
	Threads     int
	MemoryLimit int64
	TempDir     string
	AllowPaths  bool
	Allocator   memory.Allocator
}

// Engine is safe for concurrent use.
type Engine struct {
	options Options
	host    statement.Host
	end     context.CancelFunc // of the host's Life
	opener  *storage.Opener
	cache   *cache.Cache
	names   *names
	// Default is the session whose own names are the engine's.
	Default  *Session
	sessions sync.Map // the others that are open, as keys
	// tableMemory is the account of the tables that CREATE TABLE made.
	tableMemory *budget.Budget
	publish     func(err *error, sql string)
	// walksStacks is set once there is a function that takes no context.
	walksStacks atomic.Bool
}

var errClosed = fault.New(fault.ErrQuery, "the engine is closed")

// New returns an engine with no sources. Publish gives a statement's error the form that users see.
func New(options Options, publish func(err *error, sql string)) *Engine {
	if options.Threads <= 0 {
		options.Threads = runtime.GOMAXPROCS(0)
	}
	if options.MemoryLimit <= 0 {
		options.MemoryLimit = budget.Default()
	}
	if options.Allocator == nil {
		options.Allocator = memory.NewGoAllocator()
	}
	life, end := context.WithCancel(context.Background())
	limit := budget.New(options.MemoryLimit)
	shared := cache.New(limit)
	opener := storage.NewOpenerIn(shared, options.TempDir)
	e := &Engine{
		options: options,
		host: statement.Host{
			Life: life, Slots: make(chan struct{}, options.Threads), Memory: limit,
			TempDir: options.TempDir, Allocator: options.Allocator, NewSession: opener.NewSession,
		},
		end:         end,
		opener:      opener,
		cache:       shared,
		names:       new(names),
		publish:     publish,
		tableMemory: limit.Child(),
	}
	e.Default = &Session{Engine: e, names: e.names, life: life, quota: budget.Unlimited()}
	return e
}

// Close cancels the statements that are running, and frees all that the engine holds.
func (e *Engine) Close() {
	e.end()
	e.opener.Close()
	e.host.Chores.Wait(context.Background())
	for session := range e.sessions.Range {
		session.(*Session).Close()
	}
	e.names.close(errClosed)
}
