package along

import (
	"github.com/ravelsql/ravel/internal/base/shortcut"
	"github.com/ravelsql/ravel/internal/data/keys"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/aggregate"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// parts numbers the partitions into which some keys, such as the number of a spell, split each lane of a tile.
type parts struct {
	// of holds each cell's number, layer on layer in the line's order. Each is below count.
	of    []int32
	count int

	values, pairs *keys.Table
	in            []arranger
	cols          []*vec.Vector
	codes         []int32
	paired        vec.Vector
}

func newParts(splits []plan.Expr, off shortcut.Set) *parts {
	var keyTypes []types.Type
	for _, key := range splits {
		keyTypes = append(keyTypes, key.ResultType())
	}
	return &parts{values: keys.NewTable(keyTypes).Without(off), pairs: keys.NewTable([]types.Type{bigint}).Without(off), in: make([]arranger, len(splits))}
}

// number pairs each lane with each value of the keys. Lanes mostly share their values, so that the pairs need no hashing.
func (p *parts) number(m *move, splits []*vec.Vector) {
	cells := m.line.n * m.lanes
	p.cols, p.codes, p.of = p.cols[:0], vec.Resize(p.codes, cells), vec.Resize(p.of, cells)
	for k, key := range splits {
		p.cols = append(p.cols, p.in[k].layers(key, m.in, m.axes))
	}
	p.values.Reset()
	p.values.Insert(p.cols, cells, p.codes)
	if p.count = p.values.Len() * m.lanes; p.count <= cells {
		pairWithLanes(p.of, p.codes, m)
		return
	}
	p.paired.Reset(bigint, cells)
	pairWithLanes(vec.Values[int64](&p.paired), p.codes, m)
	p.pairs.Reset()
	p.pairs.Insert([]*vec.Vector{&p.paired}, cells, p.of)
	p.count = p.pairs.Len()
}

func pairWithLanes[T int32 | int64](pairs []T, codes []int32, m *move) {
	for rank, row := range m.line.rows {
		layer := pairs[rank*m.lanes:][:m.lanes]
		for lane, code := range codes[int(row)*m.lanes:][:m.lanes] {
			layer[lane] = T(code)*T(m.lanes) + T(lane)
		}
	}
}

func (p *parts) bytes() int64 { return p.values.Bytes() + p.pairs.Bytes() }

// splitter computes an aggregate with a group for each part. Its frames begin with the line,
// and end with the current row, with its peers or with the line.
type splitter struct {
	intake
	number int
	states aggregate.Accumulator
	past   []history // stays empty, as lines come whole

	out            arranger
	layers, result vec.Vector
	runs           []vec.Run
}

func newSplitter(call *plan.WindowCall, number int) *splitter {
	return &splitter{intake: intake{call: call}, number: number, states: aggregate.New(&call.AggCall), past: make([]history, len(call.Args)+1)}
}

func (s *splitter) step(m *move, _ *any, operands *vec.Batch) (*vec.Vector, int64, error) {
	own, lanes := &m.line.calls[s.number], int32(m.lanes)
	s.takeIn(m, own, 0, s.past, operands)
	s.states.Reset()
	s.states.Grow(m.parts.count)
	s.result.Reset(s.call.Column.Type, len(m.parts.of))
	for first := int32(0); int(first) < m.line.n; first = own.hi[first] {
		end := own.hi[first]
		rows := s.rows(int(first*lanes), int(end*lanes))
		rows.Groups, rows.Run, rows.First = m.parts.of[first*lanes:end*lanes], 1, int64(first*lanes)
		s.states.Update(rows)
		if err := s.states.Finish(&s.layers, rows.Groups); err != nil {
			return nil, 0, err
		}
		s.runs = s.runs[:0]
		for i, row := range m.line.rows[first:end] {
			s.runs = vec.AddRun(s.runs, vec.Run{From: int32(i) * lanes, To: row * lanes, Len: lanes})
		}
		s.result.CopyRuns(&s.layers, s.runs)
	}
	return s.out.tile(&s.result, m.out, m.axes), s.states.Bytes(), nil
}
