package meter

import (
	"context"
	"sync/atomic"
)

// Traffic counts a query's requests to its sources, from any goroutine.
type Traffic struct {
	Requests, Retries, Bytes atomic.Int64
}

type trafficKey struct{}

// WithTraffic returns a context whose reads are counted in t.
func WithTraffic(ctx context.Context, t *Traffic) context.Context {
	return context.WithValue(ctx, trafficKey{}, t)
}

// TrafficOf returns the context's counters, or some that nobody reads.
func TrafficOf(ctx context.Context) *Traffic {
	if t, ok := ctx.Value(trafficKey{}).(*Traffic); ok {
		return t
	}
	return new(Traffic)
}
