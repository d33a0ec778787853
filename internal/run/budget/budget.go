// Package budget accounts for memory. Budgets nest: an engine's holds its
// queries', and a query's holds its operators'.
//
// Memory is taken in two ways. TryReserve is for what only makes a query faster,
// such as a table that could spill. Reserve is for what it cannot do without.
// The first leaves room for other queries, and the second empties the cache before it fails.
package budget

import (
	"math"
	"sync/atomic"
)

// However many queries run, each may plan for leastShare, and each operator hold leastAccount.
// With less they would spill a file for every few rows.
const leastShare, leastAccount = 1 << 20, 32 << 10

// Budget is an account of bytes. It is safe for concurrent use.
type Budget struct {
	*pool
	parent     *Budget
	query      *Budget // that this is, or is a part of; nil outside queries
	used, peak atomic.Int64
}

// pool is what an outermost budget shares with all those inside it.
type pool struct {
	total   int64
	queries atomic.Int64
	shed    atomic.Pointer[func(n int64) bool]
}

// New returns a budget of limit bytes.
func New(limit int64) *Budget { return &Budget{pool: &pool{total: limit}} }

// Unlimited returns a budget that refuses nothing.
func Unlimited() *Budget { return New(math.MaxInt64) }

// Child returns an account whose bytes are also charged to b.
func (b *Budget) Child() *Budget { return &Budget{pool: b.pool, parent: b, query: b.query} }

// Query returns the account of a query, which has a share of b until end is called.
func (b *Budget) Query() (account *Budget, end func()) {
	account = b.Child()
	account.query = account
	b.queries.Add(1)
	return account, func() {
		account.ReleaseAll()
		b.queries.Add(-1)
	}
}

// Total returns the size of the outermost budget.
func (b *Budget) Total() int64 { return b.total }

// Limit returns what a query should plan for: the total, shared evenly among those that are running.
func (b *Budget) Limit() int64 {
	return max(b.total/max(1, b.queries.Load()), min(b.total, leastShare))
}

// Used returns the bytes reserved now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Peak returns the most bytes that were ever reserved at once.
func (b *Budget) Peak() int64 { return b.peak.Load() }

// TryReserve takes n bytes if they can be spared. Call it before allocating them.
func (b *Budget) TryReserve(n int64) bool {
	switch {
	case b.query == nil || b.queries.Load() <= 1 || b.Used()+n <= leastAccount:
		return b.take(n, b.total)
	case b.query.Used()+n <= b.Limit()/2:
		return b.take(n, b.total/4*3)
	default:
		return b.take(n, b.total/2)
	}
}

// take charges n bytes, unless the outermost budget would then hold more than a ceiling.
func (b *Budget) take(n, ceiling int64) bool {
	var used int64
	if b.parent != nil {
		if !b.parent.take(n, ceiling) {
			return false
		}
		used = b.used.Add(n)
	}
	// Adding first and taking back would let a refused request fail those beside it.
	for taken := b.parent != nil; !taken; {
		before := b.used.Load()
		if used = before + n; n != 0 && (used > ceiling || used < 0) {
			return false
		}
		taken = b.used.CompareAndSwap(before, used)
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
