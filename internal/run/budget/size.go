package budget

import (
	"strconv"

	"github.com/ravelsql/ravel/internal/base/fault"
)

// ShedFrom names what Reserve takes memory back from: a function that releases about n bytes, or as many
// as it can, and reports whether there were any. Reserve is never called under a lock that it takes.
func (b *Budget) ShedFrom(shed func(n int64) bool) { b.shed.Store(&shed) }

// Reserve takes n bytes for something that cannot do without them, or fails in its name.
func (b *Budget) Reserve(n int64, who string) error {
	for more := n <= b.total; more; {
		if b.take(n, b.total) {
			return nil
		}
		shed := b.shed.Load()
		more = shed != nil && (*shed)(b.shortfall(n))
	}
	if b.take(n, b.total) { // another caller may have emptied the cache
		return nil
	}
	return fault.New(fault.ErrMemory, "%s needs more memory than the limit of %s; raise it with --memory-limit or Options.MemoryLimit",
		who, FormatBytes(b.total))
}

// shortfall returns how many bytes must be released before n can be taken.
func (b *Budget) shortfall(n int64) int64 {
	for b.parent != nil {
		b = b.parent
	}
	return max(1, n-(b.total-b.Used()))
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
