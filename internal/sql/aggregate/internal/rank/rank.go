// Package rank finds the value of a given rank in each of many columns of floats at once.
//
// It neither sorts nor moves a value. Each pass counts, in every column, the values up to a pivot
// and notes the nearest on either side, which narrows the range that the answer is in.
package rank

import (
	"math"
	"unsafe"

	"github.com/ravelsql/ravel/internal/data/simd"
)

// Lanes is how many columns are taken at once.
const Lanes = 16

// Float is the type of a value.
type Float interface{ float32 | float64 }

// Columns is Lanes columns side by side: Rows rows that begin Stride values apart. A NaN is no value.
type Columns[T Float] struct {
	Values       []T
	Rows, Stride int
}

// tallies is the operands and results of a pass. The counts are integers of a float's width.
type tallies[T Float] [4][Lanes]T

const pivots, counts, below, above = 0, 1, 2, 3

func (t *tallies[T]) count(lane int) int {
	at := unsafe.Pointer(&t[counts][lane])
	if unsafe.Sizeof(t[0][0]) == 4 {
		return int(*(*int32)(at))
	}
	return int(*(*int64)(at))
}

func (c Columns[T]) split(t *tallies[T]) {
	for lane := range Lanes {
		t[counts][lane], t[below][lane], t[above][lane] = 0, T(math.Inf(-1)), T(math.Inf(1))
	}
	if !splitFast(c, t) {
		c.splitPortable(t)
	}
}

func (c Columns[T]) splitPortable(t *tallies[T]) {
	for lane := range Lanes {
		count := int64(0)
		for row := range c.Rows {
			if value := c.Values[row*c.Stride+lane]; value <= t[pivots][lane] {
				count, t[below][lane] = count+1, max(t[below][lane], value)
			} else if value > t[pivots][lane] {
				t[above][lane] = min(t[above][lane], value)
			}
		}
		if at := unsafe.Pointer(&t[counts][lane]); unsafe.Sizeof(t[0][0]) == 4 {
			*(*int32)(at) = int32(count)
		} else {
			*(*int64)(at) = count
		}
	}
}

// Found is a column's value of some rank, and the next. Neither means anything if it has no values.
type Found[T Float] struct {
	Count       int
	Value, Next T
}

// search is what is known of one column: its answer is from lo to hi, both of which are values.
type search[T Float] struct {
	rank         int
	lo, hi, next T   // next is the least value above hi
	under, upTo  int // the values below lo, and those up to hi
}

// Select finds in each column the rank that rankOf gives for its number of values.
func (c Columns[T]) Select(rankOf func(count int) int) (found [Lanes]Found[T]) {
	var t tallies[T]
	var searches [Lanes]search[T]
	for lane := range Lanes {
		t[pivots][lane] = T(math.Inf(1))
	}
	c.split(&t)
	for lane := range Lanes {
		n := t.count(lane)
		if found[lane].Count = n; n > 0 {
			searches[lane] = search[T]{rank: rankOf(n), lo: T(math.Inf(-1)), hi: t[below][lane], upTo: n}
		}
	}
	for pass := 0; aim(&t, &searches, pass); pass++ {
		c.split(&t)
		for lane := range searches {
			switch s, n := &searches[lane], t.count(lane); {
			case s.isOver():
			case n > s.rank:
				s.hi, s.upTo, s.next = t[below][lane], n, t[above][lane]
			default:
				s.lo, s.under = t[above][lane], n
			}
		}
	}
	for lane, s := range &searches {
		if found[lane].Value, found[lane].Next = s.hi, s.next; s.upTo > s.rank+1 {
			found[lane].Next = s.hi
		}
	}
	return found
}

func (s *search[T]) isOver() bool { return s.lo == s.hi || s.upTo == s.rank+1 }

// aim chooses the next pivots, and reports whether any search goes on. It guesses as if values were evenly
// spread, which is quick where they are. Every third pivot halves the floats in the range, which bounds the passes.
func aim[T Float](t *tallies[T], searches *[Lanes]search[T], pass int) (more bool) {
	for lane := range searches {
		s := &searches[lane]
		if s.isOver() {
			continue
		}
		pivot := s.lo + (s.hi-s.lo)*(T(s.rank-s.under)+0.5)/T(s.upTo-s.under-1)
		if pass%3 == 0 && pass > 3 {
			pivot = T(halfway(float64(s.lo), float64(s.hi)))
		}
		if inside := pivot >= s.lo && pivot < s.hi; !inside { // as when lo is infinite
			pivot = s.lo
		}
		t[pivots][lane], more = pivot, true
	}
	return more
}

// halfway returns the float that has as many floats between itself and lo as between itself and hi.
func halfway(lo, hi float64) float64 {
	return simd.FromOrdinal(simd.Ordinal(lo)>>1 + simd.Ordinal(hi)>>1)
}
