package along

import (
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// stepper computes one call, for one worker.
type stepper interface {
	// step returns the result at the layers that a move gives, and the bytes that it carries on in its state.
	step(m *move, state *any, operands *vec.Batch) (result *vec.Vector, carried int64, err error)
}

func newStepper(step plan.Step, call *plan.WindowCall, number int) stepper {
	switch step {
	case plan.OfLine:
		return &lineStepper{number: number}
	case plan.Picked:
		return &picker{call: call, number: number}
	case plan.Folded:
		return newFolder(call, number)
	default:
		return &accumulator{call: call, number: number}
	}
}

// stateOf returns what a stepper keeps for a band, making it if need be.
func stateOf[T any](state *any) *T {
	if *state == nil {
		*state = new(T)
	}
	return (*state).(*T)
}

func nullOf(call *plan.WindowCall) *vec.Vector { return vec.Constant(types.NullOf(call.Column.Type)) }

func everywhere() *vec.Vector { return vec.Constant(types.BoolValue(true)) }

// lineStepper gives a call that is the same in every lane as a column that varies along the line alone.
type lineStepper struct {
	number int
	result vec.Vector
}

func (s *lineStepper) step(m *move, _ *any, _ *vec.Batch) (*vec.Vector, int64, error) {
	first, end := m.givenRows()
	s.result.View(m.line.calls[s.number].values, first, end)
	s.result.Dims = m.axes
	return &s.result, 0, nil
}

// picker is lag, lead, and the values at the ends of frames: copies of other layers.
type picker struct {
	call    *plan.WindowCall
	number  int
	in, out arranger
	result  vec.Vector
	filler  vec.Vector
	runs    []vec.Run
}

func (p *picker) step(m *move, state *any, operands *vec.Batch) (*vec.Vector, int64, error) {
	own, past := &m.line.calls[p.number], stateOf[history](state)
	if isAdjacent(m.in, m.axes) {
		p.pick(p.in.expander.Over(operands.Cols[0], m.in, m.in.All()), m, own, past)
		return &p.result, past.bytes(), nil
	}
	p.pick(p.in.layers(operands.Cols[0], m.in, m.axes), m.layered(), own, past)
	return p.out.tile(&p.result, m.out, m.axes), past.bytes(), nil
}

func (p *picker) pick(values *vec.Vector, m *move, own *callLine, past *history) {
	picks := own.picks[m.given:m.done]
	past.pass(&p.result, values, m, picks, own.lastUse)
	outer, inner := stripes(m.in, m.axes)
	p.runs = p.runs[:0]
	for i, pick := range picks {
		if pick == none {
			p.runs = append(p.runs, vec.Run{To: m.outRow(int32(m.given+i)) * inner, Len: inner})
		}
	}
	if len(p.runs) == 0 {
		return
	}
	outside := types.NullOf(p.call.Column.Type)
	if own.fallsOut {
		outside = p.call.Args[2].(*plan.Const).Value
	}
	p.filler.Fill(outside, int(inner))
	p.runs = repeated(p.runs, outer, 0, int32(len(picks))*inner)
	p.result.CopyRuns(&p.filler, p.runs)
}

// taker finds the cells that an aggregate takes: rows that pass its filter.
type taker struct {
	sieve    vec.Sieve
	none     vec.Vector
	arranger arranger
}

// taken returns a flag for each cell, as layers, or nil if all are taken.
func (t *taker) taken(call *plan.WindowCall, m *move, operands *vec.Batch) *vec.Vector {
	mask := operands.Mask
	if call.Filter != nil {
		if passed := t.sieve.Mask(operands, operands.Cols[len(operands.Cols)-1]); passed != nil {
			mask = passed.Mask
		} else {
			t.none.Fill(types.BoolValue(false), 1)
			t.none.Dims, mask = 0, &t.none
		}
	}
	if mask == nil {
		return nil
	}
	return t.arranger.layers(mask, m.in, m.axes)
}

// accumulator computes any aggregate whose frames begin with their partition, with a group for each lane.
type accumulator struct {
	call   *plan.WindowCall
	number int
	taker
	in      []arranger
	out     arranger
	allRows vec.Vector

	intake        []*vec.Vector
	view          []*vec.Vector
	ranks, groups []int32
	zeros         []int32
	layer, result vec.Vector
	runs          []vec.Run
}

type accumulated struct {
	states aggregate.Accumulator
	lo, hi int32 // the ranks that states has
	past   []history
}

func (a *accumulator) step(m *move, state *any, operands *vec.Batch) (_ *vec.Vector, carried int64, err error) {
	own, s := &m.line.calls[a.number], stateOf[accumulated](state)
	if s.states == nil {
		s.states, s.past = aggregate.New(&a.call.AggCall), make([]history, len(a.call.Args)+1)
	}
	if m.first == 0 {
		s.lo, s.hi = none, 0
	}
	a.takeIn(m, own, s, operands)
	a.groups, a.runs = span(a.groups, m.lanes), a.runs[:0]
	a.result.Reset(a.call.Column.Type, (m.done-m.given)*m.lanes)
	used, current := 0, false
	for rank := int32(m.given); int(rank) < m.done; rank++ {
		lo, hi := own.lo[rank], own.hi[rank]
		if lo == hi {
			lo, hi = none-1, none-1 // no frame begins there
		}
		if lo != s.lo {
			s.states.Reset()
			s.states.Grow(m.lanes)
			s.lo, s.hi, current = lo, lo, false
		}
		if layers := int(hi - s.hi); layers > 0 {
			a.update(s, used, layers, m.lanes)
			s.hi, used, current = hi, used+layers, false
		}
		if !current {
			a.deliver()
			if err := s.states.Finish(&a.layer, a.groups); err != nil {
				return nil, 0, err
			}
		}
		a.runs, current = append(a.runs, vec.Run{To: m.outRow(rank) * int32(m.lanes), Len: int32(m.lanes)}), true
	}
	a.deliver()
	for i := range s.past {
		carried += s.past[i].bytes()
	}
	return a.out.tile(&a.result, m.out, m.axes), carried + s.states.Bytes(), nil
}

// deliver copies the last result to the layers that have it.
func (a *accumulator) deliver() {
	if len(a.runs) > 0 {
		a.result.CopyRuns(&a.layer, a.runs)
		a.runs = a.runs[:0]
	}
}

// takeIn sets intake to the layers that the move's frames add, in order: of each argument, then of the flags.
func (a *accumulator) takeIn(m *move, own *callLine, s *accumulated, operands *vec.Batch) {
	args := len(a.call.Args)
	if a.in == nil {
		a.in, a.intake, a.view = make([]arranger, args), vec.Vectors(args+1), vec.Vectors(args)
	}
	a.ranks = a.ranks[:0]
	reached := max(s.hi, 0)
	for rank := m.given; rank < m.done; rank++ {
		if own.lo[rank] == own.hi[rank] {
			continue
		}
		for reached = max(reached, own.lo[rank]); reached < own.hi[rank]; reached++ {
			a.ranks = append(a.ranks, reached)
		}
	}
	for i := range a.in {
		s.past[i].take(a.intake[i], a.in[i].layers(operands.Cols[i], m.in, m.axes), m, a.ranks, own.lastUse)
	}
	flags := a.taken(a.call, m, operands)
	if flags == nil {
		a.allRows.Fill(types.BoolValue(true), operands.Cells())
		flags = &a.allRows
	}
	s.past[args].take(a.intake[args], flags, m, a.ranks, own.lastUse)
}

// update adds some layers of the intake.
func (a *accumulator) update(s *accumulated, first, layers, lanes int) {
	lo, hi := first*lanes, (first+layers)*lanes
	for i, view := range a.view {
		view.View(a.intake[i], lo, hi)
	}
	a.zeros = vec.Resize(a.zeros, layers)
	rows := aggregate.Rows{Args: a.view, Groups: a.zeros, Run: lanes, Consecutive: lanes > 1, First: int64(s.hi) * int64(lanes)}
	if flags := a.intake[len(a.view)].Bytes()[lo:hi]; vec.CountTrue(flags) < len(flags) {
		rows.Mask = flags
	}
	s.states.Update(&rows)
}

// take makes dst the layers of some ranks, one after another, given a tile as layers. Then it keeps what later ranks use.
func (h *history) take(dst, src *vec.Vector, m *move, ranks, lastUse []int32) {
	lanes := int32(m.lanes)
	dst.Reset(src.Type, len(ranks)*m.lanes)
	h.runs = h.runs[:0]
	for i, rank := range ranks {
		if int(rank) >= m.first {
			h.runs = vec.AddRun(h.runs, vec.Run{From: m.inRow(rank) * lanes, To: int32(i) * lanes, Len: lanes})
		} else {
			dst.CopyRuns(h.kept[rank], []vec.Run{{To: int32(i) * lanes, Len: lanes}})
		}
	}
	dst.CopyRuns(src, h.runs)
	if !m.isWhole() {
		h.keep(src, m, lastUse, 1, lanes)
	}
}

func span(buffer []int32, n int) []int32 {
	buffer = vec.Resize(buffer, n)
	for i := range buffer {
		buffer[i] = int32(i)
	}
	return buffer
}
