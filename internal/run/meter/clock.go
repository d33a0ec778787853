// Package meter holds the timers and counters that run inside a query, calls
// its hooks, and turns the counts into a stats.Profile.
package meter

import (
	"context"
	"time"

	"github.com/ravelsql/ravel/stats"
)

// Phase is what a worker is doing.
type Phase uint8

// The phases. At any moment a worker is in exactly one.
const (
	Compute      Phase = iota // in an operator
	Read                      // in a read from a source
	Decompress                // in a codec
	Convert                   // unpacking, masking, and copying to or from Arrow
	WaitRead                  // for a read that runs elsewhere
	WaitThread                // for one of the engine's threads; from here on, no operator is charged
	WaitWorker                // for an earlier partition, or a chunk that another worker is decoding
	WaitConsumer              // for the reader of the result
	Phases                    // their number
)

// Counts is what a worker has spent and read.
type Counts struct {
	Spent [Phases]time.Duration
	stats.Reads
}

func (c *Counts) phases() stats.Phases {
	return stats.Phases{
		Read: c.Spent[Read], Decompress: c.Spent[Decompress], Convert: c.Spent[Convert], Compute: c.Spent[Compute],
		WaitRead: c.Spent[WaitRead], WaitThread: c.Spent[WaitThread], WaitWorker: c.Spent[WaitWorker], WaitConsumer: c.Spent[WaitConsumer],
	}
}

// AddReads adds some counts to a sum, or with a sign of -1, takes them away.
func AddReads(sum *stats.Reads, reads stats.Reads, sign int64) {
	sum.ChunksRead += sign * reads.ChunksRead
	sum.ChunksAbsent += sign * reads.ChunksAbsent
	sum.BytesRead += sign * reads.BytesRead
	sum.BytesDecoded += sign * reads.BytesDecoded
	sum.BytesUsed += sign * reads.BytesUsed
}

// Clock charges all of one goroutine's time to a phase and an operator, with
// one clock reading for each change. Its methods do nothing on a nil Clock.
type Clock struct {
	Counts
	Codecs map[string]*time.Duration // Decompress time by codec

	phase    Phase
	operator *time.Duration
	codec    *time.Duration
	since    time.Duration
	readings int64
}

var epoch = time.Now()

// Now reads the monotonic clock, at half the cost of time.Now.
func Now() time.Duration { return time.Since(epoch) }

// Start begins charging from now, leaving out the time since the last change.
func (c *Clock) Start() {
	if c != nil {
		c.since, c.readings = Now(), c.readings+1
	}
}

// Settle charges the time since the last change, so that Counts is current.
func (c *Clock) Settle() {
	if c == nil {
		return
	}
	now := Now()
	elapsed := now - c.since
	c.since, c.readings = now, c.readings+1
	c.Spent[c.phase] += elapsed
	if c.operator != nil && c.phase < WaitThread {
		*c.operator += elapsed
	}
	if c.phase == Decompress && c.codec != nil {
		*c.codec += elapsed
	}
}

// Switch enters a phase and returns the one to switch back to.
func (c *Clock) Switch(phase Phase) Phase {
	if c == nil || c.phase == phase {
		return phase
	}
	c.Settle()
	previous := c.phase
	c.phase = phase
	return previous
}

// Await waits in a phase for work that runs elsewhere.
func (c *Clock) Await(ctx context.Context, ready <-chan struct{}, phase Phase) error {
	select {
	case <-ready:
		return nil
	default:
	}
	defer c.Switch(c.Switch(phase))
	select {
	case <-ready:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SwitchCodec enters Decompress on behalf of a codec, named as users know it.
func (c *Clock) SwitchCodec(name string) Phase {
	if c == nil {
		return Decompress
	}
	c.Settle()
	if c.codec = c.Codecs[name]; c.codec == nil {
		if c.Codecs == nil {
			c.Codecs = map[string]*time.Duration{}
		}
		c.codec = new(time.Duration)
		c.Codecs[name] = c.codec
	}
	previous := c.phase
	c.phase = Decompress
	return previous
}

// Enter begins computing in an operator, and returns the operator to go back to.
func (c *Clock) Enter(operator *time.Duration) *time.Duration {
	if c == nil {
		return nil
	}
	c.Settle()
	previous := c.operator
	c.operator, c.phase = operator, Compute
	return previous
}
