package engine

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// The fixtures are named from the module's root, as in the golden suite.
func TestMain(m *testing.M) {
	if err := os.Chdir("../.."); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func TestOnlyEffectsChangeAnything(t *testing.T) {
	e, path := New(Options{AllowPaths: true}, func(*error, string) {}), filepath.Join(t.TempDir(), "out.csv")
	defer e.Close()
	var calls atomic.Int64
	err := e.RegisterFunction("counted", Function{
		Args: []arrow.DataType{arrow.PrimitiveTypes.Int64}, Result: arrow.PrimitiveTypes.Int64, Volatile: true,
		PlainEval: func(_ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
			calls.Add(1)
			args[0].Retain()
			return args[0], nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := e.Default.parse("CREATE VIEW v AS SELECT 1; COPY v TO '"+path+"'; EXPLAIN ANALYZE SELECT counted(1); DROP VIEW v", nil)
	if err != nil {
		t.Fatal(err)
	}
	world := func() string {
		_, missing := os.Stat(path)
		names, _, done := e.names.snapshot()
		defer done()
		return fmt.Sprint(names.Names(), missing == nil, calls.Load())
	}
	for i, want := range []string{"[v] false 0", "[v] true 0", "[v] true 1", "[] true 1"} {
		before := world()
		x, err := s.begin(t.Context(), s.statements[i])
		if err != nil {
			t.Fatal(err)
		}
		a, err := x.plan()
		if got := world(); err != nil || got != before {
			t.Fatalf("planning statement %d made %s into %s, with the error %v", i, before, got, err)
		}
		err = x.end(x.work(a.effect))
		if got := world(); err != nil || got != want {
			t.Fatalf("statement %d left %s, not %s, with the error %v", i, got, want, err)
		}
	}
}
