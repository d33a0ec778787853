package pipe

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/internal/base/version"
	"github.com/ravelsql/ravel/internal/engine/caller"
	"github.com/ravelsql/ravel/internal/output/export/gridding"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/pool"
)

type server struct {
	engine  *ravel.Engine // nil until hello
	options ravel.Options
	running sync.WaitGroup
	// names counts the requests and statements that may have changed what a query means.
	names atomic.Int64

	asker     *asker
	collector collector

	mu    sync.Mutex
	calls map[int64]*call
	// sketches are kept for the results whose requests asked, by id, until they are forgotten.
	sketches map[int64]*gridding.Sketch

	writing sync.Mutex
	out     io.Writer
}

// call is a request that has not had its last reply.
type call struct {
	*server
	*request
	cancel context.CancelFunc
	more   chan struct{}
}

// Serve answers requests, several at once, until the input ends. That cancels
// whatever is running, so that nothing outlives the program that asked for it.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	s, requests := &server{calls: map[int64]*call{}, sketches: map[int64]*gridding.Sketch{}, out: out}, bufio.NewReader(in)
	s.asker = &asker{send: s.send, waiting: map[int64]*answer{}}
	defer s.asker.ring.close()
	ctx, cancel := context.WithCancel(ctx)
	defer func() {
		cancel()
		if s.running.Wait(); s.engine != nil {
			_ = s.engine.Close() // it has written nothing
		}
	}()
	for {
		r, err := readRequest(requests)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if r.Op == "cells" {
			s.asker.receive(r)
		} else {
			s.dispatch(ctx, r)
		}
	}
}

func (s *server) dispatch(ctx context.Context, r *request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier := s.calls[r.ID]
	switch {
	case earlier != nil && r.Op == "more":
		select {
		case earlier.more <- struct{}{}:
		default:
		}
	case earlier != nil: // a cancel, a forget, or an id that is in use
		earlier.cancel()
		earlier.Keep = false
	case r.Op == "forget":
		delete(s.sketches, r.ID)
		s.collector.whenQuiet()
	case r.Op == "more" || r.Op == "cancel": // it crossed with the last reply
	case r.invalid != nil:
		s.send(&reply{ID: r.ID, Done: true, Error: failureOf(r.invalid)})
	case s.engine == nil:
		s.send(&reply{ID: r.ID, Done: true, Ravel: version.String(), Error: failureOf(s.hello(r))})
	default:
		c := &call{server: s, request: r, more: make(chan struct{}, 1)}
		ctx, c.cancel = context.WithCancel(ctx)
		s.calls[r.ID] = c
		s.running.Go(func() { c.answer(ctx) })
	}
}

func (s *server) hello(r *request) error {
	if r.Op != "hello" || r.Protocol != protocol {
		return fault.New(fault.ErrUnsupported, "the first request must be a hello for protocol %d", protocol)
	}
	options := ravel.Options{Threads: r.Threads, TempDir: r.TempDir, AllowPaths: true, Allocator: pool.Allocator{}}
	if r.Threads < 0 || r.Threads > limits.Threads {
		return fault.New(fault.ErrQuery, "threads must be from 1 to %d, not %d", limits.Threads, r.Threads)
	}
	if r.MemoryLimit != "" {
		var ok bool
		if options.MemoryLimit, ok = budget.ParseBytes(r.MemoryLimit); !ok {
			return fault.New(fault.ErrQuery, "memory_limit takes a size such as 256MB or 1GiB, not %q", r.MemoryLimit)
		}
	}
	s.engine, s.options = ravel.New(options), options
	return nil
}

// send drops a reply that cannot be written: its reader has gone, and the input is about to end.
func (s *server) send(r *reply) {
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = r.write(s.out)
}

func (c *call) answer(ctx context.Context) {
	defer c.collector.whenQuiet()
	defer c.cancel()
	last := &reply{ID: c.ID, Done: true}
	last.Error = failureOf(c.perform(ctx, last))
	c.mu.Lock()
	delete(c.calls, c.ID)
	c.keepGrid(last)
	c.mu.Unlock()
	c.send(last)
}

// perform does what a request asks, and fills in its last reply.
func (c *call) perform(ctx context.Context, last *reply) (err error) {
	defer fault.Contain(&err)
	if c.Dir != "" {
		if err := os.Chdir(c.Dir); err != nil {
			return fault.New(fault.ErrIO, "%w", err)
		}
	}
	if ctx = caller.WithPainter(ctx, c.paint); c.Progress {
		ctx = c.reportingProgress(ctx)
	}
	switch c.Op {
	case "share":
		return c.asker.ring.open(c.Path, c.SlotBytes)
	case "register":
		defer c.collector.now()
		defer c.names.Add(1)
		return c.register(ctx)
	case "unregister":
		defer c.collector.now()
		defer c.names.Add(1)
		c.engine.Unregister(c.Name)
		return nil
	case "query":
		return c.query(ctx, last)
	case "grid":
		return c.completeGrid(ctx, last)
	case "export":
		return c.export(ctx, last)
	case "split":
		return c.split(ctx, last)
	case "run", "merge":
		return c.runTask(ctx, last)
	default:
		return fault.New(fault.ErrUnsupported, "there is no operation %q here", c.Op)
	}
}
