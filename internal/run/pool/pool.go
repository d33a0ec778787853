// Package pool lends byte buffers, so that decoding allocates nothing per chunk, and a result little per record.
package pool

import (
	"math/bits"
	"sync"
)

// Slack is the spare capacity of every buffer. Decompressors use their
// fastest loops only where they may write a little past the end.
const Slack = 64

const (
	smallest       = 4096
	stepsPerDouble = 8 // so a buffer is at most an eighth too large
)

var classes [bits.UintSize * stepsPerDouble]sync.Pool

// Buffer holds at most one borrowed slice. Its zero value holds none.
type Buffer struct {
	held *[]byte
}

// Take returns n bytes of arbitrary content, which replace those taken before.
func (b *Buffer) Take(n int) []byte {
	if b.held == nil || len(*b.held) < n {
		b.Release()
		class, size := classOf(n)
		if b.held, _ = classes[class].Get().(*[]byte); b.held == nil {
			fresh := make([]byte, size, size+Slack)
			b.held = &fresh
		}
	}
	return (*b.held)[: n : n+Slack]
}

// Release gives the bytes back.
func (b *Buffer) Release() {
	if b.held != nil {
		class, _ := classOf(len(*b.held))
		classes[class].Put(b.held)
		b.held = nil
	}
}

// classOf rounds n up to a size that is pooled.
func classOf(n int) (class, size int) {
	last := max(n, smallest) - 1
	shift := bits.Len(uint(last / (2 * stepsPerDouble)))
	steps := last >> shift
	return shift*stepsPerDouble + steps%stepsPerDouble, (steps + 1) << shift
}
