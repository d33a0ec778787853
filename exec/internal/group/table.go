package group

import (
	"math"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
)

const (
	// leastSpill and leastGroups are the size below which a table gains nothing by spilling.
	leastSpill, leastGroups = 8 << 10, 128
	// roomy is the share of memory in which a table can afford a slot for each value in its keys' range.
	roomy = 2 << 20
	// parcelRows and parcelBytes bound a batch of exported groups.
	parcelRows, parcelBytes = 4 << 10, 256 << 10
)

// table is a hash table of groups and their states, for one goroutine. When it
// outgrows its share of memory, it empties itself into its overflow.
//
// Groups travel between tables in parcels: batches of their keys, their first
// positions, and their states.
type table struct {
	*grouping
	keys   *keys.Table
	atlas  *atlas  // or nil
	first  []int64 // the position at which each group first appeared
	states accumulators

	overflow    *spill.Parts
	share, held int64
	// generation changes whenever the groups' numbers lose their meaning.
	generation int
	ids        []int32
}

func (g *grouping) newTable(overflow *spill.Parts) *table {
	t := &table{grouping: g, overflow: overflow, share: g.share}
	t.free()
	t.atlas = newAtlas(g.keyTypes, g.env.Off)
	return t
}

// free empties the table and gives up its memory.
func (t *table) free() {
	t.keys, t.first, t.states = keys.NewTable(t.keyTypes).Without(t.env.Off), nil, newAccumulators(t.calls, 0)
	t.atlas = nil
	t.generation++
	t.env.Memory.Release(t.held)
	t.held = 0
}

func (t *table) len() int { return len(t.first) }

func (t *table) stateBytes() int64 { return t.states.bytes() + 8*int64(cap(t.first)) }

// hold makes the table's reservation the given size, if that is within its share and is free.
func (t *table) hold(bytes int64) bool {
	switch {
	case bytes <= t.held:
		t.env.Memory.Release(t.held - bytes)
	case bytes > t.share || !t.env.Memory.TryReserve(bytes-t.held):
		return false
	}
	t.held = bytes
	return true
}

// number sets ids to the groups of n rows, and adds those that are new. It may spill first,
// so the numbers of an earlier call are no longer good. Call settle after updating the states.
func (t *table) number(cols []*vec.Vector, n int, ids []int32) error {
	// Up to the size of a batch, a table is accounted for only afterwards, since few
	// of the rows are likely to be new. The states' slices grow by half at a time.
	if most := t.len() + n; t.len() > n {
		bytes := t.keys.BytesFor(most) + t.atlas.bytes() + max(t.stateBytes(), t.groupBytes*int64(most)*3/2)
		if (most > math.MaxInt32/2 || !t.hold(bytes)) && t.canSpill() {
			if err := t.spill(); err != nil {
				return err
			}
		}
	}
	if t.len() == 0 && min(t.share, t.env.Memory.Limit()/int64(t.env.Threads)) < roomy {
		t.keys.Economize()
	}
	if t.keys.Insert(cols, n, ids); t.keys.Len() > t.len() {
		t.grow(t.keys.Len())
	}
	return nil
}

func (t *table) grow(groups int) {
	held := t.len()
	if groups > cap(t.first) {
		t.first = slices.Grow(t.first, max(groups-held, held/2))
	}
	t.first = t.first[:groups]
	for group := held; group < groups; group++ {
		t.first[group] = math.MaxInt64
	}
	for _, a := range t.states {
		a.Grow(groups)
	}
}

// stamp gives the next positions to the groups that have just been added.
func (t *table) stamp(order *order) {
	fresh := t.len()
	for fresh > 0 && t.first[fresh-1] == math.MaxInt64 {
		fresh--
	}
	for ; fresh < t.len(); fresh++ {
		t.first[fresh] = order.take(1)
	}
}

func (t *table) bytes() int64 { return t.keys.Bytes() + t.atlas.bytes() + t.stateBytes() }

