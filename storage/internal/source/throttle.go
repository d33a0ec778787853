package source

import (
	"context"
	"errors"
	"strings"
	"sync"
)

// throttle bounds the requests in flight to one host or bucket. As TCP does with its window,
// it halves the bound when the server asks for less, and raises it slowly while replies succeed.
type throttle struct {
	mu     sync.Mutex
	limit  float64
	active int
	round  int           // how often the limit has been halved
	freed  chan struct{} // closed when a request ends; nil while nobody waits
}

// throttleOf returns the throttle of the host or the bucket in a URL.
func (c *client) throttleOf(name string) *throttle {
	_, rest := splitScheme(name)
	host, _, _ := strings.Cut(rest, "/")
	held, found := c.throttles.Load(host)
	if !found {
		held, _ = c.throttles.LoadOrStore(host, &throttle{limit: maxConnections})
	}
	return held.(*throttle)
}

// run makes a request once there is room for it, and learns from how it ends.
func (t *throttle) run(ctx context.Context, request func() error) (err error) {
	round, full := t.enter()
	for ; full != nil; round, full = t.enter() {
		select {
		case <-full:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer func() { t.leave(round, err) }()
	return request()
}

// enter counts a request in, or returns a channel on which to wait for room.
func (t *throttle) enter() (round int, full <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.active < int(t.limit) {
		t.active++
		return t.round, nil
	}
	if t.freed == nil {
		t.freed = make(chan struct{})
	}
	return 0, t.freed
}

func (t *throttle) leave(round int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch failed, ok := errors.AsType[*failure](err); {
	case !ok:
		t.limit = min(maxConnections, t.limit+1/t.limit)
	case failed.throttled && round == t.round: // the requests that were sent with it count as one
		t.limit, t.round = max(1, min(t.limit, float64(t.active))/2), t.round+1
	}
	if t.active--; t.freed != nil {
		close(t.freed)
		t.freed = nil
	}
}
