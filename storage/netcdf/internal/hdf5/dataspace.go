package hdf5

import (
	"math"

	"github.com/ravelsql/ravel/internal/base/fault"
	"github.com/ravelsql/ravel/internal/base/limits"
	"github.com/ravelsql/ravel/storage/netcdf/internal/flat"
)

// Dataspace is the shape of a dataset or an attribute.
type Dataspace struct {
	Shape []int // empty for a scalar
	Null  bool  // has no cells, not even a scalar's one
	// most is the length to which each dimension may grow.
	most []uint64
}

// Unlimited reports whether a dimension may grow without bound.
func (d *Dataspace) Unlimited(dimension int) bool { return d.most[dimension] == unlimited }

// dataspace reads section IV.A.2.b:
//
//	1 | rank 1 | flags 1 | reserved 5 | lengths L each | greatest lengths L each?
//	2 | rank 1 | flags 1 | type 1     | lengths L each | greatest lengths L each?
func dataspace(s *fields) (d Dataspace) {
	const hasGreatest, nullType = 0x01, 2
	version, rank, flags := s.version(1, 2), s.int(1), s.int(1)
	if version == 1 {
		s.skip(5)
	} else {
		d.Null = s.int(1) == nullType
	}
	if rank > limits.Rank {
		s.fail(fault.ErrLimit, "it has %d dimensions, and the limit is %d", rank, limits.Rank)
		return d
	}
	d.Shape, d.most = make([]int, rank), make([]uint64, rank)
	for i := range rank {
		d.Shape[i] = s.int(s.file.lengthSize)
		d.most[i] = uint64(d.Shape[i])
	}
	for i := 0; i < rank && flags&hasGreatest != 0; i++ {
		if d.most[i] = s.extended(s.file.lengthSize); d.most[i] < uint64(d.Shape[i]) {
			s.corrupt("a length of %d is above its maximum of %d", d.Shape[i], d.most[i])
		}
	}
	return d
}

// size returns the bytes of all cells, and fails s if there are too many to count.
func (d *Dataspace) size(s *fields, cellSize int) int {
	size, fits := flat.Bytes(d.Shape, cellSize)
	if !fits || size > math.MaxInt {
		s.corrupt("the shape %v is too large", d.Shape)
	}
	if d.Null || s.err != nil {
		return 0
	}
	return int(size)
}