// canSpill is false for a few small groups, whatever room they have: cutting them further would only multiply the files.
func (t *table) canSpill() bool {
	few := t.len() < leastGroups && t.keys.TextBytes() < leastSpill && (t.bounded || t.stateBytes() < leastSpill)
	return t.len() > 1 && !few && t.bytes() > leastSpill && t.overflow.Divides()
}

// settle accounts for what the table now holds, and spills if that is too much.
func (t *table) settle() error {
	bytes := t.bytes()
	if t.hold(bytes) {
		return nil
	}
	if t.canSpill() {
		return t.spill()
	}
	err := t.env.Memory.Reserve(bytes-t.held, operatorName)
	if err == nil {
		t.held = bytes
	}
	return err
}

// spill moves every group to the overflow.
func (t *table) spill() error {
	// So many groups stay in the cache while each part picks out its own.
	const sweep = 64 << 10
	t.env.Meter.SetStrategy("hash, spilled")
	var splitter spill.Splitter
	packer := t.packer()
	for lo := 0; lo < t.len(); lo += sweep {
		if err := splitter.Send(t.overflow, lo, packer.hashes(lo, min(lo+sweep, t.len())), packer.send); err != nil {
			return err
		}
	}
	t.empty()
	return nil
}

// empty removes every group.
func (t *table) empty() {
	t.keys.Reset()
	t.first, t.atlas = t.first[:0], nil
	for _, a := range t.states {
		a.Reset()
	}
	t.generation++
	// Keeping the memory makes no garbage, but needs room to spare for states that grow.
	if bytes := t.bytes(); bytes > t.share || !t.bounded && bytes > t.share/2 || !t.hold(bytes) {
		t.free()
	}
}

// absorb merges a parcel into the table.
func (t *table) absorb(parcel *vec.Batch) error {
	t.ids = vec.Resize(t.ids, parcel.Cells())
	if err := t.number(parcel.Cols[:len(t.keyTypes)], len(t.ids), t.ids); err != nil {
		return err
	}
	for i, first := range vec.Values[int64](parcel.Cols[len(t.keyTypes)]) {
		t.first[t.ids[i]] = min(t.first[t.ids[i]], first)
	}
	states := parcel.Cols[len(t.keyTypes)+1:]
	for c, a := range t.states {
		a.Merge(states[:t.stateCounts[c]], t.ids, aggregate.KeepOrder)
		states = states[t.stateCounts[c]:]
	}
	return t.settle()
}

// packer makes parcels of a table's groups, without changing the table.
type packer struct {
	from    *table
	shuttle *shuttle
	parcel  *vec.Batch
	rows    int
	hashed  []uint64
}

func (t *table) packer() *packer {
	p := &packer{from: t, shuttle: newShuttle(t.states)}
	p.parcel = vec.Table(0, append(vec.Vectors(len(t.keyTypes)+1), p.shuttle.cols...)...)
	p.rows = int(max(1, min(parcelRows, min(parcelBytes, t.grouping.share/4)*int64(t.len())/t.bytes())))
	return p
}

// hashes returns those of the groups from lo up to hi, which are valid until the next call.
func (p *packer) hashes(lo, hi int) []uint64 {
	p.hashed = vec.Resize(p.hashed, hi-lo)
	cols := p.parcel.Cols[:len(p.from.keyTypes)]
	var groups []int32
	for at := lo; at < hi; at += parcelRows {
		groups = span(groups, at, min(at+parcelRows, hi))
		p.from.keys.Gather(cols, groups)
		keys.Hash(cols, len(groups), p.hashed[at-lo:])
	}
	return p.hashed
}

func (p *packer) send(groups []int32, push pipe.Push) error {
	keyCount := len(p.from.keyTypes)
	for some := range slices.Chunk(groups, p.rows) {
		p.parcel.Shape[0] = len(some)
		p.from.keys.Gather(p.parcel.Cols[:keyCount], some)
		p.parcel.Cols[keyCount].Reset(types.Of(types.Int64), len(some))
		first := vec.Values[int64](p.parcel.Cols[keyCount])
		for i, group := range some {
			first[i] = p.from.first[group]
		}
		p.shuttle.load(p.from.states, some)
		if err := push(p.parcel); err != nil {
			return err
		}
	}
	return nil
}
