package join

import (
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/simd"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/pages"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// index finds the group that has given keys.
type index interface {
	groups() int
	newFinder() finder
}

// finder is an index's scratch space for one worker.
type finder interface {
	// find returns each cell's group, or -1, over the dimensions that the keys vary along.
	find(keys []*vec.Vector, shape vec.Shape) []int32
}

// hashIndex hashes all the keys of a row together.
type hashIndex struct {
	keys  []plan.JoinKey
	table *keys.Table
}

func newHashIndex(joinKeys []plan.JoinKey, off shortcut.Set) *hashIndex {
	keyTypes := make([]types.Type, len(joinKeys))
	for k, key := range joinKeys {
		keyTypes[k] = key.Right.ResultType()
	}
	return &hashIndex{joinKeys, keys.NewTable(keyTypes).Without(off)}
}

func (h *hashIndex) groups() int { return h.table.Len() }

// insert numbers flat rows. A row with a NULL that equals nothing gets -1, and its group stays empty.
func (h *hashIndex) insert(values []*vec.Vector, numbers []int32) {
	h.table.Insert(values, len(numbers), numbers)
	for k, v := range values {
		if h.keys[k].NullsMatch {
			continue
		}
		switch v.Type.Layout() {
		case types.AsFloat32:
			dropNaN(numbers, vec.Values[float32](v))
		case types.AsFloat64:
			dropNaN(numbers, vec.Values[float64](v))
		default:
			for row, null := range v.Nulls {
				numbers[row] |= -int32(null)
			}
		}
	}
}

func dropNaN[T float32 | float64](numbers []int32, values []T) {
	for row, value := range values {
		if value != value { // true only of NaN
			numbers[row] = -1
		}
	}
}

type hashFinder struct {
	table     *keys.Table
	expanders []vec.Expander
	expanded  []*vec.Vector
	stamps    []vec.Stamp
	found     []int32
	fresh     bool // whether the last call changed found
}

func (h *hashIndex) newFinder() finder { return h.newHashFinder() }

func (h *hashIndex) newHashFinder() *hashFinder {
	return &hashFinder{table: h.table, expanders: make([]vec.Expander, len(h.keys)), expanded: make([]*vec.Vector, len(h.keys))}
}

func (f *hashFinder) find(values []*vec.Vector, shape vec.Shape) []int32 {
	if f.fresh = changed(&f.stamps, values...); f.fresh {
		dims := spanOf(values...)
		for k, v := range values {
			f.expanded[k] = f.expanders[k].Over(v, shape, dims)
		}
		f.found = vec.Resize(f.found, shape.Cells(dims))
		f.table.Find(f.expanded, len(f.found), f.found)
	}
	return f.found
}

// slotIndex is a grid over the keys' dictionaries, with a group in each slot.
// A key that is an axis is looked up once for each position, and cells only add.
type slotIndex struct {
	dictionaries []dictionary
	strides      []int32
	slots        []int32
	count        int
}

const (
	maxSlots = 1 << 26
	// absent keeps a sum of offsets negative, and 32 of them fit in an int32.
	absent = -maxSlots
)

// newSlotIndex sets each row's group. It returns nil if the rows would fill too little of the grid.
func newSlotIndex(dictionaries []dictionary, groups []int32) *slotIndex {
	s, size := &slotIndex{dictionaries: dictionaries}, 1
	for _, d := range dictionaries {
		s.strides = append(s.strides, int32(size))
		if size *= d.groups(); size > min(4*len(groups)+1<<16, maxSlots) || len(dictionaries) > 32 {
			return nil
		}
	}
	var sum offsetSum
	for i, rest := 0, groups; len(rest) > 0; i++ {
		shape := dictionaries[0].pieces[i].shape
		sum.reset(shape, shape.All())
		for k, d := range dictionaries {
			sum.add(d.pieces[i].codes, d.pieces[i].dims, s.strides[k])
		}
		rest = rest[copy(rest, sum.total):]
	}
	s.slots = pages.Make[int32](size) // each a group plus 1
	for row, slot := range groups {
		if slot < 0 {
			groups[row] = -1
			continue
		}
		if s.slots[slot] == 0 {
			s.count++
			s.slots[slot] = int32(s.count)
		}
		groups[row] = s.slots[slot] - 1
	}
	return s
}

func offset(code, stride int32) int32 {
	if code < 0 {
		return absent
	}
	return code * stride
}

func (s *slotIndex) groups() int { return s.count }

type slotFinder struct {
	*slotIndex
	finders []*hashFinder
	sum     offsetSum
	stamps  []vec.Stamp
}

func (s *slotIndex) newFinder() finder {
	f := &slotFinder{slotIndex: s}
	for _, d := range s.dictionaries {
		f.finders = append(f.finders, d.newHashFinder())
	}
	return f
}

func (f *slotFinder) find(values []*vec.Vector, shape vec.Shape) []int32 {
	if !changed(&f.stamps, values...) {
		return f.sum.total
	}
	f.sum.reset(shape, spanOf(values...))
	for k, v := range values {
		f.sum.add(f.finders[k].find(values[k:k+1], shape), v.Dims, f.strides[k])
	}
	found, slots := f.sum.total, f.slots
	for i, slot := range found {
		group := int32(-1)
		if uint(slot) < uint(len(slots)) {
			group = slots[slot] - 1
		}
		found[i] = group
	}
	return found
}

// offsetSum adds up codes times strides, with broadcasting. A missing code makes the sum negative.
type offsetSum struct {
	shape                  vec.Shape
	dims                   vec.Dims
	total, scaled, repeats []int32
}

func (s *offsetSum) reset(shape vec.Shape, dims vec.Dims) {
	s.shape, s.dims = shape, dims
	s.total, s.repeats = vec.Resize(s.total, shape.Cells(dims)), vec.Resize(s.repeats, shape.Cells(dims))
	clear(s.total)
}

func (s *offsetSum) add(codes []int32, dims vec.Dims, stride int32) {
	s.scaled = vec.Resize(s.scaled, len(codes))
	for i, code := range codes {
		s.scaled[i] = offset(code, stride)
	}
	vec.Broadcast(s.repeats, s.scaled, s.shape, dims, s.dims)
	simd.AddIndexes(s.total, s.repeats)
}
