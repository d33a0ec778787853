package group

import (
	"slices"

	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
)

const (
	// mostAddresses bounds an atlas, as does a quarter of its table's share of memory.
	mostAddresses = 4 << 20
	// addressesPerRow is how many an atlas may clear for each row that it has been given.
	addressesPerRow = 4
	// stripCells are looked up before those that were not found are hashed, so that few are hashed twice.
	stripCells = 2048
)

// atlas finds the groups of several keys that each have few values, as in a histogram of each cell.
// Each key is numbered alone, along only its own dimensions. The numbers are the digits of an address,
// where the group is noted. So a table hashes each combination once, and not each row.
type atlas struct {
	digits []digit
	groups []int32 // by address: 1 more than the group, or 0
	rows   int

	addresses       placement
	missed, numbers []int32
	cols            []*vec.Vector
}

type digit struct {
	values       *keys.Table
	numbers      []int32 // of the current tile
	room, stride int
}

// newAtlas returns nil if a table would gain nothing by one.
func newAtlas(keyTypes []types.Type, off shortcut.Set) *atlas {
	if len(keyTypes) < 2 || off.Has(shortcut.KeyAtlas) {
		return nil
	}
	return new(atlas)
}

func (a *atlas) bytes() (total int64) {
	if a == nil {
		return 0
	}
	for i := range a.digits {
		total += a.digits[i].values.Bytes()
	}
	return total + 4*int64(cap(a.groups))
}

// chart sets the groups of a tile's cells along dims, and reports whether it did. Dead cells get any group.
func (t *table) chart(shape vec.Shape, cols []*vec.Vector, dims vec.Dims, live []uint8, groups []int32) (bool, error) {
	isWideText := func(col *vec.Vector) bool { return col.Type.Layout() == types.AsString && col.Len() == len(groups) }
	a := t.atlas
	if a == nil || slices.ContainsFunc(cols, isWideText) {
		return false, nil
	}
	a.rows += len(groups)
	switch size := a.number(cols, t.env.Off); {
	case size > float64(min(mostAddresses, t.share/16)):
		t.atlas = nil
		return false, nil
	case size > float64(addressesPerRow*a.rows):
		return false, nil
	}
	addresses := a.address(shape, cols, dims)
	for at := 0; at < len(groups); at += stripCells {
		end := min(at+stripCells, len(groups))
		if a.lookUp(groups[at:end], addresses[at:end]) {
			continue
		}
		// A table that spills drops its atlas, and the groups so far mean nothing.
		if err := t.learn(a, groups[:end], addresses, live, at); err != nil || t.atlas == nil {
			return false, err
		}
	}
	return true, nil
}

// number numbers each key, and returns how many addresses there must be.
func (a *atlas) number(cols []*vec.Vector, off shortcut.Set) (size float64) {
	for len(a.digits) < len(cols) {
		a.digits = append(a.digits, digit{values: keys.NewTable([]types.Type{cols[len(a.digits)].Type}).Without(off)})
	}
	size = 1
	for i, col := range cols {
		d := &a.digits[i]
		d.numbers = vec.Resize(d.numbers, col.Len())
		d.values.Insert(cols[i:i+1], col.Len(), d.numbers)
		if n := d.values.Len(); n > d.room {
			d.room, a.groups = n+min(d.room, n/4), a.groups[:0]
		}
		size *= float64(d.room)
	}
	return size
}

// address returns that of each cell. After a digit has outgrown its room, all are new.
func (a *atlas) address(shape vec.Shape, cols []*vec.Vector, dims vec.Dims) []int32 {
	a.addresses.reset(shape)
	size := 1
	for i, col := range slices.Backward(cols) {
		d := &a.digits[i]
		if d.stride = size; size > 1 {
			for j := range d.numbers {
				d.numbers[j] *= int32(size)
			}
		}
		a.addresses.add(term{d.numbers, dimsOf(shape, col)})
		size *= d.room
	}
	if len(a.groups) == 0 {
		a.groups = vec.Resize(a.groups, size)
		clear(a.groups)
	}
	return a.addresses.each(dims)
}

// lookUp gives -1 to the cells that it does not know, and reports whether it knew all.
func (a *atlas) lookUp(groups, addresses []int32) bool {
	known, signs := a.groups, int32(0)
	for i, address := range addresses[:len(groups)] {
		group := known[address] - 1
		groups[i], signs = group, signs|group
	}
	return signs >= 0
}

// learn hashes the live cells from one on that have no group yet.
func (t *table) learn(a *atlas, groups, addresses []int32, live []uint8, from int) error {
	a.missed = a.missed[:0]
	for cell := from; cell < len(groups); cell++ {
		if groups[cell] >= 0 {
			continue
		}
		if groups[cell] = 0; live == nil || live[cell] != 0 {
			a.missed = append(a.missed, int32(cell))
		}
	}
	if len(a.missed) == 0 {
		return nil
	}
	if a.numbers = vec.Resize(a.numbers, len(a.missed)); a.cols == nil {
		a.cols = vec.Vectors(len(a.digits))
	}
	for i := range a.digits {
		d := &a.digits[i]
		for j, cell := range a.missed {
			a.numbers[j] = addresses[cell] / int32(d.stride) % int32(d.room)
		}
		d.values.Gather(a.cols[i:i+1], a.numbers)
	}
	if err := t.number(a.cols, len(a.missed), a.numbers); err != nil {
		return err
	}
	for j, cell := range a.missed {
		groups[cell], a.groups[addresses[cell]] = a.numbers[j], a.numbers[j]+1
	}
	return nil
}
