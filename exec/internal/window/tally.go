package window

import (
	"math/bits"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// tally follows the values in a moving frame. Rows leave in the order that they entered.
type tally interface {
	enter(row int32)
	leave(row int32)
	result() types.Value
}

// aggregateByTally computes a quantile or a mode, in logarithmic time for each row.
func (s *span) aggregateByTally(call *plan.WindowCall) error {
	if s.shortQuantile(call) {
		return s.ctx.Err()
	}
	distinct, err := s.rankTaken()
	if err != nil {
		return err
	}
	h := histogram{span: s, occurs: make([]int32, distinct), once: call.Distinct}
	var t tally
	if aggregate.Of(&call.AggCall).Reduction == aggregate.Commonest {
		t = newModeTally(h)
	} else {
		t = newQuantileTally(h, aggregate.QuantileOf(&call.AggCall))
	}
	move := func(from *int32, to int32, change func(int32)) {
		for ; *from < to && !s.cancelledAt(int(*from)); *from++ {
			if s.taken[*from] != 0 {
				change(*from)
			}
		}
	}
	enter, leave := t.enter, t.leave
	var lo, hi int32
	for row := range s.n {
		if s.lo[row] >= hi || s.stepsBack(row) {
			move(&lo, hi, leave)
			lo, hi = s.lo[row], s.lo[row]
		}
		move(&lo, s.lo[row], leave)
		move(&hi, s.hi[row], enter)
		if err := s.ctx.Err(); err != nil {
			return err
		}
		s.result.Set(row, t.result())
	}
	return nil
}

// rankTaken lists each partition's taken rows in s.listed by their arguments, ties in order.
// It numbers the distinct arguments in that order in s.ranks, and returns how many there are.
func (s *span) rankTaken() (int, error) {
	keys, compares := make([]plan.SortKey, len(s.args)), make([]sortkey.Comparer, len(s.args))
	for a, arg := range s.args {
		compares[a] = sortkey.Between(keys[a], arg, arg)
	}
	s.listed, s.ranks = vec.TrueRows(s.listed[:0], s.taken), vec.Resize(s.ranks, s.n)
	distinct, before := int32(0), s.countTaken()
	for start, end := range s.partitions() {
		rows := s.listed[before[start]:before[end]]
		if err := s.sorter.Sort(s.ctx, keys, s.args, rows, len(rows)); err != nil {
			return 0, err
		}
		for i, row := range rows {
			if s.cancelledAt(i) {
				return 0, s.ctx.Err()
			}
			if i == 0 || slices.ContainsFunc(compares, func(compare sortkey.Comparer) bool { return compare(int(rows[i-1]), int(row)) != 0 }) {
				distinct++
			}
			s.ranks[row] = distinct - 1
		}
	}
	return int(distinct), nil
}

// histogram counts the frame's rows by the rank of their value.
type histogram struct {
	*span
	occurs []int32
	once   bool // DISTINCT
}

func (h *histogram) count(rank int32) int32 {
	if h.once {
		return min(h.occurs[rank], 1)
	}
	return h.occurs[rank]
}

// quantileTally is a Fenwick tree over a histogram.
type quantileTally struct {
	histogram
	quantile aggregate.Quantile
	sums     []int32
	total    int
	examples []int32 // a row of each rank
}

func newQuantileTally(h histogram, quantile aggregate.Quantile) *quantileTally {
	q := &quantileTally{histogram: h, quantile: quantile, sums: make([]int32, 1<<bits.Len(uint(len(h.occurs)))), examples: make([]int32, len(h.occurs))}
	for _, row := range h.listed {
		q.examples[h.ranks[row]] = row
	}
	return q
}

func (q *quantileTally) enter(row int32) { q.change(q.ranks[row], 1) }
func (q *quantileTally) leave(row int32) { q.change(q.ranks[row], -1) }

func (q *quantileTally) change(rank, by int32) {
	before := q.count(rank)
	q.occurs[rank] += by
	by = q.count(rank) - before
	q.total += int(by)
	for i := int(rank) + 1; i < len(q.sums); i += i & -i {
		q.sums[i] += by
	}
}

// nth returns the frame's value that has n before it.
func (q *quantileTally) nth(n int) types.Value {
	rank, sums := 0, q.sums
	for step := len(sums) / 2; step > 0; step >>= 1 {
		// A branch here would be mispredicted half of the time.
		sum := int(sums[rank+step])
		passed := ^((n - sum) >> 63)
		rank, n = rank+step&passed, n-sum&passed
	}
	return q.args[0].Value(int(q.examples[rank]))
}

func (q *quantileTally) result() types.Value {
	if q.total == 0 {
		return types.Value{Null: true}
	}
	rank, part := q.quantile.Rank(q.total)
	low := q.nth(rank)
	if part == 0 {
		return q.quantile.Between(low, low, 0)
	}
	return q.quantile.Between(low, q.nth(rank+1), part)
}

// modeTally is a tournament among the values, which the most frequent wins, and of those the earliest.
type modeTally struct {
	histogram
	// firsts holds the first row of each rank in the frame, and later the next row with a row's value.
	firsts, later []int32
	// winners is a heap-ordered tree of ranks, with all of them as its leaves.
	winners []int32
}

func newModeTally(h histogram) *modeTally {
	n := len(h.occurs)
	m := &modeTally{histogram: h, firsts: make([]int32, n), later: make([]int32, h.n), winners: make([]int32, 2*n)}
	for i := 1; i < len(h.listed); i++ {
		m.later[h.listed[i-1]] = h.listed[i]
	}
	for node := 2*n - 1; node > 0; node-- {
		if node >= n {
			m.winners[node] = int32(node - n)
		} else {
			m.winners[node] = m.winners[2*node]
		}
	}
	return m
}

func (m *modeTally) enter(row int32) {
	rank := m.ranks[row]
	if m.occurs[rank]++; m.occurs[rank] == 1 {
		m.firsts[rank] = row
	}
	m.replay(rank)
}

func (m *modeTally) leave(row int32) {
	rank := m.ranks[row]
	m.occurs[rank]--
	m.firsts[rank] = m.later[row]
	m.replay(rank)
}

func (m *modeTally) replay(rank int32) {
	for node := (len(m.occurs) + int(rank)) / 2; node > 0; node /= 2 {
		a, b := m.winners[2*node], m.winners[2*node+1]
		if lead := m.count(b) - m.count(a); lead > 0 || lead == 0 && m.firsts[b] < m.firsts[a] {
			a = b
		}
		m.winners[node] = a
	}
}

func (m *modeTally) result() types.Value {
	if len(m.winners) == 0 || m.occurs[m.winners[1]] == 0 {
		return types.Value{Null: true}
	}
	return m.args[0].Value(int(m.firsts[m.winners[1]]))
}
