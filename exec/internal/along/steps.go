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

func (o *operator) newStepper(number int) stepper {
	switch call := o.node.Calls[number]; o.Steps[number] {
	case plan.Sorted:
		return &ranker{call: call, order: o.node.OrderBy[0]}
	case plan.OfLine:
		return &lineStepper{number: number}
	case plan.Picked:
		return &picker{call: call, number: number}
	case plan.Folded:
		return newFolder(call, number)
	case plan.Ordered:
		return newOrderer(call, number)
	case plan.Split:
		return newSplitter(call, number)
	default:
		return &accumulator{intake: intake{call: call}, number: number}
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
	call       *plan.WindowCall
	number     int
	in, out    arranger
	result     vec.Vector
	filler     vec.Vector
	filledWith types.Value
	runs       []vec.Run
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
	if p.filler.Len() != int(inner) || p.filledWith != outside {
		p.filler.Fill(outside, int(inner))
		p.filledWith = outside
	}
	p.runs = repeated(p.runs, outer, 0, int32(len(picks))*inner)
	p.result.CopyRuns(&p.filler, p.runs)
}

// accumulator computes any aggregate whose frames begin with their partition, with a group for each lane.
type accumulator struct {
	intake
	number int
	out    arranger

	groups        []int32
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
	a.takeIn(m, own, max(s.hi, 0), s.past, operands)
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

// update adds some layers of the intake.
func (a *accumulator) update(s *accumulated, first, layers, lanes int) {
	rows := a.rows(first*lanes, (first+layers)*lanes)
	a.zeros = vec.Resize(a.zeros, layers)
	rows.Groups, rows.Run, rows.Consecutive, rows.First = a.zeros, lanes, lanes > 1, int64(s.hi)*int64(lanes)
	s.states.Update(rows)
}

func span(buffer []int32, n int) []int32 {
	buffer = vec.Resize(buffer, n)
	for i := range buffer {
		buffer[i] = int32(i)
	}
	return buffer
}
