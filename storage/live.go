package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/storage/internal/source"
)

// keptQuoted is how many remote sources stay open after the statements that quoted them.
const keptQuoted = 16

// version is a source as it was when it was opened, and all that has been cached of it.
type version struct {
	dataset *grid.Dataset
	watch   *source.Watch
	owner   *cache.Owner
	users   atomic.Int64 // statements, and the live source while this is its latest
}

func (v *version) leave() {
	if v.users.Add(-1) == 0 {
		v.dataset.Release()
		v.owner.Close()
	}
}

// live is a grid.Live: a source that is opened again whenever it has changed.
type live struct {
	key  string // of a quoted source
	open func(context.Context) (*version, error)
	turn chan struct{} // to open it

	mu     sync.Mutex
	latest *version
	closed bool
}

// Follow returns a source that has not been opened yet. Each version's dataset is given to prepare, unless that is nil.
func (o *Opener) Follow(request Request, prepare func(*grid.Dataset) error) grid.Live {
	return o.follow(request, prepare)
}

func (o *Opener) follow(request Request, prepare func(*grid.Dataset) error) *live {
	l := &live{turn: make(chan struct{}, 1)}
	dir := source.WorkingFolder() // which the program may leave
	l.open = func(ctx context.Context) (*version, error) {
		v, err := o.openVersion(ctx, request, dir)
		if err != nil {
			return nil, err
		}
		if v.dataset.Live = l; prepare != nil {
			err = prepare(v.dataset)
		}
		if err != nil {
			v.leave()
		}
		return v, err
	}
	return l
}

// Quote begins a statement's use of a source that has no name. The latest remote ones are kept, with their cached chunks.
func (o *Opener) Quote(ctx context.Context, request Request) (grid.Use, error) {
	if !isURL(request.Location) || strings.HasPrefix(strings.ToLower(request.Location), "file:") {
		l := o.follow(request, nil)
		defer l.Close()
		return l.Use(ctx)
	}
	return o.recall(request).Use(ctx)
}

func (o *Opener) recall(request Request) (l *live) {
	key := fmt.Sprintf("%q%q%q", request.Location, request.More, request.Settings)
	o.mu.Lock()
	defer o.mu.Unlock()
	if i := slices.IndexFunc(o.quoted, func(l *live) bool { return l.key == key }); i >= 0 {
		l = o.quoted[i]
		o.quoted = slices.Delete(o.quoted, i, i+1)
	} else {
		l = o.follow(request, nil)
		l.key = key
	}
	if o.quoted = append(o.quoted, l); len(o.quoted) > keptQuoted || o.closed {
		o.quoted[0].Close()
		o.quoted = slices.Delete(o.quoted, 0, 1)
	}
	return l
}

// Use implements grid.Live.
func (l *live) Use(ctx context.Context) (grid.Use, error) {
	for {
		held := l.hold()
		if held != nil {
			current, looked, err := held.watch.IsCurrent(ctx)
			if current {
				if looked {
					held.owner.Refresh()
				}
				return &use{held, held.watch.Visit(false)}, nil
			}
			if held.leave(); err != nil {
				return nil, err
			}
		}
		if opened, err := l.replace(ctx, held); opened != nil || err != nil {
			return opened, err
		}
	}
}

// hold returns the latest version, for the caller to leave, or nil.
func (l *live) hold() *version {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil {
		l.latest.users.Add(1)
	}
	return l.latest
}

// replace opens the version after an old one. It returns nil if another statement has just done so.
func (l *live) replace(ctx context.Context, old *version) (grid.Use, error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	l.mu.Lock()
	replaced := l.latest != old && l.latest != nil
	l.mu.Unlock()
	if replaced {
		return nil, nil
	}
	l.setLatest(nil)
	opened, err := l.open(ctx)
	if err != nil {
		return nil, err
	}
	l.setLatest(opened)
	return &use{opened, opened.watch.Visit(true)}, nil
}

func (l *live) setLatest(v *version) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil {
		l.latest.leave()
	}
	if l.latest = nil; v != nil && !l.closed {
		v.users.Add(1)
		l.latest = v
	}
}

// Close implements grid.Live.
func (l *live) Close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.setLatest(nil)
}

// use is a grid.Use.
type use struct {
	*version
	visit *source.Visit
}

func (u *use) Dataset() *grid.Dataset { return u.dataset }

func (u *use) Confirm(ctx context.Context) error {
	err := u.visit.Confirm(ctx)
	if errors.Is(err, source.ErrChanged) {
		u.watch.Outdate()
	}
	return err
}

func (u *use) End(ctx context.Context, failure error) error {
	defer u.leave()
	switch {
	case errors.Is(failure, source.ErrChanged), errors.Is(failure, fault.ErrPermission): // credentials may change too
		u.watch.Outdate()
	case errors.Is(failure, fault.ErrCorrupt), errors.Is(failure, fault.ErrIO), errors.Is(failure, fault.ErrLimit), errors.Is(failure, fault.ErrValue):
		if err := u.Confirm(ctx); errors.Is(err, source.ErrChanged) {
			return err
		}
	}
	return failure
}
