package ravel

import (
	"context"
	"slices"
	"strings"

	"github.com/ravelsql/ravel/internal/run/meter"
	"github.com/ravelsql/ravel/internal/sql/ast"
	"github.com/ravelsql/ravel/internal/sql/plan"
	"github.com/ravelsql/ravel/stats"
)

type hooksKey struct{}

// WithHooks returns a context that makes the statements run under it call
// hooks: as partitions start and end, with their progress, and with their
// profile. Hooks that ctx already has are called too, first.
func WithHooks(ctx context.Context, hooks stats.Hooks) context.Context {
	return context.WithValue(ctx, hooksKey{}, append(slices.Clip(hooksOf(ctx)), hooks))
}

func hooksOf(ctx context.Context) []stats.Hooks {
	hooks, _ := ctx.Value(hooksKey{}).([]stats.Hooks)
	return hooks
}

// newMeter begins a statement's counters. A script is parsed at once, which its first statement is charged for.
func (s *script) newMeter(ctx context.Context, statement ast.Statement) *meter.Query {
	text, parsing := s.textOf(statement), s.parsing
	if statement != s.statements[0] {
		parsing = 0
	}
	if strings.Contains(text, "://") {
		text = hideSecrets(text)
	}
	return meter.NewQuery(text, parsing, s.options.Threads, hooksOf(ctx))
}

// analyze runs a plan to its end, drops the rows, and returns its profile as lines.
func (x *execution) analyze(ctx context.Context, root plan.Node) (plan.Node, error) {
	result := x.start(ctx, root, func() {})
	defer result.Release()
	for more := true; more; {
		more = result.Next()
	}
	if err := result.Err(); err != nil {
		return nil, err
	}
	return textLines("plan", strings.Split(result.Profile().String(), "\n")), nil
}
