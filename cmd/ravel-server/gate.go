package main

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// gate lets some queries run, and some more wait in order of arrival.
type gate struct{ admitted, running chan struct{} }

func newGate(running, waiting int) *gate {
	return &gate{admitted: make(chan struct{}, running+waiting), running: make(chan struct{}, running)}
}

// enter waits for a turn. Unless it fails, the caller leaves.
func (g *gate) enter(ctx context.Context) error {
	select {
	case g.admitted <- struct{}{}:
	default:
		return status.Errorf(codes.ResourceExhausted, "the server is busy, with %d queries running (--max-running) and %d waiting (--max-waiting); try again later",
			cap(g.running), cap(g.admitted)-cap(g.running))
	}
	select {
	case g.running <- struct{}{}:
		return nil
	case <-ctx.Done():
		<-g.admitted
		return ctx.Err()
	}
}

func (g *gate) leave() {
	<-g.running
	<-g.admitted
}

// count returns how many queries run or wait.
func (g *gate) count() int { return len(g.admitted) }
