package group

import (
	"slices"
	"sync"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/spill"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// deeperBits is how finely a partition is cut again if it does not fit either.
const deeperBits = 4

// partitioning assigns groups to partitions by some bits of their hash.
type partitioning struct{ shift, bits int }

func (p partitioning) count() int { return 1 << p.bits }

// splits reports whether the hash has the bits.
func (p partitioning) splits() bool { return p.shift+p.bits <= 64 }

func (p partitioning) deeper() partitioning { return partitioning{p.shift + p.bits, deeperBits} }

// sort appends each of a table's groups from lo up to hi to its partition's list.
func (p partitioning) sort(lists [][]int32, t *table, lo, hi int) {
	cols, hashes := newVectors(len(t.keyTypes)), make([]uint64, min(parcelRows, hi-lo))
	var groups []int32
	for ; lo < hi; lo += parcelRows {
		groups = span(groups, lo, min(lo+parcelRows, hi))
		t.keys.Gather(cols, groups)
		keys.Hash(cols, len(groups), hashes)
		for i, group := range groups {
			part := hashes[i] >> p.shift & uint64(len(lists)-1)
			lists[part] = append(lists[part], group)
		}
	}
}

// overflow is a temporary file of parcels for each partition. Tables can share one.
type overflow struct {
	partitioning
	env *pipe.Env

	mu    sync.Mutex
	files []*spill.File // nil until the first is needed
}

// take writes out all of a table's groups.
func (o *overflow) take(t *table) error {
	// So many groups stay in the cache while each partition picks out its own.
	const sweep = 64 << 10
	lists, packer := make([][]int32, o.count()), t.packer()
	for lo := 0; lo < t.len(); lo += sweep {
		o.sort(lists, t, lo, min(lo+sweep, t.len()))
		for part, groups := range lists {
			if err := packer.send(groups, func(parcel *vec.Batch) error { return o.write(part, parcel) }); err != nil {
				return err
			}
			lists[part] = groups[:0]
		}
	}
	return nil
}

func (o *overflow) write(part int, parcel *vec.Batch) error {
	file, err := o.file(part)
	if err != nil {
		return err
	}
	return file.Write(parcel)
}

func (o *overflow) file(part int) (_ *spill.File, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.files == nil {
		o.files = make([]*spill.File, o.count())
		o.env.Meter.SetStrategy("hash, spilled")
	}
	if o.files[part] == nil {
		o.files[part], err = spill.Create(o.env)
	}
	return o.files[part], err
}

// written returns the files that have any groups, once writing has ended.
func (o *overflow) written() []*spill.File {
	return slices.DeleteFunc(slices.Clone(o.files), func(file *spill.File) bool { return file == nil })
}

func (o *overflow) close() {
	for _, file := range o.files {
		file.Close()
	}
}
