// Package tuning lets tests change how a query runs, to show that its answer stays the same.
package tuning

import "context"

// Knobs are the things that can be changed. The zero value changes nothing.
type Knobs struct {
	BatchCells int
	// FanIn is how many results one task of a split query combines.
	FanIn int
	// SpillFault is called before each write to a temporary file, which fails if it does.
	SpillFault func() error
	// DecodeFault is called before a codec decodes a whole chunk, and may panic.
	DecodeFault func()
	// Verify has the plan checked after binding and after each rule.
	Verify bool
	// SkipRule reports whether to leave out the planner rule of that name.
	SkipRule func(name string) bool
}

type key struct{}

// With returns a context whose queries run under the knobs.
func With(ctx context.Context, knobs Knobs) context.Context {
	return context.WithValue(ctx, key{}, knobs)
}

// Of returns the context's knobs.
func Of(ctx context.Context) Knobs {
	knobs, _ := ctx.Value(key{}).(Knobs)
	return knobs
}
