package window

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/ravelsql/ravel/exec/internal/sortkey"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// span is a few whole partitions in the window's order, and one worker's means
// to evaluate calls on them. Rows are numbered from its first.
type span struct {
	*store
	ctx    context.Context
	placed *placed

	n     int
	edges []int32
	cols  []*vec.Vector
	// steps compares each row with the one before, by the window's order.
	steps []int8
	// source holds where each row came from, or is empty if none has moved.
	source []int32
	frames

	sorter                        sortkey.Sorter
	views, moved                  []*vec.Vector
	keyVectors, args              []*vec.Vector
	constants                     map[*plan.Const]*vec.Vector
	result, target, part, scratch vec.Vector

	// The rest is working memory for one call at a time.
	taken          []uint8
	counts, picks  []int32
	listed, ranks  []int32
	totals, suffix []float64
	exact          []int64
	trees          map[*plan.WindowCall]*tree
}

// workingBytes estimates what a span takes for each of its rows: a sorted copy,
// frames and counts, and for some calls two states of an accumulator.
func (s *store) workingBytes() int64 {
	size := s.rowBytes + sortkey.RowBytes + 32
	for _, call := range s.node.Calls {
		size += 16 * int64(len(call.Args))
		if s.methodFor(call) != byLoop {
			size += 16 + 16*int64(len(aggregate.New(&call.AggCall).StateTypes()))
		}
	}
	return size
}

func (s *store) newSpan(ctx context.Context, p *placed) *span {
	return &span{
		store: s, ctx: ctx, placed: p, views: vec.Vectors(len(p.cols)), moved: vec.Vectors(len(p.cols)),
		constants: map[*plan.Const]*vec.Vector{}, trees: map[*plan.WindowCall]*tree{},
	}
}

// evaluate computes every call for the partitions between some edges of the placed rows.
func (s *span) evaluate(edges []int32) error {
	lo, hi := int(edges[0]), int(edges[len(edges)-1])
	s.n, s.edges, s.cols, s.frame = hi-lo, s.edges[:0], s.views, nil
	for _, edge := range edges {
		s.edges = append(s.edges, edge-edges[0])
	}
	for _, c := range s.placedCols {
		s.views[c].View(s.placed.cols[c], lo, hi)
	}
	if err := s.arrange(); err != nil {
		return err
	}
	for i, call := range s.node.Calls {
		s.result.Reset(call.Column.Type, s.n)
		if err := s.call(call); err != nil {
			return err
		}
		s.deliver(s.placed.results[i], lo)
	}
	return s.ctx.Err()
}

// deliver writes s.result to the placed rows, of which the span's begin at first.
func (s *span) deliver(results *vec.Vector, first int) {
	for lo, hi := range s.blocks(0, s.n) {
		if s.part.View(&s.result, lo, hi); len(s.source) > 0 {
			s.target.View(results, first, first+s.n)
			s.target.Scatter(&s.part, s.source[lo:hi])
		} else {
			s.target.View(results, first+lo, first+hi)
			copyValues(&s.target, &s.part)
		}
	}
}

// arrange puts each partition in the window's order, doing no more than it must.
func (s *span) arrange() error {
	s.source, s.steps, s.keyVectors = s.source[:0], vec.Resize(s.steps, s.n), pick(s.keyVectors, s.cols, s.keyCols)
	if s.ascending {
		fill(s.steps, -1)
		return nil
	}
	if s.findSteps(s.keys); s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	for start, end := range s.partitions() {
		steps := s.steps[start+1 : end]
		if !slices.Contains(steps, 1) {
			continue
		}
		if len(s.source) == 0 {
			s.source = sortkey.Count(s.source, s.n)
		}
		if slices.Min(steps) == 1 {
			slices.Reverse(s.source[start:end])
			note(&s.reversed)
			continue
		}
		if err := s.sorter.Sort(s.ctx, s.keys, s.keyVectors, s.source[start:end], s.n); err != nil {
			return err
		}
		note(&s.sorted)
	}
	if len(s.source) > 0 {
		for _, c := range s.placedCols {
			s.gather(s.moved[c], s.views[c], s.source)
		}
		s.cols, s.keyVectors = s.moved, pick(s.keyVectors, s.moved, s.keyCols)
	}
	if len(s.source) > 0 || s.isPiece {
		s.findSteps(s.node.OrderBy)
	}
	return s.ctx.Err()
}

// note sets a flag that workers share, without writing to it again and again.
func note(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

// values returns an operand of a call, for each row.
func (s *span) values(e plan.Expr) *vec.Vector {
	constant, ok := e.(*plan.Const)
	if !ok {
		return s.cols[s.operands[e]]
	}
	if s.constants[constant] == nil {
		s.constants[constant] = new(vec.Vector)
	}
	col := s.constants[constant]
	if col.Len() != s.n {
		col.Fill(constant.Value, s.n)
	}
	return col
}

// call fills s.result.
func (s *span) call(call *plan.WindowCall) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	s.args = s.args[:0]
	for _, arg := range call.Args {
		s.args = append(s.args, s.values(arg))
	}
	switch call.Name {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist":
		s.rank(call.Name)
		return nil
	case "ntile":
		return s.ntile()
	case "lag", "lead":
		s.shift(call)
		return nil
	}
	if err := s.findFrames(&call.Frame); err != nil {
		return err
	}
	if call.Aggregate {
		return s.aggregate(call)
	}
	s.pickFromFrames(call)
	return nil
}

// take marks in s.taken the rows that pass a filter, which may be nil, and are not NULL in some columns.
func (s *span) take(filter plan.Expr, present ...*vec.Vector) {
	if s.taken = vec.Resize(s.taken, s.n); filter == nil {
		vec.Broadcast(s.taken, []uint8{1}, vec.Shape{s.n}, 0, vec.Flat)
	} else {
		copy(s.taken, s.values(filter).Bytes())
	}
	for _, col := range present {
		unmarkNulls(s.taken, col)
	}
}

// countTaken sets s.counts[row] to the number of taken rows before it, up to the span's end.
func (s *span) countTaken() []int32 {
	s.counts = vec.Resize(s.counts, s.n+1)
	counts, total := s.counts, int32(0)
	for row, taken := range s.taken {
		counts[row] = total
		total += int32(taken)
	}
	counts[s.n] = total
	return counts
}
