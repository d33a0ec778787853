package source

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ravelsql/ravel/internal/base/fault"
)

const (
	// recheck is how long a look at a remote source holds.
	recheck = 3 * time.Second
	// trust is how long a remote source is used, if it could change and leave its metadata as it was.
	trust = 10 * time.Minute
)

// ErrChanged is in the error of a read from a source that is no longer what was opened.
var ErrChanged = errors.New("changed while it was being read; run the statement again")

// Changed returns the error of a file that is no longer what was opened.
func Changed(name string) error { return fault.New(fault.ErrIO, "%s %w", name, ErrChanged) }

// Watch knows one version of a source, whatever its format. Every file that is read through its
// locations, and every listing, leaves a witness of how it was. The source is the same version for
// as long as another look finds each of them as before. Files of chunks leave none: see [HoldsChunks].
type Watch struct {
	remote bool
	opened time.Time
	places []*place

	outdated  atomic.Bool
	ticks     atomic.Int64 // which put local reads and looks in order
	unvouched atomic.Bool  // a remote file may change with no sign in the witnesses

	turn   chan struct{} // to look at a remote source
	looked time.Time     // under turn

	mu        sync.Mutex
	witnesses []*witness
	named     map[string]*witness
}

// witness is how a file or a listing was, and the way to look at it again.
type witness struct {
	name  string
	place *place // nil for a listing, on which a statement no longer depends once it has begun
	seen  identity
	look  func(context.Context) (identity, error)
}

// absent is the identity of a file that does not exist.
var absent = identity{size: -1}

// add keeps the first witness of each name, and reports whether that agrees with this one.
func (w *Watch) add(next *witness) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if first := w.named[next.name]; first != nil {
		return first.seen == next.seen
	}
	w.named[next.name], w.witnesses = next, append(w.witnesses, next)
	if next.place != nil && next.seen != absent {
		next.place.anchor.CompareAndSwap(nil, next)
	}
	return true
}

func (w *witness) verify(ctx context.Context) error {
	now, err := w.look(ctx)
	if errors.Is(err, fault.ErrNotFound) {
		now, err = absent, nil
	}
	if err == nil && now != w.seen {
		return Changed(w.name)
	}
	return err
}

// verify looks at some of the witnesses, side by side.
func (w *Watch) verify(ctx context.Context, chosen func(*witness) bool) error {
	const perWorker = 256 // files on disk, which are worth starting a goroutine for
	w.mu.Lock()
	witnesses := w.witnesses
	w.mu.Unlock()
	workers := min(runtime.GOMAXPROCS(0), 1+len(witnesses)/perWorker)
	if w.remote {
		workers = min(maxConnections/2, len(witnesses))
	}
	lookFrom := func(ctx context.Context, first int) (err error) {
		defer fault.Contain(&err)
		for i := first; i < len(witnesses) && err == nil; i += workers {
			if chosen(witnesses[i]) {
				err = witnesses[i].verify(ctx)
			}
		}
		return err
	}
	if workers == 1 {
		return lookFrom(ctx, 0)
	}
	group, ctx := errgroup.WithContext(ctx)
	for first := range workers {
		group.Go(func() error { return lookFrom(ctx, first) })
	}
	return group.Wait()
}

// takeTurn waits until nobody else is looking at a remote source.
func (w *Watch) takeTurn(ctx context.Context) (end func(), err error) {
	if !w.remote {
		return func() {}, nil
	}
	select {
	case w.turn <- struct{}{}:
		return func() { <-w.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Outdate has the next statement open the source again.
func (w *Watch) Outdate() { w.outdated.Store(true) }

// IsCurrent reports whether a statement may begin on this version, and whether it had to look.
func (w *Watch) IsCurrent(ctx context.Context) (current, looked bool, err error) {
	end, err := w.takeTurn(ctx)
	if err != nil {
		return false, false, err
	}
	defer end()
	began := time.Now()
	switch {
	case w.outdated.Load(), w.unvouched.Load() && began.Sub(w.opened) > trust:
		return false, false, nil
	case w.remote && began.Sub(w.looked) < recheck:
		return true, false, nil
	}
	if err = w.verify(ctx, func(*witness) bool { return true }); errors.Is(err, ErrChanged) {
		w.Outdate()
		return false, true, nil
	}
	if w.remote && err == nil {
		w.looked = began
	}
	return err == nil, true, err
}

// Visit is one statement's reading of a version.
type Visit struct {
	watch *Watch
	began time.Time
	since int64 // the first tick whose reads have not been confirmed
}

// Visit begins a statement's reading. If the statement is the first, that includes the opening.
func (w *Watch) Visit(first bool) *Visit {
	if first {
		return &Visit{w, w.opened, 0}
	}
	return &Visit{w, time.Now(), w.ticks.Add(1)}
}

// Confirm returns an ErrChanged unless all that has been read is of this version. On disk it looks at the
// files and stores that were read since the last call. On a server, where each reply names its
// file's version, it looks only at the stores whose chunks have given cause for doubt.
func (v *Visit) Confirm(ctx context.Context) (err error) {
	w, since := v.watch, v.since
	end, err := w.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer end()
	v.since = w.ticks.Add(1)
	chosen := map[*place]bool{}
	for _, p := range w.places {
		if w.remote && p.doubted.Swap(false) || !w.remote && p.read.Load() >= since {
			chosen[p] = true
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	err = w.verify(ctx, func(seen *witness) bool { return chosen[seen.place] })
	for p := range chosen {
		if err == nil {
			err = p.checkChunks(v.began)
		} else {
			p.doubted.Store(true) // for the other statements
		}
	}
	return err
}
