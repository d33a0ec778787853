package budget

import (
	"context"

	"github.com/ravelsql/ravel/internal/base/limits"
)

// Axes is the account of the coordinates that one statement loads. They stay with
// their dataset, so the first limits.AxisBytes are outside the memory limit.
type Axes struct{ free, charged *Budget }

type axesKey struct{}

// WithAxes returns a context whose axes are charged to memory, until end is called.
func WithAxes(ctx context.Context, memory *Budget) (_ context.Context, end func()) {
	axes := &Axes{New(limits.AxisBytes), memory.Child()}
	return context.WithValue(ctx, axesKey{}, axes), axes.charged.ReleaseAll
}

// AxesOf returns the context's account, or one that refuses nothing.
func AxesOf(ctx context.Context) *Axes {
	if axes, ok := ctx.Value(axesKey{}).(*Axes); ok {
		return axes
	}
	return &Axes{Unlimited(), Unlimited()}
}

// Reserve takes n bytes for an axis, or fails in its name.
func (a *Axes) Reserve(n int64, who string) error {
	if a.free.TryReserve(n) {
		return nil
	}
	return a.charged.Reserve(n, who)
}

// Scratch returns a budget for the chunks that an axis is decoded from.
func (a *Axes) Scratch() *Budget { return New(max(a.free.total, a.charged.total)) }

// Share returns the bytes of a share of the memory that a query should plan for.
func (a *Axes) Share(s Share) int64 { return a.charged.Share(s) }
