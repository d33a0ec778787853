package window

import (
	"iter"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// checkRows is how many rows a loop takes between looks at the context. A span can be
// one huge partition, so its loops stop early once the query is cancelled.
const checkRows = 1 << 16

// cancelledAt reports, at every so many rows, whether to stop.
func (s *span) cancelledAt(row int) bool { return row&(checkRows-1) == 0 && s.ctx.Err() != nil }

// blocks yields pieces of the range from start to end, until the query is cancelled.
func (s *span) blocks(start, end int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for ; start < end && s.ctx.Err() == nil && yield(start, min(start+checkRows, end)); start += checkRows {
		}
	}
}

// partitions yields where each partition begins and ends.
func (s *span) partitions() iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		for i := 1; i < len(s.edges) && yield(s.edges[i-1], s.edges[i]); i++ {
		}
	}
}

// peers yields where each run of a partition's rows that tie begins and ends.
func (s *span) peers(start, end int32) iter.Seq2[int32, int32] {
	return func(yield func(int32, int32) bool) {
		for lo, hi := start, start+1; lo < end && !s.cancelledAt(int(lo)); lo, hi = hi, hi+1 {
			for hi < end && s.steps[hi] == 0 {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// findSteps is sortkey.Steps, a block at a time. Each block begins with the last row of the one before.
func (s *span) findSteps(keys []plan.SortKey) {
	if s.n <= checkRows {
		sortkey.Steps(s.steps, keys, s.keyVectors)
		return
	}
	views := vec.Vectors(len(s.keyVectors))
	for lo, hi := range s.blocks(1, s.n) {
		for k, col := range s.keyVectors {
			views[k].View(col, lo-1, hi)
		}
		before := s.steps[lo-1]
		if sortkey.Steps(s.steps[lo-1:hi], keys, views); lo > 1 {
			s.steps[lo-1] = before
		}
	}
}

// gather is dst.Gather, a block at a time.
func (s *span) gather(dst, src *vec.Vector, rows []int32) {
	if len(rows) <= checkRows && s.ctx.Err() == nil {
		dst.Gather(src, rows)
		return
	}
	dst.Reset(src.Type, len(rows))
	for lo, hi := range s.blocks(0, len(rows)) {
		if s.scratch.Gather(src, rows[lo:hi]); s.scratch.Nulls != nil {
			dst.MakeNulls()
		}
		s.part.View(dst, lo, hi)
		copyValues(&s.part, &s.scratch)
	}
}
