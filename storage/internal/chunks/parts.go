package chunks

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/storage/internal/codec"
)

// strayParts is how many parts of one chunk are fetched that nobody announced. A reader
// that comes for more is working through the chunk, and one request for it all costs less.
const strayParts = 2

// span is some of the bytes of an uncompressed chunk. The zero value is all of any chunk.
type span struct{ start, end int64 }

func (s span) isWhole() bool { return s == span{} }

func (s span) covers(other span) bool {
	return s.isWhole() || !other.isWhole() && s.start <= other.start && other.end <= s.end
}

// of returns where the span is in a chunk of some length.
func (s span) of(length int64) (start, end int64) {
	if s.isWhole() {
		return 0, length
	}
	return min(s.start, length), min(s.end, length)
}

func (c chunkID) whole() chunkID { return chunkID{array: c.array, number: c.number} }

// partOf returns a piece's chunk, narrowed to the bytes from its first cell to its last if that saves most of them.
func (s *Session) partOf(a *Array, p piece) chunkID {
	id := a.chunkOf(p)
	if !a.plain || !a.Remote() || s.Off.Has(shortcut.PartialFetches) {
		return id
	}
	first, last, cells := 0, 0, 1
	for d := range p {
		along, length := &p[d], a.storedLength(d, p[d].chunk)
		first = first*length + along.within(along.ranges[0]).Lo
		last = last*length + along.within(along.ranges[len(along.ranges)-1]).Hi - 1
		cells *= length
	}
	size, needed := int64(a.cellSize), last+1-first
	if saved := cells - needed; saved > needed && int64(saved)*size > mergeGap {
		id.part = span{int64(first) * size, int64(last+1) * size}
	}
	return id
}

// choose returns what to read a piece from: the open chunk or another that has its bytes, or else its own part.
func (r *reader) choose(a *Array) chunkID {
	id := r.session.partOf(a, r.piece)
	switch {
	case id.part.isWhole():
		return id
	case r.current.whole() == id.whole() && r.current.part.covers(id.part):
		return r.current
	case r.session.decoded.Has(cacheKey{a, id.number}):
		return id.whole()
	}
	f := r.session.fetcher
	f.mu.Lock()
	defer f.mu.Unlock()
	if covering, found := f.covering(id); found {
		return covering
	}
	if f.strays[id.whole()]++; f.strays[id.whole()] > strayParts {
		return id.whole()
	}
	return id
}

// covering returns a fetch or a cached chunk that has a part's bytes, or else that part. The caller holds the lock.
func (f *fetcher) covering(id chunkID) (_ chunkID, found bool) {
	if id.part.isWhole() {
		return id, false
	}
	whole, kept := id.whole(), id.array.origin.Fetched
	if f.fetches[whole] != nil || kept != nil && kept.Has(whole) {
		return whole, true
	}
	i := slices.IndexFunc(f.parts[whole], func(part span) bool { return part.covers(id.part) })
	if i >= 0 {
		id.part = f.parts[whole][i]
	}
	return id, i >= 0
}

// forgetPart notes that a fetch has ended. The caller holds the lock.
func (f *fetcher) forgetPart(id chunkID) {
	whole := id.whole()
	if f.parts[whole] = slices.DeleteFunc(f.parts[whole], func(part span) bool { return part == id.part }); len(f.parts[whole]) == 0 {
		delete(f.parts, whole)
	}
}

// fetchedPart is a format.Encoded of which only some bytes are there.
type fetchedPart struct {
	bytes       codec.Bytes
	start, size int64
}

func (p *fetchedPart) Size() int64 { return p.size }

func (p *fetchedPart) Slice(offset int64, n int, buf []byte) ([]byte, error) {
	if offset > p.size-int64(n) {
		return nil, fault.New(fault.ErrCorrupt, "the chunk has %d bytes, and so not %d at offset %d", p.size, n, offset)
	}
	return p.bytes.Slice(offset-p.start, n, buf)
}
