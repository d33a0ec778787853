package vec

import "github.com/ravelsql/ravel/internal/data/types"

// sparse is the share of cells, as one in so many, below which copying out the
// rows costs less than carrying the masked cells along.
const sparse = 16

// Sieve masks cells of batches. Each result is valid until the next call.
type Sieve struct {
	out                 Batch
	both, others, known Vector
	left, right         Expander
	survivors           Flattener
}

// Mask returns b with only the rows where cond is true, in the same shape, or nil if there are none.
func (s *Sieve) Mask(b *Batch, cond *Vector) *Batch {
	b, _ = s.mask(b, cond)
	return b
}

// Keep is Mask, except that it returns flat rows if few are left.
func (s *Sieve) Keep(b *Batch, cond *Vector) *Batch {
	b, few := s.mask(b, cond)
	if few {
		return s.survivors.Flatten(b)
	}
	return b
}

// KeepOthers is Keep for the rows where cond is not true.
func (s *Sieve) KeepOthers(b *Batch, cond *Vector) *Batch {
	s.others.Reset(cond.Type, cond.n)
	s.others.Dims, s.others.data[0] = cond.Dims, 1
	repeat(s.others.data, 1)
	AndNot(s.others.data, s.others.data, cond.data)
	return s.Keep(b, &s.others)
}

func (s *Sieve) mask(b *Batch, cond *Vector) (masked *Batch, few bool) {
	if b.Mask != nil {
		dims := b.Mask.Dims | cond.Dims
		s.both.Reset(types.Of(types.Bool), b.Shape.Cells(dims))
		And(s.both.data, s.left.Over(b.Mask, b.Shape, dims).data, s.right.Over(cond, b.Shape, dims).data)
		s.both.Dims, cond = dims, &s.both
	}
	switch kept := CountTrue(cond.data); kept {
	case 0:
		return nil, false
	case cond.n:
		return b, false
	default:
		if cond.Nulls != nil { // it is 0 at those
			s.known.View(cond, 0, cond.n)
			s.known.Dims, s.known.Nulls, cond = cond.Dims, nil, &s.known
		}
		s.out = Batch{Shape: b.Shape, Cols: b.Cols, Mask: cond}
		return &s.out, kept*sparse < cond.n
	}
}
