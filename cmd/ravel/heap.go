package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// firstHeap is where the first collection comes. Most short queries end before, and so never lose a core to it.
	firstHeap = 24 << 20
	// leastGarbage is what may gather between later ones.
	leastGarbage = 8 << 20
	// defaultHeap is Go's least heap, which grows with the percentage.
	defaultHeap = 4 << 20
)

// paceCollections allows garbage in proportion to what a collection costs, which is the part of the heap that has pointers.
// Go's own rule lets it equal the whole heap, and a query's is mostly cells.
func paceCollections() {
	if os.Getenv("GOGC") == "" {
		setPace(100 * firstHeap / defaultHeap)
	}
}

// setPace holds until the next collection is over.
func setPace(percent uint64) {
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*int), func(struct{}) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
		metrics.Read(heap)
		live, scanned := max(heap[0].Value.Uint64(), defaultHeap), heap[1].Value.Uint64()
		setPace(100 * max(leastGarbage, live/8, min(2*scanned, live)) / live)
	}, struct{}{})
}
