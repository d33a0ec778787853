package aggregate

import (
	"iter"

	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/vec"
)

// Rows is a call's arguments, and the groups that they belong to.
// The rows come in runs of equal length, so that a grid needs no group number for each cell.
type Rows struct {
	// Args each have a value for every row. For a call that Broadcasts, one may
	// have fewer, each of which stands for the same number of rows in turn.
	Args []*vec.Vector
	// Groups holds the group of each run's first row.
	Groups []int32
	// Run is the length of a run: 1 if Groups has an entry for each row.
	Run int
	// Consecutive is set if each row of a run is in the next group, rather than in the same one.
	Consecutive bool
	// Mask is 0 for the rows to skip, or is nil.
	Mask []uint8
	// Weights, which only a Weighable call takes, holds how many times each row occurs, or is nil.
	// Rows that do not occur are also masked.
	Weights []int64
	// Positions holds each row's place in the whole input, for Ordered calls. If it
	// is nil, they count up from First. They are never negative, and can have gaps.
	Positions []int64
	First     int64
	// Expected is about how many rows each group will have in the end, or 0. A call that keeps them makes room once.
	Expected int
}

// Len returns the number of rows, masked ones included.
func (r *Rows) Len() int { return len(r.Groups) * r.Run }

// folds reports whether each run is plain values of one group.
func (r *Rows) folds() bool { return r.Run > 1 && !r.Consecutive && r.Weights == nil }

// pairs reports whether each run is plain values for a run of groups.
func (r *Rows) pairs() bool { return r.Consecutive && r.Weights == nil }

// cut returns the part of a slice, which may be nil, that belongs to a run.
func cut[T any](r *Rows, values []T, run int) []T { return cutRuns(r, values, run, run+1) }

func cutRuns[T any](r *Rows, values []T, from, to int) []T {
	return cutRows(values, from*r.Run, to*r.Run)
}

func cutRows[T any](values []T, lo, hi int) []T {
	if values == nil {
		return nil
	}
	return values[lo:hi]
}

// expand returns an argument with a value for every row.
func (r *Rows) expand(arg *vec.Vector, expander *vec.Expander) *vec.Vector {
	if arg.Len() == r.Len() {
		return arg
	}
	var column vec.Vector
	column.View(arg, 0, arg.Len())
	column.Dims = vec.Dim(0)
	shape := vec.Shape{arg.Len(), r.Len() / arg.Len()}
	return expander.Over(&column, shape, shape.All())
}

// each yields every row that is neither masked nor marked in nulls, and its group.
func (r *Rows) each(nulls []uint8) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		row, run, mask, step := 0, r.Run, r.Mask, int32(0)
		if r.Consecutive {
			step = 1
		}
		for _, group := range r.Groups {
			for end := row + run; row < end; row, group = row+1, group+step {
				if (mask == nil || mask[row] != 0) && (nulls == nil || nulls[row] == 0) && !yield(row, group) {
					return
				}
			}
		}
	}
}

// stretches yields the rows that follow one another in one group, masked ones included.
func (r *Rows) stretches() iter.Seq2[int32, grid.Range] {
	return func(yield func(int32, grid.Range) bool) {
		group, lo, length, step := int32(0), 0, r.Run, int32(0)
		if r.Consecutive {
			length, step = 1, 1
		}
		for run, next := range r.Groups {
			for row := run * r.Run; row < (run+1)*r.Run; row, next = row+length, next+step {
				if row > 0 && next != group {
					if !yield(group, grid.Range{Lo: lo, Hi: row}) {
						return
					}
					lo = row
				}
				group = next
			}
		}
		if lo < r.Len() {
			yield(group, grid.Range{Lo: lo, Hi: r.Len()})
		}
	}
}

// among is each, with other flags in place of the mask.
func (r *Rows) among(present []uint8) iter.Seq2[int, int32] {
	others := *r
	others.Mask = present
	return others.each(nil)
}

// interleaved yields the rows below n, from four distant parts in turn. Neighbouring
// cells tend to share a group, and in their own order each update would wait for the last.
func interleaved(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, part := 0, n/4; i < n; i++ {
			row := i
			if i < 4*part {
				row = i&3*part + i>>2
			}
			if !yield(row) {
				return
			}
		}
	}
}

func (r *Rows) weight(row int) int64 {
	if r.Weights == nil {
		return 1
	}
	return r.Weights[row]
}

func (r *Rows) position(row int) int64 {
	if r.Positions == nil {
		return r.First + int64(row)
	}
	return r.Positions[row]
}

// moved returns the position that Merge gives to a row of state i.
func moved(position, from int64, i int) int64 {
	if from == KeepOrder {
		return position
	}
	return from + int64(i)
}

// isNaN reports whether a value of any layout is a float's NULL.
func isNaN[T comparable](value T) bool {
	return value != value // NaN alone differs from itself
}
