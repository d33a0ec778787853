package budget

import (
	"strconv"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// A Shedder releases about n of the bytes that a budget holds, or as many as it can, and reports whether there were any.
type Shedder func(n int64, from *Budget) bool

// ShedFrom names what Reserve takes memory back from. Reserve is never called under a lock that it takes.
func (b *Budget) ShedFrom(shed Shedder) { b.shed.Store(&shed) }

// Reserve takes n bytes for something that cannot do without them, or fails in its name.
func (b *Budget) Reserve(n int64, who string) error {
	for more := n <= b.Total(); more; {
		if b.take(n, b.total) {
			return nil
		}
		shed, full := b.shed.Load(), b.tightest(n)
		more = shed != nil && (*shed)(max(1, n-(full.Total()-full.Used())), full)
	}
	if b.take(n, b.total) { // another caller may have emptied the cache
		return nil
	}
	if full := b.tightest(n); full.own > 0 {
		return fault.New(fault.ErrMemory, "%s needs more memory than this query's limit of %s", who, FormatBytes(full.own))
	}
	return fault.New(fault.ErrMemory, "%s needs more memory than the limit of %s; raise it with --memory-limit or Options.MemoryLimit",
		who, FormatBytes(b.total))
}

// tightest returns the query's account if its own limit has no room for n bytes, and otherwise the outermost budget.
func (b *Budget) tightest(n int64) *Budget {
	for b.parent != nil && (b.own == 0 || n <= b.own-b.Used()) {
		b = b.parent
	}
	return b
}

// FormatBytes writes a size for people, in powers of 1000.
func FormatBytes(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10) + " bytes"
	}
	size, unit := float64(n)/1000, 0
	for ; size >= 999.5; unit++ {
		size /= 1000
	}
	return strconv.FormatFloat(size, 'g', 3, 64) + " " + "kMGTPE"[unit:unit+1] + "B"
}
