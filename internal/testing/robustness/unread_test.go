package robustness

import (
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/ravelsql/ravel"
)

func TestUnreadRecordsKeepToTheMemoryLimit(t *testing.T) {
	const rows, record = 5 << 20, 8 << 16 // bytes of 65,536 BIGINTs
	for _, c := range []struct{ limit, leastAhead, mostAhead int64 }{
		{limit: 1 << 20, leastAhead: record, mostAhead: record},
		{limit: 32 << 20, leastAhead: 2 << 20, mostAhead: 2<<20 + record},
		{limit: 1 << 30, leastAhead: 16 * record, mostAhead: 64 << 20},
	} {
		synctest.Test(t, func(t *testing.T) {
			allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
			defer allocator.AssertSize(t, 0)
			engine := ravel.New(ravel.Options{Threads: 4, MemoryLimit: c.limit, Allocator: allocator})
			defer engine.Close()
			result, err := engine.Query(t.Context(), "FROM range($1)", rows)
			if err != nil {
				t.Fatal(err)
			}
			defer result.Release()

			var read, mostAhead int64
			for result.Next() {
				synctest.Wait() // until the workers are as far ahead as they can get
				mostAhead = max(mostAhead, int64(allocator.CurrentAlloc())-8*result.RecordBatch().NumRows())
				for _, value := range result.RecordBatch().Column(0).(*array.Int64).Values() {
					if value != read {
						t.Fatalf("in %d bytes, row %d is %d", c.limit, read, value)
					}
					read++
				}
			}
			if result.Err() != nil || read != rows {
				t.Fatalf("in %d bytes, there were %d rows and %v", c.limit, read, result.Err())
			}
			if counted := result.Profile().PeakMemory; mostAhead < c.leastAhead || mostAhead > min(c.mostAhead, counted+record) {
				t.Errorf("in %d bytes, %d waited for the reader, and %d were counted", c.limit, mostAhead, counted)
			}
		})
	}
}
