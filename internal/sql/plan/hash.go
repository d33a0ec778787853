package plan

import "hash/maphash"

// Hasher gives expressions that are Alike the same number, so that one can be found among
// thousands. It looks at no part twice. The zero value is ready.
type Hasher struct {
	seed  maphash.Seed
	known map[Expr]uint64
}

// Hash returns the number of some expressions, of which any may be nil.
func (h *Hasher) Hash(exprs ...Expr) (hash uint64) {
	if h.known == nil {
		h.seed, h.known = maphash.MakeSeed(), map[Expr]uint64{}
	}
	for _, e := range exprs {
		hash = maphash.Comparable(h.seed, [2]uint64{hash, h.one(e)})
	}
	return hash
}

func (h *Hasher) one(e Expr) uint64 {
	switch e := e.(type) {
	case nil:
		return 0
	case *Column:
		return maphash.Comparable(h.seed, e)
	case *Const:
		return maphash.Comparable(h.seed, e.Value)
	}
	hash, known := h.known[e]
	if !known {
		hash = h.Hash(Operands(e)...)
		if call, ok := e.(*Call); ok {
			hash ^= maphash.String(h.seed, call.Name)
		}
		h.known[e] = hash
	}
	return hash
}
