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
	own        int64   // the limit of a query that has one, or 0
	used, peak atomic.Int64
}

// pool is what an outermost budget shares with all those inside it.
type pool struct {
	total   int64
	queries atomic.Int64
	shed    atomic.Pointer[Shedder]
}

// New returns a budget of limit bytes.
func New(limit int64) *Budget { return &Budget{pool: &pool{total: limit}} }

// Unlimited returns a budget that refuses nothing.
func Unlimited() *Budget { return New(math.MaxInt64) }

// Child returns an account whose bytes are also charged to b.
func (b *Budget) Child() *Budget { return &Budget{pool: b.pool, parent: b, query: b.query} }

// Query returns the account of a query, which has a share of b until end is called.
// A limit above zero is the most that it may hold.
func (b *Budget) Query(limit int64) (account *Budget, end func()) {
	account = b.Child()
	account.query = account
	if limit > 0 && limit < b.total {
		account.own = limit
	}
	b.queries.Add(1)
	return account, func() {
		account.ReleaseAll()
		b.queries.Add(-1)
	}
}

// Total returns the most that b could ever hold: its query's own limit, or else the size of the outermost budget.
func (b *Budget) Total() int64 {
	if b.query != nil && b.query.own > 0 {
		return b.query.own
	}
	return b.total
}

// Limit returns what a query should plan for: an even share among those that are running, within its own limit.
func (b *Budget) Limit() int64 {
	return min(b.Total(), max(b.total/max(1, b.queries.Load()), leastShare))
}

// Holds reports whether what is charged to an account is charged to b.
func (b *Budget) Holds(account *Budget) bool {
	for account != nil && account != b {
		account = account.parent
	}
	return account != nil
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

// take charges n bytes, unless the outermost budget would then hold more than a ceiling, or the query more than its own limit.
func (b *Budget) take(n, ceiling int64) (taken bool) {
	var used int64
	switch {
	case b.parent == nil:
		used, taken = b.addWithin(n, ceiling)
	case b.own > 0: // asked first, so that its refusals never touch what other queries share
		if used, taken = b.addWithin(n, b.own); taken && !b.parent.take(n, ceiling) {
			b.used.Add(-n)
			return false
		}
	case b.parent.take(n, ceiling):
		used, taken = b.used.Add(n), true
	}
	for peak := b.peak.Load(); taken && used > peak && !b.peak.CompareAndSwap(peak, used); {
		peak = b.peak.Load()
	}
	return taken
}

// addWithin adds to b alone. Adding first and taking back would let a refused request fail those beside it.
func (b *Budget) addWithin(n, ceiling int64) (used int64, added bool) {
	for !added {
		before := b.used.Load()
		if used = before + n; n != 0 && (used > ceiling || used < 0) {
			return before, false
		}
		added = b.used.CompareAndSwap(before, used)
	}
	return used, true
}

// Release gives n bytes back.
func (b *Budget) Release(n int64) {
	for ; b != nil; b = b.parent {
		b.used.Add(-n)
	}
}

// ReleaseAll gives back whatever is still reserved.
func (b *Budget) ReleaseAll() { b.Release(b.Used()) }
