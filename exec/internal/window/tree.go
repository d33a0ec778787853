package window

import (
	"cmp"
	"slices"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/run/budget"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// blockRows is how many rows or states go to an accumulator at a time.
const blockRows = 1024

// tree computes any aggregate with a segment tree whose leaves are frames.
//
// While frames ascend, those that count a row are consecutive, even under DISTINCT,
// where a row counts only once the last of its equals has left. So each row is added
// to the few nodes that cover its frames, and each node is then merged into its children.
type tree struct {
	call   *plan.AggCall
	levels []aggregate.Accumulator // from the leaves up; a group is a node
	height int                     // of the levels in use
	// grows is set if states and results can outgrow the span. excess is charged for the states.
	grows  bool
	excess *budget.Budget

	// The distinct frames, and which of them each row has.
	lo, hi, frameOf []int32
	// earlier holds the last row before each that has the same arguments, under DISTINCT.
	earlier []int32

	rows         aggregate.Rows
	from, to     [blockRows]int32
	nodes, other [blockRows]int32
	mask         [blockRows]uint8
	states       []*vec.Vector
	results      vec.Vector // by frame
}

func (s *span) aggregateByTree(call *plan.WindowCall) error {
	t := s.trees[call]
	if t == nil {
		t = &tree{call: &call.AggCall, excess: s.memory.Child(), rows: aggregate.Rows{Run: 1, Args: vec.Vectors(len(s.args))}}
		t.grows = aggregate.Grows(t.call) && aggregate.Of(t.call).Reduction != aggregate.Ranked // whose frames here never overlap
		s.trees[call] = t
	}
	defer t.excess.ReleaseAll()
	if s.take(call.Filter); aggregate.Deduplicates(t.call) {
		if _, err := s.rankTaken(); err != nil {
			return err
		}
		t.earlier = vec.Resize(t.earlier, s.n)
		for i, row := range s.listed {
			if t.earlier[row] = none; i > 0 && s.ranks[row] == s.ranks[s.listed[i-1]] {
				t.earlier[row] = s.listed[i-1]
			}
		}
	}
	for row := 0; row < s.n; row += len(t.frameOf) {
		t.plant(s, row)
		if err := t.addRows(s); err != nil {
			return err
		}
		if err := t.mergeDown(s); err != nil {
			return err
		}
		if err := t.finish(s, row); err != nil {
			return err
		}
	}
	return nil
}

// plant makes an empty tree for the frames from a row on, as far as they ascend.
func (t *tree) plant(s *span, first int) {
	t.lo, t.hi, t.frameOf, t.height = vec.Resize(t.lo, s.n)[:0], vec.Resize(t.hi, s.n)[:0], vec.Resize(t.frameOf, s.n)[:0], 0
	for row := first; row == first || row < s.n && !s.stepsBack(row) && !s.cancelledAt(row); row++ {
		if row == first || s.lo[row] != s.lo[row-1] || s.hi[row] != s.hi[row-1] {
			t.lo, t.hi = append(t.lo, s.lo[row]), append(t.hi, s.hi[row])
		}
		t.frameOf = append(t.frameOf, int32(len(t.lo)-1))
	}
	t.level(0)
}

// level returns the accumulator of a level, which is at most one above those in use.
func (t *tree) level(level int) aggregate.Accumulator {
	if level == len(t.levels) {
		t.levels = append(t.levels, aggregate.New(t.call))
	}
	if level == t.height {
		t.levels[level].Reset()
		t.levels[level].Grow(len(t.lo) >> level)
		t.height++
	}
	return t.levels[level]
}

// addRows adds each row to the nodes that cover the frames that count it.
func (t *tree) addRows(s *span) error {
	frames, ended, begun := int32(len(t.lo)), int32(0), int32(0)
	for first, end := t.lo[0], t.hi[frames-1]; first < end; {
		n := min(blockRows, end-first)
		for i := range n {
			row := first + i
			for t.hi[ended] <= row {
				ended++
			}
			for begun < frames && t.lo[begun] <= row {
				begun++
			}
			t.from[i], t.to[i] = ended, begun*int32(s.taken[row])
			if t.earlier != nil && t.from[i] < t.to[i] && t.earlier[row] >= t.lo[ended] {
				skipped, _ := slices.BinarySearch(t.lo[ended:begun], t.earlier[row]+1)
				t.from[i] += int32(skipped)
			}
		}
		for a, arg := range s.args {
			t.rows.Args[a].View(arg, int(first), int(first+n))
		}
		t.rows.First = int64(first)
		t.climb(t.from[:n], t.to[:n])
		if err := t.check(s); err != nil {
			return err
		}
		first += n
	}
	return nil
}

// climb adds a block of rows to their ranges of nodes. At each level, an odd node
// at either end takes the row, and what is left is a range of the level above.
func (t *tree) climb(from, to []int32) {
	nodes, mask := t.nodes[:len(from)], t.mask[:len(from)]
	t.rows.Groups, t.rows.Mask = nodes, mask
	for level, open := 0, true; open; level++ {
		accumulator := t.level(level)
		for i, node := range from {
			odd := node & 1 & ((node - to[i]) >> 31)
			nodes[i], mask[i], from[i] = node*odd, uint8(odd), node+odd
		}
		t.update(accumulator)
		open = false
		for i, node := range to {
			odd := node & 1 & ((from[i] - node) >> 31)
			nodes[i], mask[i] = (node-1)*odd, uint8(odd)
			from[i], to[i] = (from[i]+1)>>1, node>>1
			open = open || from[i] < to[i]
		}
		t.update(accumulator)
	}
}

func (t *tree) update(accumulator aggregate.Accumulator) {
	if vec.CountTrue(t.rows.Mask) > 0 {
		accumulator.Update(&t.rows)
	}
}

// mergeDown gives each leaf the rows of all nodes above it.
func (t *tree) mergeDown(s *span) error {
	if t.states == nil {
		t.states = vec.Vectors(len(t.levels[0].StateTypes()))
	}
	step := blockRows
	if t.grows {
		step = 2 // so that memory is charged before it has grown far
	}
	for level := t.height - 1; level > 0; level-- {
		for first, end := 0, len(t.lo)>>level<<1; first < end; first += step {
			children, parents := t.nodes[:min(step, end-first)], t.other[:min(step, end-first)]
			for i := range children {
				children[i], parents[i] = int32(first+i), int32(first+i)/2
			}
			t.levels[level].Export(t.states, parents)
			t.levels[level-1].Merge(t.states, children, aggregate.KeepOrder)
			if err := t.check(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish sets the span's results, from a row on, to those of their frames.
func (t *tree) finish(s *span, first int) error {
	s.picks = sortkey.Count(s.picks, len(t.lo))
	t.results.Reset(s.result.Type, 0)
	for lo, hi := range s.blocks(0, len(t.lo)) {
		if err := t.levels[0].Finish(&s.scratch, s.picks[lo:hi]); err != nil {
			return err
		}
		t.results.Append(&s.scratch)
	}
	if t.grows {
		if err := s.memory.Reserve(t.results.Footprint(), who); err != nil {
			return err
		}
	}
	if t.results.Nulls != nil {
		s.result.MakeNulls()
	}
	for lo, hi := range s.blocks(0, len(t.frameOf)) {
		s.scratch.Gather(&t.results, t.frameOf[lo:hi])
		s.part.View(&s.result, first+lo, first+hi)
		copyValues(&s.part, &s.scratch)
	}
	return s.ctx.Err()
}

// check stops a query that is cancelled, or whose states have outgrown the memory.
func (t *tree) check(s *span) error {
	if !t.grows {
		return s.ctx.Err()
	}
	size := -t.excess.Used()
	for _, level := range t.levels[:t.height] {
		size += level.Bytes()
	}
	return cmp.Or(t.excess.Reserve(max(size, 0), who), s.ctx.Err())
}
