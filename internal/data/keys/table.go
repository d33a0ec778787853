// Package keys numbers the distinct rows of key vectors, for grouping and joins.
// NULL equals NULL, and -0 equals 0.
package keys

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	blockRows = 512 // encoded and probed at a time, so that their words stay in L1
	minSlots  = 16
)

// Table gives each distinct row a number, counting from 0 in order of first appearance.
// The vectors given to it have the layouts of its types, and a value for each row.
type Table struct {
	codec
	len int
	// rows holds each key as codec.width words.
	rows []uint64
	// slots is open addressing. A slot has 32 bits of hash above the key's number
	// plus one, so that growing never looks at a key and probing seldom does.
	slots  []uint64
	direct direct
	memo   memo
	frugal bool
	off    shortcut.Set
	keys   []*vec.Vector // made by Keys
}

// block is the working memory for blockRows rows.
type block struct {
	words []uint64
	tags  [blockRows]uint32
}

var blocks = sync.Pool{New: func() any { return new(block) }}

// NewTable returns an empty table for keys of the given types.
func NewTable(keyTypes []types.Type) *Table {
	t := &Table{codec: newCodec(keyTypes), slots: make([]uint64, minSlots)}
	t.direct.init(keyTypes)
	return t
}

// Without switches off some shortcuts of an empty table, and returns it.
func (t *Table) Without(off shortcut.Set) *Table {
	t.off, t.direct.on = off, t.direct.on && !off.Has(shortcut.DirectSlots)
	return t
}

// Reset empties the table, and keeps most of its memory.
func (t *Table) Reset() {
	clear(t.slots)
	*t = Table{codec: newCodec(t.types), rows: t.rows[:0], slots: t.slots, off: t.off}
	t.direct.init(t.types)
	t.Without(t.off)
}

// Economize has an empty table spend no memory on going faster, until it is Reset.
func (t *Table) Economize() { t.frugal = true }

// Len returns the number of distinct rows.
func (t *Table) Len() int { return t.len }

// Bytes estimates the memory that the table holds.
func (t *Table) Bytes() int64 { return t.BytesFor(t.len) }

// TextBytes returns the part of Bytes that is text.
func (t *Table) TextBytes() int64 { return t.textBytes }

// BytesFor is what Bytes will be with n keys, leaving out text that is yet to come.
func (t *Table) BytesFor(n int) int64 {
	slots := max(len(t.slots), slotsFor(n))
	return int64(8*slots+8*max(cap(t.rows), slots/2*t.width)+4*len(t.direct.ids)+t.memo.bytes()) + t.textBytes
}

func slotsFor(keys int) int { return 1 << bits.Len(uint(max(2*keys, minSlots)-1)) }

