package robustness

import (
	"context"
	"flag"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/run/cache"
	"github.com/ravelsql/ravel/internal/testing/golden"
)

// watched is an engine that can tell what its queries have left behind.
// It counts the process's goroutines and descriptors, so these tests do not run in parallel.
type watched struct {
	*ravel.Engine
	t                       *testing.T
	allocator               *memory.CheckedAllocator
	tempDir                 string
	goroutines, descriptors int
}

func newEngine(t *testing.T, options ravel.Options) *watched {
	t.Helper()
	e := &watched{t: t, allocator: memory.NewCheckedAllocator(memory.NewGoAllocator()), tempDir: t.TempDir()}
	if options.Allocator = e.allocator; options.TempDir == "" {
		options.TempDir = e.tempDir
	}
	e.goroutines, e.descriptors = runtime.NumGoroutine(), openDescriptors()
	e.Engine = ravel.New(options)
	t.Cleanup(func() {
		must(t, e.Close())
		e.checkClean("closing")
		if left := e.cached(); left.Bytes != 0 {
			t.Errorf("a closed engine's cache is %+v", left)
		}
	})
	return e
}

// memory returns the engine's own account, which no API shows.
func (e *watched) memory() *budget.Budget {
	host := reflect.ValueOf(e.Engine).Elem().FieldByName("core").Elem().FieldByName("host")
	return (*budget.Budget)(host.FieldByName("Memory").UnsafePointer())
}

func (e *watched) cached() cache.Stats {
	return (*cache.Cache)(reflect.ValueOf(e.Engine).Elem().FieldByName("core").Elem().FieldByName("cache").UnsafePointer()).Stats()
}

// openDescriptors counts those on files, where the system lists them.
func openDescriptors() (n int) {
	entries, _ := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if target, _ := os.Readlink("/proc/self/fd/" + entry.Name()); strings.HasPrefix(target, os.TempDir()) {
			n++
		}
	}
	return n
}

func (e *watched) checkClean(after string) {
	e.t.Helper()
	cached := e.cached()
	if cached.Handles != 0 {
		e.t.Fatalf("after %s, %d entries of the cache are still in use", after, cached.Handles)
	}
	if used := e.memory().Used() - cached.Bytes; used != 0 || e.memory().Limit() < e.memory().Total() {
		e.t.Fatalf("after %s, %d bytes are reserved, and a query's share is %d", after, used, e.memory().Limit())
	}
	if bytes := e.allocator.CurrentAlloc(); bytes != 0 {
		e.t.Fatalf("after %s, %d bytes of Arrow buffers are left", after, bytes)
	}
	if files, _ := os.ReadDir(e.tempDir); len(files) > 0 || openDescriptors() > e.descriptors {
		e.t.Fatalf("after %s, %d temporary files and %d descriptors are left", after, len(files), openDescriptors()-e.descriptors)
	}
	// A goroutine is still counted for a moment after it has said that it is done.
	for began := time.Now(); runtime.NumGoroutine() > e.goroutines; time.Sleep(50 * time.Microsecond) {
		if time.Since(began) > 20*time.Second {
			stacks := make([]byte, 1<<16)
			e.t.Fatalf("after %s, goroutines are left:\n%s", after, stacks[:runtime.Stack(stacks, true)])
		}
	}
}

// rows returns those that came before an error, too.
func (e *watched) rows(ctx context.Context, sql string) ([]string, error) {
	result, err := e.Query(ctx, sql)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	return golden.Rows(result)
}

func (e *watched) expect(sql string, want ...string) {
	e.t.Helper()
	if got, err := e.rows(e.t.Context(), sql); err != nil || !slices.Equal(got, want) {
		e.t.Fatalf("%.200s: got %.200q and the error %v, want %.200q", sql, got, err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// effort returns how much to do: less under -short.
func effort(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

var thorough = flag.Bool("thorough", false, "fail at every spill write, and cancel at every event")

// after returns the next point at which to inject a fault.
func after(point int64) int64 {
	if *thorough {
		return point + 1
	}
	return point * int64(effort(2, 8))
}
