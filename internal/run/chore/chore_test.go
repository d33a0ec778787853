package chore

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/ravelsql/ravel/internal/base/fault"
)

func TestAwaitGivesTheOutcome(t *testing.T) {
	list := NewList(t.Context(), new(Backlog))
	for _, l := range []*List{list, nil} {
		if err := l.Await(func() error { return fault.ErrIO }); !errors.Is(err, fault.ErrIO) {
			t.Errorf("got the error %v", err)
		}
		freed := false
		if l.Then(func() { freed = true }); !freed {
			t.Error("Then waited for nothing")
		}
	}
	if err := list.Await(func() error { panic("on purpose") }); !errors.Is(err, fault.ErrInternal) {
		t.Errorf("got the error %v", err)
	}
}

func TestCancelledQueryLeavesItsWorkToTheEngine(t *testing.T) {
	var engine Backlog
	var events []string
	ctx, cancel := context.WithCancel(t.Context())
	list, proceed := NewList(ctx, &engine), make(chan struct{})
	err := list.Await(func() error {
		cancel()
		<-proceed
		events = append(events, "work")
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
	closed := false
	list.Go(func() { <-proceed; closed = true })
	list.Then(func() { events = append(events, "first") })
	list.Then(func() { events = append(events, "second") })
	list.Wait(ctx)
	close(proceed)
	if engine.Wait(t.Context()); !closed || !slices.Equal(events, []string{"work", "first", "second"}) {
		t.Errorf("got %q, and closed is %v", events, closed)
	}
}
