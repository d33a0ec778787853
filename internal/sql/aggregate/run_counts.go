package aggregate

import (
	"sync"
	"sync/atomic"

	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	leastOwed = 32   // groups in a run that is worth putting off
	mostOwed  = 4096 // such runs
)

// runCounts is a field that counts each group's values. Adding 1 to a whole run of
// groups is put off, since the same runs come again at each time step: a
// mean over time then reads and writes only its sums, which is half the memory.
type runCounts struct {
	column[int64]

	owing atomic.Bool
	mu    sync.Mutex
	owed  map[groupRun]int64
}

type groupRun struct{ first, length int32 }

func (s *state) addCounts(c *runCounts) {
	c.typ = types.Of(types.Int64)
	*s = append(*s, c)
}

// addPresent adds each flag to its count in a run, or 1 if there are no flags.
func (c *runCounts) addPresent(first int32, flags []uint8, length int) {
	if flags == nil {
		c.addRuns(first, length, 1)
	} else {
		simd.AddFlags(c.of[first:][:length], flags)
	}
}

// addRuns adds to each count in a run.
func (c *runCounts) addRuns(first int32, length, times int) {
	if length < leastOwed {
		for i := range length {
			c.of[int(first)+i] += int64(times)
		}
		return
	}
	if len(c.owed) == mostOwed {
		c.settled()
	}
	if c.owed == nil {
		c.owed = map[groupRun]int64{}
	}
	c.owed[groupRun{first, int32(length)}] += int64(times)
	c.owing.Store(true)
}

// settled returns the true counts. Adding to them needs no settling.
func (c *runCounts) settled() []int64 {
	if c.owing.Load() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for run, times := range c.owed {
			counts := c.of[run.first:][:run.length]
			for i := range counts {
				counts[i] += times
			}
		}
		clear(c.owed)
		c.owing.Store(false)
	}
	return c.of
}

func (c *runCounts) reset() {
	clear(c.owed)
	c.column.reset()
}

func (c *runCounts) export(dst *vec.Vector, groups []int32) {
	c.settled()
	c.column.export(dst, groups)
}
