// Package enginetest runs queries on the golden suite's tables, for tests that run in the module's root folder.
package enginetest

import (
	"context"
	"testing"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// Fixtures returns an engine with the golden suite's tables.
func Fixtures(t testing.TB, format string, options ravel.Options) *ravel.Engine {
	t.Helper()
	engine := ravel.New(options)
	t.Cleanup(func() { _ = engine.Close() })
	for name, source := range golden.Sources("testdata", format) {
		if err := engine.Register(t.Context(), name, source); err != nil {
			t.Fatal(err)
		}
	}
	return engine
}

// Rows runs a query to its end.
func Rows(ctx context.Context, engine *ravel.Engine, sql string, args ...any) ([]string, error) {
	result, err := engine.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	return golden.Rows(result)
}

// Cases returns the golden suite.
func Cases(t *testing.T) []golden.Case {
	t.Helper()
	cases, err := golden.Load("testdata")
	if err != nil || len(cases) == 0 {
		t.Fatalf("found %d cases: %v", len(cases), err)
	}
	return cases
}
