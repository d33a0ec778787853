package pipe

import (
	"runtime"
	"sync"
	"time"
)

const quietBeforeCollecting = 250 * time.Millisecond

// collector runs the garbage collector, which alone finds the datasets that the client need not hold any longer.
// It does nothing until there has been one.
type collector struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (c *collector) start() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		c.timer = time.AfterFunc(quietBeforeCollecting, runtime.GC)
	}
}

// now is for a request that may have replaced a dataset. A loop of those may never fall quiet.
func (c *collector) now() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		go runtime.GC()
	}
}

// whenQuiet is for the end of anything that may have been a dataset's last reader.
func (c *collector) whenQuiet() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer != nil {
		c.timer.Reset(quietBeforeCollecting)
	}
}
