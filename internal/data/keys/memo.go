package keys

import (
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	memoBits = 12
	// memoAfter is how many rows a table must have seen for each key, and for each entry, before it makes a memo.
	memoAfter = 16
	// mostMisses in a block of rows show that the memo costs more than it saves. It then rests for some blocks.
	mostMisses, restingBlocks = blockRows / 8, 64
)

// memo remembers the numbers of recent keys of one column, by their bits as they are stored. It is
// for the bins of a histogram, which are few and come over and over: a row is one multiplication and one load.
type memo struct {
	entries *[1 << memoBits]memoEntry
	rows    int // that the table has been given
	resting int
}

type memoEntry struct {
	bits   uint64
	number int32 // plus 1, so that an empty entry has none
}

func (m *memo) bytes() int {
	if m.entries == nil {
		return 0
	}
	return int(unsafe.Sizeof(*m.entries))
}

// suits reports whether to try the memo on the next block of rows.
func (m *memo) suits(cols []*vec.Vector, keys int) bool {
	m.rows, m.resting = m.rows+blockRows, max(m.resting-1, 0)
	if len(cols) != 1 || m.resting > 0 || m.rows < memoAfter*max(keys, 1<<memoBits) {
		return false
	}
	if layout := cols[0].Type.Layout(); cols[0].Nulls != nil || layout == types.AsString || layout == types.AsByte {
		return false
	}
	if m.entries == nil {
		m.entries = new([1 << memoBits]memoEntry)
	}
	return true
}

// recall numbers the rows from at, and returns the first that it does not know, with the entry for it.
func (m *memo) recall(col *vec.Vector, at int, ids []int32) (int, *memoEntry) {
	if col.Type.Layout().Width() == 4 {
		return recall(m.entries, bitsOf[uint32](col), at, ids)
	}
	return recall(m.entries, bitsOf[uint64](col), at, ids)
}

func bitsOf[T uint32 | uint64](v *vec.Vector) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.Bytes()))), v.Len())
}

func recall[T uint32 | uint64](entries *[1 << memoBits]memoEntry, keys []T, at int, ids []int32) (int, *memoEntry) {
	keys = keys[:len(ids)]
	for i := max(at, 0); i < len(ids); i++ {
		bits := uint64(keys[i])
		// A round number's bits are all at the top, from where a multiplication cannot spread them.
		e := &entries[(bits^bits>>32)*golden>>(64-memoBits)]
		if e.bits != bits || e.number == 0 {
			*e = memoEntry{bits: bits}
			return i, e
		}
		ids[i] = e.number - 1
	}
	return len(ids), nil
}