// Insert sets ids[i] to the number of row i, for n rows, adding those that are new.
func (t *Table) Insert(cols []*vec.Vector, n int, ids []int32) {
	if !t.flagged() && needsFlags(cols) {
		t.rows = t.addFlags(t.rows, t.len)
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	at := 0
	for t.direct.on {
		if at = t.direct.lookup(cols[0], at, n, ids); at == n {
			return
		}
		t.insertBlock(b, cols, at, ids[at:at+1])
		t.direct.learn(cols[0], at, ids[at], t.frugal)
		at++
	}
	for at < n {
		end := min(at+blockRows, n)
		if !t.frugal && !t.off.Has(shortcut.KeyMemo) && t.memo.suits(cols, t.len) {
			at = t.insertRemembered(b, cols, at, ids[:end])
		}
		if at < end {
			t.insertBlock(b, cols, at, ids[at:end])
		}
		at = end
	}
}

// insertRemembered numbers rows through the memo for as long as that pays, and returns the next.
func (t *Table) insertRemembered(b *block, cols []*vec.Vector, at int, ids []int32) int {
	for range mostMisses {
		var missed *memoEntry
		if at, missed = t.memo.recall(cols[0], at, ids); missed == nil {
			return at
		}
		t.insertBlock(b, cols, at, ids[at:at+1])
		missed.number, at = ids[at]+1, at+1
	}
	t.memo.resting = restingBlocks
	return at
}

// Find sets ids[i] to the number of row i, or to -1 if it is absent.
// Once inserts have ended, any number of goroutines may call it.
func (t *Table) Find(cols []*vec.Vector, n int, ids []int32) {
	if t.direct.on {
		for at := t.direct.lookup(cols[0], 0, n, ids); at < n; at = t.direct.lookup(cols[0], at+1, n, ids) {
			ids[at] = -1
		}
		return
	}
	b := blocks.Get().(*block)
	defer blocks.Put(b)
	for at := 0; at < n; at += blockRows {
		found := ids[at:min(at+blockRows, n)]
		t.guess(b, cols, at, found, false)
		for i, id := range found {
			if id < 0 {
				found[i], _ = t.probe(b.tags[i], b.words[i*t.width:][:t.width])
			}
		}
	}
	if !t.flagged() {
		rejectNulls(cols, ids[:n])
	}
}

// rejectNulls marks as absent the rows that have a NULL for which the table has no flag.
func rejectNulls(cols []*vec.Vector, ids []int32) {
	for _, col := range cols {
		if needsFlag(col) {
			for i, null := range col.Nulls[:len(ids)] {
				ids[i] |= -int32(null)
			}
		}
	}
}

// guess numbers most of the rows that the table has, and gives the rest -1. Its loops
// have no branch that depends on the keys, so their cache misses overlap.
func (t *Table) guess(b *block, cols []*vec.Vector, at int, ids []int32, adding bool) {
	n, width := len(ids), t.width
	b.words = slices.Grow(b.words[:0], n*width)[:n*width]
	t.encode(b.words, cols, at, n, adding)
	// The keys of a grid come again in the order in which they first came.
	first, _ := t.probe(tagOf(b.words[:len(cols)]), b.words[:width])
	if first >= 0 && int(first)+n <= t.len && slices.Equal(b.words, t.rows[int(first)*width:][:n*width]) {
		for i := range ids {
			ids[i] = first + int32(i)
		}
		return
	}
	setTags(b.tags[:n], b.words, width, len(cols))
	matchTags(ids, b.tags[:n], t.slots)
	for c := 0; c < width && t.len > 0; c++ {
		confirm(ids, b.words[c:], t.rows[c:], width)
	}
}

func setTags(tags []uint32, words []uint64, width, hashed int) {
	switch hashed {
	case 1:
		for i := range tags {
			tags[i] = finish(mix(tableSeed, words[i*width]))
		}
	case 2:
		for i := range tags {
			tags[i] = finish(mix(mix(tableSeed, words[i*width]), words[i*width+1]))
		}
	default:
		for i := range tags {
			tags[i] = tagOf(words[i*width:][:hashed])
		}
	}
}

// matchTags looks in each tag's home and in the next slot, where nearly all keys are.
func matchTags(ids []int32, tags []uint32, slots []uint64) {
	ids = ids[:len(tags)]
	for i, tag := range tags {
		slot := home(tag, len(slots))
		first, second := slots[slot], slots[(slot+1)&(len(slots)-1)]
		number := uint32(second) & -uint32(simd.Flag(uint32(second>>32) == tag))
		ids[i] = int32(max(number, uint32(first)&-uint32(simd.Flag(uint32(first>>32) == tag)))) - 1
	}
}

// confirm takes back the numbers whose keys differ in one word, as those with equal tags can.
func confirm(ids []int32, words, rows []uint64, width int) {
	for i, id := range ids {
		ids[i] = id | -int32(simd.Flag(rows[int(id&^(id>>31))*width] != words[i*width]))
	}
}

// tagOf differs from Hash, so that one partition's keys still spread over all slots.
func tagOf(words []uint64) uint32 {
	hash := uint64(tableSeed)
	for _, word := range words {
		hash = mix(hash, word)
	}
	return finish(hash)
}

func finish(hash uint64) uint32 { return uint32(hash * golden >> 32) }

func home(tag uint32, slots int) int { return int(uint64(tag) * uint64(slots) >> 32) }

// probe returns a key's number, or -1 and the slot where it belongs.
func (t *Table) probe(tag uint32, key []uint64) (id int32, slot int) {
	for slot = home(tag, len(t.slots)); ; slot = (slot + 1) & (len(t.slots) - 1) {
		entry := t.slots[slot]
		id = int32(uint32(entry)) - 1
		if entry == 0 || uint32(entry>>32) == tag && slices.Equal(key, t.rows[int(id)*len(key):][:len(key)]) {
			return id, slot
		}
	}
}

func (t *Table) insertBlock(b *block, cols []*vec.Vector, at int, ids []int32) {
	t.guess(b, cols, at, ids, true)
	for i, guessed := range ids {
		if guessed >= 0 {
			continue
		}
		tag, key := b.tags[i], b.words[i*t.width:][:t.width]
		id, slot := t.probe(tag, key)
		if id < 0 {
			id = int32(t.len)
			t.len++
			t.slots[slot] = uint64(tag)<<32 | uint64(t.len)
			if 2*t.len > len(t.slots) {
				t.grow()
			}
			t.rows = append(t.rows, key...)
		}
		ids[i] = id
	}
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	for _, entry := range old {
		if entry == 0 {
			continue
		}
		slot := home(uint32(entry>>32), len(t.slots))
		for t.slots[slot] != 0 {
			slot = (slot + 1) & (len(t.slots) - 1)
		}
		t.slots[slot] = entry
	}
	t.rows = append(make([]uint64, 0, len(old)*t.width), t.rows...)
}

// Keys returns the distinct rows, by number. They are a copy, which Bytes does not count.
func (t *Table) Keys() []*vec.Vector {
	if len(t.keys) > 0 && t.keys[0].Len() == t.len {
		return t.keys
	}
	ids := make([]int32, t.len)
	for i := range ids {
		ids[i] = int32(i)
	}
	t.keys = make([]*vec.Vector, len(t.types))
	for c := range t.keys {
		t.keys[c] = new(vec.Vector)
	}
	t.Gather(t.keys, ids)
	return t.keys
}

// Gather makes dst hold the rows that have the given numbers. It may be called as Find may.
func (t *Table) Gather(dst []*vec.Vector, ids []int32) {
	for c, col := range dst {
		t.decode(col, c, t.rows, ids)
	}
}
