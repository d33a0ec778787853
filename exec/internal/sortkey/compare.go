// Package sortkey compares and sorts rows by key vectors.
//
// NaN is NULL, -0 equals 0, UBIGINT is unsigned, and text compares by its bytes.
// Functions take the keys for their directions only, and one vector for each.
package sortkey

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// Comparer is negative if value i of one vector sorts before value j of
// another, positive if it sorts after, and zero for a tie.
type Comparer func(i, j int) int

// Between returns the comparer of two vectors that have one layout.
func Between(key plan.SortKey, a, b *vec.Vector) Comparer { return kindOf(a.Type).between(key, a, b) }

// Compare orders row i of a and row j of b.
func Compare(keys []plan.SortKey, a []*vec.Vector, i int, b []*vec.Vector, j int) int {
	for k, key := range keys {
		if c := kindOf(a[k].Type).compare(key, a[k], i, b[k], j); c != 0 {
			return c
		}
	}
	return 0
}

// Steps sets steps[i] to -1, 0 or 1 as row i-1 sorts before, with or after row i.
// The first is -1.
func Steps(steps []int8, keys []plan.SortKey, cols []*vec.Vector) {
	clear(steps)
	if len(steps) > 0 {
		steps[0] = -1
	}
	for k, key := range keys {
		kindOf(cols[k].Type).steps(steps, key, cols[k])
	}
}

// kind is the operations on values of one Go type.
type kind interface {
	compare(key plan.SortKey, a *vec.Vector, i int, b *vec.Vector, j int) int
	between(key plan.SortKey, a, b *vec.Vector) Comparer
	steps(steps []int8, key plan.SortKey, col *vec.Vector)
	admit(flags []uint8, t *Threshold, col *vec.Vector) bool
}

type kindFor[T vec.Element] struct{}

func kindOf(t types.Type) kind {
	switch layout := t.Layout(); {
	case layout == types.AsFloat32:
		return kindFor[float32]{}
	case layout == types.AsFloat64:
		return kindFor[float64]{}
	case layout == types.AsByte:
		return kindFor[uint8]{}
	case layout == types.AsString:
		return kindFor[string]{}
	case t.Kind == types.Uint64:
		return kindFor[uint64]{}
	default:
		return kindFor[int64]{}
	}
}

func marked(nulls []uint8, i int) bool { return nulls != nil && nulls[i] != 0 }

// isNaN reports whether a value of any type is a NaN, which alone differs from itself.
func isNaN[T vec.Element](x T) bool { return x != x }

// signs returns the result of comparing a smaller value with a larger, and a value with NULL.
func signs(key plan.SortKey) (smaller, present int) {
	smaller, present = -1, -1
	if key.Desc {
		smaller = 1
	}
	if key.NullsFirst {
		present = 1
	}
	return smaller, present
}

func order[T vec.Element](x, y T, xNull, yNull bool, smaller, present int) int {
	xNull, yNull = xNull || isNaN(x), yNull || isNaN(y)
	switch {
	case xNull == yNull && (xNull || x == y):
		return 0
	case xNull:
		return -present
	case yNull:
		return present
	case x < y:
		return smaller
	default:
		return -smaller
	}
}

func (kindFor[T]) compare(key plan.SortKey, a *vec.Vector, i int, b *vec.Vector, j int) int {
	smaller, present := signs(key)
	return order(vec.Values[T](a)[i], vec.Values[T](b)[j], marked(a.Nulls, i), marked(b.Nulls, j), smaller, present)
}

func (kindFor[T]) between(key plan.SortKey, a, b *vec.Vector) Comparer {
	smaller, present := signs(key)
	xs, ys, xNulls, yNulls := vec.Values[T](a), vec.Values[T](b), a.Nulls, b.Nulls
	return func(i, j int) int { return order(xs[i], ys[j], marked(xNulls, i), marked(yNulls, j), smaller, present) }
}

func (kindFor[T]) steps(steps []int8, key plan.SortKey, col *vec.Vector) {
	smaller, present := signs(key)
	values, nulls := vec.Values[T](col)[:len(steps)], col.Nulls
	for i := 1; i < len(steps); i++ {
		switch x, y := values[i-1], values[i]; {
		case steps[i] != 0:
		case nulls == nil && x < y:
			steps[i] = int8(smaller)
		case nulls == nil && x > y:
			steps[i] = int8(-smaller)
		default:
			steps[i] = int8(order(x, y, marked(nulls, i-1), marked(nulls, i), smaller, present))
		}
	}
}
