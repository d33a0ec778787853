package robustness

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

// Together, the queries would hold several times the limit if nothing made them share it.
func TestConcurrentQueriesShareThreadsAndMemory(t *testing.T) {
	const threads, limit, queries = 4, 24 << 20, 64
	e := newEngine(t, ravel.Options{Threads: threads, MemoryLimit: limit}).withSample()
	var computing atomic.Int64
	must(t, e.RegisterFunction("counted", ravel.Function{
		Args: []arrow.DataType{arrow.PrimitiveTypes.Int64}, Result: arrow.PrimitiveTypes.Int64,
		Eval: func(_ memory.Allocator, args []arrow.Array) (arrow.Array, error) {
			defer computing.Add(-1)
			if n := computing.Add(1); n > threads {
				return nil, fmt.Errorf("%d workers are computing", n)
			}
			runtime.Gosched()
			args[0].Retain()
			return args[0], nil
		},
	}))
	all := workloads()
	all[0].sql = "SELECT count(*), sum(counted(v)) FROM g"
	var running sync.WaitGroup
	for i := range queries {
		running.Go(func() {
			w := all[i%len(all)]
			if got, err := e.rows(inSmallBatches(t), w.sql); err != nil || !slices.Equal(got, []string{w.want}) {
				t.Errorf("%s: got %q and the error %v", w.name, got, err)
			}
		})
	}
	running.Wait()
	if t.Logf("%d bytes were reserved at once", e.memory().Peak()); e.memory().Peak() > limit {
		t.Error("that is over the limit")
	}
}

// Each result is left open near its end, when its cache of chunks is full.
func TestIdleQueriesDoNotStarveTheNext(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 1, MemoryLimit: 512 << 10}).withSample()
	for range 12 {
		result, err := e.Query(inSmallBatches(t), "SELECT a.v, b.v FROM g a JOIN g b ON a.x = b.x AND 63 - a.y = b.y")
		must(t, err)
		defer result.Release()
		for rows := int64(0); rows < sampleCells-1 && result.Next(); {
			rows += result.RecordBatch().NumRows()
		}
		must(t, result.Err())
	}
}

func TestMemoryIsFlatOverManyQueries(t *testing.T) {
	e := newEngine(t, ravel.Options{Threads: 2}).withSample()
	heapAfter := func(queries int) int64 {
		for i := range queries {
			n := i % sampleCells
			cell := fmt.Sprintf("FROM g WHERE y = %d AND x = %d", n/sampleColumns, n%sampleColumns)
			switch i % 4 {
			case 0:
				e.expect("SELECT v "+cell, fmt.Sprint(scramble(n)))
			case 1:
				e.expect("SELECT v, count(*) "+cell+" GROUP BY v ORDER BY v", fmt.Sprint(scramble(n), " | 1"))
			case 2:
				if _, err := e.rows(t.Context(), fmt.Sprint("SELECT absent", i, " ", cell)); err == nil {
					t.Fatal("a column that does not exist was found")
				}
			default:
				result, err := e.Query(t.Context(), "SELECT * FROM g")
				must(t, err)
				result.Release()
			}
		}
		e.checkClean("many queries")
		runtime.GC()
		runtime.GC() // pools take two
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	queries := effort(10_000, 1000)
	before, after := heapAfter(200), heapAfter(queries)
	if t.Logf("the heap grew by %d bytes over %d queries", after-before, queries); after-before > 128<<10 {
		t.Error("that is too much")
	}
}
