package along

import (
	"context"
	"slices"
	"sort"

	"github.com/ravelsql/ravel/exec/internal/pipe"
	"github.com/ravelsql/ravel/exec/internal/window"
	"github.com/ravelsql/ravel/internal/data/grid"
	"github.com/ravelsql/ravel/internal/data/types"
	"github.com/ravelsql/ravel/internal/data/vec"
	"github.com/ravelsql/ravel/internal/sql/axes"
	"github.com/ravelsql/ravel/internal/sql/plan"
)

// none is the rank of no position.
const none = -1

// line is the order and the frames that all lanes share. A position's row is its place among those
// of the line's axes, in C order. Its rank is its place in the window's order, partition after partition.
type line struct {
	box     grid.Box
	n       int
	falling bool    // in a sweep, ranks count back from the last row
	rows    []int32 // by rank
	itself  []int32 // the ranks
	// partitions holds the rank at which each begins, and then n.
	partitions []int32
	calls      []callLine
	// wait holds, by rank, how many layers must have arrived for it to be given. It never falls.
	wait      []int32
	waits     bool // some layer cannot be given as it arrives
	stepsBack bool // some frame begins or ends before the last one did
}

// callLine is one call's part of a line. All but values are by rank.
type callLine struct {
	values *vec.Vector // of a call that is the same in all lanes, by row
	picks  []int32     // or none
	// fallsOut is set if a pick of none means the call's default.
	fallsOut bool
	lo, hi   []int32 // a frame is the ranks from lo up to hi
	// lastUse is the last rank that needs a layer from the history, or none.
	lastUse []int32
}

func (l *line) isOf(box grid.Box, lineAxes vec.Dims) bool {
	for axis := range box {
		if lineAxes.Has(axis) && !slices.Equal(box[axis], l.box[axis]) {
			return false
		}
	}
	return true
}

var bigint = types.Of(types.Int64)

func constant(value int64) plan.Expr { return &plan.Const{Value: types.IntValue(value)} }

// ofRows returns a call that gives a row of the line, in place of a value there.
func ofRows(name string, frame plan.Frame, args ...plan.Expr) *plan.WindowCall {
	return &plan.WindowCall{AggCall: plan.AggCall{Column: &plan.Column{Name: name, Type: bigint}, Name: name, Args: args}, Frame: frame}
}

// newLine asks the window that takes rows about one lane whose values are their own rows. So the two
// cannot disagree on order, peers or frames.
func (o *operator) newLine(ctx context.Context, w *pipe.Worker, tile grid.Box) (*line, error) {
	row, everything := &plan.Column{Name: "row", Type: bigint}, plan.Frame{Start: plan.Bound{Unbounded: true}, End: plan.Bound{Unbounded: true}}
	ask := &plan.Window{PartitionBy: o.Line.PartitionBy, OrderBy: o.Line.OrderBy}
	ask.Calls = []*plan.WindowCall{ofRows("first_value", everything, row), ofRows("row_number", everything)}
	for c, call := range o.Line.Calls {
		switch o.Steps[c] {
		case plan.OfLine:
			ask.Calls = append(ask.Calls, call)
		case plan.Sorted:
		case plan.Picked:
			args := append([]plan.Expr{row}, call.Args[1:]...)
			if len(args) == 3 {
				args[2] = constant(none)
			}
			ask.Calls = append(ask.Calls, ofRows(call.Name, call.Frame, args...))
		default:
			ask.Calls = append(ask.Calls, ofRows("first_value", call.Frame, row), ofRows("last_value", call.Frame, row))
		}
	}
	l := &line{box: slices.Clone(tile), falling: o.Swept && o.Blocks.Falling}
	answers, err := o.solve(ctx, w, l, ask, row)
	if err != nil {
		return nil, err
	}
	ranks := l.rank(answers[0], answers[1], o.Swept)
	answers = answers[2:]
	for c, step := range o.Steps {
		var own callLine
		switch step {
		case plan.OfLine:
			own.values, answers = answers[0], answers[1:]
		case plan.Sorted:
		case plan.Picked:
			own.fallsOut = len(o.Line.Calls[c].Args) == 3 && answers[0].Nulls == nil
			own.picks, answers = l.ranksOf(answers[0], ranks), answers[1:]
		default:
			own.lo, own.hi, answers = l.ranksOf(answers[0], ranks), l.ranksOf(answers[1], ranks), answers[2:]
			l.closeFrames(&own)
		}
		l.calls = append(l.calls, own)
	}
	l.schedule()
	return l, nil
}

// solve runs a window over the line's positions, of which it notes the number.
func (o *operator) solve(ctx context.Context, w *pipe.Worker, l *line, ask *plan.Window, row *plan.Column) ([]*vec.Vector, error) {
	var exprs []plan.Expr
	for _, e := range ask.Expressions() {
		exprs = append(exprs, *e)
	}
	columns := slices.DeleteFunc(plan.ColumnsOf(exprs...), func(c *plan.Column) bool { return c == row })
	ask.Input = &plan.Values{Out: append(columns, row)}
	lane, err := axes.OnLine(ctx, o.env.Session, o.Blocks.Grid.Scan, plan.Exprs(columns), l.box, o.Axes)
	if err != nil {
		return nil, err
	}
	l.n = lane.Cells()
	lane.Cols = append(lane.Cols, vec.From(bigint, grid.AppendPositions[int64](nil, grid.Ranges{{Hi: l.n}})...))
	return window.NewSolver(ask, o.env.Inline(w)).Solve(ctx, lane)
}

