package sortkey

import (
	"context"
	"slices"

	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

const (
	// RowBytes is the memory that sorting takes for each row, its number included.
	RowBytes = 24
	// checkRows is how much work is done between looks at the context.
	checkRows = 1 << 16
)

// Sorter is a stable radix sort, for one goroutine. It takes one key at a time,
// as words of 64 bits, and looks at the next key only among the rows that tie.
type Sorter struct {
	ctx       context.Context
	err       error
	unchecked int

	keys []plan.SortKey
	cols []*vec.Vector
	keep int

	rows, spareRows   []int32
	words, spareWords []uint64
	counts            []int32 // a stack of histograms
}

// Sort reorders rows, which index cols. Only the first `keep` need end up in place.
func (s *Sorter) Sort(ctx context.Context, keys []plan.SortKey, cols []*vec.Vector, rows []int32, keep int) error {
	n := len(rows)
	s.ctx, s.err, s.keys, s.cols, s.rows, s.keep = ctx, nil, keys, cols, rows, keep
	if len(s.words) < n {
		s.words, s.spareWords, s.spareRows = make([]uint64, n), make([]uint64, n), make([]int32, n)
	}
	s.byKey(0, 0, n)
	return s.err
}

// Count returns the numbers from 0 up to n, in buf.
func Count(buf []int32, n int) []int32 {
	buf = slices.Grow(buf[:0], n)[:n]
	for i := range buf {
		buf[i] = int32(i)
	}
	return buf
}

// stopped counts some work, and reports whether the sort has been cancelled.
func (s *Sorter) stopped(rows int) bool {
	if s.unchecked += rows; s.unchecked >= checkRows {
		s.unchecked, s.err = 0, s.ctx.Err()
	}
	return s.err != nil
}

// byKey sorts rows[lo:hi], which tie on the keys before k.
func (s *Sorter) byKey(k, lo, hi int) {
	if k == len(s.keys) || hi-lo < 2 || lo >= s.keep {
		return
	}
	if nulls := s.cols[k].Nulls; nulls != nil {
		if s.keys[k].NullsFirst {
			split := s.moveToFront(nulls, 1, lo, hi)
			s.byKey(k+1, lo, split)
			lo = split
		} else {
			split := s.moveToFront(nulls, 0, lo, hi)
			s.byKey(k+1, split, hi)
			hi = split
		}
	}
	s.byValue(k, 0, lo, hi)
}

// moveToFront puts first the rows whose flag is the wanted one, and returns where they end.
func (s *Sorter) moveToFront(flags []uint8, wanted uint8, lo, hi int) int {
	others := s.spareRows[:0]
	for _, row := range s.rows[lo:hi] {
		if flags[row] == wanted {
			s.rows[lo] = row
			lo++
		} else {
			others = append(others, row)
		}
	}
	copy(s.rows[lo:], others)
	return lo
}

// byValue is byKey for rows that are not marked NULL, and if text, tie on their first `depth` bytes.
func (s *Sorter) byValue(k, depth, lo, hi int) {
	if hi-lo < 2 || lo >= s.keep || s.stopped(hi-lo) {
		return
	}
	var texts []string
	if col := s.cols[k]; col.Type.Layout() == types.AsString {
		texts = vec.Values[string](col)
		depth = normalizeText(s.words[lo:hi], s.keys[k], texts, s.rows[lo:hi], depth)
	} else {
		for at := lo; at < hi && !s.stopped(min(checkRows, hi-at)); at += checkRows {
			normalize(s.words[at:hi], s.keys[k], col, s.rows[at:min(at+checkRows, hi)])
		}
	}
	s.byWord(lo, hi)
	if texts == nil && k+1 == len(s.keys) {
		return
	}
	for end := lo; lo < min(hi, s.keep) && s.err == nil; lo = end {
		for end < hi && s.words[end] == s.words[lo] {
			end++
		}
		switch {
		case end-lo == 1:
		case texts != nil && len(texts[s.rows[lo]]) > depth+textStep:
			s.byValue(k, depth+textStep, lo, end)
		default:
			s.byKey(k+1, lo, end)
		}
	}
}
