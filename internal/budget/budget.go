// Package budget accounts for memory. Budgets nest: an engine's holds its
// queries', and a query's holds its operators'.
package budget

import (
	"math"
	"sync/atomic"
)

// Budget is an account of bytes. It is safe for concurrent use.
type Budget struct {
	parent     *Budget
	limit      int64
	used, peak atomic.Int64
}

// New returns a budget of limit bytes.
func New(limit int64) *Budget { return &Budget{limit: limit} }

// Unlimited returns a budget that refuses nothing.
func Unlimited() *Budget { return New(math.MaxInt64) }

// Child returns an account whose bytes are also charged to b.
func (b *Budget) Child() *Budget { return &Budget{parent: b, limit: b.limit} }

// Limit returns the size of the outermost budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes reserved now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most bytes that were ever reserved at once.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// TryReserve takes n bytes if they are free. Call it before allocating them.
func (b *Budget) TryReserve(n int64) bool {
	if b.parent != nil && !b.parent.TryReserve(n) {
		return false
	}
	used := b.used.Add(n)
	if b.parent == nil && (used > b.limit || used < 0) {
		b.used.Add(-n)
		return false
	}
	for peak := b.peak.Load(); used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return true
}

// Release gives n bytes back.
func (b *Budget) Release(n int64) {
	for ; b != nil; b = b.parent {
		b.used.Add(-n)
	}
}

// ReleaseAll gives back whatever is still reserved.
func (b *Budget) ReleaseAll() { b.Release(b.Used()) }