// rank sets rows, given each row's partition as its first row, and its number there. It returns the inverse.
func (l *line) rank(leaders, numbers *vec.Vector, swept bool) (ranks []int32) {
	l.itself, l.rows, ranks = grid.AppendPositions[int32](nil, grid.Ranges{{Hi: l.n}}), make([]int32, l.n), make([]int32, l.n)
	starts, total := make([]int32, l.n), int32(0)
	for _, leader := range vec.Values[int64](leaders) {
		starts[leader]++
	}
	for leader, size := range starts {
		if size > 0 {
			l.partitions = append(l.partitions, total)
		}
		starts[leader], total = total, total+size
	}
	l.partitions = append(l.partitions, total)
	for row, leader := range vec.Values[int64](leaders) {
		switch {
		case l.falling:
			ranks[row] = int32(l.n - 1 - row)
		case swept:
			ranks[row] = int32(row)
		default:
			ranks[row] = starts[leader] + int32(vec.Values[int64](numbers)[row]) - 1
		}
		l.rows[ranks[row]] = int32(row)
	}
	return ranks
}

// ranksOf turns a row for each row into a rank for each rank.
func (l *line) ranksOf(answer *vec.Vector, ranks []int32) []int32 {
	found := make([]int32, l.n)
	for row, other := range vec.Values[int64](answer) {
		if found[ranks[row]] = none; other != none && !answer.IsNull(row) {
			found[ranks[row]] = ranks[other]
		}
	}
	return found
}

// closeFrames turns the first and last ranks of frames into bounds. An empty frame lies where the next begins.
func (l *line) closeFrames(c *callLine) {
	nextLo, nextHi := int32(l.n), int32(l.n)
	for rank := l.n - 1; rank >= 0; rank-- {
		if c.lo[rank] == none {
			c.lo[rank], c.hi[rank] = nextLo, nextLo
			continue
		}
		c.hi[rank]++
		l.stepsBack = l.stepsBack || c.lo[rank] > nextLo || c.hi[rank] > nextHi
		nextLo, nextHi = c.lo[rank], c.hi[rank]
	}
}

// schedule works out when each layer can be given, and until when each is needed.
func (l *line) schedule() {
	l.wait = make([]int32, l.n)
	for i := range l.calls {
		c := &l.calls[i]
		c.lastUse = slices.Repeat([]int32{none}, l.n)
		for rank, pick := range c.picks {
			if pick != none {
				c.lastUse[pick], l.wait[rank] = int32(rank), max(l.wait[rank], pick+1)
			}
		}
		reached := int32(0)
		for rank, hi := range c.hi {
			if c.lo[rank] == hi {
				continue
			}
			for at := max(reached, c.lo[rank]); at < hi; at++ {
				c.lastUse[at] = int32(rank) // the first to take it in is the last to need it raw
			}
			reached, l.wait[rank] = max(reached, hi), max(l.wait[rank], hi)
		}
	}
	most := int32(0)
	for rank := range l.wait {
		most = max(most, l.wait[rank], int32(rank)+1)
		l.wait[rank], l.waits = most, l.waits || most > int32(rank)+1
	}
}

// move is one tile's part of a line: the ranks from first up to arrived come in, and those from given up to done go out.
type move struct {
	line           *line
	first, arrived int
	given, done    int
	in, out        vec.Shape
	axes           vec.Dims
	lanes          int
	parts          *parts // if the window has Splits
}

// advance makes m the move of a band's next tile.
func (m *move) advance(l *line, state *band, shape vec.Shape, lineAxes vec.Dims) {
	m.line, m.first, m.arrived, m.given = l, state.arrived, state.arrived+shape.Cells(lineAxes), state.emitted
	m.done = sort.Search(l.n, func(rank int) bool { return int(l.wait[rank]) > m.arrived })
	m.in, m.out, m.axes, m.lanes = shape, append(m.out[:0], shape...), lineAxes, shape.Cells(^lineAxes)
	if axis, single := lineAxes.Only(); single {
		m.out[axis] = m.done - m.given
	}
	state.arrived, state.emitted = m.arrived, m.done
}

// isWhole reports whether the tile has all of the line.
func (m *move) isWhole() bool { return m.first == 0 && m.arrived == m.line.n }

// rowsOf returns the rows that some ranks are at: all of them, or a stretch that is in the line's order or the reverse.
func (l *line) rowsOf(lo, hi int) (first, end int) {
	if l.falling {
		return l.n - hi, l.n - lo
	}
	return lo, hi
}

func (m *move) givenRows() (first, end int) { return m.line.rowsOf(m.given, m.done) }

// inRow returns the layer of the tile that a rank, which it has, is in.
func (m *move) inRow(rank int32) int32 {
	first, _ := m.line.rowsOf(m.first, m.arrived)
	return m.line.rows[rank] - int32(first)
}

// outRow is inRow for the result.
func (m *move) outRow(rank int32) int32 {
	first, _ := m.givenRows()
	return m.line.rows[rank] - int32(first)
}
