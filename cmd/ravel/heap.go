package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// deferFirstCollection lets the heap reach 32 MB, rather than 4, before it is first
// collected. Most queries end before then, and so never lose a core to the collector.
func deferFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
